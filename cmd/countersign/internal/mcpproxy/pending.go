package mcpproxy

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/countersign/countersign/contracts"
)

// cancelGracePeriod is how long a call waits to learn that an identical one has been given
// up. A client's cancellation can arrive after its repeat.
const cancelGracePeriod = 2 * time.Second

// pendingCall is one request's way from the question to the answer. It outlasts a call
// that times out, and is held by one call at a time.
type pendingCall struct {
	group *callGroup

	// These belong to the call that holds the ticket.
	request   *contracts.Request
	resumeKey string                   // set before the first attempt to take the outcome
	result    <-chan *jsonrpc.Response // set when the call goes upstream
	note      string
	answer    *jsonrpc.Response
	needsAck  bool // the answer's delivery must be recorded

	// These are guarded by tickets.mu.
	state  callState
	series int // -1 before it has a request
	expiry *time.Timer
}

type callState int

const (
	attached callState = iota
	detached           // for a repeat
	answered           // it keeps its lane until its receipt is stored
)

// callGroup is the tickets of identical calls.
type callGroup struct {
	fingerprint string
	calls       []*pendingCall
	changed     chan struct{} // closed and replaced when a call lets go of a ticket
	seriesLock  chan struct{} // a lock on the choice of a lane
}

type callTable struct {
	keep   time.Duration
	mu     sync.Mutex
	groups map[string]*callGroup
}

func newCallTable(keep time.Duration) *callTable {
	return &callTable{keep: keep, groups: map[string]*callGroup{}}
}

// attach returns the ticket that an identical call left behind, or else a new one.
func (table *callTable) attach(ctx context.Context, fingerprint string) *pendingCall {
	ctx, cancel := context.WithTimeout(ctx, cancelGracePeriod)
	defer cancel()
	for {
		pc, changed := table.tryAttach(fingerprint, ctx.Err() == nil)
		if pc != nil {
			return pc
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

func (table *callTable) tryAttach(fingerprint string, mayWait bool) (*pendingCall, <-chan struct{}) {
	table.mu.Lock()
	defer table.mu.Unlock()
	group := table.groups[fingerprint]
	if group == nil {
		group = &callGroup{fingerprint: fingerprint, changed: make(chan struct{}), seriesLock: make(chan struct{}, 1)}
		table.groups[fingerprint] = group
	}
	for _, pc := range group.calls {
		if pc.state == detached && pc.expiry.Stop() {
			pc.state = attached
			return pc, nil
		}
	}
	if mayWait && slices.ContainsFunc(group.calls, func(pc *pendingCall) bool { return pc.state == attached }) {
		return nil, group.changed
	}
	pc := &pendingCall{group: group, series: -1}
	group.calls = append(group.calls, pc)
	return pc, nil
}

// detach lets go of a ticket whose answer was not delivered. Until its outcome is
// taken, the server knows all that a repeat needs.
func (table *callTable) detach(pc *pendingCall) {
	if pc.resumeKey == "" && pc.answer == nil {
		table.remove(pc)
		return
	}
	table.update(pc, func() { pc.state, pc.expiry = detached, time.AfterFunc(table.keep, func() { table.remove(pc) }) })
}

func (table *callTable) markAnswered(pc *pendingCall) {
	table.update(pc, func() { pc.state = answered })
}

func (table *callTable) remove(pc *pendingCall) {
	table.update(pc, func() {
		if pc.group.calls = slices.DeleteFunc(pc.group.calls, func(other *pendingCall) bool { return other == pc }); len(pc.group.calls) == 0 {
			delete(table.groups, pc.group.fingerprint)
		}
	})
}

func (table *callTable) update(pc *pendingCall, f func()) {
	table.mu.Lock()
	defer table.mu.Unlock()
	f()
	close(pc.group.changed)
	pc.group.changed = make(chan struct{})
}

// chooseSeries gives t the lane that choose returns, given those that are in use.
func (table *callTable) chooseSeries(ctx context.Context, pc *pendingCall, choose func(inUse []int) (int, error)) error {
	select {
	case pc.group.seriesLock <- struct{}{}:
		defer func() { <-pc.group.seriesLock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var inUse []int
	table.mu.Lock()
	for _, other := range pc.group.calls {
		inUse = append(inUse, other.series)
	}
	table.mu.Unlock()
	series, err := choose(inUse)
	if err == nil {
		table.mu.Lock()
		pc.series = series
		table.mu.Unlock()
	}
	return err
}
