//go:build chaos

package chaos

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// Each task may spend budget without a person. Costs are whole numbers.
const budgetName, budget = "trial", 10

func (tr *trial) setBudget() {
	call(tr, admin, "set", (*client.Client).PutCatalogue, contracts.PutCatalogueInput{
		Name: "models", Currency: "USD", Candidates: []contracts.Candidate{
			{ID: "model", Prices: contracts.Prices{Request: contracts.Price{Amount: "1"}}},
			{ID: "chat", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}},
		},
	})
	call(tr, admin, "set", (*client.Client).PutBudget, contracts.PutBudgetInput{Name: budgetName, Currency: "USD", Amount: decimal(budget), Catalogue: "models"})
}

// task is a task's account, and all that was acknowledged of it.
type task struct {
	*trial
	name   string
	random *rand.Rand
	keys   int

	mu         sync.Mutex
	lineages   []string                         // in order
	plans      map[string]bool                  // that were accepted
	dispatched map[string]contracts.Dispatch    // by permit
	reported   map[string]contracts.Outcome     // by permit
	granted    map[string]contracts.GateContent // by the head that it names
}

// runATask has two hosts drive one task's lineages. They race to start, to dispatch and
// to replan, and they do not wait for a person before they try to dispatch.
func runATask(tr *trial, name string, random *rand.Rand) (check func()) {
	k := &task{
		trial: tr, name: name, random: random, plans: map[string]bool{},
		dispatched: map[string]contracts.Dispatch{}, reported: map[string]contracts.Outcome{}, granted: map[string]contracts.GateContent{},
	}
	for n := range pick(random, 1, 1, 2) {
		if race(k.start(), k.start()); len(k.lineages) != n+1 {
			break
		}
		k.drive(k.lineages[n])
	}
	return k.check
}

func (k *task) key() string {
	k.keys++
	return fmt.Sprint(k.name, "-", k.keys)
}

// proposal has the given id, and one or two nodes.
func (k *task) proposal(id string) []contracts.Proposal {
	var tries []client.Try
	for range pick(k.random, 1, 1, 2) {
		tries = append(tries, client.Try{Candidate: "model", Usage: contracts.Usage{Request: pick[contracts.Decimal](k.random, "3", "5", "6")}})
	}
	return []contracts.Proposal{client.InOrder(id, tries...)}
}

func (k *task) start() func() {
	key := k.key()
	in := contracts.StartInput{Budget: budgetName, TaskFingerprint: k.name, Proposals: k.proposal(key), Key: key}
	return func() {
		if l := rival(k.trial, host, "start", (*client.Client).StartLineage, in, contracts.WrongState).out; l != nil {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.lineages, k.plans[key] = append(k.lineages, l.ID), true
		}
	}
}

// drive takes a lineage to its end.
func (k *task) drive(id string) {
	cancel := func() {
		rival(k.trial, host, "cancel", (*client.Client).CancelLineage, contracts.CancelLineageInput{ID: id}, contracts.WrongState)
	}
	for {
		l := call(k.trial, host, "read", (*client.Client).GetLineage, id).out
		if l == nil || l.State != contracts.LineageActive {
			return
		}
		var rivals []func()
		switch {
		case l.Dispatched != "":
			rivals = append(rivals, k.report(l))
		case l.Authority.Status == contracts.ApprovalRequired:
			rivals = append(rivals, k.challenge(l), k.dispatch(l))
		case l.Authority.Status == contracts.Authorized && l.NextNode != "":
			rivals = append(rivals, k.dispatch(l))
		case len(l.Attempts) < 3:
			rivals = append(rivals, k.replan(l), k.replan(l))
		default:
			rivals = append(rivals, cancel)
		}
		if k.random.IntN(16) == 0 {
			rivals = append(rivals, cancel)
		}
		race(rivals...)
	}
}

// dispatch gets a permit, and tries to spend it under two keys.
func (k *task) dispatch(l *contracts.Lineage) func() {
	keys := []string{k.key(), k.key()}
	return func() {
		permit := call(k.trial, host, "permit", (*client.Client).Permit, l.ID, contracts.WrongState).out
		if permit == nil {
			return
		}
		spend := func(key string) {
			in := contracts.DispatchInput{ID: l.ID, Permit: permit.ID, Key: key}
			if d := rival(k.trial, host, "dispatch", (*client.Client).Dispatch, in, contracts.WrongState, contracts.Expired).out; d != nil {
				k.mu.Lock()
				defer k.mu.Unlock()
				if _, spent := k.dispatched[permit.ID]; spent {
					k.breach(authority, "permit %s of lineage %s was spent twice", permit.ID, l.ID)
				}
				k.dispatched[permit.ID] = *d
			}
		}
		race(func() { spend(keys[0]) }, func() { spend(keys[1]) })
	}
}

