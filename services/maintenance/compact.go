package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/compaction"
)

// Retention says which finished records a compaction retires. The zero Retention retires none.
type Retention struct {
	// OlderThan is how long a finished record is kept after its last change.
	OlderThan time.Duration
}

// Warning returns the protections that so short a window weakens, or "" if there are none.
func (r Retention) Warning() string {
	const (
		day    = 24 * time.Hour
		drafts = "a retention window of less than 7 days shortens the check for a draft that repeats a sent message"
	)
	switch {
	case r.OlderThan <= 0 || r.OlderThan >= 7*day:
		return ""
	case r.OlderThan >= day:
		return drafts
	default:
		return drafts + ", and one of less than 24 hours lets a restarted program repeat a call that has no key"
	}
}

// Compacted reports what a compaction did.
type Compacted struct {
	// RetiredBefore is the start of the retention window, if there was one.
	RetiredBefore time.Time `json:"retired_before,omitzero"`

	// These are numbers of stored records. A draft or a lineage consists of several.
	Kept    int `json:"kept"`
	Retired int `json:"retired"`
	Erased  int `json:"erased"` // kept without their content, which was still on the disk

	// Overdue counts the kept records that name a person or a counterparty and are older than the window. Such a record
	// is unfinished, under a legal hold, a recorded counterparty, or needed by another record that is kept, or it has
	// events that are not published yet.
	Overdue int `json:"overdue"`

	WritesBefore uint64 `json:"writes_before"`
	WritesAfter  uint64 `json:"writes_after"`

	// HeldBackBy names a consumer that has not acknowledged events from before the window, which are therefore kept.
	HeldBackBy string `json:"held_back_by,omitempty"`

	// Resumed means that the call finished an interrupted compaction of a cluster, and did nothing else.
	Resumed bool `json:"resumed,omitzero"`
}

// Compact takes erased content off the disk, and retires the finished records that keep does not cover. No service
// may be running. It builds a new store in the data folder, verifies it, and puts it in the place of the old one.
//
// If it is interrupted, an embedded server starts on the old store or on the new one. On a cluster, the services
// start on the old store, or refuse to start until Compact has been called again with the same data folder.
func Compact(ctx context.Context, cfg Config, keep Retention, progress Progress) (_ *Compacted, err error) {
	if _, err := os.Stat(cfg.Dir.Store()); err != nil && cfg.NATSURL == "" && !hasCommitted(cfg.Dir) {
		endpoints, _ := cfg.Dir.Endpoints() // a folder may have none
		if cfg.NATSURL = endpoints.NATS; cfg.NATSURL == "" {
			return nil, fmt.Errorf("%s holds no store; name the server's folder with --data, or a cluster with --nats-url", cfg.Dir)
		}
	}
	if err := cfg.Dir.CheckNotRestoring(); err != nil {
		return nil, err
	}
	if cfg.NATSURL != "" {
		return compactCluster(ctx, cfg, keep, progress)
	}
	old, err := openStore(ctx, cfg)
	if errors.Is(err, datadir.ErrInUse) {
		return nil, fmt.Errorf("data folder %s is %w; stop it first, or let it compact by itself with --retention", cfg.Dir, datadir.ErrInUse)
	} else if err != nil {
		return nil, err
	}
	var report *Compacted
	c, err := old.beginCompaction(ctx, keep, progress)
	if err == nil {
		report, err = c.Commit(ctx)
	}
	if err := errors.Join(err, old.close()); err != nil {
		return nil, err
	}
	unlock, err := cfg.Dir.Lock()
	if errors.Is(err, datadir.ErrInUse) { // A server has started meanwhile, and has finished the swap.
		return report, nil
	} else if err != nil {
		return nil, err
	}
	return report, errors.Join(broker.FinishCompaction(cfg.Dir), unlock())
}

// Preview says what a compaction would do. Its fields have the same meaning as those of [Compacted].
type Preview struct {
	RetiredBefore time.Time `json:"retired_before,omitzero"`
	Kept          int       `json:"kept"`
	Retired       int       `json:"retired"`
	Overdue       int       `json:"overdue"`

	// ErasedOnDisk means that content has been erased since the last compaction.
	ErasedOnDisk bool `json:"erased_on_disk"`
}

// PreviewCompaction returns what [Compact] would do, and changes no record. The services may be running.
func PreviewCompaction(ctx context.Context, cfg Config, keep Retention, progress Progress) (_ *Preview, err error) {
	s, err := readStore(ctx, cfg)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	ctx, finish := s.whileAnswering(ctx)
	defer func() { err = finish(err) }()
	c, err := s.planCompaction(ctx, keep, progress)
	if err != nil {
		return nil, err
	}
	r := c.report
	return &Preview{RetiredBefore: r.RetiredBefore, Kept: r.Kept, Retired: r.Retired, Overdue: r.Overdue, ErasedOnDisk: c.copy.Pending.Erased}, nil
}

// hasCommitted reports whether the swap of an embedded store has begun and not finished.
func hasCommitted(dir datadir.Dir) bool {
	committed, exists := dir.Compacted()
	return exists && committed.ClusterCompaction() == ""
}

