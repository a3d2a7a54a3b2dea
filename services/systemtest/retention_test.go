package systemtest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// These are parts of the log's lines about retention.
const (
	compactedLine = "compacted the store"
	nothingLine   = "nothing to retire or erase"
	waitingLine   = "a compaction is waiting"
	overtakenLine = "starting the compaction again"
	cannotLine    = "cannot compact the store"
)

const day = 24 * time.Hour

func retaining(cfg *services.Config) { cfg.Retention = retention }

func (w *world) logLines(words string) []*logrus.Entry {
	return slices.DeleteFunc(w.logged.AllEntries(), func(e *logrus.Entry) bool { return !strings.Contains(e.Message, words) })
}

// tickUntil moves the clock in small steps until the log has n lines with some words, and returns the last of them.
func (w *world) tickUntil(n int, words string) *logrus.Entry {
	w.Helper()
	w.eventually(fmt.Sprint("the log says ", words, " ", n, " times"), func() bool {
		if len(w.logLines(words)) >= n {
			return true
		}
		w.clock.Advance(time.Second / 10)
		return false
	})
	return w.logLines(words)[n-1]
}

// compacted moves the clock until the log reports the nth compaction, and returns its figures once the world's clients
// have connected again.
func (w *world) compacted(n int) logrus.Fields {
	w.Helper()
	figures := w.tickUntil(n, compactedLine).Data
	w.reconnected()
	return figures
}

func (w *world) reconnected() {
	w.Helper()
	for _, c := range []*client.Client{w.admin, w.agent, w.reviewer} {
		w.eventually("a client has connected again", func() bool { return failure(c.Whoami(w.ctx)) == nil })
	}
}

// ageARequest finishes a request, and moves the clock until it has left the retention window.
func (w *world) ageARequest() (id string) {
	w.Helper()
	id = w.finish(contracts.OpenInput{}).ID
	w.relaysCaughtUp()
	w.clock.Advance(retention + time.Second)
	return id
}

func TestRetentionLosesAndRepeatsNothingUnderLoad(t *testing.T) {
	w := newDesk(t, "", retaining, func(cfg *services.Config) { cfg.ResetAdminToken = true })
	// The old requests leave the window a day apart, so the load does not meet a jump of the whole window.
	var old []string
	for range 3 {
		old = append(old, w.finish(contracts.OpenInput{}).ID)
		w.clock.Advance(2 * day)
	}
	w.relaysCaughtUp()
	w.clock.Advance(retention - 7*day)
	w.system.Gateway.SetBanner("Still here")
	events := got(w.overHTTP("agent").Watch(w.ctx, "approval.resumed"))(w)
	subscription := got(w.agent.Subscribe(w.ctx, "sent", "delivery.sent"))(w)

	var (
		mu             sync.Mutex
		resumed, filed []string
		stop           atomic.Bool
		load           sync.WaitGroup
	)
	cycle := func(agent, reviewer *client.Client, key string) error {
		r, err := agent.Open(w.ctx, contracts.OpenInput{Title: key, Key: key, Content: large(key), TimeoutMS: 30 * day.Milliseconds()})
		if err != nil {
			return err
		}
		if r.State == contracts.StatePending {
			if _, err := reviewer.Decide(w.ctx, approval(r)); err != nil {
				return err
			}
		}
		if _, err := agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "first"}); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		resumed = append(resumed, r.ID)
		return nil
	}
	for i, as := range []func(string) *client.Client{w.overHTTP, w.overHTTP, w.overNATS} {
		agent, reviewer := as("agent"), as("reviewer")
		load.Go(func() {
			for n := 0; !stop.Load(); n++ {
				err := cycle(agent, reviewer, fmt.Sprint(i, "-", n))
				for i == 2 && errors.Is(err, contracts.Unavailable) { // Over NATS, the pause is like a restart.
					time.Sleep(10 * time.Millisecond)
					err = cycle(agent, reviewer, fmt.Sprint(i, "-", n))
				}
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	// This caller does not repeat a call, so it would see any refusal.
	plain := w.request("agent", "GET /v1/approvals?limit=1", "")
	load.Go(func() {
		for ; !stop.Load(); time.Sleep(time.Millisecond) {
			response, err := http.DefaultClient.Do(plain)
			if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
				t.Errorf("a plain call got %v and %v", response, err)
				return
			}
		}
	})
	finishLoad := func() {
		stop.Store(true)
		load.Wait()
	}
	defer finishLoad()
	for n, id := range old {
		w.clock.Advance(2 * day)
		w.compacted(n + 1)
		w.is(failure(w.admin.Get(w.ctx, id)), contracts.Gone) // The admin's token has not been reset again.
		filed = append(filed, w.release(draftFor(fmt.Sprint("Customer ", n), byHook, "Hello")))
		w.settles(filed[n], "sent delivered")
	}
	finishLoad()

	last := w.finish(contracts.OpenInput{})
	var seen []string
	for event, err := range events {
		if w.must(err); event.Subject == last.ID {
			break
		}
		seen = append(seen, event.Subject)
	}
	w.same(slices.Sorted(slices.Values(seen)), slices.Sorted(slices.Values(resumed)))
	for _, id := range resumed {
		w.is(failure(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: id, Key: "second"})), contracts.AlreadyResumed)
	}
	w.same(len(w.hook.Received()), len(filed))
	w.same(len(slices.Compact(w.acknowledge(subscription, len(filed)))), len(filed))
	w.same([]int{w.rebuilds(), len(w.logLines(cannotLine))}, []int{0, 0})
	w.contains(w.signedIn("reviewer").visit("GET /").body, "Still here")
	w.stop()
	w.isWhole()
}

