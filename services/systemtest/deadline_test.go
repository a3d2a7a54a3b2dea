package systemtest

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

func TestADecisionWinsOneMillisecondBeforeTheDeadlineAndLosesAtIt(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		reviewer := as("reviewer")
		early, late := w.open(contracts.OpenInput{TimeoutMS: minuteMS}), w.open(contracts.OpenInput{TimeoutMS: minuteMS})
		w.clock.Advance(time.Minute - time.Millisecond)
		first := got(reviewer.Decide(w.ctx, approval(early)))(w)
		w.same(first.State, contracts.StateApproved)

		w.clock.Advance(time.Millisecond)
		before := w.writes()
		problem := w.is(failure(reviewer.Decide(w.ctx, approval(late))), client.ErrExpired)
		w.same([]any{problem.Status, problem.RecordID, problem.State}, []any{410, late.ID, "expired"})
		w.same(w.writes(), before+1) // the expiry was stored before it was answered

		w.sameJSON(got(reviewer.Decide(w.ctx, approval(early)))(w), first)
	}, withoutTimers)
}

func TestNoReadShowsARequestPendingPastItsDeadline(t *testing.T) {
	w := newWorld(t, withoutTimers)
	read, listed := w.open(contracts.OpenInput{TimeoutMS: 1}), w.open(contracts.OpenInput{TimeoutMS: 1})
	w.clock.Advance(time.Millisecond)
	w.same(w.state(read.ID), contracts.StateExpired)
	w.same(got(w.agent.List(w.ctx, contracts.ListInput{State: contracts.StateExpired}))(w).Items[0].ID, listed.ID)
}

func TestTheServerExpiresAndEscalatesUnasked(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		expiries := got(as("agent").Watch(w.ctx, "approval.expired"))(w)
		w.open(contracts.OpenInput{}) // the timer sleeps until this one's deadline, and must wake for the next
		r := w.open(contracts.OpenInput{TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "finance", TimeoutMS: minuteMS}}})
		w.clock.Advance(time.Minute)
		want := r.ID
		for e, err := range expiries {
			w.must(err)
			w.same([]any{e.Subject, e.Time}, []any{want, w.clock.Now()})
			if want = e.Data.EscalatedTo; want == "" {
				return
			}
			w.clock.Advance(time.Minute)
		}
		w.Fatal("no expiry came")
	})
}

// Two replicas share the callers between them, so nothing but the
// compare-and-swap stands between the racers.
func TestRacersGiveOneResolutionAndOneEvent(t *testing.T) {
	w := newWorld(t, func(cfg *services.Config) { cfg.Log = nil })
	w.addReplica()
	rival := w.add("rival", contracts.Operator)
	racers := map[contracts.State]func(*contracts.Request) (*contracts.Request, error){
		contracts.StateApproved: func(r *contracts.Request) (*contracts.Request, error) { return w.reviewer.Decide(w.ctx, approval(r)) },
		contracts.StateRejected: func(r *contracts.Request) (*contracts.Request, error) {
			return rival.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Verdict: contracts.Reject, Digest: r.Digest})
		},
		contracts.StateCancelled: func(r *contracts.Request) (*contracts.Request, error) {
			return w.agent.Cancel(w.ctx, contracts.CancelInput{ID: r.ID})
		},
	}

	const waves, perWave = 100, 10
	random := rand.New(rand.NewPCG(1, 2))
	var mu sync.Mutex
	told, winners := map[string][]contracts.State{}, map[string]int{}
	for range waves {
		var wave []*contracts.Request
		for range perWave {
			wave = append(wave, w.open(contracts.OpenInput{TimeoutMS: minuteMS}))
		}
		w.clock.Advance(time.Minute - time.Millisecond)

		// The deadline comes while the calls are under way: after a few have begun or ended.
		progress := make(chan struct{}, 2*len(racers)*perWave)
		var running sync.WaitGroup
		for _, r := range wave {
			for want, race := range racers {
				running.Go(func() {
					progress <- struct{}{}
					_, err := race(r)
					progress <- struct{}{}
					mu.Lock()
					defer mu.Unlock()
					state := want
					if problem, lost := errors.AsType[*contracts.Problem](err); lost && problem.State != string(want) {
						state = contracts.State(problem.State)
					} else if err != nil {
						t.Errorf("request %s: %v", r.ID, err)
					} else {
						winners[r.ID]++
					}
					told[r.ID] = append(told[r.ID], state)
				})
			}
		}
		for range len(racers)*perWave + random.IntN(16) - 8 {
			<-progress
		}
		w.clock.Advance(time.Millisecond)
		running.Wait()
	}

	events := map[string][]contracts.Event{}
	for _, e := range w.events() {
		events[e.Subject] = append(events[e.Subject], e)
	}
	outcomes := map[contracts.State]int{}
	for id, states := range told {
		r := got(w.agent.Get(w.ctx, id))(w)
		outcomes[r.State]++
		w.same(states, []contracts.State{r.State, r.State, r.State})
		w.same(strings.TrimSuffix(names(events[id]), " run_ended"), "requested run_paused "+r.State)
		if expired := r.State == contracts.StateExpired; expired == r.ResolvedAt.Before(r.Deadline) || expired == (winners[id] == 1) || winners[id] > 1 {
			t.Fatalf("request %s is %s at %v, with %d winners and its deadline at %v", id, r.State, r.ResolvedAt, winners[id], r.Deadline)
		}
	}
	t.Log(outcomes)
	w.same([]int{len(told), len(outcomes)}, []int{waves * perWave, 4})
}

func TestOfRacingResumesOneGetsTheOutcome(t *testing.T) {
	w := newWorld(t)
	w.addReplica()
	for range 10 {
		r := w.approve(w.open(contracts.OpenInput{Content: raw(`1`)}))
		errs := make(chan error, 20)
		for i := range cap(errs) {
			go func() {
				errs <- failure(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: string(rune('a' + i))}))
			}()
		}
		released := 0
		for range cap(errs) {
			if err := <-errs; err == nil {
				released++
			} else {
				w.is(err, client.ErrAlreadyResumed)
			}
		}
		w.same(released, 1)
	}
}