// Compaction is a copy of a store that has not replaced it yet.
type Compaction struct {
	dir    datadir.Dir
	log    logrus.FieldLogger
	now    time.Time
	staged *store // nil unless it is open
	copy   *compaction.Copy
	report Compacted
}

// beginCompaction copies the store, and verifies the copy.
func (s *store) beginCompaction(ctx context.Context, keep Retention, progress Progress) (*Compaction, error) {
	c, err := s.planCompaction(ctx, keep, progress)
	if err != nil {
		return nil, err
	}
	return c, c.Stage(ctx)
}

// planCompaction reads the store, whose services may be running, and decides what a copy leaves out.
func (s *store) planCompaction(ctx context.Context, keep Retention, progress Progress) (_ *Compaction, err error) {
	c := &Compaction{dir: s.cfg.Dir, log: s.cfg.Log, now: clock.Stamp(s.cfg.Clock)}
	opts := compaction.Options{Now: c.now, Progress: progress}
	if progress == nil {
		opts.Progress = func(uint64, uint64) {}
	}
	if keep.OlderThan > 0 {
		opts.Before = opts.Now.Add(-keep.OlderThan)
	}
	if c.copy, err = compaction.Survey(ctx, s.accounts(), s.sources, opts); err != nil {
		return nil, fmt.Errorf("%w. The store is as it was", err)
	}
	c.report = Compacted{RetiredBefore: opts.Before, Kept: c.copy.Kept, Retired: c.copy.Retired, Overdue: c.copy.Overdue}
	return c, nil
}

// Stage builds the new store, and verifies it. After an error the copy is gone.
func (c *Compaction) Stage(ctx context.Context) error {
	err := c.dir.DiscardCompaction()
	if err == nil {
		c.staged, err = openStore(ctx, Config{Dir: c.dir.Compacting(), Log: c.log})
	}
	if err == nil {
		err = c.write(ctx, func(ctx context.Context) error { return c.copy.Begin(ctx, c.staged.accounts()) })
	}
	if err == nil {
		err = verify(ctx, c.dir.Compacting(), c.now)
	}
	if err != nil {
		return c.abandon(err)
	}
	return nil
}

// write runs a step that adds to the new store. It ends the step if that store fails, because NATS then stops answering.
func (c *Compaction) write(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.staged.failed, cancel)()
	err := step(ctx)
	failure := context.Cause(c.staged.failed)
	if refused, ok := errors.AsType[broker.WriteError](failure); ok {
		return fmt.Errorf("the new store cannot be written: %w", refused)
	}
	return cmp.Or(failure, err)
}

// verify reads a new store from its files, and checks it as the command check does.
func verify(ctx context.Context, dir datadir.Dir, now time.Time) error {
	e, err := examine(ctx, dir, now)
	switch {
	case err != nil:
		return fmt.Errorf("verify the new store: %w", err)
	case len(e.Records) > 0:
		const flaw = "the new store does not verify: record %s of the %s service: %s"
		return fmt.Errorf(flaw, e.Records[0].ID, e.Records[0].Service, e.Records[0].Problem)
	case len(e.Streams) > 0:
		return fmt.Errorf("the new store does not verify: %s: %s", e.Streams[0].Name, e.Streams[0].Problems[0])
	}
	return nil
}

// Commit copies the last writes, and makes the new store the one that counts. No service may be running. The swap is
// finished when the embedded server next starts. After an error the old store counts, and the copy is gone.
func (c *Compaction) Commit(ctx context.Context) (*Compacted, error) {
	err := c.write(ctx, c.copy.Finish)
	if err == nil {
		err = c.staged.saveMarks(ctx)
	}
	if err == nil {
		err, c.staged = c.staged.close(), nil
	}
	if err == nil {
		err = c.dir.CommitCompaction(c.copy.Files)
	}
	if err != nil {
		return nil, c.abandon(err)
	}
	r, from := &c.report, c.copy.Report
	r.Erased, r.HeldBackBy = from.Erased, from.HeldBackBy
	r.WritesBefore, r.WritesAfter = from.WritesBefore, from.WritesAfter
	return r, nil
}

// nearlyFull is the free space below which a failure is put down to the disk. NATS's errors do not name that cause.
const nearlyFull = 16 << 20

// abandon removes the copy, and returns the error that ends the compaction.
func (c *Compaction) abandon(cause error) error {
	if free, err := c.dir.Free(); err == nil && free < nearlyFull {
		cause = fmt.Errorf("%w. The disk is full or nearly so, and a compaction needs room for a copy of what stays; free some space", cause)
	}
	return errors.Join(fmt.Errorf("%w. The store is as it was", cause), c.Discard())
}

// Discard removes the copy, unless it has been committed.
func (c *Compaction) Discard() error {
	if c.staged != nil {
		_ = c.staged.close() // The copy is of no use, so it does not matter how it ends.
		c.staged = nil
	}
	return c.dir.DiscardCompaction()
}

// saveMarks writes the marks of a store that no service has used yet.
func (s *store) saveMarks(ctx context.Context) error {
	sources, err := s.sources(ctx)
	for i := 0; i < len(sources) && err == nil; i++ {
		source := sources[i]
		err = s.cfg.Dir.SaveMark(source.Name, source.Meta.Mark(source.Records.Writes, source.Bodies.Writes))
	}
	return err
}
