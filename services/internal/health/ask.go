package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/synadia-io/orbit.go/natsext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

// replicaTimeout is how long to wait for another replica's answer after one replica has said that
// it is not ready.
const replicaTimeout = 500 * time.Millisecond

// Answer makes the probe answer the gateways' readiness queries on env's connection, until the
// service stops.
func (p *Probe) Answer(env *service.Env) error {
	_, err := env.Conn.Subscribe(topology.ReadyPrefix+p.Name, func(msg *nats.Msg) {
		reason := loading
		if p.env.Load() != nil { // do not cache "loading", which would outlast the start
			reason = p.recent()
		}
		_ = msg.Respond([]byte(reason)) // a gateway treats a missing answer as not ready
	})
	if err != nil {
		return fmt.Errorf("listen for probes: %w", err)
	}
	return nil
}

// Process returns a check that fails unless all of the probes' services are ready.
func Process(probes []*Probe) func() error {
	names := make([]string, len(probes))
	for i, p := range probes {
		names[i] = p.Name
	}
	return memoize(func() error { return all(names, func(i int) Reason { return probes[i].Read().Reason }) })
}

// System returns the gateway's check, which fails unless each named service has a replica that is
// ready.
func System(conn *nats.Conn, names []string) func() error {
	return memoize(func() error {
		if !conn.IsConnected() {
			return all([]string{"gateway"}, func(int) Reason { return disconnected })
		}
		return all(names, func(i int) Reason { return ask(conn, names[i]) })
	})
}

func ask(conn *nats.Conn, name string) Reason {
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout+time.Second)
	defer cancel()
	answers, err := natsext.RequestMany(ctx, conn, topology.ReadyPrefix+name, nil, natsext.RequestManyStall(replicaTimeout))
	if err != nil {
		return missing
	}
	var reason Reason
	for msg, err := range answers {
		if err != nil {
			break
		}
		reason = Reason(msg.Data)
		if reason == Ready {
			return Ready
		}
	}
	return cmp.Or(reason, missing)
}

// IsRunning reports whether any replica of the named service is connected, even if it is not ready or does not answer.
func IsRunning(ctx context.Context, conn *nats.Conn, name string) (bool, error) {
	asking, cancel := context.WithTimeout(ctx, checkTimeout+time.Second)
	defer cancel()
	_, err := conn.RequestWithContext(asking, topology.ReadyPrefix+name, nil)
	switch {
	case errors.Is(err, nats.ErrNoResponders):
		return false, nil
	case err == nil, asking.Err() != nil && ctx.Err() == nil:
		return true, nil
	default:
		return false, fmt.Errorf("look for the %s service: %w", name, err)
	}
}

// all checks the services concurrently, and returns a problem that names each one that is not
// ready.
func all(names []string, check func(i int) Reason) error {
	faults := make([]string, len(names))
	var checking sync.WaitGroup
	for i, name := range names {
		checking.Go(func() {
			if reason := check(i); reason != Ready {
				faults[i] = "the " + name + " service " + string(reason)
			}
		})
	}
	checking.Wait()
	faults = slices.DeleteFunc(faults, func(fault string) bool { return fault == "" })
	if len(faults) == 0 {
		return nil
	}
	return contracts.Unavailable.Errorf("%s", strings.Join(faults, "; "))
}
