package maintenance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/compaction"
	"github.com/countersign/countersign/services/internal/health"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/topology"
)

// NATS cannot rename a stream, so a cluster's streams are deleted and filled again from the new store in the data
// folder. Before the commit, the cluster gets the marker of a restore, with the compaction's id. That keeps every
// service from starting until the cluster has the whole new store.

func compactCluster(ctx context.Context, cfg Config, keep Retention, progress Progress) (_ *Compacted, err error) {
	cluster, err := openStore(ctx, cfg)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, cluster.close()) }()
	unlock, err := cfg.Dir.Lock()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	ctx, finish := cluster.whileAnswering(ctx)
	defer func() { err = finish(err) }()
	if resumed, err := cluster.resumeCompaction(ctx); err != nil || resumed {
		return &Compacted{Resumed: true}, err
	}
	if err := cluster.checkStopped(ctx); err != nil {
		return nil, err
	}
	if err := cluster.keepReplicas(ctx); err != nil {
		return nil, err
	}
	c, err := cluster.beginCompaction(ctx, keep, progress)
	if err != nil {
		return nil, err
	}
	if err := cluster.markCompaction(ctx); err != nil {
		return nil, c.abandon(err)
	}
	// A service answers probes before it looks for the marker, so one that has started meanwhile is noticed here.
	if err := cluster.checkStopped(ctx); err != nil {
		return nil, errors.Join(cluster.unmark(ctx), c.abandon(err))
	}
	cluster.marked = true
	report, err := c.Commit(ctx)
	if err != nil {
		return nil, errors.Join(err, cluster.unmark(context.WithoutCancel(ctx)))
	}
	return report, cluster.install(ctx)
}

func (s *store) checkStopped(ctx context.Context) error {
	for _, k := range storedServices {
		if running, err := health.IsRunning(ctx, s.js.Conn(), k.name); err != nil {
			return err
		} else if running {
			return fmt.Errorf("the %s service is running; stop every Countersign process first, and leave the NATS nodes running", k.name)
		}
	}
	return nil
}

// keepReplicas makes the new streams have as many replicas as the old ones, unless the configuration says otherwise.
func (s *store) keepReplicas(ctx context.Context) error {
	records, _ := ledger.Buckets("identity")
	stream, err := s.js.Stream(ctx, "KV_"+records)
	if err == nil && s.cfg.Replicas == 0 {
		s.env.Replicas = stream.CachedInfo().Config.Replicas
	} else if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) { // The export reports a missing bucket.
		return fmt.Errorf("look at the store: %w", err)
	}
	return nil
}

func (s *store) markCompaction(ctx context.Context) error {
	id := rand.Text()
	if err := s.cfg.Dir.Compacting().SaveClusterCompaction(id); err != nil {
		return err
	}
	marker := jetstream.StreamConfig{Name: topology.Restoring, Replicas: s.env.Replicas, Metadata: map[string]string{topology.CompactionKey: id}}
	err := s.nats.Retry(ctx, func() error {
		_, err := s.js.CreateStream(ctx, marker)
		return err
	})
	if err != nil {
		return fmt.Errorf("mark the cluster as being compacted: %w", err)
	}
	return nil
}

func (s *store) unmark(ctx context.Context) error {
	return s.nats.Retry(ctx, func() error { return deleteStream(ctx, s.js, topology.Restoring) })
}

func deleteStream(ctx context.Context, js jetstream.JetStream, name string) error {
	if err := js.DeleteStream(ctx, name); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("delete stream %s: %w", name, err)
	}
	return nil
}

// resumeCompaction deals with a compaction that was interrupted. It reports whether it has finished one.
func (s *store) resumeCompaction(ctx context.Context) (finished bool, _ error) {
	committed, isCommitted := s.cfg.Dir.Compacted()
	marker, err := s.js.Stream(ctx, topology.Restoring)
	switch unmarked := errors.Is(err, jetstream.ErrStreamNotFound); {
	case unmarked && isCommitted: // The cluster has the new store.
		return false, s.cfg.Dir.EndCompaction()
	case unmarked:
		return false, nil
	case err != nil:
		return false, fmt.Errorf("look at the store: %w", err)
	}
	cfg := marker.CachedInfo().Config
	switch id := cfg.Metadata[topology.CompactionKey]; {
	case id == "":
		return false, topology.CheckNotRestoring(ctx, s.js)
	case id == committed.ClusterCompaction():
		s.env.Replicas = cfg.Replicas
		return true, s.install(ctx)
	case id == s.cfg.Dir.Compacting().ClusterCompaction(): // The old store is untouched.
		return false, s.unmark(ctx)
	default:
		return false, errors.New("a compaction of this cluster was begun with another data folder, which has the new store; " +
			"run countersign compact with that folder. If it is lost, run countersign restore with a backup")
	}
}

// install replaces the cluster's streams with those of the committed store.
func (s *store) install(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%w. The new store is whole in %s; run this command again to put it in the cluster", err, s.cfg.Dir)
		}
	}()
	committed, _ := s.cfg.Dir.Compacted()
	staged, err := openStore(ctx, Config{Dir: committed, Log: s.cfg.Log})
	if err != nil {
		return err
	}
	err = s.nats.Retry(ctx, func() error {
		if err := s.deleteStreams(ctx); err != nil {
			return err
		}
		return compaction.Clone(ctx, staged.accounts(), s.accounts(), staged.sources)
	})
	if err := errors.Join(err, staged.close()); err != nil {
		return err
	}
	if err := s.unmark(ctx); err != nil {
		return err
	}
	return s.cfg.Dir.EndCompaction()
}

func (s *store) deleteStreams(ctx context.Context) error {
	if err := deleteStream(ctx, s.callers, contracts.EventStream); err != nil {
		return err
	}
	names := []string{topology.Outbox}
	for _, k := range storedServices {
		records, bodies := ledger.Buckets(k.name)
		names = append(names, "KV_"+records, "KV_"+bodies)
	}
	for _, name := range names {
		if err := deleteStream(ctx, s.js, name); err != nil {
			return err
		}
	}
	return nil
}
