package compaction

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/retired"
)

// bucketCopy copies one service's two buckets.
type bucketCopy struct {
	Source
	*Copy
	read func(writes int)

	toRecords, toBodies *ledger.Importer
	stored              map[string]bool // the hashes of the bodies that the copy has
	decisions           retired.PageWriter
	sums                map[string]forget.Summer
	erased              map[string]bool // the ids of the records that have lost content

	// relayed is the relay's position when the compaction began. For that revision and each later one, renumbered
	// has the last revision of the copy that comes from it or from an earlier one.
	relayed    uint64
	renumbered []uint64
}

// describe decodes a write to a records bucket. The facts are empty if the write is not a record.
func (s Source) describe(w ledger.Write) (r ledger.Revision, facts forget.Facts, err error) {
	if r, err = w.Read(s.Name); err != nil || r.ID == "" {
		return r, facts, err
	}
	if facts, err = s.Rules.FactsOf(r.ID, r.State); err != nil {
		return r, facts, fmt.Errorf("record %s of the %s service is invalid: %w; see what is damaged with countersign check", r.ID, s.Name, err)
	}
	return r, facts, nil
}

// survey adds the service's writes to the plan.
func (b *bucketCopy) survey(ctx context.Context) error {
	var revision uint64
	last := b.Meta.Compaction
	compacted := last.Number > 0 // until the metadata that ended the last compaction
	return b.Records.Each(ctx, func(batch []ledger.Write) error {
		for _, w := range batch {
			revision++
			r, facts, err := b.describe(w)
			if err != nil {
				return err
			} else if r.ID == "" {
				compacted = compacted && r.Meta.Compaction.Number < last.Number
				continue
			}
			// After a restore no relay has a position, and everything that the copy keeps will be published again.
			unpublished := b.relayed > 0 && revision > b.relayed && len(r.Events)+len(r.Work) > 0
			b.plan.Add(forget.Write{
				Ref: forget.Ref{Service: b.Name, ID: r.ID}, Facts: facts, At: r.At,
				Unpublished: unpublished, Compacted: compacted, Aged: compacted && r.At.Before(last.RetiredBefore),
			})
		}
		b.read(len(batch))
		return nil
	})
}

// copy carries out the plan. The last write is the metadata, which says where the tombstones are.
func (b *bucketCopy) copy(ctx context.Context) (err error) {
	if b.toRecords, err = ledger.NewImporter(ctx, b.to.Env.JS, b.Records.Name(), b.to.Env.Replicas); err != nil {
		return err
	}
	if b.toBodies, err = ledger.NewImporter(ctx, b.to.Env.JS, b.Bodies.Name(), b.to.Env.Replicas); err != nil {
		return err
	}
	if b.Records.Writes == 0 { // The service was stopped while it set up its buckets.
		b.renumbered = []uint64{0}
		return nil
	}
	load := func(sum string) ([]byte, error) { return b.Bodies.Load(ctx, record.Body{SHA256: sum}) }
	store := func(data []byte) (string, error) { return record.Sum(data), b.storeBody(ctx, data) }
	index, err := retired.ReadIndex(b.Meta.Compaction.Retired, load)
	if err != nil {
		return err
	}
	outcome := b.plan.Outcome(b.Name)
	for _, page := range index.Decisions {
		outcome.Bodies[page.SHA256] = true
	}
	b.stored, b.sums, b.erased = map[string]bool{}, map[string]forget.Summer{}, map[string]bool{}
	b.decisions = retired.PageWriter{Store: store, Pages: index.Decisions}
	if err := b.copyBodies(ctx, outcome.Bodies); err != nil {
		return err
	}
	if err := b.copyRecords(ctx); err != nil {
		return err
	}
	b.Erased += len(b.erased)
	b.Files = append(b.Files, outcome.Files...)

	tombstones, err := index.Tombstones(load)
	if err != nil {
		return err
	}
	for _, id := range slices.Concat(outcome.Tombstones, b.opts.Tombstones[b.Name]) {
		tombstones = append(tombstones, retired.TombstoneOf(b.Meta.Secret, id))
	}
	if index.Shards, err = retired.WriteShards(tombstones, store); err != nil {
		return err
	}
	if err := b.decisions.Flush(); err != nil {
		return err
	}
	index.Decisions = b.decisions.Pages
	return b.writeMeta(ctx, index, store)
}

func (b *bucketCopy) writeMeta(ctx context.Context, index retired.Index, store retired.Store) (err error) {
	c := &b.Meta.Compaction
	c.Number, c.At = c.Number+1, b.opts.Now
	if b.opts.Before.After(c.RetiredBefore) {
		c.RetiredBefore = b.opts.Before
	}
	if c.Retired, err = index.Write(store); err != nil {
		return err
	}
	if err := b.toRecords.Add(ctx, b.Meta.Write()); err != nil {
		return err
	}
	return b.flush(ctx)
}

func (b *bucketCopy) flush(ctx context.Context) error {
	if err := b.toBodies.Flush(ctx); err != nil {
		return err
	}
	return b.toRecords.Flush(ctx)
}

func (b *bucketCopy) storeBody(ctx context.Context, data []byte) error {
	sum := record.Sum(data)
	if b.stored[sum] {
		return nil
	}
	b.stored[sum] = true
	return b.toBodies.Add(ctx, ledger.Write{Key: sum, Data: data})
}

func (b *bucketCopy) copyBodies(ctx context.Context, wanted map[string]bool) error {
	err := b.Bodies.Each(ctx, func(batch []ledger.Write) (err error) {
		for i := 0; i < len(batch) && err == nil; i++ {
			if wanted[batch[i].Key] {
				err = b.storeBody(ctx, batch[i].Data)
			}
		}
		return err
	})
	for sum := range wanted {
		if err == nil && !b.stored[sum] {
			return fmt.Errorf("body %s is missing or altered; see what is damaged with countersign check", sum)
		}
	}
	return err
}

