//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// promise is a guarantee that the trial checks.
type promise string

const (
	nothingLost   promise = "no acknowledged operation is lost"
	oneResolution promise = "each request has one resolution"
	inTime        promise = "no decision is accepted at or past its deadline"
	oneSend       promise = "no approval gives two sends"
	approvedBytes promise = "nothing arrives but approved bytes"
	trueState     promise = "an obligation's state is true"
	authority     promise = "no dispatch lacks authority"
	oneRedemption promise = "no proof is redeemed twice"
	withinBounds  promise = "no up_to is passed"
	asRuled       promise = "an action is released only as its rules say"
	deposited     promise = "no call reaches a provider without a deposit"
	oneCall       promise = "no call reaches a provider twice"
	countedOnce   promise = "each cost and each top-up is counted once"
	withinCaps    promise = "nothing starts that could pass a cap"
	eventsOnce    promise = "every event appears once, in order for its record"
	erasedForGood promise = "no answer and no compacted file has erased content"
	goneForGood   promise = "a retired or erased key gets gone, and releases nothing again"
	nothingEarly  promise = "nothing unfinished or under a legal hold is forgotten"
	auditAgrees   promise = "audit exports from before and after a compaction agree"
	nothingStuck  promise = "nothing stays stuck"
	noSurprise    promise = "a fault causes no crash, and no refusal but unavailable"
)

// trial is one run of the fault test. It holds the system, its callers and their observations.
type trial struct {
	t       *testing.T
	ctx     context.Context // It ends when continuing would show nothing more.
	abandon context.CancelFunc

	system
	callers callers
	sink    *sink
	vendor  *vendor
	stream  stream

	allowances []*allowance
	budgets    []*metered

	people people

	compactions int                       // how many are made under load
	retiring    atomic.Bool               // a compaction may still retire a record that has just finished
	retention   atomic.Bool               // the embedded server starts with --retention
	stopped     atomic.Bool               // the services are stopped for a compaction
	restarted   atomic.Pointer[time.Time] // when the last compaction, or kill or pause of the embedded server, ended
	exports     string                    // the folder of the audit exports

	faultSlots chan struct{} // has a value for each fault that lasts
	faultLog   *os.File

	answered atomic.Int64
	figures  figures

	mu       sync.Mutex
	breaches map[promise][]string
}

func newTrial(t *testing.T, binary string, env ...string) *trial {
	tr := &trial{t: t, breaches: map[promise][]string{}, system: system{binary: binary, env: env, logs: t.ArtifactDir()}}
	tr.ctx, tr.abandon = context.WithCancel(t.Context())
	tr.sink, tr.vendor = newSink(t), newVendor(tr)
	tr.exports, tr.faultSlots = t.TempDir(), make(chan struct{}, faultsAtOnce)
	tr.faultLog = rig.Got(os.Create(filepath.Join(tr.logs, "faults.log")))(t)
	t.Cleanup(func() { tr.faultLog.Close() })
	return tr
}

// scenario makes calls on its own records, and returns a function that checks the answers. That
// function runs after all faults are undone.
type scenario func(tr *trial, name string, random *rand.Rand) (check func())

// run runs scenarios until the operations are answered and the faults are over, and then checks
// them all.
func (tr *trial) run(operations int, faults []fault, scenarios ...scenario) {
	tr.prepare()
	began := time.Now()
	checkWatch, checkSubscriber := func() {}, func() {}
	var enough atomic.Int64 // the answers at which the scenarios may end
	begin := func() {
		checkWatch = tr.watch()
		if *onlyPowerCuts && tr.disk != nil { // A lost delivery takes 30 seconds to come again, which is too long for every run.
			checkSubscriber = tr.subscribe()
		}
		enough.Store(tr.answered.Load() + int64(operations))
		tr.retiring.Store(false)
	}
	tr.retiring.Store(true)
	if tr.compactions == 0 {
		begin()
	}
	var healed atomic.Bool
	var working sync.WaitGroup
	working.Go(func() {
		defer healed.Store(true)
		race(func() { tr.inflict(faults, operations) }, func() { tr.compactNowAndThen(operations, begin) })
	})
	dismiss := tr.attend()
	var begun atomic.Uint64
	checks := make([][]func(), *workers)
	for i := range checks {
		working.Go(func() {
			for tr.ctx.Err() == nil && (!healed.Load() || tr.answered.Load() < enough.Load()) {
				n := begun.Add(1)
				random := rand.New(rand.NewPCG(*seed, n))
				next := pick(random, scenarios...)
				if tr.retiring.Load() {
					next = forgetAPerson
				}
				checks[i] = append(checks[i], next(tr, fmt.Sprint("scenario-", n), random))
			}
		})
	}
	working.Wait()
	dismiss()
	tr.figures.add(secondsTaken, "under faults", int(time.Since(began).Seconds()))

	began = time.Now()
	tr.awaitProcesses()
	tr.callers.checking.Store(true)
	stopFollowing := tr.followStream()
	for _, own := range checks {
		working.Go(func() {
			for _, check := range own {
				check()
			}
		})
	}
	working.Wait()
	for _, a := range tr.allowances {
		working.Go(func() { a.check(tr) })
	}
	for _, m := range tr.budgets {
		working.Go(m.check)
	}
	working.Wait()
	checkWatch()
	checkSubscriber()
	stopFollowing()
	if tr.compactions > 0 {
		tr.compactAtLast()
	}
	tr.sink.check(tr)
	tr.figures.add(secondsTaken, "checking", int(time.Since(began).Seconds()))
}

// breach records a broken guarantee. An abandoned trial has incomplete observations, so it records
// nothing more.
func (tr *trial) breach(p promise, format string, args ...any) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.ctx.Err() == nil {
		tr.breaches[p] = append(tr.breaches[p], fmt.Sprintf(format, args...))
		tr.note("breach of %q: %.300s", p, fmt.Sprintf(format, args...))
	}
}

// await reports whether condition became true. If it never does, the trial is abandoned. Its limit counts from the end
// of the last compaction, and of the last kill or pause of the embedded server.
func (tr *trial) await(what string, condition func() bool) bool {
	giveUp := time.Now().Add(rig.WaitLimit)
	for pause := 5 * time.Millisecond; tr.ctx.Err() == nil; pause = min(2*pause, 250*time.Millisecond) {
		if restarted := tr.restarted.Load(); tr.stopped.Load() {
			giveUp = time.Now().Add(rig.WaitLimit)
		} else if restarted != nil && restarted.Add(rig.WaitLimit).After(giveUp) {
			giveUp = restarted.Add(rig.WaitLimit)
		}
		if late := time.Now().After(giveUp); condition() {
			return tr.ctx.Err() == nil
		} else if late {
			tr.breach(nothingStuck, "gave up waiting until %s", what)
			tr.abandon()
		}
		tr.pass(pause)
	}
	return false
}

// pass waits for d.
func (tr *trial) pass(d time.Duration) {
	select {
	case <-time.After(d):
	case <-tr.ctx.Done():
	}
}

// race runs the rivals concurrently.
func race(rivals ...func()) {
	var running sync.WaitGroup
	for _, rival := range rivals {
		running.Go(rival)
	}
	running.Wait()
}

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

func printable(v any) string {
	text, _ := json.Marshal(v) // all of it came as JSON
	return fmt.Sprintf("%.3000s", text)
}
