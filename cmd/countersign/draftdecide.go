package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// asDraft decodes the content of a draft's request. It reports false if the content has fields that
// this release would not display, so that the caller shows the whole content as JSON instead.
func asDraft(origin string, content []byte) (draft contracts.DraftContent, ok bool) {
	ok = origin == contracts.DraftOrigin && json.Unmarshal(content, &draft, json.RejectUnknownMembers(true)) == nil
	return draft, ok
}

// draftEdit contains an approver's changes to a draft. A nil field leaves that part unchanged.
type draftEdit struct{ text, subject *string }

// apply returns r's content with the changes applied, or nil if there are no changes.
func (e draftEdit) apply(r *contracts.Request) ([]byte, error) {
	if e == (draftEdit{}) {
		return nil, nil
	}
	draft, ok := asDraft(r.Origin, r.Content)
	if !ok {
		return nil, errors.New("--text, --file and --subject edit a draft, and this request is not one; use --edit")
	}
	if e.text != nil {
		draft.Text = *e.text
	}
	if e.subject != nil {
		draft.Subject = *e.subject
	}
	edited, err := json.Marshal(draft)
	if err != nil {
		return nil, errors.New("the edit is not UTF-8; convert it")
	}
	return edited, nil
}

// reportDraftOutcome waits briefly, and tells the person what their decision did to a draft. It
// returns an error if the decision released nothing, which happens when the draft was replaced at
// the same moment. It does nothing for other requests.
func (a *app) reportDraftOutcome(ctx context.Context, c *client.Client, r *contracts.Request) error {
	draft, ok := asDraft(r.Origin, r.Content)
	if !ok || r.Decision == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		o, err := c.WaitObligation(ctx, draft.ObligationID, time.Second)
		if err != nil {
			break
		}
		if i := slices.IndexFunc(o.Notices, func(n contracts.Notice) bool {
			return n.Kind == contracts.NoticeUnreleased && n.DecisionID == r.Decision.ID
		}); i >= 0 {
			return contracts.Stale.Errorf("%s", o.Notices[i].Text).WithRecord(o.ID, string(o.State))
		}
		if o.Decision != nil && o.Decision.ID == r.Decision.ID {
			if r.State == contracts.StateApproved {
				sentence, _ := draftOutcome(o)
				a.logf("%s", sentence)
			}
			return nil
		}
		// WaitObligation returns at once for a settled obligation, so pause before the next call.
		time.Sleep(50 * time.Millisecond)
	}
	a.logf("To see what follows: countersign draft show %s", draft.ObligationID)
	return nil
}
