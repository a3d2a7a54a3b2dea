package inbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const (
	// quietFor is the minimum time between two change events, however busy the system is.
	quietFor = 300 * time.Millisecond

	heartbeatEvery = 15 * time.Second
	writeTimeout   = 30 * time.Second
)

// live serves a stream of server-sent events that only say that something has changed. The page
// then reloads its own content.
func (v *visit) live() error {
	leave, err := v.EnterStream(v.me.Name)
	if err != nil {
		return err
	}
	defer leave()
	wake := make(chan struct{}, 1)
	events, err := v.env.Conn.Subscribe(topology.LivePrefix+">", func(m *nats.Msg) {
		hidden := topology.IsTeamEvent(m.Subject) && !topology.ParseAddress(m.Subject).SeenBy(v.me)
		if !hidden && !endsACall(m.Subject) {
			service.Notify(wake)
		}
	})
	if err != nil {
		return fmt.Errorf("listen for events: %w", err)
	}
	defer func() { _ = events.Unsubscribe() }() // fails only on a closed connection
	ctx, cancel := context.WithCancel(v.ctx)
	defer cancel()
	defer context.AfterFunc(v.Stopped, cancel)()

	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	// Send an event immediately, to cover changes from before the subscription. Also send one when
	// idle, to cover any that were missed.
	_, newBanner := v.Banner.get()
	for v.r.Method != http.MethodHead && v.sendChanged() == nil && service.Pause(ctx, quietFor) {
		select {
		case <-wake:
		case <-newBanner:
			_, newBanner = v.Banner.get()
		case <-time.After(heartbeatEvery):
		case <-ctx.Done():
		}
	}
	return nil
}

// endsACall reports whether a live subject is that of the event with which a metered call ends. A busy agent
// causes a steady flow of those, so pages learn of them from the heartbeat instead.
func endsACall(subject string) bool {
	is := func(event contracts.EventType) bool {
		return strings.HasPrefix(subject, topology.LivePrefix+event.Filter()+".")
	}
	return is(contracts.EventCallSettled) || is(contracts.EventCallUnknown)
}

// sendChanged sends one change event. It fails if the browser has disconnected, if its login has
// ended, or if the person's teams have changed.
func (v *visit) sendChanged() error {
	me, ended := v.current()
	if ended == nil && (me.Kind != v.me.Kind || !slices.Equal(me.Teams, v.me.Teams)) {
		ended = errors.New("the teams have changed") // The browser connects again.
	}
	control := http.NewResponseController(v.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))   // not every ResponseWriter has deadlines
	_, _ = io.WriteString(v.w, "retry: 1000\ndata: changed\n\n") // Flush reports any failure
	if err := control.Flush(); err != nil {
		return err
	}
	return ended
}
