package mcptools

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/countersign/countersign/contracts"
)

// fakeBackend is a backend with one request, which runs on the clock of a synctest bubble.
type fakeBackend struct {
	Backend
	downUntil, approvedAt time.Time
	loseAnswers           int // loseAnswers is the number of responses to Resume that are lost.
	loseOpens             int // loseOpens is the number of responses to Open that are lost.
	keys, opened          []string
}

func (*fakeBackend) Name() string { return "agent" }

func (b *fakeBackend) Open(_ context.Context, in contracts.OpenInput) (*contracts.Request, error) {
	b.opened = append(b.opened, in.Key)
	if len(b.opened) <= b.loseOpens {
		return nil, context.DeadlineExceeded
	}
	return &contracts.Request{ID: "id"}, nil
}

func (b *fakeBackend) Wait(_ context.Context, id string, d time.Duration) (*contracts.Request, error) {
	if time.Now().Before(b.downUntil) {
		return nil, contracts.Unavailable.Errorf("down")
	}
	time.Sleep(min(d, time.Until(b.approvedAt)))
	r := &contracts.Request{ID: id, Requester: "agent", Key: keyPrefix + "a", State: contracts.StatePending}
	if !time.Now().Before(b.approvedAt) {
		r.State = contracts.StateApproved
	}
	return r, nil
}

func (b *fakeBackend) Resume(_ context.Context, in contracts.ResumeInput) (*contracts.Resumption, error) {
	b.keys = append(b.keys, in.Key)
	switch {
	case in.Key != b.keys[0]:
		return nil, contracts.AlreadyResumed.Errorf("taken")
	case len(b.keys) <= b.loseAnswers:
		return nil, context.DeadlineExceeded
	}
	return &contracts.Resumption{Outcome: contracts.StateApproved, Decision: &contracts.Decision{}}, nil
}

func TestOnlyACallThatDidNotWaitTakesTheApproval(t *testing.T) {
	const pending, approved, failed = contracts.StatePending, contracts.StateApproved, contracts.State("")
	for name, c := range map[string]struct {
		down, decision time.Duration
		lost           int
		want           []contracts.State
	}{
		"decided before":     {want: []contracts.State{approved, alreadyTaken}},
		"a slow person":      {decision: 100 * time.Second, want: []contracts.State{pending, pending, decided, approved, alreadyTaken}},
		"a long outage":      {down: time.Minute, want: []contracts.State{failed, decided, approved}},
		"resume gets no ack": {lost: 2, want: []contracts.State{approved, alreadyTaken}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := &fakeBackend{downUntil: time.Now().Add(c.down), approvedAt: time.Now().Add(c.decision), loseAnswers: c.lost}
				for i, want := range c.want {
					began := time.Now()
					got, err := tools{}.wait(t.Context(), b, waitInput{ID: "id"})
					if got.Status != want || (err != nil) != (want == failed) || time.Since(began) > 45*time.Second {
						t.Fatalf("call %d got %q and %v after %s, want %q", i+1, got.Status, err, time.Since(began), want)
					}
				}
			})
		})
	}
}

func TestAnActionsToolOpensOneRequestAndAlwaysGivesItsID(t *testing.T) {
	for name, c := range map[string]struct {
		down, decision time.Duration
		lost           int
		want           contracts.State
	}{
		"allowed by a rule":       {want: contracts.StateApproved},
		"a quick person":          {decision: time.Second, want: decided},
		"a slow person":           {decision: time.Hour, want: contracts.StatePending},
		"open gets no ack":        {lost: 2, want: decided},
		"an outage after opening": {down: time.Hour, want: unknown},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				b := &fakeBackend{downUntil: began.Add(c.down), approvedAt: began.Add(c.decision), loseOpens: c.lost}
				got, err := tools{}.act(t.Context(), b, actionInput{Action: "refund"})
				if err != nil || got.ID != "id" || got.Status != c.want || time.Since(began) > 45*time.Second {
					t.Fatalf("got %+v and %v after %s, want %q", got, err, time.Since(began), c.want)
				}
				if keys := slices.Compact(b.opened); len(keys) != 1 || (len(b.keys) > 0) != (c.want == contracts.StateApproved) {
					t.Fatalf("it opened with the keys %q, and resumed with %q", keys, b.keys)
				}
			})
		})
	}
}
