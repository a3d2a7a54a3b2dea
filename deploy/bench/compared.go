package main

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

type workload func(context.Context, peer, trial) figures

var workloads = map[string]workload{
	"cycle": cycle, "expiry": expiry, "waiting": waiting,

	"single-expiry": own(singleExpiry), "webhook": own(webhook), "lag": own(lag), "streams": own(streams), "idle": own(idle),
	"actions": own(actions), "drafts": own(drafts), "backlog": own(backlog), "one-channel": own(oneChannel), "replans": own(replans),
	"scale": own(scale), "large": own(large), "restart": own(restart), "inbox": own(inbox), "disk": own(disk), "retired": own(retired),
	"model-delay": own(modelDelay), "model-burst": own(modelBurst), "model-rate": own(modelRate), "model-streams": own(modelStreams),
}

// settle is how long a peer must be idle before it is measured at rest.
var settle = 20 * time.Second

func cycle(ctx context.Context, p peer, t trial) figures {
	began, cycles := busy(servers()...), parked.Load()
	perSecond := rate(t, func() error { return approve(ctx, p) })
	return figures{"rate": perSecond, "server_us": float64((busy(servers()...) - began).Microseconds()) / float64(parked.Load()-cycles)}
}

// expiry gives many waits the same deadline. It measures how long after the deadline each caller
// learns of the expiry, and how long until it has the result.
func expiry(ctx context.Context, p peer, t trial) figures {
	r := request{payload, time.Now().Add(time.Duration(t.seconds) * time.Second)}
	waits := openMany(ctx, p, t, r)
	if time.Until(r.Deadline) < time.Second {
		check(errors.New("opening ended too near the deadline; raise -seconds"))
	}
	var late samples
	repeat(len(waits), len(waits), func(i int) error {
		defer late.since(r.Deadline)
		return waits[i].expect(expired)
	})
	return figures{"knows": woken.at(.99), "holds": late.at(.99)}
}

// waiting measures the memory of the server and of this process, which holds an engine's workers.
func waiting(ctx context.Context, p peer, t trial) figures {
	openMany(ctx, p, t, dayLong())
	all := func() float64 { return pss(append(servers(), "self")...) / (1 << 20) }
	opened := all()
	pause(ctx, settle)
	return figures{"busy_mib": opened, "mib": all(), "server_mib": pss(servers()...) / (1 << 20)}
}

// openMany returns when all of its waits have reached their blocking call.
func openMany(ctx context.Context, p peer, t trial, r request) []wait {
	waits := make([]wait, t.size)
	repeat(t.size, t.clients, func(i int) (err error) {
		waits[i], err = p.open(ctx, rand.Text(), r)
		return err
	})
	for parked.Load() < int64(t.size) {
		pause(ctx, 5*time.Millisecond)
	}
	return waits
}
