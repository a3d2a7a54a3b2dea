package rules

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/work"
)

// Service is the requester of a draft's request, and the built-in worker's name.
const Service = "delivery"

// title returns the title of a draft's request, within the limit of 200 characters.
func title(counterparty string) string {
	if len(counterparty) > 150 {
		return "Send this message?"
	}
	return "Send this message to " + counterparty + "?"
}

// question returns the request for the draft's current epoch. The request's digest covers its
// content, which includes the epoch, the destination and the warnings.
func (st *step) question() work.Question {
	o, d := st.Obligation, st.Obligation.Draft
	limits := st.limits(o.Destination)
	return work.Question{
		ID: d.ApprovalID, Revision: o.Version + 1, From: Service, Origin: work.OriginDraft, Owner: o.Owner, Teams: o.Teams,
		Kind: contracts.KindReview, Title: d.Title, Role: d.Role, Quorum: d.Quorum, Priority: d.Priority, DueAt: d.dueAt(),
		Content: st.content(),
		Edits:   map[string]text.Limit{"text": st.textLimit(o.Destination, d.Extras.Format), "subject": limits.Subject},
	}
}

// dueAt returns the time of the draft's timed approval, if that is still coming, and otherwise its send_by.
func (d Draft) dueAt() time.Time {
	if d.Timed.BlockedReason != "" {
		return d.SendBy
	}
	return cmp.Or(d.Timed.After, d.SendBy)
}

// digest returns the digest that the draft's request has with the given content.
func (d Draft) digest(content []byte) string {
	request := contracts.Request{ID: d.ApprovalID, Kind: contracts.KindReview, Requester: Service, Title: d.Title, Content: content}
	return request.ComputeDigest()
}

// content returns the content of the request for the state's draft.
func (s State) content() []byte {
	o, d := s.Obligation, s.Obligation.Draft
	return encode(contracts.DraftContent{
		ObligationID: o.ID, Epoch: d.Epoch, Warnings: d.Warnings, Destination: o.Destination, Subject: d.Subject, Text: s.Text,
		Extras: d.Extras,
	})
}

// ask sends a question. The service also hands a filing's question over directly, so nobody waits for the
// work message of a new obligation.
func (st *step) ask(of string, q work.Question) {
	st.send(of, "approval", work.TypeQuestion, q).Unhurried = q.Revision == 1
}

// undecided reports whether the state's filing is its obligation's current draft, and waits for a decision.
func (s State) undecided() bool {
	o := s.Obligation
	return o.State == contracts.ObligationDrafted && o.Decision == nil && o.Draft.ApprovalID == s.Filing.ApprovalID
}

// Asked returns the question that the state's filing asks, unless its draft has been decided or replaced.
// The question has a revision that no later one about the request can have.
func (p Policy) Asked(s State) []work.Question {
	if !s.undecided() {
		return nil
	}
	q := (&step{Policy: p, State: s}).question()
	q.Revision = uint64(s.Filing.Epoch) //nolint:gosec // it is positive
	return []work.Question{q}
}

// withdraw withdraws the current epoch's request, unless it has been decided. The withdrawal needs
// no content, because if it overtakes the request, nobody is asked.
func (st *step) withdraw() {
	if o := st.Obligation; o.State == contracts.ObligationDrafted && o.Decision == nil {
		q := st.question()
		q.Withdrawn, q.Content, q.Edits = true, nil, nil
		st.ask(o.ID, q)
	}
}
