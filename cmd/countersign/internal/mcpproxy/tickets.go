package mcpproxy

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/countersign/countersign/contracts"
)

// overtaking is how long a call waits to learn that an identical one has been given
// up. A client's cancellation can arrive after its repeat.
const overtaking = 2 * time.Second

// ticket is one request's way from the question to the answer. It outlasts a call
// that times out, and is held by one call at a time.
type ticket struct {
	line *line

	// These belong to the call that holds the ticket.
	request   *contracts.Request
	resumeKey string                   // set before the first attempt to take the outcome
	result    <-chan *jsonrpc.Response // set when the call goes upstream
	note      string
	answer    *jsonrpc.Response
	receipt   bool // the answer's delivery must be recorded

	// These are guarded by tickets.mu.
	state ticketState
	lane  int // -1 before it has a request
	lapse *time.Timer
}

type ticketState int

const (
	awaited  ticketState = iota
	parked               // for a repeat
	answered             // it keeps its lane until its receipt is stored
)

// line is the tickets of identical calls.
type line struct {
	fingerprint string
	tickets     []*ticket
	changed     chan struct{} // closed and replaced when a call lets go of a ticket
	choosing    chan struct{} // a lock on the choice of a lane
}

type tickets struct {
	keep  time.Duration
	mu    sync.Mutex
	lines map[string]*line
}

func newTickets(keep time.Duration) *tickets { return &tickets{keep: keep, lines: map[string]*line{}} }

// take returns the ticket that an identical call left behind, or else a new one.
func (ts *tickets) take(ctx context.Context, fingerprint string) *ticket {
	ctx, cancel := context.WithTimeout(ctx, overtaking)
	defer cancel()
	for {
		t, changed := ts.tryTake(fingerprint, ctx.Err() == nil)
		if t != nil {
			return t
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (ts *tickets) tryTake(fingerprint string, patient bool) (*ticket, <-chan struct{}) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	l := ts.lines[fingerprint]
	if l == nil {
		l = &line{fingerprint: fingerprint, changed: make(chan struct{}), choosing: make(chan struct{}, 1)}
		ts.lines[fingerprint] = l
	}
	for _, t := range l.tickets {
		if t.state == parked && t.lapse.Stop() {
			t.state = awaited
			return t, nil
		}
	}
	if patient && slices.ContainsFunc(l.tickets, func(t *ticket) bool { return t.state == awaited }) {
		return nil, l.changed
	}
	t := &ticket{line: l, lane: -1}
	l.tickets = append(l.tickets, t)
	return t, nil
}

// leave lets go of a ticket whose answer was not delivered. Until its outcome is
// taken, the server knows all that a repeat needs.
func (ts *tickets) leave(t *ticket) {
	if t.resumeKey == "" && t.answer == nil {
		ts.drop(t)
		return
	}
	ts.change(t, func() { t.state, t.lapse = parked, time.AfterFunc(ts.keep, func() { ts.drop(t) }) })
}

func (ts *tickets) markAnswered(t *ticket) { ts.change(t, func() { t.state = answered }) }

func (ts *tickets) drop(t *ticket) {
	ts.change(t, func() {
		if t.line.tickets = slices.DeleteFunc(t.line.tickets, func(other *ticket) bool { return other == t }); len(t.line.tickets) == 0 {
			delete(ts.lines, t.line.fingerprint)
		}
	})
}

func (ts *tickets) change(t *ticket, f func()) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	f()
	close(t.line.changed)
	t.line.changed = make(chan struct{})
}

// chooseLane gives t the lane that choose returns, given those that are in use.
func (ts *tickets) chooseLane(ctx context.Context, t *ticket, choose func(inUse []int) (int, error)) error {
	select {
	case t.line.choosing <- struct{}{}:
		defer func() { <-t.line.choosing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var inUse []int
	ts.mu.Lock()
	for _, other := range t.line.tickets {
		inUse = append(inUse, other.lane)
	}
	ts.mu.Unlock()
	lane, err := choose(inUse)
	if err == nil {
		ts.mu.Lock()
		t.lane = lane
		ts.mu.Unlock()
	}
	return err
}
