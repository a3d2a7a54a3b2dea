package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
)

const (
	heartbeatEvery = 5 * time.Second
	writeTimeout   = 30 * time.Second

	heartbeatText = ":\n\n"

	// advanceEvery is how often an idle stream's position is moved past the messages that are not for it.
	advanceEvery = 30 * time.Second

	streamsPerPrincipal = 64
)

// events serves GET /v1/events. An event's id in the stream is its sequence number in the outbox,
// so a client needs nothing else to resume without a gap.
//
// The streams that have the same subject share a feed of recent events. A stream that is further
// behind catches up from the outbox. None uses a JetStream consumer, because a stream allows a limited
// number of those.
func (g *Gateway) events(w http.ResponseWriter, r *http.Request) error {
	caller, call, err := g.admit(r, 0)
	if err != nil {
		return err
	}
	defer call.Leave()
	query, err := readQuery(r)
	if err != nil {
		return err
	}
	for name, values := range query {
		if name != "filter" || len(values) > 1 {
			return schema.Invalid(name, "this route takes one parameter, filter, once")
		}
	}
	subject, err := contracts.EventSubject(caller, query.Get("filter"))
	if err != nil {
		return err
	}
	leave, err := g.streams.enter(caller.Name)
	if err != nil {
		return err
	}
	defer leave()

	feed, err := g.follow(r.Context(), subject)
	if err != nil {
		return err
	}
	defer g.unfollow(feed)
	after, err := g.startAfter(r)
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method != http.MethodHead {
		s := &stream{Gateway: g, w: w, r: r, teams: caller.Teams, feed: feed, after: after, principalTurns: g.streams.turnsOf(caller.Name)}
		g.env.Log.WithError(s.run()).WithField("principal", caller.Name).Debug("an event stream ended")
	}
	return nil
}

// stream is one client's feed.
type stream struct {
	*Gateway
	w     http.ResponseWriter
	r     *http.Request
	teams []string // those of the principal when the stream began
	feed  *feed
	after uint64

	advanced time.Time // when advance was last called
	told     uint64    // the last id that was sent without an event

	principalTurns turns
}

// run sends events until the client disconnects, its token becomes invalid, its teams change, or the gateway stops.
func (s *stream) run() error {
	ctx, cancel := context.WithCancel(s.r.Context())
	defer cancel()
	defer context.AfterFunc(s.stopped, cancel)()
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()

	s.told = s.after
	// Send an id without data, so that the client knows its position before the first event.
	if err := s.send(fmt.Appendf(nil, "id: %d\n\n", s.after)); err != nil {
		return err
	}
	for {
		pages, grown, err := s.read(ctx, heartbeat.C)
		if err != nil {
			return err
		}
		var texts [][]byte
		if len(pages) == 0 {
			select {
			case <-grown:
				continue
			case <-heartbeat.C:
				texts = [][]byte{[]byte(heartbeatText)}
				if time.Since(s.advanced) >= advanceEvery {
					texts = append(texts, s.advance())
				}
			case <-ctx.Done():
				if s.r.Context().Err() == nil { // The gateway is stopping, perhaps for a compaction.
					return s.send(s.advance())
				}
				return ctx.Err()
			}
		}
		// Check after the read, so that no event after a revocation is sent.
		caller, err := s.current(s.r)
		if err != nil {
			return err
		} else if !slices.Equal(caller.Teams, s.teams) {
			return errors.New("the principal's teams have changed")
		}
		for _, p := range pages {
			texts = append(texts, p.textFor(caller))
		}
		if err := s.send(texts...); err != nil {
			return err
		}
	}
}

// advance moves the stream's position up to its next event or to the end of the outbox, and returns the id line that tells
// the client, if there is anything to tell. Without it, an idle stream would keep a position that a compaction retires.
func (s *stream) advance() []byte {
	s.advanced = time.Now()
	shared, _, _ := s.quietReads.Do(fmt.Sprint(s.feed.subject, " ", s.after), func() (any, error) {
		return s.quietUntil(s.feed.subject, s.after), nil
	})
	s.after = shared.(uint64)
	if s.after == s.told {
		return nil
	}
	s.told = s.after
	return fmt.Appendf(nil, "id: %d\n\n", s.after)
}

// read returns the next events. If there are none, it returns a channel that is closed when there may be.
func (s *stream) read(ctx context.Context, heartbeat <-chan time.Time) (pages []page, grown <-chan struct{}, _ error) {
	recent := s.feed.since(s.after)
	if s.after >= recent.from {
		s.after = max(s.after, recent.last)
		return recent.pages, recent.grown, nil
	}
	// The stream joins the feed when it has read an event that the feed has too.
	var p page
	done := make(chan error, 1)
	go func() {
		var err error
		p, err = s.catchUp(ctx, s.after)
		done <- err
	}()
	for {
		select {
		case <-heartbeat: // The wait for a turn may be long.
			if err := s.send([]byte(heartbeatText)); err != nil {
				return nil, nil, err
			}
		case err := <-done:
			if err != nil || len(p.events) == 0 {
				return nil, recent.grown, err
			}
			s.after = p.last()
			return []page{p}, nil, nil
		}
	}
}

func (s *stream) send(texts ...[]byte) error {
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every ResponseWriter has deadlines
	for _, text := range texts {
		if _, err := s.w.Write(text); err != nil {
			return err
		}
	}
	return control.Flush()
}

// streams counts each principal's open event streams.
type streams struct {
	mu   sync.Mutex
	open map[string]int

	turns sync.Map // by principal
}

func (s *streams) turnsOf(name string) turns {
	t, _ := s.turns.LoadOrStore(name, newTurns())
	return t.(turns)
}

func (s *streams) enter(name string) (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[name] >= streamsPerPrincipal {
		return nil, contracts.RateLimited.Errorf("%s has %d event streams open, which is the limit; close some", name, streamsPerPrincipal)
	}
	if s.open == nil {
		s.open = map[string]int{}
	}
	s.open[name]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[name]--
	}, nil
}
