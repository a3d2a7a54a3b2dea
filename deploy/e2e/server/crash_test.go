package server

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

// highLimits lifts the limits that a busy test would reach.
var highLimits = []string{"--max-pending-approvals", "100000", "--max-sessions", "100000", "--rate-limit", "0"}

func TestKillNineLosesNothing(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t, highLimits...)
	host := s.Connect(s.NATS, "host")
	subscription := rig.Got(host.Subscribe(t.Context(), "audit", "approval"))(t)
	live := follow(t, host, rig.Got(host.Subscribe(t.Context(), "live", "approval"))(t))

	crew := startCrew(t, func(i int, name string) *client.Client { return s.Connect([]string{s.NATS, s.HTTP}[i%2], name) })
	for range 6 {
		crew.awaitProgress()
		s.Kill()
		s.Start()
	}
	crew.awaitProgress()
	crew.finish()
	s.Kill() // so that the last answers, too, are checked against the disk
	s.Start()

	agent := s.Connect(s.NATS, "agent")
	crew.checkRecords(agent)
	end := markTheEnd(t, agent)
	events := replayed(t, s.HTTP, s.Token("host"), end)
	crew.checkEvents(agent, events)
	mustBeTheSameEvents(t, "the durable subscription", consumed(t, host, subscription, end), events)
	live.mustGet(events)
}

func TestWhatFellDueIsExpiredBeforeTheFirstAnswer(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t, highLimits...)
	later := rig.Got(s.Connect(s.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Title: "Due tomorrow?"}))(t)

	// Expiring this many takes long enough that it would show, if it ran beside the start.
	due := killBeforeTheyAreDue(t, s, 1500)
	last := slices.MaxFunc(due, byDeadline).Deadline
	rig.Eventually(t, "the deadlines have passed", func() bool { return time.Now().After(last) })
	s.Start()
	ready := time.Now()

	// A read expires what is due, so the state proves nothing: the time does.
	agent := s.Connect(s.NATS, "agent")
	for _, opened := range due {
		r := rig.Got(agent.Get(t.Context(), opened.ID))(t)
		if r.State != contracts.StateExpired || r.ResolvedAt.After(ready) || !r.Deadline.Equal(opened.Deadline) {
			t.Fatalf("a request that was due at %v is %s at %v, with the deadline %v; the server was ready at %v",
				opened.Deadline, r.State, r.ResolvedAt, r.Deadline, ready.UTC())
		}
	}
	if r := rig.Got(agent.Get(t.Context(), later.ID))(t); !reflect.DeepEqual(r, later) {
		t.Errorf("a request that is not due became\n%+v, from\n%+v", r, later)
	}
}

// killBeforeTheyAreDue opens n requests, and kills the server before the first of
// their deadlines. On a machine that is too slow for that, it tries longer ones.
func killBeforeTheyAreDue(t *testing.T, s *rig.Server, n int) []*contracts.Request {
	const atOnce = 50
	for timeout := 2 * time.Second; ; timeout *= 2 {
		agent, requests, errs := s.Connect(s.NATS, "agent"), make([]*contracts.Request, n), make([]error, n)
		var opening sync.WaitGroup
		for first := range atOnce {
			opening.Go(func() {
				for i := first; i < n; i += atOnce {
					requests[i], errs[i] = agent.Open(t.Context(), contracts.OpenInput{Title: "Due soon?", TimeoutMS: timeout.Milliseconds()})
				}
			})
		}
		opening.Wait()
		rig.Must(t, errors.Join(errs...))
		if s.Kill(); time.Now().Before(slices.MinFunc(requests, byDeadline).Deadline) {
			return requests
		}
		s.Start()
	}
}

func byDeadline(a, b *contracts.Request) int { return a.Deadline.Compare(b.Deadline) }

func TestAskOutlivesAKilledServer(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t)
	const content = `{"version":2}`
	asks := map[string]*rig.Process{} // by the request that each waits on
	for _, url := range []string{s.HTTP, s.NATS} {
		ask := rig.Start(t, s.As("agent", "ask", "--url", url, "Deploy?", "--content", content))
		asks[waitingOn(ask)] = ask
	}

	s.Kill()
	for _, ask := range asks {
		ask.Await("Still trying")
	}
	s.Start()

	for id, ask := range asks {
		if ask.Ended() {
			t.Fatal("ask ended before anybody decided")
		}
		approveAtThePrompt(t, s.As("admin", "approve", id))
		if got := strings.TrimSpace(mustEndApproved(t, ask).Stdout); got != content {
			t.Errorf("ask printed %s, want %s", got, content)
		}
	}
	if page := rig.Got(s.Connect(s.HTTP, "admin").List(t.Context(), contracts.ListInput{}))(t); len(page.Items) != len(asks) {
		t.Errorf("%d asks opened %d requests", len(asks), len(page.Items))
	}
}
