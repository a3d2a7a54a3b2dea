package notifier

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/notifier/internal/rules"
	"github.com/countersign/countersign/services/notifier/internal/wording"
)

// loadedNews is news together with the current state of its request.
type loadedNews struct {
	rules.News
	request *contracts.Request // nil if it was not read; has its bodies if they are needed
	showing rules.Showing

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
