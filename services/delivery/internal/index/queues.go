package index

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/service"
)

// queues holds the approved messages that have not left, channel by channel, in
// the order of their approval. Each map drops a key that has nothing left.
type queues struct {
	lines   map[string]map[string][]*message // by platform, and then channel
	heads   map[string][]*message            // each line's first, by platform, in the order of their approval
	waiting map[string]*message              // by id
	claimed map[string]string                // a slot's claimed obligation
	doubts  sets                             // a channel's unknown obligations, and slots with an abandoned one
	unknown map[string]struct{}              // the ids of those obligations
	bells   map[string]chan struct{}         // by platform
}

// message is an approved message that has not left.
type message struct {
	ID string

	platform, channel string // its line, which it keeps even if its record is altered

	slot     string
	revision uint64 // of its approval
	trace    string // likewise, if it was traced
	claim    contracts.ClaimState
	builtIn  bool // its claim is the built-in worker's
	held     bool
}

func newQueues(policy rules.Policy) queues {
	q := queues{
		lines: map[string]map[string][]*message{}, heads: map[string][]*message{}, waiting: map[string]*message{},
		claimed: map[string]string{}, doubts: sets{}, unknown: map[string]struct{}{}, bells: map[string]chan struct{}{},
	}
	for name := range policy.Platforms {
		q.bells[name] = make(chan struct{}, 1)
	}
	return q
}

func (q *queues) apply(o *rules.Obligation, revision uint64, held bool, trace string) {
	platform, channel := o.Destination.Platform, rules.ChannelKey(o.Destination)
	approved, unknown := o.State == contracts.ObligationApproved, o.Claim.State == contracts.ClaimUnknown
	q.doubts.set(channel, o.ID, approved && unknown)
	if delete(q.unknown, o.ID); approved && unknown {
		q.unknown[o.ID] = struct{}{}
	}

	switch w := q.waiting[o.ID]; {
	case approved && !unknown && w == nil:
		w = &message{ID: o.ID, platform: platform, channel: channel, slot: o.SlotID, revision: revision, trace: trace}
		q.join(w)
		fallthrough
	case approved && !unknown:
		w.claim, w.builtIn, w.held = o.Claim.State, o.Claim.By == rules.Worker.Name, held
	case w != nil:
		q.leave(w)
		service.Notify(q.bells[w.platform])
	}
	if o.Snapshot != nil {
		service.Notify(q.bells[platform])
	}
}

func (q *queues) join(w *message) {
	if q.lines[w.platform] == nil {
		q.lines[w.platform] = map[string][]*message{}
	}
	lines := q.lines[w.platform]
	if q.waiting[w.ID], lines[w.channel] = w, append(lines[w.channel], w); len(lines[w.channel]) == 1 {
		q.heads[w.platform] = append(q.heads[w.platform], w)
	}
}

func (q *queues) leave(w *message) {
	delete(q.waiting, w.ID)
	lines, heads := q.lines[w.platform], q.heads[w.platform]
	i := slices.Index(lines[w.channel], w)
	line := slices.Delete(lines[w.channel], i, i+1)
	if lines[w.channel] = line; len(line) == 0 {
		delete(lines, w.channel)
	}
	if i > 0 {
		return
	}
	i = slices.Index(heads, w)
	if heads = slices.Delete(heads, i, i+1); len(line) > 0 {
		i, _ = slices.BinarySearchFunc(heads, line[0], func(a, b *message) int { return cmp.Compare(a.revision, b.revision) })
		heads = slices.Insert(heads, i, line[0])
	}
	q.heads[w.platform] = heads
}

func (q *queues) applySlot(s *rules.Slot) {
	q.doubts.set(s.Channel, s.ID, s.Abandoned)
	if delete(q.claimed, s.ID); s.Claimed != "" {
		q.claimed[s.ID] = s.Claimed
	}
}

// Bell returns a channel that receives when the platform's Heads may have changed.
// It is for one listener.
func (x *Index) Bell(platform string) <-chan struct{} { return x.queues.bells[platform] }

// Heads returns the ids of up to limit messages of a platform whose turn it is, oldest first:
// each is the oldest of its channel, and nothing holds its slot. With builtIn they
// include the built-in worker's claims that have not begun. It leaves out those in skip.
func (x *Index) Heads(platform string, builtIn bool, skip map[string]bool, limit int) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, w := range x.queues.heads[platform] {
		if len(ids) >= limit {
			break
		}
		free := w.claim == "" && x.queues.claimed[w.slot] == ""
		if !skip[w.ID] && !w.held && (free || (builtIn && w.builtIn && w.claim == contracts.ClaimClaimed)) {
			ids = append(ids, w.ID)
		}
	}
	return ids
}

// Trace returns the traceparent of an unsent message's approval, if it has one.
func (x *Index) Trace(id string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	if w := x.queues.waiting[id]; w != nil {
		return w.trace
	}
	return ""
}

// Deliveries counts the approved messages that have not left, and those that may have.
func (x *Index) Deliveries() (unsent, unknown int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.queues.waiting), len(x.queues.unknown)
}

// Traffic returns what is unfinished on a destination's channel.
func (x *Index) Traffic(d contracts.Destination) rules.Traffic {
	channel := rules.ChannelKey(d)
	x.mu.Lock()
	defer x.mu.Unlock()
	return rules.Traffic{Unsent: len(x.queues.lines[d.Platform][channel]) > 0, Unknown: len(x.queues.doubts[channel]) > 0}
}

// sets is sets of members, by key.
type sets map[string]map[string]struct{}

func (s sets) set(key, member string, in bool) {
	if !in {
		if delete(s[key], member); len(s[key]) == 0 {
			delete(s, key)
		}
		return
	}
	if s[key] == nil {
		s[key] = map[string]struct{}{}
	}
	s[key][member] = struct{}{}
}
