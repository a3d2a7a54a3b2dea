//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
)

// watchedType is what a client follows over HTTP, all through the faults.
const watchedType = contracts.EventDispatching

// stream is what the callers' event stream holds.
type stream struct {
	mu       sync.Mutex
	handed   map[uint64]bool // by sequence
	seen     map[string]bool // by id
	ofRecord map[string][]sighting
	watched  []sighting                 // of watchedType
	metering map[uint64]contracts.Event // the events about calls and top-ups, by sequence
}

type sighting struct {
	sequence uint64
	id       string
	event    contracts.EventType
	at       time.Time
}

// followStream reads the stream from its start, until stop.
func (tr *trial) followStream() (stop func()) {
	tr.stream.handed, tr.stream.seen, tr.stream.ofRecord = map[uint64]bool{}, map[string]bool{}, map[string][]sighting{}
	tr.stream.metering = map[uint64]contracts.Event{}
	s := call(tr, admin, "subscribe", func(c *client.Client, ctx context.Context, name string) (*contracts.Subscription, error) {
		return c.Subscribe(ctx, name, "")
	}, "trial").out
	token, trust := tr.token(admin), rig.Got(datadir.TrustCA(datadir.Dir(tr.data).CA()))(tr.t)
	stop = func() {}
	// Client.Consume takes one event at a time, which is too slow for all of history.
	tr.await("the event stream can be read", func() bool {
		stop()
		conn, err := nats.Connect(tr.natsURL, nats.UserInfo(admin, token), nats.CustomInboxPrefix(contracts.InboxPrefix(admin)),
			func(o *nats.Options) error { o.TLSConfig = trust; return nil })
		if err != nil || s == nil {
			return false
		}
		stop = conn.Close
		consumer, err := rig.Got(jetstream.New(conn))(tr.t).Consumer(tr.ctx, s.Stream, s.Consumer)
		if err == nil {
			go tr.consume(conn, consumer)
		}
		return err == nil
	})
	return stop
}

// consume passes the consumer's messages to sight until conn is closed. It starts again if the consumer is deleted, because
// the server replaces the stream and its consumers when a read finds a block that a power cut has damaged.
func (tr *trial) consume(conn *nats.Conn, consumer jetstream.Consumer) {
	for ; !conn.IsClosed() && tr.ctx.Err() == nil; tr.pass(100 * time.Millisecond) {
		if consuming, err := consumer.Consume(tr.sight); err == nil {
			select {
			case <-consuming.Closed():
			case <-tr.ctx.Done():
			}
			consuming.Stop()
		}
	}
}

// sight takes the stream's next message. A consumer may hand one over again, which is
// not the stream holding it twice.
func (tr *trial) sight(msg jetstream.Msg) {
	var e contracts.Event
	place, err := msg.Metadata()
	if err != nil || json.Unmarshal(msg.Data(), &e) != nil {
		tr.breach(eventsOnce, "the stream holds %q", msg.Data())
		return
	}
	_ = msg.Ack() // if it is lost, the message comes again
	s := &tr.stream
	s.mu.Lock()
	defer s.mu.Unlock()
	record := e.Subject
	if e.Source == "/countersign/approval" {
		record = e.Data.AuthorityRef
	}
	sequence := place.Sequence.Stream
	if s.handed[sequence] {
		return
	}
	if s.seen[e.ID] {
		tr.breach(eventsOnce, "the stream holds twice: %s", msg.Data())
		return
	}
	s.handed[sequence], s.seen[e.ID] = true, true
	s.ofRecord[record] = inserted(s.ofRecord[record], sighting{sequence, e.ID, e.Type, e.Time})
	if e.Type == watchedType {
		s.watched = inserted(s.watched, sighting{sequence, e.ID, e.Type, e.Time})
	}
	if name := e.Type.Filter(); strings.HasPrefix(name, "replanner.call_") || strings.HasPrefix(name, "replanner.top_up_") {
		s.metering[sequence] = e
	}
	tr.figures.add(eventsSeen, strings.TrimPrefix(e.Source, "/countersign/"), 1)
}

// inserted keeps sightings in the stream's order.
func inserted(list []sighting, s sighting) []sighting {
	i := len(list)
	for i > 0 && list[i-1].sequence > s.sequence {
		i--
	}
	return slices.Insert(list, i, s)
}

func (s *stream) of(record string) []sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ofRecord[record])
}

// ofMetered returns the events about a budget's calls and top-ups, in the stream's order.
func (s *stream) ofMetered(budget string) (events []contracts.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sequence := range slices.Sorted(maps.Keys(s.metering)) {
		if e := s.metering[sequence]; e.Data.Budget == budget {
			events = append(events, e)
		}
	}
	return events
}

// resolution returns the state in which an event leaves a request for good, or "".
func resolution(event contracts.EventType) contracts.State {
	switch event {
	case contracts.EventApproved, contracts.EventRejected, contracts.EventChangesRequested, contracts.EventExpired, contracts.EventCancelled,
		contracts.EventSuperseded, contracts.EventDenied:
		return contracts.State(strings.TrimPrefix(event.Filter(), "approval."))
	}
	return ""
}

