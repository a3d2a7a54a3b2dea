package maintenance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/identity"
	"github.com/countersign/countersign/services/internal/archive"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/topology"
)

// Restored reports what a restore did.
type Restored struct {
	TakenAt time.Time                               `json:"taken_at"`
	Writes  uint64                                  `json:"writes"`
	Admin   string                                  `json:"admin"` // the admin whose new token is in the data folder
	Held    map[contracts.HoldKind][]contracts.Hold `json:"held"`

	// Erased is nil if no file of erasures was applied.
	Erased *Erased `json:"erased,omitempty"`
}

// Restore fills an empty store from a backup, and puts each unfinished record and
// each token on hold. It reads the whole backup before it stores anything. If it is interrupted, a
// server refuses to start on the store, and Restore can be called again.
//
// If cfg names a file of erasures, the store gets none of the content that they erased.
func Restore(ctx context.Context, cfg Config, backup io.ReadSeeker, progress Progress) (*Restored, error) {
	erasures, err := readErasures(cfg.Erasures)
	if err != nil {
		return nil, err
	}
	again := false
	return restoreFrom(ctx, cfg, erasures, progress, func(each func(archive.Header, archive.Batch) error) (archive.Header, error) {
		if again {
			if _, err := backup.Seek(0, io.SeekStart); err != nil {
				return archive.Header{}, err
			}
		}
		again = true
		return archive.Read(backup, each)
	})
}

// batchSource calls each for every batch that is to be restored, as archive.Read does. A restore calls it twice.
type batchSource func(each func(archive.Header, archive.Batch) error) (archive.Header, error)

func restoreFrom(ctx context.Context, cfg Config, erasures *erasures, progress Progress, read batchSource) (_ *Restored, err error) {
	r := &restore{erasures: erasures, scans: map[string]*bucketScan{}, importers: map[string]*ledger.Importer{}}
	for _, k := range storedServices {
		records, bodies := ledger.Buckets(k.name)
		r.scans[records], r.scans[bodies] = &bucketScan{storedService: k, unfinished: map[string]unfinished{}}, nil
	}
	counted := func(each func(archive.Batch) error) func(archive.Header, archive.Batch) error {
		return func(h archive.Header, b archive.Batch) error {
			r.done += uint64(len(b.Writes))
			progress(r.done/2, h.Total())
			return errors.Join(ctx.Err(), each(b))
		}
	}
	var header archive.Header
	err = r.start(ctx, cfg, func() (err error) {
		if header, err = read(counted(r.scan)); err != nil {
			return err
		}
		return r.selectErasures()
	})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.close()) }()
	out := &Restored{TakenAt: header.TakenAt, Writes: header.Total(), Held: map[contracts.HoldKind][]contracts.Hold{}}
	fill := func(into *store) error {
		if err := r.createBuckets(ctx, into, header); err != nil {
			return err
		}
		importBatch := func(b archive.Batch) error { return r.importers[b.Bucket].Add(ctx, b.Writes...) }
		if _, err := read(counted(importBatch)); err != nil {
			return err
		}
		return r.putOnHold(ctx, out)
	}
	if err := cfg.Dir.DiscardCompaction(); err != nil { // An interrupted restore may have left a copy there.
		return nil, err
	}
	if erasures == nil {
		err = fill(r.store)
	} else {
		err = r.fillAndErase(ctx, fill, out)
	}
	if err != nil {
		return nil, err
	}
	return out, r.finish(ctx)
}

type restore struct {
	*store
	scans     map[string]*bucketScan // by bucket name; nil for a bodies bucket
	importers map[string]*ledger.Importer
	erasures  *erasures // nil if there is no file
	done      uint64
}

// bucketScan is what the first pass over a backup learns about one records bucket.
type bucketScan struct {
	storedService
	meta       *ledger.Meta // the newest
	unfinished map[string]unfinished
}

type unfinished struct {
	hold  contracts.Hold
	state []byte
}

func (r *restore) scan(b archive.Batch) error {
	s, known := r.scans[b.Bucket]
	switch {
	case !known:
		return fmt.Errorf("the backup has a bucket %.100q, which this release does not know; use the release that wrote it, or a later one", b.Bucket)
	case s == nil:
		return nil
	}
	for _, w := range b.Writes {
		revision, err := w.Read(s.name)
		if err != nil {
			return fmt.Errorf("the backup cannot be used: %w", err)
		} else if revision.ID == "" {
			s.meta = &revision.Meta
		}
		if revision.ID == "" || s.check == nil {
			continue
		}
		hold, open, err := s.check(revision.State)
		if err == nil && r.erasures != nil {
			err = r.erasures.noteSubjects(s.forgetting, revision)
		}
		if err != nil {
			return fmt.Errorf("the backup cannot be used: record %s of the %s service is invalid: %w", revision.ID, s.name, err)
		}
		if open {
			s.unfinished[revision.ID] = unfinished{hold, revision.State}
		} else {
			delete(s.unfinished, revision.ID)
		}
	}
	return nil
}

func (r *restore) createBuckets(ctx context.Context, into *store, header archive.Header) (err error) {
	for name := range header.Writes {
		if r.importers[name], err = ledger.NewImporter(ctx, into.js, name, into.nats.Replicas); err != nil {
			return err
		}
	}
	return nil
}

// putOnHold stores the last writes of each bucket.
func (r *restore) putOnHold(ctx context.Context, out *Restored) error {
	now := clock.Stamp(r.cfg.Clock)
	for name, importer := range r.importers {
		if s := r.scans[name]; s != nil && s.meta != nil {
			writes, err := r.finalWrites(s, out, now)
			for i := 0; i < len(writes) && err == nil; i++ {
				err = importer.Add(ctx, writes[i])
			}
			if err != nil {
				return err
			}
		}
		if err := importer.Flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *restore) finish(ctx context.Context) error {
	if err := os.RemoveAll(r.cfg.Dir.Marks()); err != nil {
		return err
	}
	if err := r.cfg.Dir.EndRestore(); err != nil {
		return err
	}
	return r.js.DeleteStream(ctx, topology.Restoring)
}

// finalWrites returns the writes that complete a bucket's restore. They record the restore, and put
// each unfinished record on hold.
func (r *restore) finalWrites(s *bucketScan, out *Restored, now time.Time) ([]ledger.Write, error) {
	s.meta.RestoredAt = now
	writes := []ledger.Write{s.meta.Write()}
	if s.holdKind == contracts.HeldPrincipals {
		readmitted, admin, err := identity.Readmit(s.unfinished[string(contracts.Admin)].state, now)
		if err == nil {
			err = r.cfg.Dir.SaveToken(admin.Name, admin.Token)
		}
		if err != nil {
			return nil, fmt.Errorf("give an admin a token: %w", err)
		}
		writes, out.Admin = append(writes, readmitted), admin.Name
		delete(s.unfinished, admin.Name)
	}
	for _, id := range slices.Sorted(maps.Keys(s.unfinished)) {
		held, err := ledger.NewRevision(id, jsontext.Value(s.unfinished[id].state), true, now)
		if err != nil {
			return nil, err
		}
		writes, out.Held[s.holdKind] = append(writes, held), append(out.Held[s.holdKind], s.unfinished[id].hold)
	}
	return writes, nil
}
