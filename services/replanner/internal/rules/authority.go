package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// Service is the requester of a plan's requests.
const Service = "replanner"

const (
	// A gate's request expires with the earliest evidence, or after defaultWait if the evidence
	// never expires. It never waits for more than longestWait.
	defaultWait, longestWait = 24 * time.Hour, 365 * 24 * time.Hour

	maxTitle = 200
)

// Gate is a request that the current plan needs.
type Gate struct {
	contracts.Gate
	Title  string `json:"title"`
	Digest string `json:"digest"` // the digest of the request; an approval of any other digest is void
}

func (g Gate) unmet() bool { return g.State != contracts.StateApproved }

// setAuthority compares the new plan with the budget and the account, and returns the gates that
// the plan needs.
func (st *step) setAuthority(w plans.Winner, budget Budget) (needed []contracts.GateKind) {
	a, limit, committed := &st.Lineage.Current, budget.Limit, st.Lineage.Account.Total()
	expected, maximum := committed.Add(w.Expected), committed.Add(w.Maximum)
	a.Limit, a.Ceiling = limit, exact.Max(limit, maximum)
	a.Arithmetic = contracts.Arithmetic{
		Currency: budget.Currency, Budget: limit.Decimal(), Committed: committed.Decimal(), Remaining: limit.Excess(committed).Decimal(),
		ExpectedTotal: expected.Decimal(), ExpectedIncrement: expected.Excess(limit).Decimal(),
		MaximumTotal: maximum.Decimal(), PathIncrement: maximum.Excess(limit).Decimal(),
	}
	if !budget.validAt(st.now) {
		a.Status, a.Reason = contracts.AuthorityRejected, contracts.ReasonBudgetExpired
		return nil
	}
	if maximum.Cmp(limit) > 0 { // the expected total never exceeds the maximum, so this covers both
		needed = append(needed, contracts.GateChallenge)
	}
	for _, kind := range []contracts.GateKind{contracts.GatePrivacy, contracts.GateTools, contracts.GateSideEffects} {
		if len(w.Gated[kind]) > 0 {
			needed = append(needed, kind)
		}
	}
	a.Status = contracts.Authorized
	if len(needed) > 0 {
		a.Status = contracts.ApprovalRequired
	}
	return needed
}

// ask opens a gate's request. The request's id is derived from the head, and its digest covers the
// plan and the account, so its approval cannot be used for any other plan.
func (st *step) ask(kind contracts.GateKind, items []string, justification string, budget Budget) {
	l, a := st.Lineage, &st.Lineage.Current
	content := contracts.GateContent{
		Question: a.wording(kind, items), Gate: kind, Items: items, Justification: justification,
		LineageID: l.ID, Revision: l.Revision, Head: l.Head, BudgetName: l.Budget, TaskFingerprint: l.TaskFingerprint,
		Arithmetic: a.Arithmetic, Choice: a.Choice, Nodes: outline(st.Plan),
	}
	id := record.DeriveID("gate "+string(kind), l.Head)
	g := Gate{Title: content.Question, Gate: contracts.Gate{Kind: kind, ApprovalID: id, State: contracts.StatePending}}
	if len(g.Title) > maxTitle {
		g.Title = "Allow this plan? The question is too long for a title: read it in the content."
	}
	q := a.question(g)
	q.Content, q.Role, q.Quorum = encode(content), budget.Role, budget.Quorum
	q.Deadline = plans.Earliest(cmp.Or(a.ValidUntil, st.now.Add(defaultWait)), st.now.Add(longestWait))
	g.Digest = (&contracts.Request{ID: q.ID, Kind: q.Kind, Requester: q.From, Title: q.Title, Content: q.Content}).ComputeDigest()

	a.Gates = append(a.Gates, g)
	st.put(Record{Asked: &Asked{ApprovalID: q.ID, LineageID: l.ID}})
	st.send(q)
	if data := st.emitGate(contracts.EventGateAsked, g, a.By); kind == contracts.GateChallenge {
		data.Amount = a.Arithmetic.PathIncrement
	}
}

func (a *Attempt) wording(kind contracts.GateKind, items []string) string {
	switch sum, list := a.Arithmetic, strings.Join(items, ", "); kind {
	case contracts.GatePrivacy:
		return "The new plan uses candidates of the privacy class " + list + ". Allow it?"
	case contracts.GateTools:
		return "The new plan uses the tools " + list + ". Allow it?"
	case contracts.GateSideEffects:
		return "The new plan has the side effects " + list + ". Allow it?"
	default:
		more, excess := requestview.More(sum, a.Maximum), ""
		if more != sum.PathIncrement {
			excess = fmt.Sprintf(", which makes %s over the budget", sum.PathIncrement)
		}
		return fmt.Sprintf("%s of %s %s reserved. The new plan needs %s, at worst %s. Allow up to %s more%s?",
			sum.Committed, sum.Budget, sum.Currency, a.Expected, a.Maximum, more, excess)
	}
}

