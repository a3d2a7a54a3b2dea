package rules

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// Ask applies a work.Question from another service, by opening, withdrawing or approving a request.
// Questions may arrive twice or out of order, so the highest revision wins, and a withdrawal is
// stored even if it arrives first. Ask never refuses. The service learns the result from the
// request's resolution.
type Ask struct {
	work.Question
	Started time.Time // when this replica started
}

func (c Ask) apply(st *step) error { //nolint:unparam // other commands refuse
	r := st.requests[c.ID]
	seen := r != nil
	switch {
	case r == nil:
		r = c.open(st)
	case r.Requester != c.From || c.Revision <= r.Revision || r.State.Resolved():
		return nil
	}
	r.Revision, r.DueAt = c.Revision, c.DueAt
	st.touch(r)
	switch {
	case c.Withdrawn:
		st.resolve(r, contracts.StateSuperseded, "", nil)
		st.endRun(contracts.RunCancelled, r, "", "")
	case r.Deadline.IsZero() && r.Origin != work.OriginDraft:
		st.cancel(r, "", "a request other than a draft's needs a deadline")
		st.endRun(contracts.RunCancelled, r, "", "")
	default:
		st.presentNext()
		st.expireDue()
		if seen && c.AutoAfterMS > 0 {
			c.approveUnopposed(st, r)
		}
	}
	return nil
}

// approveUnopposed makes a timed approval, which ignores the role and the quorum. It does nothing
// if a person has acted on the request, or if this service has not been running long enough for a
// person to do so.
func (c Ask) approveUnopposed(st *step, r *Request) {
	untouched := r.State == contracts.StatePending && len(r.Votes) == 0 && len(r.Edits) == 0
	upLongEnough := st.now.Sub(c.Started).Milliseconds() >= c.AutoAfterMS
	if r.Origin != work.OriginDraft || !untouched || !upLongEnough || record.Sum(c.Content) != r.Content.Sum() {
		return
	}
	r.Votes = []Vote{{Vote: contracts.Vote{Verdict: contracts.Approve, By: work.AutoTTL, At: st.now, Nonce: record.DeriveID("nonce", r.ID)}}}
	st.resolve(r, contracts.StateApproved, work.AutoTTL, c.Content)
	st.endRun(contracts.RunCompleted, r, work.AutoTTL, "")
}

func (c Ask) open(st *step) *Request {
	st.startStandalone(c.ID, c.Owner, c.Origin, c.Teams)
	r := &Request{ID: c.ID, Deadline: c.Deadline.UTC().Truncate(time.Millisecond), Terms: Terms{
		Kind: cmp.Or(c.Kind, contracts.KindApprove), Requester: c.From, Origin: c.Origin, OnBehalfOf: c.Owner, Teams: c.Teams,
		Title: c.Title, Content: st.keep(record.NewBody(c.Content)), Role: c.Role, Quorum: max(c.Quorum, 1), Priority: c.Priority, DueAt: c.DueAt,
	}}
	if len(c.Edits) > 0 {
		r.Editable, r.EditLimits, r.TitleEndsWith = true, c.Edits, c.TitleEndsWith
	}
	return st.add(r)
}

// answer tells the service that asked how its request was resolved.
func (st *step) answer(r *Request, content []byte) {
	answer := work.Answer{ID: r.ID, State: r.State, Digest: r.Digest, Decision: r.decision(), EditedBy: r.EditedBy}
	if r.State == contracts.StateApproved {
		answer.Signers, answer.SignedFor, answer.Content = r.signers(), r.signedFor(), content
	}
	if r.Cancellation != nil {
		answer.CancelledBy = r.Cancellation.By
	}
	body, _ := json.Marshal(answer) // all of it was decoded from JSON, so it encodes
	st.change.Effects = append(st.change.Effects, Effect{
		Of: r.ID, Effect: record.Effect{Work: &record.Work{To: r.Requester, Type: work.TypeAnswer, Body: body}},
	})
}