func TestAnErasureLeavesTheDiskByItself(t *testing.T) {
	w := newWorld(t, retaining)
	w.tickUntil(1, nothingLine)
	for n, person := range []string{"marker one", "marker two"} {
		w.cancelledAbout(person)
		got(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: person}))(w)
		w.relaysCaughtUp()
		if n == 1 { // A restart does not forget the erasure.
			w.restart(0)
		}
		w.clock.Advance(3 * time.Minute)
		w.same(w.compacted(n + 1)["erased"], 1)
		w.same(w.filesWith(person), []string{})
	}

	// What has been taken off the disk is no reason for another compaction.
	looks := len(w.logLines(nothingLine))
	w.clock.Advance(day)
	w.tickUntil(looks+1, nothingLine)
	w.same(len(w.logLines(compactedLine)), 2)
}

func TestRetentionCountsFromTheLastCompaction(t *testing.T) {
	w := newWorld(t)
	first := w.finish(contracts.OpenInput{})
	w.clock.Advance(time.Hour)
	second := w.finish(contracts.OpenInput{})
	w.relaysCaughtUp()
	w.cfg.Retention = retention
	w.restart(retention - time.Minute)
	w.compacted(1)
	w.is(failure(w.admin.Get(w.ctx, first.ID)), contracts.Gone)

	w.restart(day / 2)
	w.finish(contracts.OpenInput{})
	w.same(w.state(second.ID), contracts.StateApproved)
	w.clock.Advance(day / 2)
	w.compacted(2)
	w.is(failure(w.admin.Get(w.ctx, second.ID)), contracts.Gone)
}

// stalledCompaction has a world whose compactions wait for metered calls, so that a test can act during the copy.
type stalledCompaction struct {
	*metering
	finishCall chan<- bool
	replies    []<-chan modelReply
}

func newStalledCompaction(t *testing.T, prepare func(*world)) *stalledCompaction {
	w := &stalledCompaction{metering: newMetering(t, contracts.PutBudgetInput{Amount: "100"})}
	w.cfg.Retention = retention
	w.restart(0)
	w.tickUntil(1, nothingLine)
	w.finishCall = w.stall(1)
	prepare(w.world)
	w.relaysCaughtUp()
	w.beginCall()
	w.clock.Advance(retention + time.Second)
	w.tickUntil(1, waitingLine)
	return w
}

func (w *stalledCompaction) beginCall() {
	w.replies = append(w.replies, w.callAside("task", 1))
	w.awaitCalls(len(w.replies))
}

// endCall lets the oldest call finish, and checks that it was not cut off.
func (w *stalledCompaction) endCall(n int) {
	w.Helper()
	w.finishCall <- true
	w.contains(w.status(<-w.replies[n], http.StatusOK).body, "Hello")
}

func TestACompactionThatIsOvertakenAgainAndAgainIsMadeInThePause(t *testing.T) {
	var ids []string
	w := newStalledCompaction(t, func(w *world) {
		for range 6 {
			ids = append(ids, w.finish(contracts.OpenInput{}).ID)
		}
	})
	for n, id := range ids[:5] {
		w.tickUntil(n+1, waitingLine)
		got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{ID: id, Reason: "A case"}))(w)
		if n < 4 {
			w.beginCall()
		}
		w.endCall(n)
	}
	w.compacted(1)
	w.same(len(w.logLines(overtakenLine)), 4)
	for _, id := range ids[:5] {
		w.same(w.state(id), contracts.StateApproved)
	}
	w.is(failure(w.admin.Get(w.ctx, ids[5])), contracts.Gone)
	w.counts("4 0 0") // The first call began in an earlier month.
}

