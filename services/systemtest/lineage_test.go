package systemtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// planning is a world with a budget of 10, and candidates on which a request costs 1.
type planning struct {
	*world
	host *client.Client
}

func newPlanning(t *testing.T) *planning { return setUpPlanning(newWorld(t)) }

func setUpPlanning(base *world) *planning {
	w := &planning{base, base.overNATS("host")}
	w.setPrice("1")
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: "10", Catalogue: "models"}))(w)
	return w
}

func (w *planning) setPrice(amount contracts.Decimal) *contracts.Catalogue {
	w.Helper()
	prices := contracts.Prices{Request: contracts.Price{Amount: amount}}
	return got(w.admin.PutCatalogue(w.ctx, contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{
		{ID: "small", Prices: prices}, {ID: "large", Prices: prices},
	}}))(w)
}

// addReplanner starts one more replanner, as another process would.
func (w *planning) addReplanner() {
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"replanner"}
	w.start(cfg)
}

func (w *planning) restart(downtime time.Duration) {
	w.host.Close()
	w.world.restart(downtime)
	w.host = w.overNATS("host")
}

// costing offers one plan, which tries the small candidate at each cost in turn.
func costing(id string, costs ...contracts.Decimal) []contracts.Proposal {
	var tries []client.Try
	for _, cost := range costs {
		tries = append(tries, client.Try{Candidate: "small", Usage: contracts.Usage{Request: cost}, Success: "0.5"})
	}
	return []contracts.Proposal{client.InOrder(id, tries...)}
}

func starting(task string, proposals []contracts.Proposal) contracts.StartInput {
	return contracts.StartInput{Budget: "team", TaskFingerprint: task, Proposals: proposals}
}

func (w *planning) begin(task string, costs ...contracts.Decimal) *contracts.Lineage {
	w.Helper()
	return got(w.host.StartLineage(w.ctx, starting(task, costing("first", costs...))))(w)
}

func (w *planning) dispatching(l *contracts.Lineage) contracts.DispatchInput {
	w.Helper()
	return contracts.DispatchInput{ID: l.ID, Permit: got(w.host.Permit(w.ctx, l.ID))(w).ID, Key: "mine"}
}

func (w *planning) run(l *contracts.Lineage, outcome contracts.Outcome, used contracts.Decimal) *contracts.Lineage {
	w.Helper()
	node := got(w.host.Dispatch(w.ctx, w.dispatching(l)))(w).Node
	return got(w.host.Report(w.ctx, contracts.ReportInput{ID: l.ID, Node: node, Outcome: outcome, Usage: contracts.Usage{Request: used}}))(w)
}

func recovery(l *contracts.Lineage, costs ...contracts.Decimal) contracts.ReplanInput {
	return contracts.ReplanInput{ID: l.ID, Head: l.Head, Trigger: "execution_failed", Node: "try-1", Proposals: costing("second", costs...)}
}

func (w *planning) challenge(l *contracts.Lineage) *contracts.Request {
	w.Helper()
	return got(w.reviewer.Get(w.ctx, l.Authority.ApprovalID))(w)
}

func (w *planning) settled(l *contracts.Lineage) *contracts.Lineage {
	w.Helper()
	return got(w.host.AwaitLineage(w.ctx, l.ID))(w)
}

