package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/record"
)

// Each function in this file that erases a value lists what is kept, so a field that is added later is erased.

// Erased returns the record without anything that a caller or a person wrote. It works on any revision.
func (r Record) Erased(at time.Time) Record {
	if r.Request != nil {
		r.Request = r.Request.Erased(at)
	}
	if r.Run != nil {
		r.Run = r.Run.erased(at)
	}
	if r.LegalHold != nil {
		r.LegalHold = r.LegalHold.erased(at)
	}
	return r
}

// Erased returns a copy of the request that has just its states, times, digests, principals, roles and rules.
func (r *Request) Erased(at time.Time) *Request {
	kept := &Request{
		ID: r.ID, Version: r.Version, Terms: r.erased(), Revision: r.Revision, ErasedAt: at,
		State: r.State, Digest: r.Digest, CreatedAt: r.CreatedAt, Deadline: r.Deadline, Barred: r.Barred, VoidedVoters: r.VoidedVoters,
		ResolvedAt: r.ResolvedAt, Cancellation: withoutReason(r.Cancellation), Voided: withoutReason(r.Voided),
		EscalatedFrom: r.EscalatedFrom, EscalatedTo: r.EscalatedTo, ResumeBy: r.ResumeBy, StaleAt: r.StaleAt,
	}
	for _, v := range r.Votes {
		vote := contracts.Vote{Verdict: v.Verdict, By: v.By, At: v.At, Grant: v.Grant, Role: v.Role, For: v.For}
		kept.Votes = append(kept.Votes, Vote{Vote: vote, Saw: v.Saw, Linked: v.Linked})
	}
	for _, e := range r.Edits {
		kept.Edits = append(kept.Edits, Edit{By: e.By, At: e.At, ReplacedDigest: e.ReplacedDigest, ReplacedEditor: e.ReplacedEditor})
	}
	if was := r.Resumed; was != nil {
		kept.Resumed = &Resumed{At: was.At, Withheld: was.Withheld, Lapsed: was.Lapsed, Proof: was.Proof, Revision: was.Revision}
	}
	if was := r.Redeemed; was != nil {
		kept.Redeemed = &Redeemed{By: was.By, At: was.At}
	}
	return kept
}

func (t *Terms) erased() Terms {
	return Terms{
		Kind: t.Kind, Requester: t.Requester, Origin: t.Origin, Callback: t.Callback,
		Priority: t.Priority, DueAt: t.DueAt, TimeoutMS: t.TimeoutMS, Escalate: t.Escalate, RemindAfterMS: t.RemindAfterMS,
		Role: t.Role, Quorum: t.Quorum, OnBehalfOf: t.OnBehalfOf, Distinct: t.Distinct, Editable: t.Editable, EditedBy: t.EditedBy,
		Teams: t.Teams, RunID: t.RunID, Ordinal: t.Ordinal,
		Action: t.Action, RuleSet: t.RuleSet, RuleSetRevision: t.RuleSetRevision, Judged: t.Judged,
		Rule: withoutExplanation(t.Rule), FirstRule: withoutExplanation(t.FirstRule), GrantID: t.GrantID, Granters: t.Granters,
	}
}

// withoutExplanation keeps the text of a rule that an admin wrote. A text without a line may quote the call.
func withoutExplanation(rule *contracts.Rule) *contracts.Rule {
	if rule == nil || rule.Line > 0 {
		return rule
	}
	return &contracts.Rule{RuleSet: rule.RuleSet, Revision: rule.Revision}
}

func withoutReason(c *contracts.Cancellation) *contracts.Cancellation {
	if c == nil {
		return nil
	}
	return &contracts.Cancellation{By: c.By}
}

func (r *Run) erased(at time.Time) *Run {
	kept := &Run{
		ID: r.ID, Version: r.Version, Owner: r.Owner, Teams: r.Teams, Standalone: r.Standalone, Origin: r.Origin, Present: r.Present,
		Opened: r.Opened, LastSigners: r.LastSigners, Revision: r.Revision, SavedInterrupted: r.SavedInterrupted, Interrupted: r.Interrupted,
		IdleTimeoutMS: r.IdleTimeoutMS, ActiveAt: r.ActiveAt, CreatedAt: r.CreatedAt, Ended: r.Ended, EndedAt: r.EndedAt, ErasedAt: at,
	}
	for _, o := range r.Open {
		kept.Open = append(kept.Open, OpenRequest{ID: o.ID, Version: o.Version, State: o.State, Teams: o.Teams})
	}
	return kept
}