func (b *bucketCopy) copyRecords(ctx context.Context) error {
	var revision uint64
	if b.relayed == 0 {
		b.renumbered = []uint64{0}
	}
	return b.Records.Each(ctx, func(batch []ledger.Write) error {
		var kept []ledger.Write
		for _, w := range batch {
			replacement, err := b.replace(w, b.toRecords.Writes == 0 && len(kept) == 0)
			if err != nil {
				return fmt.Errorf("%s: %w", w.Key, err)
			}
			kept = append(kept, replacement...)
			revision++
			if revision >= b.relayed {
				b.renumbered = append(b.renumbered, b.toRecords.Writes+uint64(len(kept)))
			}
		}
		b.read(len(batch))
		return b.toRecords.Add(ctx, kept...)
	})
}

// replace returns the writes that take the place of w in the copy. If first is set, the copy has no write yet.
func (b *bucketCopy) replace(w ledger.Write, first bool) ([]ledger.Write, error) {
	id := w.RecordID()
	if id == "" {
		return replaceMeta(w, first)
	}
	ref := forget.Ref{Service: b.Name, ID: id}
	step := b.plan.Next(ref)
	if step == (forget.Step{}) {
		return []ledger.Write{w}, nil
	}
	r, err := w.Read(b.Name)
	if err != nil {
		return nil, err
	}
	if step.Hides() {
		b.outbox.drop(r.Work, outlastsErasure)
	} else if removed, _ := b.plan.Removes(ref); removed {
		b.outbox.drop(r.Work, outlastsRetirement)
	}
	if step.Action == forget.Keep {
		erased, err := b.erase(w, r, step)
		if !bytes.Equal(erased.Data, w.Data) {
			b.erased[id] = true
		}
		return []ledger.Write{erased}, err
	}
	for _, event := range r.Events {
		if step.Cleared && event.Subject == id {
			event.Subject = KeyedSubject(b.Meta, id)
			b.outbox.subjects[event.ID] = event.Subject
		}
		// An event of the window is kept whatever its type, so that an audit export lacks just old ones.
		if slices.Contains(b.Rules.DecisionTypes(), event.Type) || !event.Time.Before(b.opts.Before) {
			if err := b.decisions.Add(event); err != nil {
				return nil, err
			}
		}
	}
	if step.Action == forget.Remove {
		return nil, nil
	}
	return b.addUp(w, r, step.Action == forget.AddLast)
}

// replaceMeta keeps the metadata that began the bucket or records a restore, without what an earlier compaction added.
func replaceMeta(w ledger.Write, first bool) ([]ledger.Write, error) {
	m, err := ledger.ReadMeta(w.Data)
	if err != nil || (m.Compaction.Number > 0 && !first && !m.RestoredAt.After(m.Compaction.At)) {
		return nil, err
	}
	m.Compaction = ledger.Compaction{}
	return []ledger.Write{m.Write()}, nil
}

func (b *bucketCopy) addUp(w ledger.Write, r ledger.Revision, last bool) (sum []ledger.Write, _ error) {
	if b.sums[r.ID] == nil {
		b.sums[r.ID] = b.Rules.Summer()
	}
	if err := b.sums[r.ID].Add(r.State); err != nil || !last {
		return nil, err
	}
	states, err := b.sums[r.ID].States()
	delete(b.sums, r.ID)
	for i := 0; i < len(states) && err == nil; i++ {
		sum = append(sum, ledger.Write{})
		sum[i], err = w.Restate(states[i], func(record.Effect) bool { return false })
	}
	return sum, err
}

// catchUp copies the writes that a later view of the buckets has. It notes the removed records that they write or need.
func (b *bucketCopy) catchUp(ctx context.Context, later Source) error {
	later.Records.After = b.Records.Writes
	b.Source = later
	err := b.Records.Each(ctx, func(batch []ledger.Write) error {
		for i, w := range batch {
			r, facts, err := b.describe(w)
			if err != nil {
				return err
			}
			ref := forget.Ref{Service: b.Name, ID: r.ID}
			removed, retired := b.plan.Removes(ref)
			if retired || r.ID == "" || len(facts.Exempts) > 0 && b.Pending.Old {
				return ErrOvertaken
			}
			if removed {
				b.rewritten[ref] = true
			}
			for _, other := range slices.Concat(facts.Needs, facts.With, facts.About) {
				if removed, _ := b.plan.Removes(other); removed {
					b.needed[other] = true
				}
			}
			b.outbox.keep(r.Work)
			if err := b.fetchBodies(ctx, facts.Bodies); err != nil {
				return err
			}
			b.renumbered = append(b.renumbered, b.toRecords.Writes+uint64(i)+1)
		}
		return b.toRecords.Add(ctx, batch...)
	})
	if err != nil {
		return err
	}
	return b.flush(ctx)
}

func (b *bucketCopy) fetchBodies(ctx context.Context, sums []string) error {
	for _, sum := range sums {
		if b.stored[sum] {
			continue
		}
		data, err := b.Bodies.Load(ctx, record.Body{SHA256: sum})
		if err == nil {
			err = b.storeBody(ctx, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// renumber returns the relay's position in the copy.
func (b *bucketCopy) renumber(position uint64) (uint64, error) {
	if position < b.relayed || position-b.relayed >= uint64(len(b.renumbered)) {
		return 0, fmt.Errorf("the %s service's relay is at revision %d, which its bucket does not have", b.Name, position)
	}
	return b.renumbered[position-b.relayed], nil
}
