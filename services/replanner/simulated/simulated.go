// Package simulated is the replanner's actor in the simulation. It runs the service's rules, and
// plays a host that runs plans and an admin who changes the budget. Only tests use it.
package simulated

import (
	"slices"
	"strconv"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/simulation"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/plans"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

const budgetName, host = "team", "host"

type actor struct {
	*simulation.World
	store     simulation.Store[rules.Record]
	catalogue *plans.Catalogue

	active  []string
	permits map[string][]string // all that were issued, by lineage
	used    map[string]bool     // by permit
	budget  int
	spent   map[string]int // by task; a request costs 1
}

// New returns the actor.
func New(w *simulation.World) simulation.Actor {
	catalogue, err := plans.NewCatalogue("USD", []contracts.Candidate{{ID: "model", Prices: contracts.Prices{Request: contracts.Price{Amount: "1"}}}})
	w.Must(err)
	a := &actor{
		World: w, store: simulation.NewStore[rules.Record](w), catalogue: catalogue,
		permits: map[string][]string{}, used: map[string]bool{}, spent: map[string]int{},
	}
	a.setBudget()
	return a
}

// setBudget sets a budget that expires soon, so that the requests under it expire too.
func (a *actor) setBudget() {
	a.budget = simulation.Pick(a.World, 10, 20)
	in := contracts.PutBudgetInput{Name: budgetName, Currency: "USD", Amount: contracts.Decimal(strconv.Itoa(a.budget)), ValidUntil: a.Now.Add(10 * time.Minute)}
	before := a.store.Get(rules.BudgetID(budgetName))
	rec, err := rules.NewBudget(in, nil, before.Budget, a.Now)
	a.Must(err)
	rec.Revise(before, "admin", a.Now)
	a.store.Put([]rules.Record{rec}, nil)
}

func (a *actor) evidence() rules.Evidence {
	return rules.Evidence{Budget: *a.store.Get(rules.BudgetID(budgetName)).Budget, Catalogue: a.catalogue}
}

func (a *actor) state(id string) (s rules.State) {
	s.Lineage = a.store.Get(id).Lineage
	if s.Lineage != nil {
		reasoning := simulation.Decode[contracts.Reasoning](a.World, a.store.Load(s.Lineage.Reasoning()))
		s.Plan, s.Task = &reasoning.Plan, a.store.Get(s.Lineage.TaskID()).Task
	}
	return s
}

func (a *actor) apply(s rules.State, cmd rules.Command) (*rules.Lineage, bool) {
	change, refusal := rules.Apply(s, cmd, a.Now)
	a.store.Put(change.Records, change.Bodies)
	for _, e := range change.Effects {
		a.Emit(e)
	}
	l := change.State.Lineage
	if l != nil && s.Lineage == nil {
		a.active = append(a.active, l.ID)
	} else if l != nil && l.State != contracts.LineageActive {
		a.active = slices.DeleteFunc(a.active, func(id string) bool { return id == l.ID })
	}
	return l, refusal == nil
}

func (a *actor) offer() rules.Offer {
	node := contracts.Node{
		ID: "n", Role: contracts.RolePrimary, Candidate: "model", Usage: contracts.Usage{Request: simulation.Pick[contracts.Decimal](a.World, "4", "7", "12")},
		Outcomes: []contracts.NodeOutcome{{Code: contracts.OutcomeSuccess, Probability: "0.5"}, {Code: contracts.OutcomeExecutionFailed, Probability: "0.5"}},
	}
	if a.IntN(4) == 0 {
		node.SideEffects = []string{"pay"} // a second gate
	}
	return rules.Offer{By: host, Evidence: a.evidence(), Proposals: []contracts.Proposal{{ID: "p", Root: "n", Nodes: []contracts.Node{node}}}}
}

func (a *actor) Act() {
	s := a.state(simulation.Pick(a.World, a.active...))
	switch move := a.IntN(32); {
	case move == 0:
		a.setBudget()
	case s.Lineage == nil || move < 4:
		task := simulation.Pick(a.World, "a", "b", "c", "d")
		a.apply(rules.State{Task: a.store.Get(rules.TaskID(budgetName, task)).Task},
			rules.Start{Offer: a.offer(), ID: a.NewID(), Sources: rules.Sources{Budget: budgetName, Catalogue: "models"}, TaskFingerprint: task})
	case move < 6 && s.Lineage.View().Dispatched == "":
		a.cancel(s)
	case move < 14:
		cmd := rules.Replan{Offer: a.offer(), ID: s.Lineage.ID, Head: s.Lineage.Head}
		cmd.Trigger = simulation.Pick(a.World, contracts.TriggerExecutionFailed, contracts.TriggerAuthorityRefused, contracts.TriggerStaleEvidence)
		if cmd.Trigger == contracts.TriggerExecutionFailed {
			cmd.Node = "n"
		}
		a.apply(s, cmd)
	default:
		a.run(s)
	}
}

func (a *actor) cancel(s rules.State) {
	a.apply(s, rules.Cancel{By: host, CancelLineageInput: contracts.CancelLineageInput{ID: s.Lineage.ID}})
}

// run reports a node, or else tries to dispatch one, on a new permit or an old one.
func (a *actor) run(s rules.State) {
	id := s.Lineage.ID
	if node := s.Lineage.View().Dispatched; node != "" {
		outcome := simulation.Pick(a.World, contracts.OutcomeSuccess, contracts.OutcomeExecutionFailed)
		a.apply(s, rules.Report{By: host, ReportInput: contracts.ReportInput{ID: id, Node: node, Outcome: outcome}})
		return
	}
	if l, ok := a.apply(s, rules.Permit{By: host, ID: id}); ok {
		a.permits[id] = append(a.permits[id], l.Permit().ID)
	}
	in := contracts.DispatchInput{ID: id, Permit: a.Recent(a.permits[id]), Key: a.NewID()}
	spent := a.store.Get(rules.SpentID(in.Permit)).Spent
	if l, ok := a.apply(a.state(id), rules.Dispatch{By: host, Evidence: a.evidence(), Spent: spent, DispatchInput: in}); ok {
		a.checkDispatch(l, s.Plan.Nodes[0].Node, in.Permit)
	}
}

// checkDispatch checks a dispatch against the actor's own total, and against what was approved.
func (a *actor) checkDispatch(l *rules.Lineage, node contracts.Node, permit string) {
	limit, allowed := a.budget, len(node.SideEffects) == 0
	for _, gate := range l.Current.Gates {
		switch signed := simulation.Decode[contracts.GateContent](a.World, a.Signed[gate.ApprovalID].Content); {
		case signed.Head != l.Head:
		case signed.Gate == contracts.GateChallenge:
			limit = a.whole(signed.MaximumTotal)
		case signed.Gate == contracts.GateSideEffects:
			allowed = true
		}
	}
	a.spent[l.TaskFingerprint] += a.whole(node.Usage.Request)
	switch spent := a.spent[l.TaskFingerprint]; {
	case a.used[permit]:
		a.Fatalf("permit %s was spent twice", permit)
	case spent > limit || !allowed:
		a.Fatalf("lineage %s has spent %d of %d, with the side effects %v and the gates %+v", l.ID, spent, limit, node.SideEffects, l.Current.Gates)
	case spent != a.whole(l.Account.Total().Decimal()):
		a.Fatalf("lineage %s has spent %d, and its account says %s", l.ID, spent, l.Account.Total().Decimal())
	}
	a.used[permit] = true
}

func (a *actor) whole(d contracts.Decimal) int {
	n, err := strconv.Atoi(string(d))
	a.Must(err)
	return n
}

func (a *actor) Receive(body []byte) {
	answer := simulation.Decode[work.Answer](a.World, body)
	s := a.state(a.store.Get(rules.AskedID(answer.ID)).Asked.LineageID)
	proposals := simulation.Decode[[]contracts.Proposal](a.World, a.store.Load(s.Lineage.Current.Proposals))
	a.apply(s, rules.Answered{Answer: answer, Evidence: a.evidence(), Proposals: proposals})
}

func (a *actor) Waiting() (ids []string) {
	for _, id := range a.active {
		ids = append(ids, a.store.Get(id).Lineage.Pending()...)
	}
	return ids
}

// Finish runs one more step of each lineage that is not waiting for a person, and then cancels it.
func (a *actor) Finish() bool {
	active := slices.Clone(a.active)
	for _, id := range active {
		if s := a.state(id); s.Lineage.Current.Status != contracts.ApprovalRequired {
			a.run(s)
			a.cancel(a.state(id))
		}
	}
	return len(active) > 0
}
