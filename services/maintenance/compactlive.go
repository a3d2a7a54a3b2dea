package maintenance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval"
	"github.com/countersign/countersign/services/internal/natsconn"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

// Live is a connection to the store of the embedded server that runs in this process. The package services uses it to
// prepare a compaction while the services run.
type Live struct{ store *store }

// OpenLive connects to a running server. The caller must close the connection before that server stops.
func OpenLive(ctx context.Context, cfg Config, server *natsconn.Server) (Live, error) {
	s := &store{cfg: cfg, nats: server, env: &service.Env{Name: "retention", Log: cfg.Log}}
	if err := s.connect(ctx); err != nil {
		s.env.Stop()
		return Live{}, err
	}
	return Live{s}, nil
}

// Close closes the connection.
func (l Live) Close() { l.store.env.Stop() }

// LastCompaction returns when the last compaction began, or the zero time.
func (l Live) LastCompaction(ctx context.Context) (at time.Time, _ error) {
	sources, err := l.store.sources(ctx)
	for _, source := range sources {
		if source.Meta.Compaction.At.After(at) {
			at = source.Meta.Compaction.At
		}
	}
	return at, err
}

// erasingEvents has the types of the events that announce that content has been erased.
var erasingEvents = []contracts.EventType{
	contracts.EventErasureRecorded, contracts.EventErased, contracts.EventObligationErased, contracts.EventLineageErased,
	contracts.EventLegalHoldReleased,
}

// LastErasure returns the sequence number and the time of the newest event that announces an erasure, or zeros.
func (l Live) LastErasure(ctx context.Context) (sequence uint64, at time.Time, _ error) {
	outbox, err := l.store.js.Stream(ctx, topology.Outbox)
	if err != nil {
		return 0, at, fmt.Errorf("open the outbox: %w", err)
	}
	for _, event := range erasingEvents {
		switch msg, err := outbox.GetLastMsgForSubject(ctx, contracts.EventPrefix+event.Filter()+".>"); {
		case errors.Is(err, jetstream.ErrMsgNotFound):
		case err != nil:
			return 0, at, fmt.Errorf("look for erasures: %w", err)
		case msg.Sequence > sequence:
			sequence, at = msg.Sequence, gjson.GetBytes(msg.Data, "time").Time()
		}
	}
	return sequence, at, nil
}

// Plan reads the store, and returns a compaction that has written nothing yet.
func (l Live) Plan(ctx context.Context, keep Retention) (*Compaction, error) {
	return l.store.planCompaction(ctx, keep, nil)
}

// Pending reports whether the compaction would remove erased content, and anything that is older than the window.
func (c *Compaction) Pending() (erased, old bool) { return c.copy.Pending.Erased, c.copy.Pending.Old }

// CatchUp copies the writes that running services have made, until so few are left that Commit will be quick. It
// gives that up after some rounds, in case the services write as fast as it copies.
func (c *Compaction) CatchUp(ctx context.Context) error {
	const rounds, few = 10, 200
	for range rounds {
		var writes uint64
		err := c.write(ctx, func(ctx context.Context) (err error) {
			writes, err = c.copy.CatchUp(ctx)
			return err
		})
		if err != nil {
			return c.abandon(err)
		} else if writes < few {
			break
		}
	}
	return nil
}

// Summarize saves the approval service's summaries of the new store, so that the service starts quickly on it.
func (c *Compaction) Summarize(ctx context.Context) error {
	env := &service.Env{Name: "approval", JS: c.staged.js, Conn: c.staged.js.Conn(), Dir: c.dir.Compacting(), Log: c.log, Fail: func(error) {}}
	err := approval.Summarize(ctx, env)
	env.Stop()
	if err != nil {
		return c.abandon(fmt.Errorf("summarize the new store: %w", err))
	}
	return nil
}