// outline returns a plan's tree in the form that an approver sees.
func outline(p *contracts.Plan) []contracts.GateNode {
	nodes, parents, via := make([]contracts.GateNode, len(p.Nodes)), map[string]string{}, map[string][]contracts.Outcome{}
	for i, n := range p.Nodes {
		nodes[i] = contracts.GateNode{
			ID: n.ID, Parent: parents[n.ID], On: via[n.ID], Role: n.Role, Candidate: n.Candidate, Cost: n.Cost, Chance: n.Chance,
		}
		for _, o := range n.Outcomes {
			parents[o.Next], via[o.Next] = n.ID, append(via[o.Next], o.Code)
		}
	}
	return nodes
}

func (a *Attempt) question(g Gate) work.Question {
	return work.Question{
		ID: g.ApprovalID, Revision: 1, From: Service, Origin: string(g.Kind), Owner: a.By, Kind: contracts.KindApprove, Title: g.Title,
	}
}

func (st *step) send(q work.Question) {
	q.Teams = st.Lineage.Teams
	st.change.Effects = append(st.change.Effects, record.Effect{Work: &record.Work{To: "approval", Type: work.TypeQuestion, Body: encode(q)}})
}

func (st *step) emitGate(event contracts.EventType, g Gate, by string) *contracts.EventData {
	data := st.emit(event, by)
	data.Kind, data.AuthorityRef, data.DecisionID = string(g.Kind), g.ApprovalID, g.DecisionID
	return data
}

// withdraw supersedes the requests that are still pending.
func (st *step) withdraw() {
	a := &st.Lineage.Current
	for i := range a.Gates {
		if g := &a.Gates[i]; g.State == contracts.StatePending {
			q := a.question(*g)
			g.State, q.Revision, q.Withdrawn = contracts.StateSuperseded, 2, true
			st.send(q)
		}
	}
}

// Pending returns the ids of the requests that the lineage waits for.
func (l *Lineage) Pending() (ids []string) {
	for _, g := range l.Current.Gates {
		if g.State == contracts.StatePending {
			ids = append(ids, g.ApprovalID)
		}
	}
	return ids
}

// Answered applies the resolution of a gate's request. The resolution may arrive twice, or after
// the plan has been replaced, and Answered never refuses it.
type Answered struct {
	work.Answer
	Evidence  Evidence
	Proposals []contracts.Proposal // the proposals of the current attempt
}

func (c Answered) apply(st *step) error { //nolint:unparam // other commands refuse
	if !slices.Contains(st.Lineage.Pending(), c.ID) {
		return nil
	}
	a, by := &st.Lineage.Current, c.CancelledBy
	g := &a.Gates[slices.IndexFunc(a.Gates, func(g Gate) bool { return g.ApprovalID == c.ID })]
	g.State, g.Signers = c.State, c.Signers
	if c.Decision != nil {
		g.DecisionID, by = c.Decision.ID, c.Decision.By
	}
	reason := string(c.State)
	if !g.unmet() && !c.stillValid(st, g) {
		g.State, reason = contracts.GateStale, contracts.ReasonStaleEvidence
	}
	if g.unmet() {
		a.Status, a.Reason = contracts.AuthorityRejected, reason
		st.withdraw()
		st.emitGate(contracts.EventGateRefused, *g, by).Outcome = reason
		return nil
	}
	if !slices.ContainsFunc(a.Gates, Gate.unmet) {
		a.Status = contracts.Authorized
	}
	st.emitGate(contracts.EventGateGranted, *g, by)
	return nil
}

// stillValid reports whether an approval still applies. It checks the digest and the evidence, and
// selects again. The head and the account need no check, because neither can change while a gate is
// pending.
func (c Answered) stillValid(st *step, g *Gate) bool {
	a := &st.Lineage.Current
	if c.Digest != g.Digest || len(st.staleReasons(c.Evidence)) > 0 {
		return false
	}
	if c.Evidence.Catalogue.Fingerprint(plans.Named(c.Proposals)) != a.Fingerprints.Catalogue {
		return false
	}
	again, err := st.selectAmong(c.Proposals, c.Evidence)
	return err == nil && again.Selected != "" && plans.Fingerprint(again.Winner().Plan) == a.Fingerprints.Plan
}
