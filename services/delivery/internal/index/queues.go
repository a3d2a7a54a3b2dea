package index

import (
	"cmp"
	"slices"
	"time"
	"unique"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
)

// queues has the approved messages that have not been sent, in one queue for each channel, in the
// order of their approval. Its maps do not keep empty entries.
type queues struct {
	byChannel map[string]map[string][]*message // by platform, and then channel
	heads     map[string][]*message            // the first message of each channel, by platform, in order of approval
	waiting   map[string]*message              // by id
	claimed   map[string]string                // the claimed obligation of each slot
	abandoned map[string]string                // for each slot in uncertain, its key there
	uncertain sets                             // for each channel and set of teams, its unknown obligations and its slots with an abandoned one
	unknown   map[string]struct{}              // the ids of all unknown obligations
	standIns  map[string]struct{}              // the ids of the slots that keep the Abandoned flag of an erased one
	changed   map[string]chan struct{}         // by platform
	platforms map[string]*platform             // by name
	started   time.Time
}

// message is an approved message that has not been sent.
type message struct {
	ID string

	platform, channel string // these identify its queue, and stay the same if its record is altered

	readers  unique.Handle[rules.Readers]
	slot     string
	revision uint64 // the revision of its approval
	trace    string // the traceparent of its approval, if that was traced
	claim    contracts.ClaimState
	builtIn  bool // its claim belongs to the built-in worker
	held     bool
}

func (w *message) teams() record.TeamSet { return w.readers.Value().Teams }

// teamChannel returns a key for the messages of a set of teams on a channel.
func teamChannel(channel string, teams record.TeamSet) string {
	if teams == "" {
		return channel
	}
	return channel + "\n" + string(teams)
}

func newQueues(policy rules.Policy) queues {
	q := queues{
		byChannel: map[string]map[string][]*message{}, heads: map[string][]*message{}, waiting: map[string]*message{},
		claimed: map[string]string{}, abandoned: map[string]string{}, uncertain: sets{},
		unknown: map[string]struct{}{}, changed: map[string]chan struct{}{},
		platforms: map[string]*platform{}, standIns: map[string]struct{}{}, started: policy.Started,
	}
	for name := range policy.Platforms {
		q.changed[name] = make(chan struct{}, 1)
	}
	return q
}

func (q *queues) apply(o *rules.Obligation, readers unique.Handle[rules.Readers], revision uint64, held bool, trace string) {
	platform, channel := o.Destination.Platform, rules.ChannelKey(o.Destination)
	approved, unknown := o.State == contracts.ObligationApproved, o.Claim.State == contracts.ClaimUnknown
	q.platform(platform).applyClaim(o, revision, q.started)
	q.platform(platform).applyDeferral(o)
	q.uncertain.set(teamChannel(channel, record.SetOf(o.Teams)), o.ID, approved && unknown)
	if approved && unknown {
		q.unknown[o.ID] = struct{}{}
	} else {
		delete(q.unknown, o.ID)
	}

	switch w := q.waiting[o.ID]; {
	case approved && !unknown && w == nil:
		w = &message{ID: o.ID, platform: platform, channel: channel, readers: readers, slot: o.SlotID, revision: revision, trace: trace}
		q.enqueue(w)
		fallthrough
	case approved && !unknown:
		w.claim, w.builtIn, w.held = o.Claim.State, o.Claim.By == rules.Worker.Name, held
	case w != nil:
		q.remove(w)
		service.Notify(q.changed[w.platform])
	}
	if o.Snapshot != nil {
		service.Notify(q.changed[platform])
	}
}

func (q *queues) enqueue(w *message) {
	if q.byChannel[w.platform] == nil {
		q.byChannel[w.platform] = map[string][]*message{}
	}
	byChannel := q.byChannel[w.platform]
	q.waiting[w.ID] = w
	q.platform(w.platform).waiting[w.teams()]++
	byChannel[w.channel] = append(byChannel[w.channel], w)
	if len(byChannel[w.channel]) == 1 {
		q.heads[w.platform] = append(q.heads[w.platform], w)
	}
}

func (q *queues) remove(w *message) {
	delete(q.waiting, w.ID)
	q.platform(w.platform).waiting[w.teams()]--
	byChannel, heads := q.byChannel[w.platform], q.heads[w.platform]
	i := slices.Index(byChannel[w.channel], w)
	queue := slices.Delete(byChannel[w.channel], i, i+1)
	byChannel[w.channel] = queue
	if len(queue) == 0 {
		delete(byChannel, w.channel)
	}
	if i > 0 {
		return
	}
	i = slices.Index(heads, w)
	heads = slices.Delete(heads, i, i+1)
	if len(queue) > 0 {
		i, _ = slices.BinarySearchFunc(heads, queue[0], func(a, b *message) int { return cmp.Compare(a.revision, b.revision) })
		heads = slices.Insert(heads, i, queue[0])
	}
	q.heads[w.platform] = heads
}

func (q *queues) applySlot(s *rules.Slot) {
	if channel, was := q.abandoned[s.ID]; was { // An erased slot does not say which channel it had.
		q.uncertain.set(channel, s.ID, false)
		delete(q.abandoned, s.ID)
	}
	if s.Abandoned {
		q.abandoned[s.ID] = teamChannel(s.Channel, s.Teams)
		q.uncertain.set(q.abandoned[s.ID], s.ID, true)
	}
	if s.IsStandIn() && s.Abandoned {
		q.standIns[s.ID] = struct{}{}
	} else {
		delete(q.standIns, s.ID)
	}
	if s.Claimed != "" {
		q.claimed[s.ID] = s.Claimed
	} else {
		delete(q.claimed, s.ID)
	}
}

