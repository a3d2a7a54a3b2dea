package systemtest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

var task = client.Task{Budget: "team", Fingerprint: "task"}

// script is a step whose nodes end as it is told, and that notes what happens.
type script struct {
	client.Step
	log []string
}

// newScript offers each of offers in turn, and then the last again. Its nodes end
// with each of results in turn, and then succeed.
func newScript(offers [][]contracts.Proposal, results ...error) *script {
	s := &script{}
	s.Propose = func(_ context.Context, setback *client.Setback) ([]contracts.Proposal, error) {
		if setback != nil {
			s.log, offers = append(s.log, string(setback.Trigger)), offers[min(len(offers)-1, 1):]
		}
		return offers[0], nil
	}
	s.Run = func(_ context.Context, n contracts.PlanNode) (_ contracts.Usage, err error) {
		if s.log = append(s.log, string(n.Cost)); len(results) > 0 {
			err, results = results[0], results[1:]
		}
		return n.Usage, err
	}
	return s
}

func offers(each ...[]contracts.Proposal) [][]contracts.Proposal { return each }

func (w *planning) deciding(verdict contracts.Verdict) func(*contracts.Lineage) {
	return func(l *contracts.Lineage) {
		in := approval(w.challenge(l))
		in.Verdict = verdict
		got(w.reviewer.Decide(w.ctx, in))(w)
	}
}

func TestAStepFollowsItsTreeAndThenReplans(t *testing.T) {
	w := newPlanning(t)
	s := newScript(offers(costing("first", "1", "2", "3"), costing("second", "5")),
		fmt.Errorf("503: %w", client.ErrCandidateUnavailable), client.ErrExecutionFailed, client.ErrValidationFailed)
	s.OnWait = w.deciding(contracts.Approve)
	l := got(w.host.RunStep(w.ctx, task, s.Step))(w)
	w.same([]any{s.log, l.State, l.Authority.Committed, l.Authority.PathIncrement}, "[[1 2 3 validation_failed 5] completed 11 1]")
}

func TestTheStepsOfATaskShareItsBudget(t *testing.T) {
	w := newPlanning(t)
	s := newScript(offers(costing("first", "4")))
	s.OnWait = w.deciding(contracts.Reject)
	got(w.host.RunStep(w.ctx, task, s.Step))(w)
	got(w.host.RunStep(w.ctx, task, s.Step))(w)
	l, err := w.host.RunStep(w.ctx, task, s.Step)
	w.is(err, client.ErrNotApproved)
	w.is(err, client.ErrRejected)
	w.same([]any{s.log, l.State, len(l.Attempts)}, "[[4 4 authority_refused] cancelled 1]") // nobody is asked twice

	s = newScript(offers(costing("first", "4"), costing("cheaper", "2")))
	s.OnWait = w.deciding(contracts.Reject)
	w.same(got(w.host.RunStep(w.ctx, task, s.Step))(w).Authority.Committed, "10")
}

func TestWhatAStepCannotClassifyIsUnknown(t *testing.T) {
	w := newPlanning(t)
	timeout := errors.New("timeout")
	for name, run := range map[string]func(stop func()) (contracts.Usage, error){
		"error":    func(func()) (contracts.Usage, error) { return contracts.Usage{}, timeout },
		"stopped":  func(stop func()) (contracts.Usage, error) { stop(); return contracts.Usage{}, context.Canceled },
		"unpriced": func(func()) (contracts.Usage, error) { return contracts.Usage{Second: "9"}, nil },
		"panic":    func(func()) (contracts.Usage, error) { panic(client.ErrOutcomeUnknown) },
	} {
		ctx, stop := context.WithCancel(w.ctx)
		s, runs := newScript(offers(costing("first", "1", "1"))), 0
		s.Run = func(context.Context, contracts.PlanNode) (contracts.Usage, error) { runs++; return run(stop) }
		attempt := func(ctx context.Context) (err error) {
			defer func() {
				if p := recover(); p != nil {
					err = p.(error)
				}
			}()
			return failure(w.host.RunStep(ctx, client.Task{Budget: "team", Fingerprint: name}, s.Step))
		}
		w.is(attempt(ctx), client.ErrOutcomeUnknown)
		w.same([]any{w.is(attempt(w.ctx), client.ErrWrongState).State, runs}, "[blocked 1]")
		stop()
	}
}

func TestAStepThatStopsFreesItsTask(t *testing.T) {
	w := newPlanning(t)
	ctx, stop := context.WithCancel(w.ctx)
	s := newScript(offers(costing("first", "11")))
	s.OnWait = func(*contracts.Lineage) { stop() }
	l, err := w.host.RunStep(ctx, task, s.Step)
	w.is(err, context.Canceled)
	w.same(l.State, "cancelled")

	s = newScript(offers(costing("first", "1")), client.ErrExecutionFailed, client.ErrExecutionFailed)
	s.MaxAttempts = 2
	l, err = w.host.RunStep(w.ctx, task, s.Step)
	w.is(err, client.ErrLimitReached)
	w.is(err, client.ErrExecutionFailed)
	w.same([]any{l.State, l.Authority.Committed}, "[cancelled 2]")

	s = newScript(offers(costing("first", "11")))
	s.OnWait = func(l *contracts.Lineage) {
		got(w.reviewer.CancelLineage(w.ctx, contracts.CancelLineageInput{ID: l.ID}))(w)
	}
	w.is(failure(w.host.RunStep(w.ctx, task, s.Step)), client.ErrCancelled)
}

