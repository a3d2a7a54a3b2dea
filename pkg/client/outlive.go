package client

import (
	"context"
	"time"
)

// outlive returns a context for calls that record an outcome. It is cancelled finishWithin after
// ctx is, or finishWithin from now if ctx is already cancelled.
func outlive(ctx context.Context) (_ context.Context, release func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(finishWithin, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
