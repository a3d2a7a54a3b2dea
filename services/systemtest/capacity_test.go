package systemtest

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

func bounded(runs, sessions int) func(*services.Config) {
	return func(cfg *services.Config) { cfg.MaxPendingApprovals, cfg.MaxSessions = runs, sessions }
}

func (w *world) expectFull(flag string, err error) {
	w.Helper()
	w.contains(w.is(err, client.ErrCapacityExceeded).Detail, flag)
}

func TestAtTheBoundNothingIsWritten(t *testing.T) {
	w := newWorld(t, bounded(2, 100), withoutTimers)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	standalone := w.open(contracts.OpenInput{Key: "standalone"})
	one := contracts.OpenInput{Title: "One more?", Content: large("x"), TimeoutMS: minuteMS}

	before := w.writes()
	w.expectFull("--max-pending-approvals", failure(w.agent.Open(w.ctx, one)))
	w.expectFull("--max-pending-approvals", failure(w.admin.StartRun(w.ctx, contracts.StartRunInput{})))
	w.same(w.writes(), before)

	w.open(contracts.OpenInput{Key: "standalone"}) // a repeat takes no slot
	w.open(contracts.OpenInput{RunID: run.ID})     // nor does a run's request
	w.approve(standalone)                          // resolved, though not resumed
	w.open(one)
	w.clock.Advance(time.Minute) // due, though no timer has fired
	w.open(one)

	w.expectFull("--max-pending-approvals", failure(w.agent.Open(w.ctx, one)))
	got(w.reviewer.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID}))(w) // its host forgot it
	w.open(one)
}

func TestOfRacingCallersOneGetsTheLastSlot(t *testing.T) {
	w := newWorld(t, bounded(1, 100))
	for range 25 {
		opened := make(chan *contracts.Request, 8)
		for range cap(opened) {
			go func() {
				r, err := w.agent.Open(w.ctx, contracts.OpenInput{Title: "Me?"})
				if err != nil && !errors.Is(err, client.ErrCapacityExceeded) {
					t.Error(err)
				}
				opened <- r
			}()
		}
		var winners []*contracts.Request
		for range cap(opened) {
			if r := <-opened; r != nil {
				winners = append(winners, r)
			}
		}
		w.same(len(winners), 1)
		w.approve(winners[0])
	}
}

func TestLoweringTheBoundDropsNothing(t *testing.T) {
	w := newWorld(t)
	first, second := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{})
	w.cfg.MaxPendingApprovals = 1
	w.restart(0)
	w.approve(first)
	w.expectFull("--max-pending-approvals", failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "t"})))
	w.approve(second)
	w.open(contracts.OpenInput{})
}

func TestSessionsAreBoundedAndNeverEvicted(t *testing.T) {
	w := newWorld(t, bounded(100, 2))
	start := func(session string) (*contracts.Run, error) {
		return w.agent.StartRun(w.ctx, contracts.StartRunInput{Session: session})
	}
	a1, a2, b := got(start("a"))(w), got(start("a"))(w), got(start("b"))(w)
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: a2.ID, Checkpoint: raw(`{}`), Interrupted: true}))(w)
	w.open(contracts.OpenInput{RunID: b.ID})
	got(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: a1.ID, Outcome: contracts.RunCompleted}))(w)
	w.restart(time.Hour)

	w.expectFull("--max-sessions", failure(start("c")))
	got(start("b"))(w)
	got(start(""))(w)
	w.same(got(w.agent.GetRun(w.ctx, a2.ID))(w).State, contracts.RunInterrupted)
	got(w.reviewer.CancelRun(w.ctx, contracts.CancelInput{ID: a2.ID}))(w)
	got(start("c"))(w)
}

func TestOnePrincipalsFloodLeavesOthersAlone(t *testing.T) {
	w := newWorld(t, func(cfg *services.Config) { cfg.RateLimit = 3 })
	r := w.open(contracts.OpenInput{})
	var err error
	w.eventually("the agent is limited", func() bool { _, err = w.agent.Get(w.ctx, r.ID); return err != nil })
	w.contains(w.is(err, client.ErrRateLimited).Detail, "--rate-limit")
	w.approve(r)
}

func TestAPrincipalAtItsStorageLimitCanStillEndThings(t *testing.T) {
	w := newWorld(t, func(cfg *services.Config) { cfg.StorageLimit = 10_000 })
	in := contracts.OpenInput{Title: "t", Content: large("x")}
	first := w.open(in)
	var err error
	for i := 0; i < 5 && err == nil; i++ {
		_, err = w.agent.Open(w.ctx, in)
	}
	w.contains(w.is(err, client.ErrRateLimited).Detail, "--storage-limit")
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: first.ID}))(w)
	got(w.reviewer.Open(w.ctx, in))(w)
}

func TestEventStreamsAreBoundedForEachPrincipal(t *testing.T) {
	w := newWorld(t)
	agent := w.overHTTP("agent")
	for range 63 {
		_ = got(agent.Watch(w.ctx, ""))(w)
	}
	last, leave := context.WithCancel(w.ctx)
	defer leave()
	_ = got(agent.Watch(last, ""))(w)
	w.is(failure(agent.Watch(w.ctx, "")), client.ErrRateLimited)
	_ = got(w.overHTTP("host").Watch(w.ctx, ""))(w)

	leave()
	w.eventually("the stream that ended has made room", func() bool { return failure(agent.Watch(w.ctx, "")) == nil })
}