func TestAStepReplansWhenItsEvidenceChanges(t *testing.T) {
	w := newPlanning(t)
	s := newScript(offers(costing("first", "1", "2")), client.ErrExecutionFailed)
	run := s.Run
	s.Run = func(ctx context.Context, n contracts.PlanNode) (contracts.Usage, error) {
		w.setPrice("1.5")
		return run(ctx, n)
	}
	got(w.host.RunStep(w.ctx, task, s.Step))(w)
	w.same(s.log, "[1 stale_evidence 1.5]")
}

func TestAKeyJoinsAStepAgainAndRunsNothingTwice(t *testing.T) {
	w := newPlanning(t)
	in := starting("task", costing("first", "1", "2"))
	in.Key = "step-1"
	l := got(w.host.StartLineage(w.ctx, in))(w)
	got(w.host.Dispatch(w.ctx, w.dispatching(l)))(w)
	s := newScript(offers(in.Proposals))
	s.Key = in.Key
	w.is(failure(w.host.RunStep(w.ctx, task, s.Step)), client.ErrWrongState)

	got(w.host.Report(w.ctx, contracts.ReportInput{ID: l.ID, Node: "try-1", Outcome: "execution_failed"}))(w)
	for range 2 {
		w.same([]any{got(w.host.RunStep(w.ctx, task, s.Step))(w).ID, s.log}, []any{l.ID, "[2]"})
	}
}

func TestInOrderIsExactForAnyChance(t *testing.T) {
	w := newPlanning(t)
	for success, want := range map[contracts.Decimal]string{"": "[{p 1.8 9 <nil> }]", "0.333": "[{p 6.336 9 <nil> }]", "1": "[]", "1.5": "[]"} {
		p := client.InOrder("p",
			client.Try{Candidate: "small", Usage: contracts.Usage{Request: "1"}, Success: success}, client.Try{Candidate: "large", Usage: contracts.Usage{Request: "8"}})
		w.same(got(w.agent.Select(w.ctx, contracts.SelectInput{Catalogue: "models", Proposals: []contracts.Proposal{p}}))(w).Ranked, want)
	}
}

func TestAStepThatIsJoinedAgainRemembersWhatWasRefused(t *testing.T) {
	w := newPlanning(t)
	in := starting("task", costing("dear", "11"))
	in.Key = "step-1"
	l := got(w.host.StartLineage(w.ctx, in))(w)
	w.deciding(contracts.Reject)(l)
	got(w.host.Replan(w.ctx, contracts.ReplanInput{
		ID: l.ID, Head: w.settled(l).Head, Trigger: contracts.TriggerAuthorityRefused, Proposals: costing("cheap", "1"),
	}))(w)

	s := newScript(offers(in.Proposals), client.ErrExecutionFailed)
	s.Key, s.OnWait = in.Key, w.deciding(contracts.Approve)
	w.is(failure(w.host.RunStep(w.ctx, task, s.Step)), client.ErrNoProposal)
	w.same(s.log, "[1 execution_failed]")
}

func TestAStepThatIsJoinedAfterItsReconciliationSaysSo(t *testing.T) {
	w := newPlanning(t)
	s := newScript(offers(costing("first", "1")), errors.New("timeout"))
	s.Key = "step-1"
	l, _ := w.host.RunStep(w.ctx, task, s.Step)
	got(w.host.ReconcileLineage(w.ctx, contracts.ReconcileLineageInput{ID: l.ID, Outcome: "execution_failed", Evidence: "the provider's log"}))(w)
	_, err := w.host.RunStep(w.ctx, task, s.Step)
	w.is(err, client.ErrOutcomeUnknown)
	w.same([]any{s.log, strings.Contains(err.Error(), "reconciled as execution_failed")}, "[[1] true]")
}

func TestAStepWaitsForATopUpOfTheTotal(t *testing.T) {
	w := newPlanning(t)
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{
		Name: "team", Currency: "USD", Amount: "10", Catalogue: "models", TopUp: "3", Total: contracts.Total{Amount: "1", Per: contracts.PerMonth},
	}))(w)
	s, verdicts := newScript(offers(costing("first", "4"))), []contracts.Verdict{contracts.Approve, contracts.Reject}
	s.OnTopUp = func(id string) {
		w.eventually("the request arrives", func() bool { return failure(w.reviewer.Get(w.ctx, id)) == nil })
		in := approval(got(w.reviewer.Get(w.ctx, id))(w))
		in.Verdict, verdicts = verdicts[0], verdicts[1:]
		got(w.reviewer.Decide(w.ctx, in))(w)
	}
	w.same(got(w.host.RunStep(w.ctx, task, s.Step))(w).State, "completed")
	l, err := w.host.RunStep(w.ctx, task, s.Step)
	w.is(err, client.ErrOverBudget)
	w.is(err, client.ErrNotApproved)
	w.same([]any{s.log, l.State, len(verdicts)}, "[[4] cancelled 0]")
}
