package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/service"
)

// markEvery is how often the mark is saved while there are writes. If the store loses writes that
// were made within this time before a crash, the loss goes unnoticed.
const markEvery = time.Second

// lostAdvice returns the advice for an operator whose store ends before its mark.
func lostAdvice(dir datadir.Dir) string {
	return fmt.Sprintf("The lost writes may record that something was resumed, sent or revoked, and it could now happen again. "+
		"%s. To start afresh on an empty store, remove %s", dir.DamageAdvice(), dir.Marks())
}

// checkMark returns an error if a service's buckets end before its mark, which means that they have
// lost writes. A store that was restored or compacted after the mark was saved is accepted.
func checkMark(dir datadir.Dir, mark datadir.Mark, m Meta, records, bodies *bucket) error {
	if m.RestoredAt.After(mark.RestoredAt) {
		return nil
	}
	if m.RestoredAt.Before(mark.RestoredAt) {
		return fmt.Errorf("bucket %s is from before the restore of %s. %s", records.name, mark.RestoredAt.Format(time.RFC3339), lostAdvice(dir))
	}
	if m.Compaction.Number > mark.Compactions {
		return nil
	}
	if m.Compaction.Number < mark.Compactions {
		return fmt.Errorf("bucket %s is from before the last compaction. %s", records.name, lostAdvice(dir))
	}
	for b, reached := range map[*bucket]uint64{records: mark.Records, bodies: mark.Bodies} {
		if b.lastAtOpen < reached {
			return fmt.Errorf("bucket %s has fallen back in time: it ends at write %d, and had reached %d. %s", b.name, b.lastAtOpen, reached, lostAdvice(dir))
		}
	}
	return nil
}

// CheckExport returns an error if the exporters of a service's buckets end before its mark. A running
// service moves its mark, so the caller must have read the mark before it made the exporters.
func CheckExport(dir datadir.Dir, mark datadir.Mark, m Meta, records, bodies Exporter) error {
	return checkMark(dir, mark, m, records.bucket, bodies.bucket)
}

// Mark returns the mark of a service whose buckets have these numbers of writes.
func (m Meta) Mark(records, bodies uint64) datadir.Mark {
	return datadir.Mark{RestoredAt: m.RestoredAt, Compactions: m.Compaction.Number, Records: records, Bodies: bodies}
}

// saveMarks saves the mark after writes, and once more when the service stops.
func (l *Ledger[S]) saveMarks(ctx context.Context, saved datadir.Mark) {
	for failing := false; ; {
		select {
		case <-l.written:
		case <-ctx.Done():
		}
		stopping := ctx.Err() != nil
		mark, err := l.currentMark(context.WithoutCancel(ctx))
		if err == nil && mark != saved {
			if err = l.env.Dir.SaveMark(l.env.Name, mark); err == nil {
				saved = mark
			} else if !failing {
				l.env.Log.WithError(err).Warn("cannot save the mark that records the store's last write")
			}
			failing = err != nil
		}
		if stopping {
			return
		}
		service.Pause(ctx, markEvery)
		if err != nil {
			service.Notify(l.written)
		}
	}
}

func (l *Ledger[S]) currentMark(ctx context.Context) (mark datadir.Mark, err error) {
	ctx, cancel := context.WithTimeout(ctx, markEvery)
	defer cancel()
	mark = l.meta.Mark(0, 0)
	if mark.Records, err = l.records.lastRevision(ctx); err != nil {
		return mark, err
	}
	// A mark must not count a part of a batch, which a crash may yet take away.
	if mark.Records, err = l.records.endOfWrite(ctx, mark.Records); err == nil {
		mark.Bodies, err = l.bodies.lastRevision(ctx)
	}
	return mark, err
}
