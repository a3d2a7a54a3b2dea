// Package compaction copies a store without what it may forget. Streams that deny deletion cannot lose a byte, so a
// copy is the way to take erased content and retired records off a disk. The package forget decides what is left
// out, and the package maintenance puts the copy in the place of the store.
//
// The copy gives each bucket's revisions new numbers, and moves the relays' positions accordingly. It keeps the
// sequence numbers of the outbox, so the positions of subscribers stay valid.
package compaction

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/service"
)

// Store is a connection to each of a store's two accounts.
type Store struct {
	Env     *service.Env // its JS is in the private account
	Callers jetstream.JetStream
}

// Source is one service's buckets, up to the writes that they had at one moment.
type Source struct {
	Name            string
	Rules           forget.Rules
	Meta            ledger.Meta // the newest
	Records, Bodies ledger.Exporter
}

// Sources returns the buckets of each service that has run, as they are now.
type Sources func(context.Context) ([]Source, error)

// Options are the settings of one compaction.
type Options struct {
	Now time.Time

	// Before is the start of the retention window. With the zero time, nothing is retired.
	Before time.Time

	// Tombstones has, for each service, further ids that can never be used for a new record.
	Tombstones map[string][]string

	// Progress is called with the number of writes that have been read, and their total. Each is read twice.
	Progress func(done, total uint64)
}

// Report says what a compaction has left out.
type Report struct {
	WritesBefore, WritesAfter uint64
	Erased                    int // the number of records that have lost content

	// The counts are known after the survey.
	forget.Counts

	// HeldBackBy names the consumer whose unacknowledged messages are older than the window, and are kept.
	HeldBackBy string

	// Files has the references of the messages whose files must be removed from the local platform's folder.
	Files []string
}

// ErrOvertaken means that something which the copy has left out has been used again, or has come under a legal hold.
// A new copy will keep it.
var ErrOvertaken = errors.New("something that was about to be retired has been used again")

// Copy is a compacted copy of a store, whose services may still be running.
type Copy struct {
	Report

	// Pending says what the copy leaves out.
	Pending forget.Pending

	from, to Store
	sources  Sources
	opts     Options

	plan    *forget.Plan
	buckets []*bucketCopy
	outbox  *outboxCopy

	// Of the records that the plan removes, these are the ones that later writes need, and that they have created again.
	needed, rewritten map[forget.Ref]bool
}

// Survey reads what the store from has now, and decides what a copy leaves out. It writes nothing.
func Survey(ctx context.Context, from Store, sources Sources, opts Options) (_ *Copy, err error) {
	c := &Copy{
		from: from, sources: sources, opts: opts, plan: forget.NewPlan(opts.Now, opts.Before),
		needed: map[forget.Ref]bool{}, rewritten: map[forget.Ref]bool{},
	}
	// Every message of the outbox up to its present end comes from a write that the sources then have.
	if c.outbox, err = openOutbox(ctx, from, Store{}); err != nil {
		return nil, err
	}
	all, err := sources(ctx)
	if err != nil {
		return nil, err
	}
	var done, total uint64
	read := func(writes int) {
		done += uint64(writes) //nolint:gosec // it is a length
		opts.Progress(done/2, total)
	}
	for _, source := range all {
		b := &bucketCopy{Source: source, Copy: c, read: read}
		if b.relayed, err = ledger.RelayPosition(ctx, from.Env.JS, source.Name); err != nil {
			return nil, err
		}
		b.relayed = min(b.relayed, source.Records.Writes) // A running relay may have passed the end of the source.
		c.buckets, total = append(c.buckets, b), total+source.Records.Writes
	}
	for _, b := range c.buckets {
		if err := b.survey(ctx); err != nil {
			return nil, err
		}
	}
	c.plan.Decide()
	c.Pending, c.Counts = c.plan.Pending(), c.plan.Counts()
	return c, nil
}

// Begin fills the empty store to. Its buckets are then complete up to the moment of the survey.
func (c *Copy) Begin(ctx context.Context, to Store) (err error) {
	c.to, c.outbox.to = to, to
	for _, b := range c.buckets {
		if err := b.copy(ctx); err != nil {
			return fmt.Errorf("copy the %s service's records: %w", b.Name, err)
		}
	}
	if c.HeldBackBy, err = c.outbox.trim(ctx, c.opts.Now, c.opts.Before); err != nil {
		return err
	}
	return c.outbox.copy(ctx)
}

// CatchUp copies what has been written since the survey or the last call, and returns the number of those writes. It
// can fail with [ErrOvertaken].
//
// It copies an erasure like any other write, so the erased content stays on the disk until the next compaction.
func (c *Copy) CatchUp(ctx context.Context) (writes uint64, _ error) {
	if err := c.outbox.extend(ctx); err != nil {
		return 0, err
	}
	all, err := c.sources(ctx)
	if err != nil {
		return 0, err
	} else if len(all) != len(c.buckets) {
		return 0, errors.New("a service has created its buckets during the compaction; run it again")
	}
	for i, b := range c.buckets {
		writes += all[i].Records.Writes - b.Records.Writes
		if err := b.catchUp(ctx, all[i]); err != nil {
			return 0, fmt.Errorf("copy the %s service's newest records: %w", b.Name, err)
		}
	}
	for ref := range c.needed {
		if !c.rewritten[ref] {
			return 0, ErrOvertaken
		}
	}
	if err := c.outbox.checkOwed(ctx); err != nil {
		return 0, err
	}
	return writes, c.outbox.copy(ctx)
}

// Finish completes the copy, with the positions of the relays and the consumers. No service may be running.
func (c *Copy) Finish(ctx context.Context) error {
	if _, err := c.CatchUp(ctx); err != nil {
		return err
	}
	positions := map[string]uint64{}
	for _, b := range c.buckets {
		relayed, err := ledger.RelayPosition(ctx, c.from.Env.JS, b.Name)
		if err == nil {
			positions[b.Name], err = b.renumber(relayed)
		}
		if err != nil {
			return err
		}
		c.WritesBefore += b.Records.Writes + b.Bodies.Writes
		c.WritesAfter += b.toRecords.Writes + b.toBodies.Writes
	}
	return c.outbox.finish(ctx, positions)
}

// Clone copies a store as it is into the empty store to. No service may be running on either.
func Clone(ctx context.Context, from, to Store, sources Sources) error {
	all, err := sources(ctx)
	if err != nil {
		return err
	}
	positions := map[string]uint64{}
	for _, source := range all {
		for _, bucket := range []ledger.Exporter{source.Bodies, source.Records} {
			into, err := ledger.NewImporter(ctx, to.Env.JS, bucket.Name(), to.Env.Replicas)
			if err != nil {
				return err
			}
			if err := bucket.Each(ctx, func(batch []ledger.Write) error { return into.Add(ctx, batch...) }); err != nil {
				return err
			}
			if err := into.Flush(ctx); err != nil {
				return err
			}
		}
		if positions[source.Name], err = ledger.RelayPosition(ctx, from.Env.JS, source.Name); err != nil {
			return err
		}
	}
	outbox, err := openOutbox(ctx, from, to)
	if err != nil {
		return err
	}
	if err := outbox.copy(ctx); err != nil {
		return err
	}
	return outbox.finish(ctx, positions)
}
