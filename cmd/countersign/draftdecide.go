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

// asDraft returns the content of a draft's request. Content with anything that
// this release would not show does not count, and is shown as JSON.
func asDraft(origin string, content []byte) (draft contracts.DraftContent, ok bool) {
	ok = origin == contracts.DraftOrigin && json.Unmarshal(content, &draft, json.RejectUnknownMembers(true)) == nil
	return draft, ok
}

// draftEdit is an approver's changes to a draft. A nil field stays as it is.
type draftEdit struct{ text, subject *string }

// apply returns r's content with the changes, or nil if there are none.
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

// reportDraftOutcome tells a decider what came of their decision on a draft. The draft may
// have been replaced just as they decided, and then the decision released nothing.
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
		time.Sleep(50 * time.Millisecond) // an obligation that is settled does not hold the wait
	}
	a.logf("To see what follows: countersign draft show %s", draft.ObligationID)
	return nil
}
