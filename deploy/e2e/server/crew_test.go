package server

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

var seed = flag.Uint64("seed", 1, "chooses the calls that are made while servers are killed")

// crew is a set of workers that run beside a test, with the checks of the answers that they
// received.
type crew struct {
	t       *testing.T
	workers []*worker
	dismiss func()
	running sync.WaitGroup
}

// startCrew starts the workers. connect returns worker i's client for a principal.
func startCrew(t *testing.T, connect func(i int, principal string) *client.Client) *crew {
	const (
		size = 12 // with this many, some writes share an atomic batch and some go alone
		lead = 5  // scenarios, which bounds what some do while others wait for a server
	)
	t.Logf("-seed %d", *seed)
	c := &crew{t: t}
	for i := range size {
		c.workers = append(c.workers, &worker{
			name: fmt.Sprint("worker-", i), random: rand.New(rand.NewPCG(*seed, uint64(i))),
			agent: connect(i, "agent"), operator: connect(i, "admin"), tickets: make(chan struct{}, lead),
		})
	}
	c.dismiss = sync.OnceFunc(func() {
		for _, w := range c.workers {
			close(w.tickets)
		}
	})
	t.Cleanup(func() {
		c.dismiss()
		c.running.Wait()
	})
	for _, w := range c.workers {
		c.running.Go(func() {
			if err := w.work(t.Context()); err != nil && !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
	}
	return c
}

// awaitProgress returns when each worker has finished a scenario that it began
// after the call, and all of them are busy.
func (c *crew) awaitProgress() {
	c.t.Helper()
	c.round() // some may have gone idle, while others waited for a server
	c.round()
}

// round fills each worker's tickets, and returns when each has used two.
func (c *crew) round() {
	c.t.Helper()
	goals := map[*worker]int64{}
	for _, w := range c.workers {
		goals[w] = w.scenarios.Load() + 2
		for len(w.tickets) < cap(w.tickets) {
			w.tickets <- struct{}{}
		}
	}
	rig.Eventually(c.t, "every worker gets answers", func() bool {
		if c.t.Failed() {
			c.t.FailNow()
		}
		return !slices.ContainsFunc(c.workers, func(w *worker) bool { return w.scenarios.Load() < goals[w] })
	})
}

// finish returns when each worker has used its tickets.
func (c *crew) finish() {
	c.t.Helper()
	c.dismiss()
	var done atomic.Bool
	go func() {
		c.running.Wait()
		done.Store(true)
	}()
	if rig.Eventually(c.t, "the workers finish", done.Load); c.t.Failed() {
		c.t.FailNow()
	}
}

// checkRecords checks that every request and run is as it was last acknowledged.
func (c *crew) checkRecords(agent *client.Client) {
	for _, w := range c.workers {
		for _, s := range w.requests {
			s.checkRequest(c.t, agent)
			s.checkRelease(c.t, agent)
		}
		for _, want := range w.runs {
			if got := rig.Got(agent.GetRun(c.t.Context(), want.ID))(c.t); !reflect.DeepEqual(got, want) {
				c.t.Fatalf("a run is\n%s, and was acknowledged as\n%s", printable(got), printable(want))
			}
		}
	}
}

func (s *story) checkRequest(t *testing.T, agent *client.Client) {
	if s.expires {
		rig.Got(agent.Wait(t.Context(), s.opened.ID, time.Minute))(t)
	}
	got := rig.Got(agent.Open(t.Context(), s.asked))(t) // the key still names it
	want := *s.latest
	want.Deadline, want.Content = s.opened.Deadline, s.asked.Content
	if s.expires {
		want.State, want.ResolvedAt = contracts.StateExpired, got.ResolvedAt
	}
	if s.released != nil {
		want.ResumedAt = got.ResumedAt
	}
	if !reflect.DeepEqual(*got, want) {
		t.Fatalf("a request is\n%s, and was acknowledged as\n%s", printable(got), printable(want))
	}
	if s.expires && got.ResolvedAt.Before(got.Deadline) {
		t.Fatalf("request %s expired at %v, before its deadline %v", got.ID, got.ResolvedAt, got.Deadline)
	}
}

// checkRelease checks that a resumed outcome is released only to the key that resumed it.
func (s *story) checkRelease(t *testing.T, agent *client.Client) {
	if s.released == nil {
		return
	}
	if _, err := agent.Resume(t.Context(), contracts.ResumeInput{ID: s.resume.ID, Key: "another"}); !errors.Is(err, client.ErrAlreadyResumed) {
		t.Fatalf("resuming %s under another key: got %v, want %v", s.resume.ID, err, client.ErrAlreadyResumed)
	}
	want := *s.released
	want.Replayed = true
	if got := rig.Got(agent.Resume(t.Context(), s.resume))(t); !reflect.DeepEqual(*got, want) {
		t.Fatalf("a resume gives\n%s, and gave\n%s", printable(got), printable(want))
	}
}

// checkEvents checks that events are those of the acknowledged calls, each once,
// and that they agree with each request's history.
func (c *crew) checkEvents(agent *client.Client, events []contracts.Event) {
	t := c.t
	seen := map[string]bool{}
	ofRequest, ofRun := map[string][]contracts.Event{}, map[string][]contracts.Event{}
	for _, e := range events {
		if seen[e.ID] {
			t.Fatalf("an event came twice: %+v", e)
		}
		if seen[e.ID] = true; e.Data.AuthorityRef != "" {
			ofRequest[e.Data.AuthorityRef] = append(ofRequest[e.Data.AuthorityRef], e)
		} else {
			ofRun[e.Subject] = append(ofRun[e.Subject], e)
		}
	}
	t.Logf("%d events, of %d requests and %d runs", len(events), len(ofRequest), len(ofRun))
	for _, w := range c.workers {
		for _, s := range w.requests {
			id := s.opened.ID
			mustBeOfTypes(t, "request "+id, ofRequest[id], s.eventTypes())
			mustBeTheSameEvents(t, "the history of "+id, rig.Got(agent.History(t.Context(), id))(t).Items, ofRequest[id])
			delete(ofRequest, id)
		}
		for _, run := range w.runs {
			mustBeOfTypes(t, "run "+run.ID, ofRun[run.ID], runEventTypes(run))
			delete(ofRun, run.ID)
		}
	}
	if len(ofRequest)+len(ofRun) > 0 {
		t.Fatalf("events of records that nobody was told of: %+v %+v", ofRequest, ofRun)
	}
}

// eventTypes returns the events that the story's calls must have caused.
func (s *story) eventTypes() []contracts.EventType {
	types := []contracts.EventType{contracts.EventRequested, contracts.EventRunPaused}
	switch {
	case s.expires:
		return append(types, contracts.EventExpired, contracts.EventRunEnded)
	case s.latest.State == contracts.StateCancelled:
		types = append(types, contracts.EventCancelled, contracts.EventRunEnded)
	case s.latest.State == contracts.StateApproved:
		types = append(types, contracts.EventApproved)
	case s.latest.State == contracts.StateRejected:
		types = append(types, contracts.EventRejected)
	}
	if s.released == nil {
		return types
	}
	if types = append(types, contracts.EventResumed); s.asked.RunID == "" && s.latest.State != contracts.StateCancelled {
		types = append(types, contracts.EventRunEnded)
	}
	return types
}

// runEventTypes returns the events of a run that none of its requests caused.
func runEventTypes(run *contracts.Run) []contracts.EventType {
	types := []contracts.EventType{contracts.EventRunStarted}
	for range run.Revision {
		types = append(types, contracts.EventRunCheckpointed)
	}
	if run.State == contracts.RunCompleted {
		types = append(types, contracts.EventRunEnded)
	}
	return types
}

func mustBeOfTypes(t *testing.T, what string, events []contracts.Event, want []contracts.EventType) {
	t.Helper()
	var got []contracts.EventType
	for _, e := range events {
		got = append(got, e.Type)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s has the events\n%v, want\n%v", what, got, want)
	}
}
