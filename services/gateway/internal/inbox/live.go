package inbox

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const (
	// quietFor is the least time between two rings, however busy the system is.
	quietFor = 300 * time.Millisecond

	heartbeatEvery = 15 * time.Second
	writeTimeout   = 30 * time.Second
)

// live is a stream of server-sent events that say "something changed", and no more.
// The page then reads itself again.
func (v *visit) live() error {
	leave, err := v.EnterStream(v.me.Name)
	if err != nil {
		return err
	}
	defer leave()
	bell := make(chan struct{}, 1)
	events, err := v.env.Conn.Subscribe(topology.LivePrefix+">", func(*nats.Msg) { service.Notify(bell) })
	if err != nil {
		return fmt.Errorf("listen for events: %w", err)
	}
	defer func() { _ = events.Unsubscribe() }() // fails on a closed connection alone
	ctx, cancel := context.WithCancel(v.ctx)
	defer cancel()
	defer context.AfterFunc(v.Stopped, cancel)()

	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	// It rings at once, for what happened before it listened, and when idle, for what it missed.
	for v.r.Method != http.MethodHead && v.ring() == nil && service.Pause(ctx, quietFor) {
		select {
		case <-bell:
		case <-time.After(heartbeatEvery):
		case <-ctx.Done():
		}
	}
	return nil
}

// ring fails once the browser has gone, or its login has ended.
func (v *visit) ring() error {
	_, ended := v.holder(v.cookieValue(), logins)
	control := http.NewResponseController(v.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))   // not every ResponseWriter has deadlines
	_, _ = io.WriteString(v.w, "retry: 1000\ndata: changed\n\n") // Flush says if it failed
	if err := control.Flush(); err != nil {
		return err
	}
	return ended
}
