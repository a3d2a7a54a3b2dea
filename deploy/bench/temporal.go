package main

import (
	"context"
	"log/slog"
	"os"

	"go.temporal.io/sdk/client"
	tlog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// quiet keeps the SDKs' per-wait log lines out of the measurement.
var quiet = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// temporalTuning lifts the rate limits and suits the queues to a single worker.
var temporalTuning = []string{
	"frontend.rps=100000", "frontend.namespaceRPS=100000", "frontend.namespaceCount=100000",
	"history.rps=100000", "matching.rps=100000", "frontend.persistenceMaxQPS=100000",
	"history.persistenceMaxQPS=100000", "matching.persistenceMaxQPS=100000",
	"history.transferProcessorMaxPollRPS=1000", "history.timerProcessorMaxPollRPS=1000",
	"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1", "frontend.enableServerVersionCheck=false",
}

type temporalPeer struct{ c client.Client }

func startTemporal(ctx context.Context, h *host) peer {
	port := freePort()
	// WAL with synchronous=FULL still syncs every commit, but only once.
	args := []string{"server", "start-dev", "--ip", "127.0.0.1", "--port", port, "--headless", "--log-level", "error",
		"--db-filename", "temporal.db", "--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"}
	for _, v := range temporalTuning {
		args = append(args, "--dynamic-config-value", v)
	}
	var c client.Client
	h.serve(h.command("temporal", args...), os.Kill).await(ctx, func() (err error) {
		c, err = client.DialContext(ctx, client.Options{HostPort: "127.0.0.1:" + port,
			Logger: tlog.NewStructuredLogger(quiet), WorkerHeartbeatInterval: -1})
		return err
	})
	w := worker.New(c, "approvals", worker.Options{MaxConcurrentWorkflowTaskPollers: 32})
	w.RegisterWorkflow(temporalApproval)
	check(w.Start())
	h.onClose(func() { w.Stop(); c.Close() })
	return temporalPeer{c}
}

func temporalApproval(ctx workflow.Context, r request) (string, error) {
	if !workflow.IsReplaying(ctx) {
		parked.Add(1)
	}
	status := expired // kept if the timer fires first
	workflow.GetSignalChannel(ctx, "decision").ReceiveWithTimeout(ctx, r.Deadline.Sub(workflow.Now(ctx)), &status)
	if status == expired && !workflow.IsReplaying(ctx) {
		woken.since(r.Deadline)
	}
	return status, nil
}

func (t temporalPeer) open(ctx context.Context, id string, r request) (wait, error) {
	opts := client.StartWorkflowOptions{ID: id, TaskQueue: "approvals", EnableEagerStart: true}
	run, err := t.c.ExecuteWorkflow(ctx, opts, temporalApproval, r)
	return wait{
		decide: func() error { return t.c.SignalWorkflow(ctx, id, "", "decision", approved) },
		result: func() (status string, err error) { err = run.Get(ctx, &status); return status, err },
	}, err
}
