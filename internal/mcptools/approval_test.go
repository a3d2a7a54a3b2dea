package mcptools

import (
	"context"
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
	keys                  []string
}

func (*fakeBackend) Name() string { return "agent" }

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
