package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
)

func TestARequestHasOneResolution(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{})
	w.must(w.decideWith(reviewer, contracts.DecideInput{ID: id, Verdict: contracts.Approve, Comment: "fine", Nonce: "n1"}))
	decision := *w.request(id).View().Decision
	w.same(decision.Vote, contracts.Vote{Verdict: contracts.Approve, By: "reviewer", At: w.now, Comment: "fine", Nonce: "n1"})
	w.same(w.newEvents(), "requested run_paused approved")

	w.same(w.refused(w.approve(treasurer, id), contracts.AlreadyResolved).State, "approved")
	w.refused(w.decide(reviewer, id, contracts.Reject), contracts.AlreadyResolved)
	w.refused(w.cancel(agent, id), contracts.AlreadyResolved)
	w.must(w.approve(reviewer, id))
	w.same(*w.request(id).View().Decision, decision)
	w.same(w.newEvents(), "")
}

func TestADecisionNamesTheDigest(t *testing.T) {
	w := newWorld(t)
	id, twin := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{})
	for _, verdict := range []contracts.Verdict{contracts.Approve, contracts.Reject} {
		w.refused(w.decideWith(reviewer, contracts.DecideInput{ID: id, Verdict: verdict, Digest: w.request(twin).Digest}), contracts.Stale)
	}
	w.states("pending", id)
	w.must(w.decideWith(reviewer, contracts.DecideInput{ID: id, Verdict: contracts.Approve, Digest: strings.ToUpper(w.request(id).Digest)}))
}

func TestTheDigestIsTheDocumentedOne(t *testing.T) {
	w := newWorld(t)
	in := contracts.OpenInput{Title: "Payer 5 €?", Content: raw(`"` + strings.Repeat("x", 5000) + `"`), Continuation: raw(`{}`), OnExpired: raw(`[1.0]`)}
	view := w.request(w.open(in)).View()
	view.Content, view.Continuation, view.OnExpired = in.Content, in.Continuation, in.OnExpired
	w.same(view.Digest, view.ComputeDigest())
}

func TestOnlyAReviewEndsInChangesRequested(t *testing.T) {
	w := newWorld(t)
	plain, review := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{Kind: contracts.KindReview, Content: raw(`1`)})
	w.same(w.refused(w.decide(reviewer, plain, contracts.RequestChanges), contracts.Invalid).Field, "verdict")
	_, err := w.tryResume(agent, review, "key")
	w.refused(err, contracts.NotResolved)
	w.must(w.decide(reviewer, review, contracts.RequestChanges))
	w.same(w.resume(review), "changes_requested")
	w.states("pending", plain)
}

func TestWhoMayDecide(t *testing.T) {
	roleHoldingHost := contracts.Principal{Name: "host", Kind: contracts.Host, Roles: []string{"finance"}}
	for name, c := range map[string]struct {
		requester, decider contracts.Principal
		in                 contracts.OpenInput
		want               contracts.Code
	}{
		"any operator without a role":   {agent, reviewer, contracts.OpenInput{}, ""},
		"an operator with the role":     {agent, treasurer, contracts.OpenInput{Role: "finance"}, ""},
		"an operator without the role":  {agent, reviewer, contracts.OpenInput{Role: "finance"}, contracts.Forbidden},
		"an admin without the role":     {agent, admin, contracts.OpenInput{Role: "finance"}, contracts.Forbidden},
		"the requester":                 {admin, admin, contracts.OpenInput{}, contracts.Forbidden},
		"the one on whose behalf it is": {agent, reviewer, contracts.OpenInput{OnBehalfOf: "reviewer"}, contracts.Forbidden},
		"the agent that asked":          {agent, agent, contracts.OpenInput{}, contracts.Forbidden},
		"another agent":                 {agent, stranger, contracts.OpenInput{}, contracts.NotFound},
		"a host with the role":          {agent, roleHoldingHost, contracts.OpenInput{Role: "finance"}, contracts.NotFound},
	} {
		for _, verdict := range []contracts.Verdict{contracts.Approve, contracts.Reject} {
			t.Run(name+"/"+string(verdict), func(t *testing.T) {
				w := newWorld(t)
				id, err := w.tryOpen(c.requester, c.in)
				w.must(err)
				if err := w.decide(c.decider, id, verdict); c.want == "" {
					w.must(err)
				} else {
					w.refused(err, c.want)
				}
				w.same(w.request(id).State.Resolved(), c.want == "")
			})
		}
	}
}

func TestQuorumCountsDistinctPeople(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{Quorum: 2})
	w.must(w.approve(reviewer, id))
	w.must(w.approve(reviewer, id))
	w.states("pending", id)
	w.must(w.approve(treasurer, id))
	w.must(w.approve(reviewer, id)) // part of the winning decision
	w.same(w.newEvents(), "requested run_paused voted approved")
	out, err := w.tryResume(agent, id, "key")
	w.must(err)
	w.same([]any{out.Signers, out.Quorum, out.Decision.By}, []any{[]string{"reviewer", "treasurer"}, 2, "treasurer"})
}