// Changed returns a channel that receives a value when the platform's Heads may have changed. Only
// one goroutine may receive from it.
func (x *Index) Changed(platform string) <-chan struct{} { return x.queues.changed[platform] }

// Heads returns the ids of up to limit messages that are ready to be sent on a platform, oldest
// first. Each is the oldest message of its channel, and its slot has no active claim. If builtIn is
// true, the result also includes messages that the built-in worker has claimed but not begun.
// Messages in skip are left out.
func (x *Index) Heads(platform string, builtIn bool, skip map[string]bool, limit int) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, w := range x.queues.heads[platform] {
		if len(ids) >= limit {
			break
		}
		if !skip[w.ID] && x.queues.ready(w, builtIn) {
			ids = append(ids, w.ID)
		}
	}
	return ids
}

// Claimable is like Heads for a host, but leaves out the messages that teams hide from by.
func (x *Index) Claimable(by contracts.Principal, platform string, limit int) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, w := range x.queues.heads[platform] {
		if len(ids) >= limit {
			break
		}
		if x.queues.ready(w, false) && w.readers.Value().Include(&by) {
			ids = append(ids, w.ID)
		}
	}
	return ids
}

func (q *queues) ready(w *message, builtIn bool) bool {
	free := w.claim == "" && q.claimed[w.slot] == ""
	return !w.held && (free || (builtIn && w.builtIn && w.claim == contracts.ClaimClaimed))
}

// Followers is like Heads for the built-in worker, but for the channels of the messages in answered. The
// provider has answered those, so the next message cannot overtake them, although their outcomes are not
// stored yet.
func (x *Index) Followers(answered, skip map[string]bool, limit int) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id := range answered {
		head := x.queues.waiting[id]
		if head == nil || len(ids) >= limit {
			continue
		}
		queue := x.queues.byChannel[head.platform][head.channel]
		i := slices.IndexFunc(queue, func(w *message) bool { return !answered[w.ID] })
		if queue[0] == head && i > 0 && !skip[queue[i].ID] && x.queues.ready(queue[i], true) {
			ids = append(ids, queue[i].ID)
		}
	}
	return ids
}

// Queued reports whether a message is approved, and has not been sent.
func (x *Index) Queued(id string) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.queues.waiting[id] != nil
}

// DeferralBefore returns the provider's temporary refusal of the next message on o's channel. It returns nil if there
// is none, or if that message belongs to other teams.
func (x *Index) DeferralBefore(o *rules.Obligation) *rules.Trouble {
	x.mu.Lock()
	defer x.mu.Unlock()
	queue := x.queues.byChannel[o.Destination.Platform][rules.ChannelKey(o.Destination)]
	if len(queue) == 0 || !queue[0].teams().QuotableIn(record.SetOf(o.Teams)) {
		return nil
	}
	if d := x.queues.platform(o.Destination.Platform).deferred[queue[0].teams()]; d != nil {
		return d.byID[queue[0].ID]
	}
	return nil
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

// Deliveries returns the number of approved messages that are unsent, and the number whose delivery
// is unknown.
func (x *Index) Deliveries() (unsent, unknown int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.queues.waiting), len(x.queues.unknown)
}

// Traffic describes the messages on a destination's channel, for a draft of the given teams whose text has the given
// plain likenesses.
func (x *Index) Traffic(d contracts.Destination, teams, likenesses []string) (traffic rules.Traffic) {
	channel, set := rules.ChannelKey(d), record.SetOf(teams)
	if set != "" {
		likenesses = append(rules.Within(teams, likenesses), likenesses...)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	traffic.Unsent = slices.ContainsFunc(x.queues.byChannel[d.Platform][channel], func(w *message) bool { return w.teams().QuotableIn(set) })
	traffic.Unknown = x.queues.isUncertain(channel, set) || (len(x.queues.standIns) > 0 && x.queues.isUncertain(x.keyed.Channel(channel), set))
	keyed := x.keyedLikenesses(likenesses)
	x.texts.describe(&traffic, slices.Concat(likenesses, keyed))
	for i, likeness := range keyed {
		if ownTeams := set == "" || i < len(keyed)/2; ownTeams && x.texts.objections[likeness] != nil {
			traffic.Keyed = append(traffic.Keyed, likeness)
		}
	}
	return traffic
}

func (q *queues) isUncertain(channel string, teams record.TeamSet) bool {
	return len(q.uncertain[channel]) > 0 || len(q.uncertain[teamChannel(channel, teams)]) > 0
}

// StandIn returns the id of the record that keeps the Abandoned flag of an erased slot, or "" if there is none.
func (x *Index) StandIn(slot string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.queues.standIns) == 0 {
		return ""
	}
	id := x.keyed.StandInID(slot)
	if _, found := x.queues.standIns[id]; !found {
		return ""
	}
	return id
}

// TrafficAround is Traffic for the current text of o.
func (x *Index) TrafficAround(o *rules.Obligation) rules.Traffic {
	return x.Traffic(o.Destination, o.Teams, o.PlainLikenesses())
}

// sets maps each key to a set of strings.
type sets map[string]map[string]struct{}

// any returns some member of a key's set, or "".
func (s sets) any(key string) string {
	for member := range s[key] {
		return member
	}
	return ""
}

func (s sets) set(key, member string, in bool) {
	if !in {
		delete(s[key], member)
		if len(s[key]) == 0 {
			delete(s, key)
		}
		return
	}
	if s[key] == nil {
		s[key] = map[string]struct{}{}
	}
	s[key][member] = struct{}{}
}
