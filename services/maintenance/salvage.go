package maintenance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/archive"
	"github.com/countersign/countersign/services/internal/blocks"
	"github.com/countersign/countersign/services/internal/ledger"
)

// Salvaged reports what a salvage found in the old store, and what it put in the new one.
type Salvaged struct {
	Found    *Report   `json:"found"`
	Restored *Restored `json:"restored"`
}

// Salvage carries the intact writes of the embedded store in old into the empty store that cfg names, and
// changes nothing in old. A lost write may have changed any record, so Salvage puts on hold all that
// Restore does. A lost write may also be an erasure, so Salvage applies the old folder's file of erasures.
func Salvage(ctx context.Context, old datadir.Dir, cfg Config, progress Progress) (_ *Salvaged, err error) {
	if old.Contains(string(cfg.Dir)) {
		return nil, fmt.Errorf("the new data folder must be outside %s, which a salvage leaves unchanged", old)
	}
	unlock, err := lockToRead(old)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if cfg.Clock == nil {
		cfg.Clock = clock.System{}
	}
	if _, err := os.Stat(old.Erasures()); cfg.Erasures == "" && !errors.Is(err, fs.ErrNotExist) {
		cfg.Erasures = old.Erasures()
	}
	erasures, err := readErasures(cfg.Erasures)
	if err != nil {
		return nil, fmt.Errorf("%w. To use a corrected copy, name it with --erasures", err)
	} else if erasures != nil {
		erasures.ofThisStore = cfg.Erasures == old.Erasures()
	}
	header := archive.Header{TakenAt: clock.Stamp(cfg.Clock), Writes: map[string]uint64{}}
	// The old store is examined once the new folder is marked, so that a salvage that is killed leaves that mark.
	examined := sync.OnceValues(func() (*examination, error) { return examine(ctx, old, header.TakenAt) })
	restored, err := restoreFrom(ctx, cfg, erasures, progress, func(each func(archive.Header, archive.Batch) error) (archive.Header, error) {
		e, err := examined()
		if err != nil {
			return header, err
		}
		for _, r := range e.services {
			header.Writes[r.bodies.name] = r.bodies.count() + uint64(len(r.newBodies))
			header.Writes[r.records.name] = r.records.count() + uint64(len(r.before)+len(r.after))
		}
		if err := old.CopyAuditKey(cfg.Dir); err != nil {
			return header, err
		}
		return header, e.eachWrite(ctx, func(bucket string, w ledger.Write) error {
			return each(header, archive.Batch{Bucket: bucket, Writes: []ledger.Write{w}})
		})
	})
	if err != nil {
		return nil, err
	}
	e, _ := examined() // It has succeeded.
	return &Salvaged{&e.Report, restored}, nil
}

// eachWrite calls each for every write of the new store, in the order of its bucket.
func (e *examination) eachWrite(ctx context.Context, each func(bucket string, w ledger.Write) error) error {
	for _, r := range e.services {
		if err := r.bodies.eachKept(ctx, each); err != nil {
			return err
		}
		for _, w := range r.newBodies {
			if err := each(r.bodies.name, w); err != nil {
				return err
			}
		}
		for _, w := range r.before {
			if err := each(r.records.name, w); err != nil {
				return err
			}
		}
		if err := r.records.eachKept(ctx, each); err != nil {
			return err
		}
		for _, w := range r.after {
			if err := each(r.records.name, w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bucketRemains) count() (n uint64) {
	for _, writes := range b.kept {
		n += writes
	}
	return n
}

// eachKept reads the bucket again. It fails if the disk returns other writes than it did the first time.
func (b *bucketRemains) eachKept(ctx context.Context, each func(bucket string, w ledger.Write) error) error {
	var n uint64
	err := b.scan(ctx, func(w ledger.Write, m *blocks.Message) error {
		if b.kept[w.Key] == 0 || b.skipped[m.Sequence] {
			return nil
		}
		n++
		return each(b.name, ledger.Write{Key: w.Key, Data: bytes.Clone(w.Data)})
	})
	if err == nil && n != b.count() {
		return fmt.Errorf("bucket %s changed while it was read; copy the data folder to a sound disk, and salvage the copy", b.name)
	}
	return err
}
