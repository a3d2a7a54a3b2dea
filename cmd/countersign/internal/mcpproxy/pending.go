package mcpproxy

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
)

// cancelGracePeriod is how long a new call waits to see whether an identical call in progress is
// cancelled. A client's cancellation can arrive after its retry.
const cancelGracePeriod = 2 * time.Second

// pendingCall is the state of one gated tool call, from its request for approval to its answer. It
// outlives a client's call that times out, so that a retry can continue it. At most one client's
// call is attached to it at a time.
type pendingCall struct {
	group *callGroup

	// Only the attached call may use these fields.
	request   *contracts.Request
	resumeKey string          // It is set before the first attempt to collect the outcome.
	result    <-chan *message // It is set when the call is sent upstream.
	note      string
	answer    *message
	needsAck  bool // The delivery of the answer must be recorded.

	// These fields are guarded by callTable.mu.
	state  callState
	series int // It is -1 until there is a request. See requestStore.
	// It removes the pendingCall if no retry attaches in time.
	expiry *time.Timer
}

type callState int

const (
	// A client's call is waiting for the answer.
	attached callState = iota
	detached           // No call is waiting, and the state is kept for a retry.
	answered           // The series stays in use until the acknowledgement is stored.
)

// callGroup contains the pending calls that have the same fingerprint.
type callGroup struct {
	fingerprint string
	calls       []*pendingCall
	changed     chan struct{} // It is closed and replaced when a call is detached, answered or removed.
	seriesLock  chan struct{} // It is a mutex for choosing a series, which a context can interrupt.
}

// callTable contains all the pending calls of a proxy, grouped by fingerprint.
type callTable struct {
	keep   time.Duration
	mu     sync.Mutex
	groups map[string]*callGroup
}

func newCallTable(keep time.Duration) *callTable {
	return &callTable{keep: keep, groups: map[string]*callGroup{}}
}

// attach returns a detached pendingCall with this fingerprint, or else a new one. If an identical
// call is still attached, it first waits up to cancelGracePeriod for that call to detach.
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

// tryAttach makes one attempt for attach. If mayWait is set and an identical call is attached, it
// returns no pendingCall, and a channel that is closed when the group changes.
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

// detach keeps a pendingCall whose answer was not delivered, so that a retry can continue it. If
// its outcome has not been collected yet, detach removes it instead, because the server has
// everything that a retry needs.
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
		pc.group.calls = slices.DeleteFunc(pc.group.calls, func(other *pendingCall) bool { return other == pc })
		if len(pc.group.calls) == 0 {
			delete(table.groups, pc.group.fingerprint)
		}
	})
}

// update calls f with the table locked, and wakes the calls that are waiting for pc's group to
// change.
func (table *callTable) update(pc *pendingCall, f func()) {
	table.mu.Lock()
	defer table.mu.Unlock()
	f()
	close(pc.group.changed)
	pc.group.changed = make(chan struct{})
}

// chooseSeries calls choose with the series that pc's group is using, and assigns the result to pc.
// Only one call in a group chooses at a time.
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