func TestAPrincipalIsKeptToItsShareOfEachCapacity(t *testing.T) {
	w := newDesk(t, "", func(cfg *services.Config) { cfg.MaxPendingApprovals, cfg.MaxSessions, cfg.MaxOpenDrafts = 10, 4, 12 })
	w.tokens["minor"] = got(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "minor", Kind: contracts.Agent, CapacityPercent: 20}))(w).Token
	minor, in := w.overHTTP("minor"), contracts.OpenInput{Title: "t"}
	refused := func(err error, flag string) {
		w.Helper()
		w.contains(w.is(err, client.ErrCapacityExceeded).Detail, "its share of "+flag)
	}
	run := got(minor.StartRun(w.ctx, contracts.StartRunInput{Session: "a"}))(w)
	refused(failure(minor.StartRun(w.ctx, contracts.StartRunInput{Session: "b"})), "--max-sessions is 1")
	standalone := got(minor.Open(w.ctx, in))(w)
	got(minor.File(w.ctx, draftFor("a", byBot, "Hello")))(w)
	filed := got(minor.File(w.ctx, draftFor("b", byBot, "Hello")))(w)

	w.restart(0)
	minor = w.overHTTP("minor")
	refused(failure(minor.Open(w.ctx, in)), "--max-pending-approvals is 2")
	refused(failure(minor.StartRun(w.ctx, contracts.StartRunInput{Session: "a"})), "--max-pending-approvals is 2")
	refused(failure(minor.File(w.ctx, draftFor("c", byBot, "Hello"))), "--max-open-drafts is 2")
	got(minor.Open(w.ctx, contracts.OpenInput{Title: "t", RunID: run.ID}))(w)
	got(minor.File(w.ctx, draftFor("a", byBot, "Hello again")))(w)
	w.open(in)
	w.file(draftFor("d", byBot, "Hello"))

	w.approve(standalone)
	got(minor.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID}))(w)
	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: filed.ID, Evidence: "Not needed"}))(w)
	got(minor.StartRun(w.ctx, contracts.StartRunInput{Session: "b"}))(w)
	got(minor.Open(w.ctx, in))(w)
	got(minor.File(w.ctx, draftFor("c", byBot, "Hello")))(w)

	for _, percent := range []int{0, 101} {
		w.is(failure(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "minor", CapacityPercent: &percent})), client.ErrInvalid)
	}
	w.is(failure(minor.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "minor", CapacityPercent: new(100)})), client.ErrForbidden)
	w.same(got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "minor", CapacityPercent: new(100)}))(w).CapacityPercent, 0)
	got(minor.File(w.ctx, draftFor("e", byBot, "Hello")))(w)
	w.eventually("the approval service has read the new share", func() bool { return failure(minor.Open(w.ctx, in)) == nil })
}

func TestEachFieldEndsAtItsLimit(t *testing.T) {
	w := newDesk(t, "")
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	chars, quoted := func(n int) string { return strings.Repeat("é", n) }, func(n int) []byte { return []byte(`"` + strings.Repeat("x", n-2) + `"`) }
	open := func(in contracts.OpenInput) error { return failure(w.agent.Open(w.ctx, in)) }
	file := func(change func(*contracts.FileInput)) error {
		in := draft(byBot, "Hello")
		change(&in)
		return failure(w.agent.File(w.ctx, in))
	}
	for field, c := range map[string]struct {
		limit int
		try   func(n int) error
	}{
		"title":        {200, func(n int) error { return open(contracts.OpenInput{Title: chars(n)}) }},
		"key":          {200, func(n int) error { return open(contracts.OpenInput{Title: "t", Key: chars(n)}) }},
		"content":      {256 << 10, func(n int) error { return open(contracts.OpenInput{Title: "t", Content: quoted(n)}) }},
		"continuation": {128 << 10, func(n int) error { return open(contracts.OpenInput{Title: "t", Continuation: quoted(n)}) }},
		"on_expired":   {128 << 10, func(n int) error { return open(contracts.OpenInput{Title: "t", OnExpired: quoted(n)}) }},
		"counterparty": {200, func(n int) error { return file(func(in *contracts.FileInput) { in.Counterparty = chars(n) }) }},
		"summary":      {500, func(n int) error { return file(func(in *contracts.FileInput) { in.Summary = chars(n) }) }},
		"context":      {4096, func(n int) error { return file(func(in *contracts.FileInput) { in.Context = chars(n) }) }},
		"text":         {64 << 10, func(n int) error { return file(func(in *contracts.FileInput) { in.Text = strings.Repeat("x", n) }) }},
		"checkpoint": {128 << 10, func(n int) error {
			return failure(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: run.ID, Checkpoint: quoted(n)}))
		}},
		"comment": {4096, func(n int) error {
			in := approval(w.open(contracts.OpenInput{}))
			in.Comment = chars(n)
			return failure(w.reviewer.Decide(w.ctx, in))
		}},
	} {
		if problem, _ := errors.AsType[*contracts.Problem](c.try(c.limit + 1)); problem == nil || problem.Field != field {
			t.Errorf("%s past its limit: got %v", field, problem)
		}
		if err := c.try(c.limit); err != nil {
			t.Errorf("%s at its limit: %v", field, err)
		}
	}
}
