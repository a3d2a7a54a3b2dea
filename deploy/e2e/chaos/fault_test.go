//go:build chaos

package chaos

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// faultsAtOnce is how many faults may overlap.
const faultsAtOnce = 2

// faultKind is one kind of fault that a deployment can suffer. The kinds are drawn like cards from
// a deck.
type faultKind struct {
	name    string
	longOne int // One fault in this many outlasts the timeouts and causes an election.
	aim     func(*rand.Rand) (target string, strike func(*trial) (undo func()))
}

// fault is one scheduled fault.
type fault struct {
	kind, target string
	lasts        time.Duration
	strike       func(*trial) (undo func())
}

func onProcess(name string, harm func(*process) func(), among []*process) faultKind {
	return faultKind{name, 10, func(random *rand.Rand) (string, func(*trial) func()) {
		p := pick(random, among...)
		return p.name, func(tr *trial) func() {
			p.busy.Lock()
			undo := func() {}
			tr.await(p.name+" runs", func() bool {
				done := harm(p)
				if done != nil {
					undo = done
				}
				return done != nil
			})
			return func() {
				// No replica answers for the embedded server, and a few starts in a row on a large store outlast the limit.
				if tr.disk != nil {
					tr.restarted.Store(new(time.Now()))
				}
				undo()
				p.busy.Unlock()
			}
		}
	}}
}

// powerCut kills the embedded server, and then takes from its disk what a power cut may.
func (tr *trial) powerCut(server *process) faultKind {
	const name = "cut the power"
	return faultKind{name, math.MaxInt, func(random *rand.Rand) (string, func(*trial) func()) {
		losses := rand.New(rand.NewPCG(random.Uint64(), 0))
		cut := func(p *process) (undo func()) {
			undo = p.kill()
			if undo == nil || !tr.await(p.name+" has ended", p.hasEnded) {
				return undo
			}
			tr.cutPower(p, losses)
			return undo
		}
		return onProcess(name, cut, []*process{server}).aim(random)
	}}
}

// cutPower takes from the disk what a power cut may. The server p must have ended.
func (tr *trial) cutPower(p *process, losses *rand.Rand) {
	p.afterPowerCut.Store(true)
	err := tr.disk.cut(losses, func(what, path string) {
		tr.figures.add(powerLosses, what, 1)
		fmt.Fprintf(p.log, "a power cut lost %s: %s\n", what, strings.TrimPrefix(path, tr.data))
	})
	if err != nil {
		tr.t.Errorf("cut the power: %v", err)
	}
}

// onLinks harms one of the groups of links.
func onLinks(name string, harm func(*link) func(), among [][]*link) faultKind {
	return faultKind{name, 10, func(random *rand.Rand) (string, func(*trial) func()) {
		i := random.IntN(len(among))
		return fmt.Sprint("number ", i+1), func(*trial) func() {
			var undo []func()
			for _, l := range among[i] {
				undo = append(undo, harm(l))
			}
			return func() { race(undo...) }
		}
	}}
}

func (k faultKind) oftenLong() faultKind {
	k.longOne = 2
	return k
}

// deal returns n faults, or one of each kind if n is 0. They depend only on the seed.
func (tr *trial) deal(n int) (faults []fault) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for n = cmp.Or(n, len(tr.deck)); len(faults) < n; {
		for _, i := range random.Perm(len(tr.deck)) {
			kind := tr.deck[i]
			f := fault{kind: kind.name, lasts: between(random, 50*time.Millisecond, 1200*time.Millisecond)}
			if random.IntN(kind.longOne) == 0 {
				f.lasts = between(random, 4*time.Second, 10*time.Second)
			}
			f.target, f.strike = kind.aim(random)
			faults = append(faults, f)
		}
	}
	return faults[:n]
}

// inflict spreads the faults over the operations, and returns when all of them are undone. It
// counts answers instead of time, so that each fault hits a system that is at work.
func (tr *trial) inflict(faults []fault, operations int) {
	var lasting sync.WaitGroup
	defer lasting.Wait()
	early, gap := tr.earlyCompactions(operations)
	for _, f := range faults {
		if !tr.awaitAnswers((early*gap + operations) / (len(faults) + 1)) {
			return
		}
		tr.faultSlots <- struct{}{}
		lasting.Go(func() {
			defer func() { <-tr.faultSlots }()
			defer f.strike(tr)()
			tr.figures.add(faultsMade, f.kind, 1)
			tr.note("%s (%s) for %v", f.kind, f.target, f.lasts.Round(time.Millisecond))
			tr.pass(f.lasts)
		})
	}
}

// awaitAnswers waits until n more calls are answered. A call that is never answered abandons the trial, and it then
// returns false.
func (tr *trial) awaitAnswers(n int) bool {
	for due := tr.answered.Load() + int64(n); tr.answered.Load() < due && tr.ctx.Err() == nil; {
		tr.pass(5 * time.Millisecond)
	}
	return tr.ctx.Err() == nil
}

// withoutOtherFaults calls strike when every fault is undone, and lets none begin until it returns.
func (tr *trial) withoutOtherFaults(strike func()) {
	for range faultsAtOnce {
		tr.faultSlots <- struct{}{}
	}
	strike()
	for range faultsAtOnce {
		<-tr.faultSlots
	}
}

// note adds a line to the log of the faults.
func (tr *trial) note(format string, args ...any) {
	fmt.Fprintf(tr.faultLog, "%s after %d operations: %s\n", time.Now().Format(time.StampMilli), tr.answered.Load(), fmt.Sprintf(format, args...))
}
