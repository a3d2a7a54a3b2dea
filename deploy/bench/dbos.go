package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

type dbosPeer struct{ c dbos.Context }

func startDBOS(ctx context.Context, h *host) peer {
	check(os.Unsetenv("DBOS__CLOUD")) // This variable would make DBOS connect to its hosted service.
	// With an explicit version, DBOS does not hash this large binary when it starts.
	c := must(dbos.NewContext(ctx, dbos.Config{AppName: "bench", ApplicationVersion: "1", DatabaseURL: startPostgres(ctx, h), Logger: quiet}))
	dbos.RegisterWorkflow(c, dbosApproval)
	h.onClose(func() { _ = dbos.Shutdown(c, 10*time.Second) })
	check(dbos.Launch(c))
	return dbosPeer{c}
}

func dbosApproval(ctx dbos.Context, r request) (string, error) {
	parked.Add(1)
	status, err := dbos.Recv[string](ctx, "decision", time.Until(r.Deadline))
	if errors.Is(err, dbos.ErrTimeout) {
		woken.since(r.Deadline)
		return expired, nil
	}
	return status, err
}

func (d dbosPeer) open(_ context.Context, id string, r request) (wait, error) {
	run, err := dbos.RunWorkflow(d.c, dbosApproval, r, dbos.WithWorkflowID(id))
	return wait{
		decide: func() error { return dbos.Send(d.c, id, approved, "decision") },
		result: func() (string, error) { return run.GetResult() },
	}, err
}
