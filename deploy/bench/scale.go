package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/countersign/countersign/contracts"
)

// fillers is how many clients fill a server before it is measured.
const fillers = 256

func (c *countersign) fill(ctx context.Context, n int, content func() string) {
	repeat(n, fillers, func(int) error {
		_, err := c.ask(ctx, rand.Text(), request{content(), dayLong().Deadline})
		return err
	})
}

func small() string { return payload }

// grow opens n requests, and returns the bytes by which the server's memory grew for each.
func (c *countersign) grow(ctx context.Context, n int, content func() string) float64 {
	before := pss(servers()...)
	c.fill(ctx, n, content)
	pause(ctx, settle)
	return (pss(servers()...) - before) / float64(n)
}

// scale measures memory, lists and cycles while t.size requests wait, minus the capacity that the
// cycles need.
func scale(ctx context.Context, c *countersign, t trial) figures {
	out := figures{"bytes": c.grow(ctx, min(t.size, maxWaiting-2*t.clients), small), "mib": pss(servers()...) / (1 << 20)}
	var list, queue samples
	listed, queued := &contracts.Page[contracts.Request]{}, &contracts.Queue{}
	for range 20 { // Read successive pages, so that none is in the server's cache.
		began := time.Now()
		listed = must(c.boss.List(ctx, contracts.ListInput{State: contracts.StatePending, Cursor: listed.Next}))
		list.since(began)
		began = time.Now()
		queued = must(c.boss.Queue(ctx, contracts.QueueInput{Cursor: queued.Next}))
		if queue.since(began); len(listed.Items) == 0 || len(queued.Items) == 0 {
			check(fmt.Errorf("a page is empty while %d wait", t.size))
		}
	}
	out["list"], out["queue"] = list.at(.5), queue.at(.5)
	out["share"] = c.shareOfAnEmptyServer(ctx, t)
	return out
}

// shareOfAnEmptyServer divides c's cycle rate by that of a new server. The two are measured
// alternately, because a shared machine's speed can change threefold while a server is filled.
func (c *countersign) shareOfAnEmptyServer(ctx context.Context, t trial) float64 {
	h := &host{dir: must(os.MkdirTemp(c.host.dir, "empty-"))}
	defer h.close()
	empty, shares := startCountersign(ctx, h), make([]float64, 3)
	cycles := func(p peer) float64 { return rate(t, func() error { return approve(ctx, p) }) }
	for i := range shares {
		shares[i] = cycles(c) / cycles(empty)
	}
	return quantile(shares, .5)
}

// large measures the memory of requests that each have 16 KiB of content of their own.
func large(ctx context.Context, c *countersign, t trial) figures {
	filler := strings.Repeat("x", 16<<10)
	return figures{"bytes": c.grow(ctx, t.size, func() string { return rand.Text() + filler })}
}

// restart starts a server that has t.size waiting requests and three times as many finished ones.
// It measures the time until the server reports all the waiting requests.
func restart(ctx context.Context, c *countersign, t trial) figures {
	repeat(3*t.size, fillers, func(int) error { return approve(ctx, c) })
	c.fill(ctx, t.size, small)
	return figures{"killed": c.startAfter(ctx, os.Kill, t.size), "stopped": c.startAfter(ctx, syscall.SIGTERM, t.size)}
}