func (tr *trial) awaitResolution(id string) {
	tr.await("the stream shows request "+id+" resolved", func() bool {
		return slices.ContainsFunc(tr.stream.of(id), func(s sighting) bool { return resolution(s.event) != "" })
	})
}

// checkEvents checks that the stream has a record's history, no more and in order, and returns that.
func (tr *trial) checkEvents(id string, read func(*client.Client, context.Context, string) (*contracts.History, error)) (history []contracts.Event) {
	var seen []sighting
	if tr.await("the stream has as many events as the history of "+id, func() bool {
		if h := call(tr, admin, "history", read, id).out; h != nil {
			history = h.Items
		}
		seen = tr.stream.of(id)
		return len(seen) == len(history)
	}) && !slices.EqualFunc(seen, history, func(s sighting, e contracts.Event) bool { return s.id == e.ID && s.event == e.Type }) {
		tr.breach(eventsOnce, "the stream has %v, and the history is %s", seen, printable(history))
	}
	return history
}

// checkRequestEvents also checks that the request's events tell of its one resolution, and returns them.
func (tr *trial) checkRequestEvents(r *contracts.Request) []contracts.Event {
	var got, want []contracts.State
	history := tr.checkEvents(r.ID, (*client.Client).History)
	for _, e := range history {
		if state := resolution(e.Type); state != "" {
			got = append(got, state)
		}
	}
	if r.State.Resolved() {
		want = append(want, r.State)
	}
	if !slices.Equal(got, want) {
		tr.breach(oneResolution, "request %s is %s, and its events resolve it as %v", r.ID, r.State, got)
	}
	return history
}

// watch follows watchedType over HTTP, and returns a check of the events that have happened since.
func (tr *trial) watch() (check func()) {
	var mu sync.Mutex
	var seen []sighting
	tr.await("events can be watched", func() bool {
		events, err := tr.callers.clients[host][0].Watch(tr.ctx, watchedType.Filter())
		if err != nil {
			return false
		}
		go func() {
			for e, err := range events {
				if err != nil {
					tr.breach(noSurprise, "the watch ended: %v", err)
					return
				}
				mu.Lock()
				seen = append(seen, sighting{id: e.ID, at: e.Time})
				mu.Unlock()
			}
		}()
		return true
	})
	since := time.Now()
	return func() {
		tr.checkWatch(since, func() []string {
			mu.Lock()
			defer mu.Unlock()
			return idsSince(since, seen)
		})
	}
}

func idsSince(since time.Time, sightings []sighting) (ids []string) {
	for _, s := range sightings {
		if s.at.After(since) {
			ids = append(ids, s.id)
		}
	}
	return ids
}

// checkWatch checks that the watcher saw what the stream holds. If a power cut has lost an append, the watcher
// may also have seen that append's events before it was lost.
func (tr *trial) checkWatch(since time.Time, watched func() []string) {
	mayRepeat := slices.ContainsFunc(tr.processes, func(p *process) bool { return p.mayRepeat.Load() })
	var got, want []string
	if tr.await("the watcher has as many events as the stream", func() bool {
		got = watched()
		tr.stream.mu.Lock()
		defer tr.stream.mu.Unlock()
		want = idsSince(since, tr.stream.watched)
		if mayRepeat {
			got, want = slices.Compact(slices.Sorted(slices.Values(got))), slices.Sorted(slices.Values(want))
		}
		return len(got) >= len(want)
	}) && !slices.Equal(got, want) {
		tr.breach(eventsOnce, "the watcher's %d events are not the stream's %d, in their order", len(got), len(want))
	}
}

// subscribe follows the approvals with a durable subscription, all through the faults.
// It returns a check that the subscriber has had every one that the stream holds.
func (tr *trial) subscribe() (check func()) {
	const subscribed = contracts.EventApproved
	s := call(tr, admin, "subscribe", func(c *client.Client, ctx context.Context, name string) (*contracts.Subscription, error) {
		return c.Subscribe(ctx, name, subscribed.Filter())
	}, "durable").out
	if s == nil {
		return func() {}
	}
	var seen sync.Map
	c := rig.Got(client.Connect(tr.ctx, tr.natsURL, tr.token(admin)))(tr.t)
	tr.t.Cleanup(c.Close)
	go func() {
		for tr.ctx.Err() == nil { // Consume gives up if the server is killed just as it begins.
			_ = c.Consume(tr.ctx, s, func(e contracts.Event) error {
				seen.Store(e.ID, true)
				return nil
			})
			tr.pass(100 * time.Millisecond)
		}
	}()
	return func() {
		tr.await("the durable subscriber has had every approval", func() bool {
			tr.stream.mu.Lock()
			defer tr.stream.mu.Unlock()
			for _, sightings := range tr.stream.ofRecord {
				for _, s := range sightings {
					if _, had := seen.Load(s.id); s.event == subscribed && !had {
						return false
					}
				}
			}
			return true
		})
	}
}
