package maintenance

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/approval"
	"github.com/countersign/countersign/services/delivery"
	"github.com/countersign/countersign/services/identity"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/compaction"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/internal/natsconn"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/notifier"
	"github.com/countersign/countersign/services/replanner"
)

// storedService describes a service that stores records, for the purposes of backup, restore,
// salvage, compaction and audit.
type storedService struct {
	name     string
	holdKind contracts.HoldKind
	check    holds.Check // nil if a restore puts none of its records on hold
	evidence func(entry *audit.Entry, state []byte, load func(record.Body) ([]byte, error)) error

	newRecords func() mend.Records
	forgetting forget.Rules
}

// storedServices is in the order in which an export fixes the end of each bucket. The services that
// act on decisions come before the approval service, so that a backup never has a consequence
// without its decision.
var storedServices = []storedService{
	{name: "notifier", newRecords: notifier.Mending.NewRecords, forgetting: notifier.Forgetting},
	{"delivery", contracts.HeldDrafts, delivery.Unfinished.Check, delivery.Evidence, delivery.Mending.NewRecords, delivery.Forgetting},
	{"replanner", contracts.HeldLineages, replanner.Unfinished.Check, nil, replanner.Mending.NewRecords, replanner.Forgetting},
	{"approval", contracts.HeldRequests, approval.Unfinished.Check, approval.Evidence, approval.Mending.NewRecords, approval.Forgetting},
	{"identity", contracts.HeldPrincipals, identity.Unfinished.Check, identity.Evidence, identity.Mending.NewRecords, identity.Forgetting},
}

// store is an open connection to the buckets, with no service running in this process.
type store struct {
	cfg         Config
	nats        *natsconn.Server
	env         *service.Env        // owns the connections
	js, callers jetstream.JetStream // in the private account, and in that of the callers

	// failed ends when the embedded server cannot go on. It is nil for a server that another part of the process runs.
	failed context.Context

	marked bool // this process has marked the store as being compacted
}

// openStore connects to the server at cfg.NATSURL. Without one, it starts the embedded
// server on the data folder, listening on no address.
func openStore(ctx context.Context, cfg Config) (_ *store, err error) {
	if cfg.Clock == nil {
		cfg.Clock = clock.System{}
	}
	if cfg.Log == nil {
		cfg.Log = service.DiscardLog()
	}
	s := &store{cfg: cfg, env: &service.Env{Name: "store", Log: cfg.Log}}
	var fail context.CancelCauseFunc
	s.failed, fail = context.WithCancelCause(context.Background())
	s.nats, err = natsconn.Open(ctx, natsconn.Config{
		Dir: cfg.Dir, URL: cfg.NATSURL, TLSCA: cfg.TLSCA, Replicas: cfg.Replicas, Log: cfg.Log,
		Fail: fail, // The next read or write fails too, and reports it.
	})
	if err != nil {
		return nil, err
	}
	if err := s.connect(ctx); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *store) connect(ctx context.Context) (err error) {
	if s.js, err = s.nats.Connect(s.env, s.nats.Keys.Services); err != nil {
		return err
	}
	if s.callers, err = s.nats.Connect(s.env, s.nats.Keys.Steward); err != nil {
		return err
	}
	if conn := s.js.Conn(); s.nats.Embedded == nil && conn.ConnectedServerName() == broker.Name {
		// Another process's embedded server may come back with a compacted store, whose revisions have other numbers.
		conn.SetDisconnectErrHandler(func(conn *nats.Conn, _ error) { conn.Close() })
	}
	s.env.JS, s.env.Replicas = s.js, s.nats.Replicas
	return s.nats.Retry(ctx, func() error { return awaitLeader(ctx, s.js) })
}

func (s *store) accounts() compaction.Store { return compaction.Store{Env: s.env, Callers: s.callers} }

// sources returns what export does, in the form that a compaction takes.
func (s *store) sources(ctx context.Context) ([]compaction.Source, error) {
	exports, _, err := s.export(ctx)
	return sourcesOf(exports), err
}

func sourcesOf(exports []serviceExport) (sources []compaction.Source) {
	for _, e := range exports {
		sources = append(sources, e.source())
	}
	return sources
}

func (e *serviceExport) source() compaction.Source {
	return compaction.Source{Name: e.name, Rules: e.forgetting, Meta: e.meta, Records: e.records, Bodies: e.bodies}
}

func (s *store) close() error {
	s.env.Stop()
	return s.nats.Close()
}

// awaitLeader fails while JetStream has no leader, because only the leader can list the streams.
func awaitLeader(ctx context.Context, js jetstream.JetStream) error {
	_, err := js.StreamNameBySubject(ctx, topology.Events)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	return err
}

// readStore opens an existing store. If a running server has locked the data folder, it connects to
// that server.
func readStore(ctx context.Context, cfg Config) (*store, error) {
	if cfg.NATSURL != "" {
		return openStore(ctx, cfg)
	}
	endpoints, _ := cfg.Dir.Endpoints() // a folder may have none
	if _, err := os.Stat(cfg.Dir.Store()); err == nil || hasCommitted(cfg.Dir) {
		s, err := openStore(ctx, cfg)
		if !errors.Is(err, datadir.ErrInUse) {
			return s, err
		} else if endpoints.NATS == "" {
			return nil, fmt.Errorf("the server on %s does not listen for NATS; stop it first, or start it with --nats", cfg.Dir)
		}
		if err := broker.CheckRunning(cfg.Dir); err != nil {
			return nil, err
		}
	}
	cfg.NATSURL = endpoints.NATS
	if cfg.NATSURL == "" {
		return nil, fmt.Errorf("%s holds no store; name the server's folder with --data, or a cluster with --nats-url", cfg.Dir)
	}
	return openStore(ctx, cfg)
}

// serviceExport reads one service's buckets, up to the writes that they had when the export began.
type serviceExport struct {
	storedService
	mark            datadir.Mark
	records, bodies ledger.Exporter
	meta            ledger.Meta // the newest
	passed          ledger.Meta // the last that an audit export has passed
}

// export fixes how much is read of each service that has ever started. It fixes the bodies buckets
// last. Each body is stored before the record that refers to it, so every exported record then has
// its bodies. It fails if a bucket ends before its mark.
func (s *store) export(ctx context.Context) (exports []serviceExport, total uint64, err error) {
	if err := topology.CheckNotRestoring(ctx, s.js); err != nil && !s.marked {
		return nil, 0, err
	}
	for _, k := range storedServices {
		mark, err := s.cfg.Dir.Mark(k.name)
		if err != nil {
			return nil, 0, err
		}
		name, _ := ledger.Buckets(k.name)
		records, err := ledger.NewExporter(ctx, s.js, name)
		if errors.Is(err, ledger.ErrNoBucket) && mark.Records == 0 {
			continue
		} else if err != nil {
			return nil, 0, err
		}
		exports, total = append(exports, serviceExport{storedService: k, mark: mark, records: records}), total+records.Writes
	}
	for i := range exports {
		e := &exports[i]
		_, name := ledger.Buckets(e.name)
		if e.bodies, err = ledger.NewExporter(ctx, s.js, name); err != nil {
			return nil, 0, err
		}
		if e.meta, err = e.records.Meta(ctx); err != nil {
			return nil, 0, err
		}
		if err := ledger.CheckExport(s.cfg.Dir, e.mark, e.meta, e.records, e.bodies); err != nil {
			return nil, 0, err
		}
	}
	if total == 0 {
		return nil, 0, errors.New("the store is empty: no server has run on it")
	}
	return exports, total, nil
}