func TestOneRejectionEndsAQuorum(t *testing.T) {
	for _, rejecter := range []contracts.Principal{treasurer, reviewer} {
		w := newWorld(t)
		id := w.open(contracts.OpenInput{Quorum: 3})
		w.must(w.approve(reviewer, id))
		w.must(w.decide(rejecter, id, contracts.Reject))
		w.same(w.request(id).View().Decision.By, rejecter.Name)
		w.same(w.refused(w.approve(reviewer, id), contracts.AlreadyResolved).State, "rejected")
	}
}

func TestDistinctFromPrevious(t *testing.T) {
	t.Run("one after the other", func(t *testing.T) {
		w := newWorld(t)
		run := w.startRun(contracts.PresentOne)
		first := w.open(contracts.OpenInput{RunID: run})
		w.must(w.decide(reviewer, first, contracts.Reject))
		w.resume(first)
		second := w.open(contracts.OpenInput{RunID: run, DistinctFromPrevious: true})
		third := w.open(contracts.OpenInput{RunID: run, DistinctFromPrevious: true})
		w.refused(w.approve(reviewer, second), contracts.Forbidden)
		w.refused(w.decide(reviewer, second, contracts.Reject), contracts.Forbidden)
		w.must(w.approve(treasurer, second))
		w.resume(second)
		w.refused(w.approve(treasurer, third), contracts.Forbidden)
		w.must(w.approve(reviewer, third))
	})
	t.Run("the later one is signed first", func(t *testing.T) {
		w := newWorld(t)
		run := w.startRun(contracts.PresentAll)
		first := w.open(contracts.OpenInput{RunID: run})
		w.must(w.approve(reviewer, w.open(contracts.OpenInput{RunID: run, DistinctFromPrevious: true})))
		w.refused(w.approve(reviewer, first), contracts.Forbidden)
	})
	t.Run("through an escalation", func(t *testing.T) {
		w := newWorld(t)
		run := w.startRun(contracts.PresentAll)
		w.must(w.approve(treasurer, w.open(contracts.OpenInput{RunID: run})))
		second := w.open(contracts.OpenInput{RunID: run, DistinctFromPrevious: true, TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "finance"}}})
		w.pass(time.Millisecond)
		w.tick(run)
		w.refused(w.approve(treasurer, w.request(second).EscalatedTo), contracts.Forbidden)
		w.must(w.approve(auditor, w.request(second).EscalatedTo))
	})
	t.Run("the earlier one escalates after the later is signed", func(t *testing.T) {
		w := newWorld(t)
		run := w.startRun(contracts.PresentAll)
		first := w.open(contracts.OpenInput{RunID: run, TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "finance"}}})
		w.must(w.approve(treasurer, w.open(contracts.OpenInput{RunID: run, DistinctFromPrevious: true})))
		w.pass(time.Millisecond)
		w.tick(run)
		w.refused(w.approve(treasurer, w.request(first).EscalatedTo), contracts.Forbidden)
		w.must(w.approve(auditor, w.request(first).EscalatedTo))
	})
}

func TestOthersRequestsLookAbsent(t *testing.T) {
	w := newWorld(t)
	run := w.startRun(contracts.PresentOne)
	id := w.open(contracts.OpenInput{RunID: run})
	for _, p := range []contracts.Principal{stranger, host} {
		_, resumed := w.tryResume(p, id, "key")
		_, opened := w.tryOpen(p, contracts.OpenInput{RunID: run})
		for _, err := range []error{
			w.apply(rules.Get{By: p, ID: id}, id), w.apply(rules.GetRun{By: p, ID: run}, run),
			w.cancel(p, id), w.cancelRun(p, run), resumed, opened,
		} {
			w.same(w.refused(err, contracts.NotFound).State, "")
		}
	}
	w.must(w.apply(rules.Get{By: reviewer, ID: id}, id))
	w.must(w.cancel(reviewer, id))
}

func TestAKeyOpensOneRequest(t *testing.T) {
	w := newWorld(t)
	in := contracts.OpenInput{Key: "order-7", Content: raw(`{"amount":5}`)}
	id := w.open(in)
	w.newEvents()
	in.Quorum, in.Kind = 1, contracts.KindApprove // the defaults, spelled out
	w.same(w.open(in), id)
	w.same(w.newEvents(), "")

	in.Content = raw(`{"amount":500}`)
	_, err := w.tryOpen(agent, in)
	w.same(w.refused(err, contracts.KeyConflict).RecordID, id)
	w.same(w.load(w.request(id).Content), `{"amount":5}`)
}
