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
		"Put the right store back, or use countersign restore, which puts unfinished work on hold. "+
		"To start afresh on an empty store, remove %s", dir.Marks())
}

// checkMark returns an error if the store ends before its mark, which means that it has lost
// writes. A store that was restored after the mark was saved is accepted.
func (l *Ledger[S]) checkMark(mark datadir.Mark) error {
	if l.meta.RestoredAt.After(mark.RestoredAt) {
		return nil
	}
	if l.meta.RestoredAt.Before(mark.RestoredAt) {
		return fmt.Errorf("bucket %s is from before the restore of %s. %s", l.records.name, mark.RestoredAt.Format(time.RFC3339), lostAdvice(l.env.Dir))
	}
	for b, reached := range map[*bucket]uint64{l.records: mark.Records, l.bodies: mark.Bodies} {
		if b.lastAtOpen < reached {
			return fmt.Errorf("bucket %s has fallen back in time: it ends at write %d, and had reached %d. %s", b.name, b.lastAtOpen, reached, lostAdvice(l.env.Dir))
		}
	}
	return nil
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
	mark.RestoredAt = l.meta.RestoredAt
	if mark.Records, err = l.records.lastRevision(ctx); err == nil {
		mark.Bodies, err = l.bodies.lastRevision(ctx)
	}
	return mark, err
}