func TestAnOverrunBecomesOneExactQuestion(t *testing.T) {
	eachTransport(t, func(base *world, as func(string) *client.Client) {
		w := setUpPlanning(base)
		w.host = as("host")
		l := w.run(w.begin("task", "6"), "execution_failed", "")
		in := recovery(l, "5")
		in.Justification = "the small\x1b model\n timed out"
		l = got(w.host.Replan(w.ctx, in))(w)
		r := w.challenge(l)
		w.same([]any{r.Title, r.Origin, r.Requester, r.OnBehalfOf, r.Editable},
			"[6 of 10 USD reserved. The new plan needs 5, at worst 5. Allow up to 1 more? challenge replanner host false]")
		w.contains(string(r.Content), `"path_increment":"1"`, `"justification":"the small model timed out"`, l.Head)
		w.is(failure(w.host.Permit(w.ctx, l.ID)), client.ErrWrongState)
		w.is(failure(w.host.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"})), client.ErrForbidden)

		w.approve(r)
		l = w.run(w.settled(l), "success", "4")
		w.same([]any{l.State, l.Authority.Committed, l.Attempts[1].Steps[0].Actual, l.Attempts[1].Gates[0].Signers}, "[completed 11 4 [reviewer]]")
		x := got(as("reviewer").Explain(w.ctx, l.ID))(w)
		w.must(x.Verify())
		w.same([]any{x.Reasons[0].Why, x.Reasons[1].Arithmetic.Committed}, "[first was the one proposal that qualified. 6]")

		events := got(w.host.LineageHistory(w.ctx, l.ID))(w).Items
		w.same(strings.ReplaceAll(names(events), "replanner.", ""), "started permitted dispatched reported replanned asked granted permitted dispatched reported completed")
		w.same([]any{events[10].Data.Head, strings.Contains(string(got(json.Marshal(events))(w)), "timed out")}, []any{l.Head, false})
	})
}

// race runs n calls at once, and returns how many succeeded. The others must be refused so.
func (w *world) race(n int, refusal error, call func(i int) error) int {
	w.Helper()
	var racers sync.WaitGroup
	var won atomic.Int64
	for i := range n {
		racers.Go(func() {
			if err := call(i); err == nil {
				won.Add(1)
			} else if !errors.Is(err, refusal) {
				w.Errorf("got %v, want %v", err, refusal)
			}
		})
	}
	racers.Wait()
	return int(won.Load())
}

func TestFiftyRacingDispatchesReserveOnce(t *testing.T) {
	w := newPlanning(t)
	w.addReplanner()
	l := w.begin("task", "2", "3")
	in := w.dispatching(l)
	w.same(w.race(50, client.ErrWrongState, func(i int) error {
		return failure(w.host.Dispatch(w.ctx, contracts.DispatchInput{ID: in.ID, Permit: in.Permit, Key: strconv.Itoa(i)}))
	}), 1)
	l = got(w.host.Report(w.ctx, contracts.ReportInput{ID: l.ID, Node: "try-1", Outcome: "execution_failed"}))(w)

	in = w.dispatching(l)
	replay := errors.New("replayed")
	w.same(w.race(50, replay, func(int) error {
		answer, err := w.host.Dispatch(w.ctx, in)
		if err == nil && answer.Replayed {
			return replay
		}
		return err
	}), 1)
	w.same(got(w.host.GetLineage(w.ctx, l.ID))(w).Authority.Committed, "5")
}

func TestOfRacingStartsAndReplansOneWins(t *testing.T) {
	w := newPlanning(t)
	w.addReplanner()
	w.same(w.race(20, client.ErrWrongState, func(int) error { return failure(w.host.StartLineage(w.ctx, starting("task", costing("first", "1")))) }), 1)
	l := w.run(&got(w.host.ListLineages(w.ctx, contracts.ListLineagesInput{}))(w).Items[0], "execution_failed", "")
	w.same(w.race(20, client.ErrStale, func(int) error { return failure(w.host.Replan(w.ctx, recovery(l, "1"))) }), 1)

	keyed := starting("other", costing("first", "1"))
	keyed.Key = "k"
	w.same(w.race(20, nil, func(int) error { return failure(w.host.StartLineage(w.ctx, keyed)) }), 20)
	keyed.TaskFingerprint = "third"
	w.is(failure(w.host.StartLineage(w.ctx, keyed)), client.ErrKeyConflict)
	w.same(len(got(w.host.ListLineages(w.ctx, contracts.ListLineagesInput{}))(w).Items), 2)
}

func TestAnApprovalThatRacesAReplanNeverServesTheNewPlan(t *testing.T) {
	w := newPlanning(t)
	for round := range 20 {
		l := w.begin(fmt.Sprint("task-", round), "11")
		r := w.challenge(l)
		w.race(2, client.ErrStale, func(i int) error {
			if i == 0 {
				return failure(w.reviewer.Decide(w.ctx, approval(r)))
			}
			return failure(w.host.Replan(w.ctx, contracts.ReplanInput{
				ID: l.ID, Head: l.Head, Trigger: "scope_changed", ScopeRevision: 1, TaskFingerprint: fmt.Sprint("wider-", round),
				Requirements: &contracts.Requirements{}, Proposals: costing("first", "11"),
			}))
		})
		w.eventually("the earlier request is resolved", func() bool { return w.state(r.ID).Resolved() })
	}
	last := w.begin("last", "11")
	w.approve(w.challenge(last))
	w.settled(last)
	for _, l := range got(w.host.ListLineages(w.ctx, contracts.ListLineagesInput{}))(w).Items[1:] {
		w.same([]any{l.ScopeRevision, l.Authority.Status}, "[1 approval_required]")
	}
}

func TestAGrantIsCheckedAgainstTheCatalogueOfThatMoment(t *testing.T) {
	w := newPlanning(t)
	w.addReplanner()
	l := w.begin("task", "11")
	w.same([]any{w.setPrice("1").Revision, w.setPrice("1.5").Revision}, "[1 2]")
	w.approve(w.challenge(l))
	w.same(w.settled(l).Authority.Reason, "stale_evidence")

	in := w.dispatching(w.begin("other", "1"))
	w.setPrice("1")
	w.same(w.is(failure(w.host.Dispatch(w.ctx, in)), client.ErrStale).Trigger, "stale_evidence")
}

func TestLineagesSurviveARestart(t *testing.T) {
	w := newPlanning(t)
	running, blocked := w.begin("running", "6"), w.run(w.begin("blocked", "1"), "outcome_unknown", "")
	expiring := w.begin("expiring", "11")
	in := w.dispatching(running)
	got(w.host.Dispatch(w.ctx, in))(w)
	w.clock.Advance(time.Hour)
	waiting := w.begin("waiting", "11")

	w.restart(23 * time.Hour)
	w.same(*got(w.host.Dispatch(w.ctx, in))(w), "{try-1 6 6 true}")
	w.is(failure(w.host.Permit(w.ctx, running.ID)), client.ErrWrongState)
	w.same(w.settled(expiring).Authority.Reason, "expired")
	w.approve(w.challenge(waiting))
	w.same(w.settled(waiting).Authority.DispatchAuthorized, true)

	held := func() []contracts.Lineage {
		return got(w.reviewer.ListLineages(w.ctx, contracts.ListLineagesInput{Unreconciled: true, Budget: "team"}))(w).Items
	}
	w.same(held()[0].ID, blocked.ID)
	w.is(failure(w.host.StartLineage(w.ctx, starting("blocked", costing("first", "1")))), client.ErrWrongState)
	got(w.reviewer.ReconcileLineage(w.ctx, contracts.ReconcileLineageInput{ID: blocked.ID, Outcome: "success", Evidence: "the invoice"}))(w)
	w.same([]any{len(held()), w.begin("blocked", "1").Authority.Committed}, "[0 1]")
}

func TestTheSpenderSetsNoLimitAndGrantsNoOverrun(t *testing.T) {
	w := newPlanning(t)
	l := got(w.admin.StartLineage(w.ctx, starting("task", costing("first", "11"))))(w)
	w.is(failure(w.admin.Decide(w.ctx, approval(w.challenge(l)))), client.ErrForbidden)
	for name, routes := range map[string][]string{
		"host":     {"PUT /v1/budgets/team", "PUT /v1/catalogues/models", "PUT /v1/policies/lax"},
		"reviewer": {"PUT /v1/budgets/team", "POST /v1/lineages", "POST /v1/lineages/" + l.ID + "/permit"},
		"agent":    {"POST /v1/lineages", "GET /v1/lineages/" + l.ID, "POST /v1/lineages/" + l.ID + "/dispatch", "POST /v1/lineages/" + l.ID + "/reconcile"},
	} {
		for _, route := range routes {
			w.call(name, route, "").expect(403)
		}
	}
	w.same(got(w.agent.Select(w.ctx, contracts.SelectInput{Catalogue: "models", Proposals: costing("p", "2", "4")}))(w).Ranked, "[{p 4 6 <nil> }]")

	got(w.reviewer.CancelLineage(w.ctx, contracts.CancelLineageInput{ID: l.ID}))(w)
	w.eventually("the challenge is superseded", func() bool { return w.challenge(l).State == "superseded" })
}

func TestOversizedPlansAndNumbersAreRefused(t *testing.T) {
	w := setUpPlanning(startWorld(t)) // alone, since the race detector makes these calls slow
	refused := func(code error, field string, proposals []contracts.Proposal) {
		w.Helper()
		w.same(w.is(failure(w.host.StartLineage(w.ctx, starting("task", proposals))), code).Field, field)
	}
	costs := slices.Repeat([]contracts.Decimal{"1"}, 129)
	var many []contracts.Proposal
	for i := range 65 {
		many = append(many, costing(strconv.Itoa(i), costs[:128]...)...)
	}
	refused(client.ErrInvalid, "proposals[0].nodes", costing("p", costs...))
	refused(client.ErrInvalid, "proposals[0].nodes[0].usage.request", costing("p", "1e999999999"))
	refused(client.ErrInvalid, "proposals[0].id", costing("a prompt, in place of an id", "1"))
	refused(client.ErrInvalid, "proposals", many)
	refused(client.ErrTooLarge, "", append(many, many...))
	w.call("host", "POST /v1/plans/select", `{"catalogue": "models", "proposals": [{"nodes": [{"usage": {"request": 0.8}}]}]}`).
		expect(400, "proposals[0].nodes[0].usage.request", "in quotes")

	// Long names take these plans over 1 MiB. Enough nodes for that would make the call's time limit depend on the machine.
	large := many[:4]
	for _, p := range large {
		for i := range 128 * 24 {
			p.Nodes[i%128].Checks = append(p.Nodes[i%128].Checks, fmt.Sprintf("check%095d", i))
		}
	}
	w.same(len(got(json.Marshal(large))(w)) > 1<<20, true)
	l := got(w.overHTTP("host").StartLineage(w.ctx, starting("task", large)))(w)
	w.approve(w.challenge(l))
	w.same([]any{len(l.Plan.Nodes), w.settled(l).Authority.Status}, "[128 authorized]")

	missing := costing("p", "1")
	missing[0].Nodes[0].Candidate = "absent"
	w.same(w.is(failure(w.host.StartLineage(w.ctx, starting("other", missing))), client.ErrNoQualifiedPlan).Rejected[0].Codes, "[candidate_missing]")
}

func TestCalibrationShapesLaterPlansAlone(t *testing.T) {
	w := newPlanning(t)
	got(w.admin.PutPolicy(w.ctx, contracts.PutPolicyInput{Name: "quick", CalibrationMinSamples: 3}))(w)
	begin := func(task string, cost contracts.Decimal) *contracts.Lineage {
		in := starting(task, costing("first", cost))
		in.Policy, in.Proposals[0].Nodes[0].Calibrate, in.Proposals[0].Nodes[0].Workload = "quick", true, "summary"
		return got(w.host.StartLineage(w.ctx, in))(w)
	}
	earlier := begin("earlier", "11")
	w.run(begin("a", "1"), "outcome_unknown", "9")
	w.run(begin("b", "1"), "success", "")
	for _, used := range []contracts.Decimal{"2", "4", "3"} {
		w.same(w.run(begin("used-"+string(used), "1"), "execution_failed", used).Plan.Maximum, "1")
	}
	w.restart(0)
	c := got(w.reviewer.Calibration(w.ctx, contracts.CalibrationInput{Policy: "quick"}))(w).Items[0]
	w.same([]any{c.Candidate, c.Workload, c.Samples, c.Unknown, c.Unmetered, c.Enough, c.Usage.Request}, "[small summary 3 1 1 true 4]")
	w.same(begin("later", "1").Plan.Maximum, "4")
	w.approve(w.challenge(earlier))
	w.same(got(w.host.Dispatch(w.ctx, w.dispatching(w.settled(earlier))))(w).Reserved, "11")
}

// A record keeps its times in UTC, where JSON cannot write a year beyond 0 to 9999.
func TestATimeThatCannotBeStoredIsRefused(t *testing.T) {
	w := newPlanning(t)
	long := costing("p", slices.Repeat([]contracts.Decimal{"0.1"}, 16)...) // so that it is stored apart from its lineage
	last := &long[0].Nodes[15]
	last.ValidUntil = time.Date(9999, 12, 31, 23, 59, 59, 0, time.FixedZone("", -5*60*60))
	w.same(w.is(failure(w.host.StartLineage(w.ctx, starting("task", long))), client.ErrInvalid).Field, "proposals[0].nodes[15].valid_until")

	last.ValidUntil = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	w.same(got(w.host.StartLineage(w.ctx, starting("task", long)))(w).Plan.Nodes[15].ValidUntil, last.ValidUntil)

	w.call("admin", "PUT /v1/catalogues/models", `{"currency": "USD", "candidates": [{"id": "a", "prices": {}, "observed_at": "0000-01-01T00:00:00+05:00"}]}`).
		expect(400, "candidates[0].observed_at", "years")
	w.call("agent", "POST /v1/obligations", `{"counterparty": "Acme", "destination": {"platform": "local", "channel": "orders"}, "text": "Hello", "send_by": "9999-12-31T23:59:59-05:00"}`).
		expect(400, "send_by", "years")
	w.call("admin", "PUT /v1/budgets/team", `{"currency": "USD", "amount": "1", "valid_until": "2030-01-31"}`).expect(400, "valid_until", "with its zone")
}
