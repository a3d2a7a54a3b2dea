package systemtest

import (
	"bytes"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/topology"
)

func TestARunSurvivesARestartUnchanged(t *testing.T) {
	w := newWorld(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Session: "chat"}))(w)
	var branches []*contracts.Request
	for _, name := range []string{"a", "b", "c"} {
		branches = append(branches, w.open(contracts.OpenInput{RunID: run.ID, Branch: name, Continuation: large(name)}))
	}
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: run.ID, Checkpoint: large("spent ")}))(w)
	w.approve(branches[0])
	taken := got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: branches[0].ID, Key: "k"}))(w)
	snapshot := func() []any {
		return []any{got(w.agent.GetRun(w.ctx, run.ID))(w), got(w.agent.List(w.ctx, contracts.ListInput{}))(w), w.events()}
	}
	before := snapshot()

	w.restart(time.Hour)
	w.sameJSON(snapshot(), before)
	taken.Replayed = true
	w.sameJSON(got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: branches[0].ID, Key: "k"}))(w), taken)
	w.approve(branches[1])
	out := got(w.agent.Await(w.ctx, branches[1].ID))(w)
	w.same([]any{string(out.Continuation), string(out.Checkpoint)}, []any{string(large("b")), string(large("spent "))})
}

func TestWhatFellDueIsExpiredBeforeTheServerListens(t *testing.T) {
	w := newWorld(t, withoutTimers)
	var due []*contracts.Request
	for range 30 {
		due = append(due, w.open(contracts.OpenInput{TimeoutMS: minuteMS}))
	}
	later := w.open(contracts.OpenInput{})
	before := w.writes()

	w.restart(time.Hour)
	w.same(w.writes(), before+30)
	for _, r := range due {
		now := got(w.agent.Get(w.ctx, r.ID))(w)
		w.same([]any{now.State, now.Deadline}, []any{"expired", r.Deadline})
	}
	w.sameJSON(got(w.agent.Get(w.ctx, later.ID))(w), later)
}

func TestInvalidStateRefusesToListenAndNamesTheRecord(t *testing.T) {
	for name, damage := range map[string][2]string{
		"altered content": {`"json":5`, `"json":500`},
		"no deadline":     {`"deadline":`, `"deadlime":`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			r := w.open(contracts.OpenInput{Content: raw(`5`)})
			bucket := got(w.private().KeyValue(w.ctx, "countersign_approval"))(w)
			stored := w.unpacked(got(bucket.Get(w.ctx, "rec."+r.ID))(w).Value())
			got(bucket.Put(w.ctx, "rec."+r.ID, bytes.Replace(stored, []byte(damage[0]), []byte(damage[1]), 1)))(w)
			<-w.system.Failed().Done()
			w.must(w.system.Stop())

			// Were the server to listen first, it would trip over these instead.
			busy := got(net.Listen("tcp", "127.0.0.1:0"))(w)
			defer busy.Close()
			w.cfg.HTTP, w.cfg.NATS = busy.Addr().String(), busy.Addr().String()
			_, err := services.Start(w.ctx, w.cfg)
			w.contains(err.Error(), "record "+r.ID, "backup")
		})
	}
}

func TestASecondSystemOnOneFolderIsRefused(t *testing.T) {
	w := newWorld(t)
	_, err := services.Start(w.ctx, w.cfg)
	w.contains(err.Error(), "in use by another server")
	w.approve(w.open(contracts.OpenInput{}))
}

func TestAFailedFollowUpIsTriedAgainAfter30Seconds(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{})
	w.same(names(w.events()), "requested run_paused")

	js := w.private()
	limit := func(size int32) {
		cfg := got(js.Stream(w.ctx, topology.Outbox))(w).CachedInfo().Config
		cfg.MaxMsgSize = size
		got(js.UpdateStream(w.ctx, cfg))(w)
	}
	failures := func() int {
		return len(slices.DeleteFunc(w.logged.AllEntries(), func(e *logrus.Entry) bool {
			return e.Data["service"] != "approval" || !strings.Contains(e.Message, "tries again in 30 seconds")
		}))
	}
	limit(1)
	w.approve(r)
	w.eventually("the relay has failed", func() bool { return failures() > 0 })

	// The resolution stands. Neither time short of 30 seconds nor a read makes the relay try.
	w.clock.Advance(30*time.Second - time.Millisecond)
	for range 20 {
		w.same(w.state(r.ID), contracts.StateApproved)
	}
	w.is(failure(w.admin.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Verdict: contracts.Reject, Digest: r.Digest})), contracts.AlreadyResolved)
	w.same(failures(), 1)
	w.clock.Advance(time.Millisecond)
	w.eventually("the relay has failed again", func() bool { return failures() == 2 })

	limit(-1)
	w.clock.Advance(30 * time.Second)
	w.same(names(w.events()), "requested run_paused approved")
}

func TestTheCallersStreamAndItsConsumersAreRebuilt(t *testing.T) {
	w := newWorld(t)
	subscription := got(w.agent.Subscribe(w.ctx, "mine", "approval.approved"))(w)
	r := w.approve(w.open(contracts.OpenInput{}))
	before := w.events()
	w.must(w.steward().DeleteStream(w.ctx, contracts.EventStream))

	w.restart(0)
	w.sameJSON(w.events(), before)
	consumer := got(got(jetstream.New(w.plainNATS("agent")))(w).Consumer(w.ctx, subscription.Stream, subscription.Consumer))(w)
	w.contains(string(got(consumer.Next())(w).Data()), r.ID)
}
