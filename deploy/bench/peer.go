package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// A peer is a running system under test. Each syncs a write before it acknowledges it.
type peer interface {
	// open returns once the peer has acknowledged the new wait.
	open(ctx context.Context, id string, r request) (wait, error)
}

var peers = map[string]func(context.Context, *host) peer{
	"temporal": startTemporal, "dbos": startDBOS, "table": startTable, "countersign": startCountersign, "cluster": startCluster,
}

// A wait is an open request.
type wait struct {
	decide func() error

	// result blocks until the peer has stored that the caller received the outcome.
	result func() (status string, err error)
}

type request struct {
	Payload  string
	Deadline time.Time
}

const approved, expired = "approved", "expired"

var (
	payload = strings.Repeat("x", 200)
	parked  atomic.Int64 // waits whose code has reached its blocking call
	woken   samples      // how long after its deadline each wait's code learnt that it had expired
)

func dayLong() request { return request{payload, time.Now().Add(24 * time.Hour)} }

// approve makes one cycle: open, decide, resume.
func approve(ctx context.Context, p peer) error {
	w, err := p.open(ctx, rand.Text(), dayLong())
	if err == nil {
		err = w.decide()
	}
	if err != nil {
		return err
	}
	return w.expect(approved)
}

func (w wait) expect(want string) error {
	status, err := w.result()
	if err == nil && status != want {
		err = fmt.Errorf("the outcome is %q, want %q", status, want)
	}
	return err
}