func TestASubscriptionFromDuringTheCopyKeepsItsEvents(t *testing.T) {
	w := newStalledCompaction(t, func(w *world) { w.finish(contracts.OpenInput{}) })
	s := got(w.agent.Subscribe(w.ctx, "late", "approval.approved"))(w)
	w.endCall(0)
	w.same(w.compacted(1)["held_back_by"], s.Consumer)
	w.same(len(w.acknowledge(s, 1)), 1)
}

func TestAnErasureFromDuringTheCopyGetsItsOwnCompaction(t *testing.T) {
	w := newStalledCompaction(t, func(w *world) { w.finish(contracts.OpenInput{}) })
	w.cancelledAbout("marker")
	got(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "marker"}))(w)
	w.endCall(0)
	w.compacted(1)
	w.clock.Advance(3 * time.Minute)
	w.same(w.compacted(2)["erased"], 1)
	w.same(w.filesWith("marker"), []string{})
}

func TestAStopDuringTheCopyLeavesTheOldStore(t *testing.T) {
	var id string
	w := newStalledCompaction(t, func(w *world) { id = w.finish(contracts.OpenInput{}).ID })
	stopped := make(chan error)
	go func() { stopped <- w.system.Stop() }()
	w.eventually("the copy is gone", func() bool { return errors.Is(failure(os.Stat(string(w.cfg.Dir.Compacting()))), os.ErrNotExist) })
	w.endCall(0)
	w.must(<-stopped)
	w.cfg.Retention = 0
	w.restart(0)
	w.same(w.state(id), contracts.StateApproved)
}

func TestAPauseWaitsForASendInFlight(t *testing.T) {
	w := newDesk(t, "", retaining)
	w.tickUntil(1, nothingLine)
	w.cancelledAbout("marker")
	arrived, answer := make(chan struct{}), make(chan struct{})
	w.hook.AnswerWith(func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		select {
		case <-answer:
		case <-r.Context().Done():
		}
	})
	id := w.release(draft(byHook, "Slowly."))
	<-arrived
	got(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "marker"}))(w)
	w.relaysCaughtUp()
	w.clock.Advance(3 * time.Minute)
	w.awaitLog(1, waitingLine)
	for range 20 { // The server goes on working meanwhile.
		w.finish(contracts.OpenInput{})
		w.hasState(id, "approved dispatching")
	}
	w.same(len(w.logLines(compactedLine)), 0)
	close(answer)
	w.awaitLog(1, compactedLine)
	w.reconnected()
	w.hasState(id, "sent delivered")
}

func TestAPauseDelaysATimedApprovalJustBriefly(t *testing.T) {
	w := newDesk(t, "", retaining)
	w.tickUntil(1, nothingLine)
	w.cancelledAbout("marker")
	got(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "marker"}))(w)
	f := w.file(w.timed("Acme", "All is well.", minDelay))
	w.review(f)
	w.relaysCaughtUp()
	w.clock.Advance(minDelay - time.Second)
	w.awaitLog(1, compactedLine)
	w.reconnected()
	w.pass(time.Second) // An objection may still be on its way.
	w.hasState(f.ID, "drafted")
	w.clock.Advance(time.Second)
	w.settles(f.ID, "sent delivered")
}

func TestACompactionThatCannotRunIsTriedAgain(t *testing.T) {
	w := newWorld(t, retaining)
	apart := w.cfg
	apart.NATSURL, apart.Only = w.system.Endpoints.NATS, []string{"approval"}
	w.contains(failure(services.Start(w.ctx, apart)).Error(), "countersign compact")
	apart.Retention = 0
	replica := w.start(apart)
	id := w.ageARequest()
	w.contains(fmt.Sprint(w.tickUntil(1, cannotLine).Data["error"]), "another process is using the store")
	w.must(replica.Stop())
	w.same(w.state(id), contracts.StateApproved)
	w.clock.Advance(10 * time.Minute)
	w.compacted(1)

	id = w.finish(contracts.OpenInput{}).ID
	w.relaysCaughtUp()
	w.cfg.DiskReserve = 1 << 62
	w.restart(retention + time.Second)
	w.contains(fmt.Sprint(w.tickUntil(2, cannotLine).Data["error"]), "for a copy of the store")
	w.same(w.state(id), contracts.StateApproved)
}

func TestAnIdleStreamOutlastsTheRetentionWindow(t *testing.T) {
	w := newWorld(t, retaining)
	events := got(w.overHTTP("agent").Watch(w.ctx, "approval.cancelled"))(w)
	w.ageARequest()
	w.compacted(1)
	id := w.cancelledAbout("somebody")
	for event, err := range events {
		w.must(err)
		w.same(event.Subject, id)
		break
	}
}