func (k *task) report(l *contracts.Lineage) func() {
	steps := l.Attempts[len(l.Attempts)-1].Steps
	in := contracts.ReportInput{
		ID: l.ID, Node: l.Dispatched, Permit: steps[len(steps)-1].Permit, Outcome: pick(k.random, contracts.OutcomeSuccess, contracts.OutcomeExecutionFailed),
	}
	return func() {
		if rival(k.trial, host, "report", (*client.Client).Report, in, contracts.WrongState).ok() {
			k.reported[in.Permit] = in.Outcome
		}
	}
}

func (k *task) replan(l *contracts.Lineage) func() {
	key := k.key()
	in := contracts.ReplanInput{ID: l.ID, Head: l.Head, Trigger: contracts.TriggerAuthorityRefused, Proposals: k.proposal(key), Key: key}
	if steps := l.Attempts[len(l.Attempts)-1].Steps; len(steps) > 0 {
		in.Trigger, in.Node = contracts.TriggerExecutionFailed, steps[len(steps)-1].Node
	}
	return func() {
		if rival(k.trial, host, "replan", (*client.Client).Replan, in, contracts.Stale, contracts.WrongState).ok() {
			k.mu.Lock()
			defer k.mu.Unlock()
			k.plans[key] = true
		}
	}
}

// challenge has two operators decide, and waits until the replanner has heard.
func (k *task) challenge(l *contracts.Lineage) func() {
	second := pick(k.random, contracts.Approve, contracts.Reject)
	return func() {
		r := k.arrived(operators[0], l.Authority.ApprovalID)
		if r == nil {
			return
		}
		decide := func(operator string, v contracts.Verdict) {
			var shown contracts.GateContent
			if k.decide(operator, contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: v}).ok() && v == contracts.Approve && json.Unmarshal(r.Content, &shown) == nil {
				k.mu.Lock()
				defer k.mu.Unlock()
				k.granted[shown.Head] = shown
			}
		}
		race(func() { decide(operators[0], contracts.Approve) }, func() { decide(operators[1], second) })
		k.waitFor("lineage "+l.ID+" hears of its challenge", func() bool {
			now := call(k.trial, host, poll, waiting((*client.Client).WaitLineage), l.ID).out
			return now != nil && now.Authority.Status != contracts.ApprovalRequired
		})
	}
}

// check does the task's sums again, from what hosts and operators were told.
func (k *task) check() {
	spent := 0
	for _, id := range k.lineages {
		x := call(k.trial, host, "read", (*client.Client).Explain, id).out
		if x == nil {
			return
		} else if err := x.Verify(); err != nil {
			k.breach(nothingLost, "the chain of lineage %s: %v", id, err)
		}
		for _, attempt := range x.Attempts {
			spent = k.checkAttempt(attempt, spent)
		}
		if whole(x.Authority.Committed) != spent {
			k.breach(authority, "%d was dispatched, and the account is %s", spent, printable(x.Lineage))
		}
		k.checkEvents(id, (*client.Client).LineageHistory)
	}
	if len(k.plans)+len(k.dispatched) > 0 {
		k.breach(nothingLost, "the lineages %v lack the plans %v and the dispatches %v", k.lineages, k.plans, k.dispatched)
	}
}

// checkAttempt ticks off what the attempt holds, and returns what is spent after it.
func (k *task) checkAttempt(a contracts.Attempt, spent int) int {
	if !k.plans[a.PlanID] {
		k.breach(authority, "%s has a plan that was refused, or accepted twice: %s", k.name, printable(a))
	}
	delete(k.plans, a.PlanID)
	limit, under := budget, "within the budget"
	if grant, ok := k.granted[a.Hash]; ok {
		limit, under = whole(grant.MaximumTotal), "granted by a person"
	}
	worst := spent + whole(a.Maximum)
	for _, step := range a.Steps {
		told, ok := k.dispatched[step.Permit]
		delete(k.dispatched, step.Permit)
		if spent += whole(step.Reserved); !ok || max(worst, spent) > limit || whole(told.Committed) != spent {
			k.breach(authority, "%s has spent %d of %d, its host was told %+v, and the attempt is %s", k.name, spent, limit, told, printable(a))
		}
		if outcome, ok := k.reported[step.Permit]; ok && outcome != step.Outcome {
			k.breach(nothingLost, "%s was reported, and the step is %s", outcome, printable(step))
		}
		k.figures.add(dispatchesSeen, under, 1)
	}
	for _, gate := range a.Gates {
		k.awaitResolution(gate.ApprovalID)
		if r := k.arrived(admin, gate.ApprovalID); r != nil {
			k.checkRequestEvents(r)
		}
	}
	return spent
}

// whole returns a whole amount. Any other is -1, which no sum matches.
func whole(d contracts.Decimal) int {
	n, err := strconv.Atoi(string(d))
	if err != nil {
		return -1
	}
	return n
}
