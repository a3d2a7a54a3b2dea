package rules

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

const (
	defaultPermitMS = 60_000

	// maxUnused limits how many permits of one plan may expire unused, because the next chain entry
	// lists them all.
	maxUnused = 256
)

// Permit issues a permit for the next node, unless there is one that is still valid.
type Permit struct {
	By, ID string
	Policy contracts.PutPolicyInput
}

func (c Permit) apply(st *step) error {
	l, err := st.lineage(c.ID)
	if err != nil {
		return err
	}
	if err := l.checkDispatchable(); err != nil {
		return err
	}
	a := &l.Current
	if p := a.newestPermit(); p != nil && st.now.Before(p.ExpiresAt) {
		return nil
	}
	if len(a.Permits) >= maxUnused {
		return l.refuse(contracts.LimitReached, "%d permits of this plan have expired unused; replan with permit_expired", maxUnused)
	}
	a.Permits = append(a.Permits, contracts.Permit{
		ID: record.DeriveID("permit "+strconv.FormatInt(l.Revision, 10), l.ID), Node: a.Next,
		ExpiresAt: st.now.Add(time.Duration(cmp.Or(c.Policy.PermitTTLMS, defaultPermitMS)) * time.Millisecond),
	})
	st.emit(contracts.EventPermitted, c.By).Node = a.Next
	return nil
}

// Permit returns the current permit. Call it on the lineage that a Permit command produced.
func (l *Lineage) Permit() contracts.Permit { return *l.Current.newestPermit() }

// newestPermit returns the last permit that was issued for the next node, or nil.
func (a *Attempt) newestPermit() *contracts.Permit {
	if n := len(a.Permits); n > 0 && a.Permits[n-1].Node == a.Next {
		return &a.Permits[n-1]
	}
	return nil
}

func (l *Lineage) checkDispatchable() error {
	switch a, idle := &l.Current, l.checkIdle(); {
	case idle != nil:
		return idle
	case a.Status == contracts.ApprovalRequired:
		return l.refuse(contracts.WrongState, "the plan is waiting for a person to decide request %s; try again after the decision", l.Pending()[0])
	case a.Status != contracts.Authorized:
		const detail = "the plan was not authorized (%s); replan with the trigger authority_refused, or cancel the lineage"
		return l.refuse(contracts.WrongState, detail, a.Reason)
	case a.Next == "":
		return l.refuse(contracts.WrongState, "nothing in the plan follows its last failure; replan, or cancel the lineage")
	}
	return nil
}

// Spent records a permit that has been used. It is kept for as long as its lineage, so that a repeated
// dispatch gets the same answer.
type Spent struct {
	Permit    string             `json:"permit"`
	LineageID string             `json:"lineage_id"`
	Key       string             `json:"key"` // a hash of the caller and the key
	Answer    contracts.Dispatch `json:"answer"`
	ErasedAt  time.Time          `json:"erased_at,omitzero"`
}

// Dispatch spends a permit, and reserves its node's cost.
type Dispatch struct {
	By       string
	Evidence Evidence
	Spent    *Spent // the permit's record, if it has already been used
	contracts.DispatchInput
}

func (c Dispatch) apply(st *step) error {
	l, err := st.lineage(c.ID)
	switch {
	case err != nil:
		return err
	case c.Spent != nil && c.Spent.LineageID == l.ID && c.Spent.Key == keyHash(c.By, c.Key):
		return nil
	case c.Spent != nil:
		return l.refuse(contracts.WrongState, "permit %s was spent under another key; do not run its node", c.Permit).WithField("permit")
	}
	if err := c.check(st); err != nil {
		return err
	}
	a := &l.Current
	n := st.node(a.Next)
	st.commit(n, plans.Cost(n))
	a.Next, a.Permits = "", a.Permits[:len(a.Permits)-1]
	a.Steps = append(a.Steps, Step{Workload: n.Workload, Step: contracts.Step{
		Node: n.ID, Candidate: n.Candidate, Permit: c.Permit, By: c.By, At: st.now, Reserved: n.Cost,
	}})
	st.put(Record{Spent: &Spent{Permit: c.Permit, LineageID: l.ID, Key: keyHash(c.By, c.Key), Answer: l.dispatched()}})
	data := st.emit(contracts.EventDispatched, c.By)
	data.Node, data.Amount = n.ID, n.Cost
	return nil
}

func (c Dispatch) check(st *step) error {
	l, a := st.Lineage, &st.Lineage.Current
	i := slices.IndexFunc(a.Permits, func(p contracts.Permit) bool { return p.ID == c.Permit })
	switch {
	case i < 0 && l.State == contracts.LineageActive:
		const detail = "permit %s does not belong to the current plan: a replan has voided it, or it was never issued"
		return l.refuse(contracts.Stale, detail, c.Permit).WithField("permit")
	case i >= 0 && (&a.Permits[i] != a.newestPermit() || !st.now.Before(a.Permits[i].ExpiresAt)):
		problem := l.refuse(contracts.Expired, "permit %s has expired, and nothing is reserved; get another", c.Permit).WithField("permit")
		problem.Trigger = contracts.TriggerPermitExpired
		return problem
	}
	if err := l.checkDispatchable(); err != nil {
		return err
	}
	if stale := st.staleReasons(c.Evidence); len(stale) > 0 {
		problem := l.refuse(contracts.Stale, "stale evidence: %s; replan with %s", stale[0].cause, stale[0].trigger)
		problem.Trigger = stale[0].trigger
		return problem
	}
	return nil
}

func (l *Lineage) dispatched() contracts.Dispatch {
	s := l.running()
	return contracts.Dispatch{Node: s.Node, Reserved: s.Reserved, Committed: l.Account.Total().Decimal()}
}

// Answer returns the answer to the dispatch. l is the lineage that the command produced.
func (c Dispatch) Answer(l *Lineage) contracts.Dispatch {
	if c.Spent == nil {
		return l.dispatched()
	}
	answer := c.Spent.Answer
	answer.Replayed = true
	return answer
}
