// Bench measures Countersign beside Temporal, DBOS, a bare PostgreSQL table, LiteLLM's proxy and a
// bare reverse proxy, and prints the tables of docs/performance.md. It runs on Linux. `make bench`
// builds the servers and runs it.
//
// Each measurement runs in its own process, which starts its server on loopback in a new folder
// under TMPDIR and prints one line of JSON. Pass -peer and -workload to run a single measurement.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A trial is one workload on one peer.
type trial struct {
	peer, workload string
	clients        int
	seconds        int // It is the time to measure for. For expiry, it is the time from the first open to the deadline.
	size           int // It is the number of requests, if the workload has one.
}

// figures is what a trial measured, by name.
type figures map[string]float64

var (
	countersignPath = flag.String("countersign", "countersign", "the countersign program")
	natsPath        = flag.String("nats-server", "nats-server", "the nats-server program, for the cluster")
)

// trialLimit ends a trial that hangs.
const trialLimit = 90 * time.Minute

func main() {
	serveIfStandIn()
	runtime.LockOSThread() // A server is killed when the thread that started it ends.
	var t trial
	flag.StringVar(&t.peer, "peer", "", fmt.Sprint("make one trial, on one of ", slices.Sorted(maps.Keys(peers))))
	flag.StringVar(&t.workload, "workload", "cycle", fmt.Sprint("with -peer, one of ", slices.Sorted(maps.Keys(workloads))))
	flag.IntVar(&t.clients, "clients", 64, "with -peer: callers at one time")
	flag.IntVar(&t.size, "size", 2000, "with -peer: requests, where the workload has a number")
	flag.IntVar(&t.seconds, "seconds", 10, "how long a rate is measured")
	rounds := flag.Int("rounds", 3, "how often each trial of fewer than 100,000 requests is made")
	only := flag.String("only", "", "a regular expression: make the trials whose peer/workload matches")
	if flag.Parse(); flag.NArg() > 0 || min(t.clients, t.size, t.seconds, *rounds) < 1 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := catch(func() {
		if t.peer == "" {
			suite(ctx, os.Stdout, *only, *rounds, t.seconds)
		} else {
			check(json.NewEncoder(os.Stdout).Encode(t.run(ctx)))
		}
	})
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (t trial) run(ctx context.Context) figures {
	start, work := peers[t.peer], workloads[t.workload]
	if start == nil || work == nil {
		check(fmt.Errorf("there is no trial %s/%s; see -help", t.peer, t.workload))
	}
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	h := &host{dir: must(os.MkdirTemp("", "countersign-bench-"))}
	defer h.close()
	p := start(ctx, h)
	check(approve(ctx, p))
	parked.Store(0)
	return work(ctx, p, t)
}

// failure is the value that check panics with. Any error ends a trial, so code on the trial's own
// goroutine calls check and must instead of returning errors.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T { check(err); return v }

func catch(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p.error
		default:
			panic(p)
		}
	}()
	f()
	return nil
}