// Trimmed returns an earlier revision of a request or an allowance without what it may have copied from an erased record.
func (r Record) Trimmed() Record {
	if r.Request != nil {
		r.Request = r.Request.trimmed()
	}
	if r.Allowance != nil {
		r.Allowance = r.Allowance.withGrants(nil)
	}
	return r
}

// copiesRun reports whether the request has its run's checkpoint, or a reason that it may share with its run.
func (r *Request) copiesRun() bool {
	hasReason := func(c *contracts.Cancellation) bool { return c != nil && c.Reason != "" }
	return r.Resumed != nil && !r.Resumed.Checkpoint.IsZero() || hasReason(r.Cancellation) || hasReason(r.Voided)
}

func (r *Request) trimmed() *Request {
	r = new(*r)
	r.Cancellation, r.Voided = withoutReason(r.Cancellation), withoutReason(r.Voided)
	if r.Resumed != nil {
		r.Resumed = new(*r.Resumed)
		r.Resumed.Checkpoint = record.Body{}
	}
	return r
}

// WithoutCopiesOfRun returns the request after an erasure that covers its run, and not the request itself.
func (r *Request) WithoutCopiesOfRun() *Request {
	r = r.trimmed()
	r.Trimmed = true
	return r
}

// WithoutGrants returns the allowance after the requests that gave some of its grants have been erased. A grant has a
// copy of its request's session.
func (a *Allowance) WithoutGrants(ids []string) *Allowance {
	a = a.withGrants(slices.DeleteFunc(slices.Clone(a.Grants), func(g Grant) bool { return slices.Contains(ids, g.ID) }))
	a.Trimmed = true
	return a
}

// AsShown returns an earlier revision of a request without what has since been erased from it.
func (r *Request) AsShown(current *Request) *Request {
	switch {
	case !current.ErasedAt.IsZero():
		return r.Erased(current.ErasedAt)
	case current.Trimmed:
		return r.trimmed()
	default:
		return r
	}
}

// Subjects returns the people whom the record is about.
func (r Record) Subjects() (subjects []forget.Subject) {
	var names []string
	if r.Request != nil {
		names = r.Request.dataSubjects()
	} else if r.Run != nil && r.Run.DataSubject != "" {
		names = []string{r.Run.DataSubject}
	}
	for _, name := range names {
		subjects = append(subjects, forget.DataSubject(name))
	}
	return subjects
}

func (t *Terms) dataSubjects() []string {
	if t.DataSubject == "" {
		return nil
	}
	return append([]string{t.DataSubject}, t.OtherDataSubjects...)
}

// setDataSubjects makes the first of the names the request's data_subject, and keeps the request findable by each.
func (t *Terms) setDataSubjects(names []string) {
	t.DataSubject, t.OtherDataSubjects = "", nil
	for _, name := range names {
		if t.DataSubject == "" {
			t.DataSubject = name
		} else if name != t.DataSubject && !slices.Contains(t.OtherDataSubjects, name) {
			t.OtherDataSubjects = append(t.OtherDataSubjects, name)
		}
	}
}

// ErasedEvent returns the event that announces that an admin has erased the request or the run.
func (r Record) ErasedEvent(erasureID, by string) record.Effect {
	var data contracts.EventData
	if r.Request != nil {
		data = requestData(r.Request, by)
	} else {
		data = contracts.EventData{Owner: r.Run.Owner, By: by, State: string(r.Run.State()), RunID: r.Run.ID, Teams: r.Run.Teams}
	}
	data.DecisionID, data.ErasureID = "", erasureID
	return record.Effect{Event: &record.Event{Type: contracts.EventErased, Subject: r.ID(), Data: data}}
}

const erasedDetail = "%s %s has been erased, so it cannot be changed or used; what it asked for may have happened"

// checkNotErased returns the problem for a call that would change an erased request, or needs its content.
func (r *Request) checkNotErased() error {
	if r.ErasedAt.IsZero() {
		return nil
	}
	return refuse(contracts.Gone, r, erasedDetail, "request", r.ID)
}

func (st *step) checkRunNotErased() *contracts.Problem {
	if st.run.ErasedAt.IsZero() {
		return nil
	}
	return st.refuseRun(contracts.Gone, erasedDetail, "run", st.run.ID)
}

// unerasedRequest is like request, but fails if the request has been erased.
func (st *step) unerasedRequest(p contracts.Principal, id string) (*Request, error) {
	r, err := st.request(p, id)
	if err != nil {
		return nil, err
	}
	return r, r.checkNotErased()
}
