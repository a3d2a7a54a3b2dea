package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/contracts"
)

// singleExpiry lets requests expire one at a time, and measures the time from each deadline to its
// event.
func singleExpiry(ctx context.Context, c *countersign, t trial) figures {
	var late samples
	for range t.size {
		r := must(c.ask(ctx, rand.Text(), request{payload, time.Now().Add(40 * time.Millisecond)}))
		select {
		case <-c.expiry(r.ID):
			late.since(r.Deadline)
		case <-ctx.Done():
			check(ctx.Err())
		}
	}
	return figures{"p50": late.at(.5), "p99": late.at(.99)}
}

// webhook approves drafts one at a time, and measures from the call of decide to the message's arrival.
func webhook(ctx context.Context, c *countersign, t trial) figures {
	var took samples
	for range t.size {
		r, arrived, err := c.file(ctx)
		check(err)
		// Let the work that the filing started finish, as it would before a person decides.
		pause(ctx, 30*time.Millisecond)
		began := time.Now()
		check(c.approve(ctx, r.ID, r.Digest))
		check(arrived())
		took.since(began)
	}
	return figures{"p50": took.at(.5), "p99": took.at(.99)}
}

// lag measures the time from each change to the arrival of its event while approval cycles run.
// Every resumed event must arrive.
func lag(ctx context.Context, c *countersign, t trial) figures {
	var late samples
	var heard atomic.Int64
	began := time.Now()
	watch(ctx, c.agent, "approval.resumed", func(e contracts.Event) {
		if e.Time.After(began) {
			late.since(e.Time)
			heard.Add(1)
		}
	})
	pause(ctx, 5*time.Millisecond) // An event's time is in whole milliseconds.
	perSecond := rate(t, func() error { return approve(ctx, c) })
	for giveUp := time.Now().Add(time.Minute); heard.Load() < parked.Load(); pause(ctx, 10*time.Millisecond) {
		if time.Now().After(giveUp) {
			check(fmt.Errorf("%d of %d events arrived", heard.Load(), parked.Load()))
		}
	}
	return figures{"rate": perSecond, "p99": late.at(.99), "max": late.at(1)}
}

// idle measures the share of a core that the server uses while requests wait and no client calls
// it.
func idle(ctx context.Context, c *countersign, t trial) figures {
	openMany(ctx, c, t, dayLong())
	pause(ctx, settle)
	before, span := busy(servers()...), time.Duration(t.seconds)*time.Second
	pause(ctx, span)
	return figures{"percent": 100 * (busy(servers()...) - before).Seconds() / span.Seconds()}
}
