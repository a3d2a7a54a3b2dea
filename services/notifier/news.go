package notifier

import (
	"context"
	"errors"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/rules"
	"github.com/countersign/countersign/services/notifier/internal/wording"
)

// loadedNews is news together with the current state of its request.
type loadedNews struct {
	rules.News
	request *contracts.Request // nil if it was not read; has its bodies if they are needed
	showing rules.Showing
	edits   wording.Edits

	announced bool // the destination already has an open topic for it
}

// load reads the request directly from the approval service's bucket. A call would have to use the
// requester's name, and would fail if the requester were revoked or over its rate limit.
func (a announcer) load(ctx context.Context, news rules.News) (loadedNews, error) {
	s := loadedNews{News: news}
	if !s.NeedsRequest(a.env.Clock.Now()) {
		return s, nil
	}
	// A request that is on hold is found, with an error, and is announced like any other.
	asked, found, err := a.requests.Get(ctx, s.RequestID)
	if !found && s.Text != "" {
		return s, nil // delivery's notice can be sent before the request exists
	} else if !found {
		return loadedNews{}, err // if err is nil, a restore lost the request, so skip it
	}
	stored := &asked.Request
	r := &stored.Request
	s.request, s.showing = r, rules.Showing{Digest: r.Digest, State: r.State, Votes: len(r.Votes), Voided: r.Voided != nil}
	s.OfAction = r.Action != "" // A deferred notice does not record this.
	if s.OfAction && s.Kind == rules.Reminder {
		s.Role = r.Role
	}
	if s.edits, err = a.loadEdits(ctx, asked); err != nil {
		return s, err
	}
	if a.cards == nil && !s.OfDraft && r.Origin != contracts.TopUpOrigin {
		return s, nil
	}
	var errs [3]error
	r.Content, errs[0] = a.requests.Load(ctx, stored.Content)
	r.Continuation, errs[1] = a.requests.Load(ctx, stored.Continuation)
	r.OnExpired, errs[2] = a.requests.Load(ctx, stored.OnExpired)
	if d, ok := wording.Draft(r); ok {
		s.ObligationID, s.About, s.showing.Epoch = d.ObligationID, d.Destination, d.Epoch
	}
	return s, errors.Join(errs[:]...)
}

// loadEdits reads the edits of a request, and of the requests that were escalated to it.
func (a announcer) loadEdits(ctx context.Context, details work.RequestDetails) (edits wording.Edits, err error) {
	var asked record.Body
	var editors []string
	for r := details.Request; r.EditedBy != ""; r = details.Request {
		for _, edit := range slices.Backward(r.Edits) {
			editors, asked = append(editors, edit.By), edit.Replaced
		}
		if r.EscalatedFrom == "" {
			break
		}
		var found bool
		if details, found, err = a.requests.Get(ctx, r.EscalatedFrom); !found {
			return edits, err
		}
	}
	for _, name := range slices.Backward(editors) {
		if !slices.Contains(edits.By, name) {
			edits.By = append(edits.By, name)
		}
	}
	if a.cards == nil {
		return edits, nil
	}
	edits.Asked, err = a.requests.Load(ctx, asked)
	return edits, err
}
