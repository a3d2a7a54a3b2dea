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

// incompressible returns as many bytes as the usual payload has, of text that repeats nothing.
func incompressible() string {
	var text strings.Builder
	for text.Len() < len(payload) {
		text.WriteString(rand.Text())
	}
	return text.String()[:len(payload)]
}

// disk measures how much the data folder grows for each of t.size cycles, and then for each of half as many drafts.
func disk(ctx context.Context, c *countersign, t trial) figures {
	each := func(n int, one func() error) float64 {
		before := c.sizeAtRest(ctx)
		repeat(n, t.clients, func(int) error { return one() })
		return (c.sizeAtRest(ctx) - before) / float64(n)
	}
	cycle := each(t.size, func() error {
		w, err := c.open(ctx, rand.Text(), request{incompressible(), dayLong().Deadline})
		if err == nil {
			err = w.decide()
		}
		if err != nil {
			return err
		}
		return w.expect(approved)
	})
	draft := each(t.size/2, func() error { return c.send(ctx, incompressible()) })
	return figures{"cycle": cycle, "draft": draft}
}

// sizeAtRest returns the size of the data folder when the events have been written.
func (c *countersign) sizeAtRest(ctx context.Context) float64 {
	pause(ctx, time.Second)
	c.stop(syscall.SIGTERM)
	defer c.start(ctx)
	return stored(c.data)
}

func (c *countersign) stop(signal os.Signal) {
	c.agent.Close()
	c.boss.Close()
	c.server.stop(signal)
}

// startAfter stops the server, and returns the seconds from its next start until it reports the waiting requests.
func (c *countersign) startAfter(ctx context.Context, signal os.Signal, waiting int) float64 {
	c.stop(signal)
	began := time.Now()
	c.start(ctx)
	if queue := must(c.boss.Queue(ctx, contracts.QueueInput{})); queue.Pending != waiting {
		check(fmt.Errorf("%d of %d requests wait after a restart", queue.Pending, waiting))
	}
	return time.Since(began).Seconds()
}

// retired measures a start after kill -9 with a hundredth of t.size waiting, before and after t.size further cycles
// have been run and retired.
func retired(ctx context.Context, c *countersign, t trial) figures {
	waiting := t.size/100 + 1
	c.fill(ctx, waiting, small)
	start := func() float64 {
		var times []float64
		for range 5 {
			times = append(times, c.startAfter(ctx, os.Kill, waiting))
		}
		return quantile(times, .5)
	}
	without, before := start(), c.sizeAtRest(ctx)
	repeat(t.size, fillers, func(int) error { return approve(ctx, c) })
	pause(ctx, time.Second)
	c.stop(syscall.SIGTERM)
	began := time.Now()
	if out, err := c.host.command(*countersignPath, "compact", "--data", c.data, "--older-than", "1ms").Output(); err != nil {
		check(fmt.Errorf("compact: %w: %s", err, out))
	}
	compacting := time.Since(began).Seconds()
	c.start(ctx)
	with := start()
	return figures{
		"without": without, "with": with, "ratio": with / without, "compact_s": compacting,
		"mib": pss(servers()...) / (1 << 20), "bytes": (c.sizeAtRest(ctx) - before) / float64(t.size),
	}
}
