package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const schema = `
CREATE TABLE waits (id text PRIMARY KEY, payload text NOT NULL, deadline timestamptz NOT NULL,
	status text NOT NULL DEFAULT 'pending', outcome text);
CREATE INDEX ON waits (deadline) WHERE status = 'pending';
CREATE TABLE audit (seq bigserial PRIMARY KEY, id text NOT NULL, status text NOT NULL, at timestamptz NOT NULL DEFAULT now())`

// tablePeer is the minimal hand-written baseline. It consists of a table, a sweeper for deadlines,
// and in-process wake-ups.
type tablePeer struct {
	db      *pgxpool.Pool
	waiters sync.Map // id -> chan string
}

func startTable(ctx context.Context, h *host) peer {
	t := &tablePeer{db: must(pgxpool.New(ctx, startPostgres(ctx, h)))}
	ctx, cancel := context.WithCancel(ctx)
	h.onClose(func() { cancel(); t.db.Close() })
	must(t.db.Exec(ctx, schema))
	go func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			ids, err := t.write(ctx, `UPDATE waits SET status = 'expired', outcome = 'expired' WHERE status = 'pending' AND deadline <= now()`)
			if err != nil && ctx.Err() == nil {
				log.Print("sweep: ", err)
			}
			t.wake(ids, expired)
		}
	}()
	return t
}

// write commits a change and its audit rows in one statement; it returns the ids changed.
func (t *tablePeer) write(ctx context.Context, change string, args ...any) ([]string, error) {
	rows, _ := t.db.Query(ctx, `WITH w AS (`+change+` RETURNING id, status)
		INSERT INTO audit (id, status) SELECT id, status FROM w RETURNING id`, args...)
	return pgx.CollectRows(rows, pgx.RowTo[string]) // CollectRows also returns the error of Query.
}

func (t *tablePeer) writeOne(ctx context.Context, change string, args ...any) error {
	ids, err := t.write(ctx, change, args...)
	if err == nil && len(ids) != 1 {
		err = fmt.Errorf("%d rows changed by %s", len(ids), change)
	}
	return err
}

func (t *tablePeer) wake(ids []string, status string) {
	for _, id := range ids {
		if ch, ok := t.waiters.LoadAndDelete(id); ok {
			ch.(chan string) <- status
		}
	}
}

func (t *tablePeer) open(ctx context.Context, id string, r request) (wait, error) {
	told := make(chan string, 1)
	t.waiters.Store(id, told)
	parked.Add(1)
	return wait{
		decide: func() error { return t.decide(ctx, id) },
		result: func() (string, error) {
			select {
			case status := <-told:
				if status == expired {
					woken.since(r.Deadline)
				}
				return status, t.writeOne(ctx, `UPDATE waits SET status = 'resumed' WHERE id = $1 AND status = $2`, id, status)
			case <-ctx.Done():
				return "", ctx.Err()
			}
		},
	}, t.writeOne(ctx, `INSERT INTO waits (id, payload, deadline) VALUES ($1, $2, $3)`, id, r.Payload, r.Deadline)
}

func (t *tablePeer) decide(ctx context.Context, id string) error {
	err := t.writeOne(ctx, `UPDATE waits SET status = 'approved', outcome = 'approved' WHERE id = $1 AND status = 'pending' AND now() < deadline`, id)
	if err == nil {
		t.wake([]string{id}, approved)
	}
	return err
}
