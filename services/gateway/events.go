package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const (
	heartbeatEvery = 5 * time.Second
	writeTimeout   = 30 * time.Second

	// eventsPerCheck is how many events a stream sends before it checks its token again.
	eventsPerCheck = 100

	streamsPerPrincipal = 64
)

// events serves GET /v1/events. An event's id in the stream is its sequence number in the outbox,
// so a client needs nothing else to resume without a gap.
//
// The handler reads the outbox one message at a time, and subscribes to the live subject only to
// learn when to read. It uses no JetStream consumer, because a stream allows a limited number of
// those.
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

	wake := make(chan struct{}, 1)
	liveSubject := topology.LivePrefix + strings.TrimPrefix(subject, contracts.EventPrefix)
	live, err := g.env.Conn.Subscribe(liveSubject, func(*nats.Msg) { service.Notify(wake) })
	if err != nil {
		return fmt.Errorf("listen for events: %w", err)
	}
	defer func() { _ = live.Unsubscribe() }() // fails only on a closed connection
	after, err := g.startAfter(r)
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method != http.MethodHead {
		s := &stream{Gateway: g, w: w, r: r, subject: subject, after: after, wake: wake}
		g.env.Log.WithError(s.run()).WithField("principal", caller.Name).Debug("an event stream ended")
	}
	return nil
}

// stream is one client's feed.
type stream struct {
	*Gateway
	w       http.ResponseWriter
	r       *http.Request
	subject string
	after   uint64
	wake    chan struct{}
}

// run sends events until the client disconnects, its token becomes invalid, or the gateway stops.
func (s *stream) run() error {
	ctx, cancel := context.WithCancel(s.r.Context())
	defer cancel()
	defer context.AfterFunc(s.stopped, cancel)()
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()

	// Send an id without data, so that the client knows its position before the first event.
	if err := s.send(fmt.Sprintf("id: %d\n\n", s.after)); err != nil {
		return err
	}
	service.Notify(s.wake)
	for {
		select {
		case <-s.wake:
		case <-heartbeat.C:
		case <-ctx.Done():
			return ctx.Err()
		}
		text, err := s.read(ctx)
		if err == nil {
			err = s.recheck(s.r) // check after the read, so that no event after a revocation is sent
		}
		if err == nil {
			err = s.send(text)
		}
		if err != nil {
			return err
		}
	}
}

// read returns the next events as server-sent events, or a keep-alive comment if there are none.
func (s *stream) read(ctx context.Context) (string, error) {
	var text strings.Builder
	for range eventsPerCheck {
		msg, err := s.outbox.GetMsg(ctx, s.after+1, jetstream.WithGetMsgSubject(s.subject))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			if text.Len() == 0 {
				return ":\n\n", nil
			}
			return text.String(), nil
		} else if err != nil {
			return "", fmt.Errorf("read events: %w", err)
		}
		s.after = msg.Sequence
		fmt.Fprintf(&text, "id: %d\ndata: %s\n\n", msg.Sequence, msg.Data)
	}
	service.Notify(s.wake)
	return text.String(), nil
}

func (s *stream) send(text string) error {
	control := http.NewResponseController(s.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every ResponseWriter has deadlines
	if _, err := io.WriteString(s.w, text); err != nil {
		return err
	}
	return control.Flush()
}

// streams counts each principal's open event streams.
type streams struct {
	mu   sync.Mutex
	open map[string]int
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
