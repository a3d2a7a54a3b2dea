package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/service"
)

// Summarizer reduces a state to the summary that an index needs. The fields of T must be exported,
// because summaries are saved with gob.
type Summarizer[S, T any] struct {
	Of func(S) T

	// Version identifies the behaviour of Of. Summaries that were saved with another version, or
	// with other fields, are rebuilt.
	Version int

	// Milestones lists the types of event that make a revision a [Milestone].
	Milestones []contracts.EventType
}

// OpenSummarized is like Open, but passes summaries to the index. The index must reach the same
// state even if it does not receive revisions that later ones replace.
//
// The ledger saves the summaries in the data folder, and at the next start it loads them instead of
// the records that they cover. It then validates those records in the background, and stops the
// service if one is lost or invalid. In the meantime, reading a record that is older than its
// summary fails.
func OpenSummarized[S State, T any](ctx context.Context, env *service.Env, by Summarizer[S, T], apply func([]Entry[T]), options ...Option) (*Ledger[S], error) {
	l, err := prepare[S](ctx, env, options)
	if err != nil {
		return nil, err
	}
	saved, rest, err := loadSummaries(ctx, l, by, apply)
	if err != nil {
		return nil, err
	}
	err = l.start(ctx, rest)
	if err == nil && rest.after > 0 {
		env.Go(func(ctx context.Context) {
			if err := l.validateUpTo(ctx, rest.after); err != nil {
				// Discard the summaries, so that the next start reads the damage and refuses to
				// run.
				env.Fail(errors.Join(err, saved.Discard()))
			}
		})
	}
	return l, err
}

// Summarize saves the summaries of a bucket that nothing is writing to, without changing the store. They are
// on disk when env has stopped.
func Summarize[S State, T any](ctx context.Context, env *service.Env, by Summarizer[S, T]) error {
	l := newLedger[S](env, nil)
	if err := l.openBuckets(ctx, datadir.Mark{}); err != nil {
		return err
	}
	if err := l.loadMeta(ctx); err != nil {
		return err
	}
	_, rest, err := loadSummaries(ctx, l, by, func([]Entry[T]) {})
	if err != nil {
		return err
	}
	return l.startFollowing(ctx, rest)
}

// loadSummaries passes the saved summaries to apply. It returns their folder, and the feed that summarizes the rest of
// the bucket.
func loadSummaries[S State, T any](ctx context.Context, l *Ledger[S], by Summarizer[S, T], apply func([]Entry[T])) (datadir.Summaries, feed[S], error) {
	env := l.env
	l.milestones = by.Milestones
	saved := &summaries[T]{
		env: env, folder: env.Dir.Summaries(env.Name), ended: make(chan summaryFile[T], unsavedWindows),
		// A compaction can take erased content out of a write without changing its revision or its id.
		kind: fmt.Sprintf("%d %d %d %v %#v", format, l.meta.Compaction.Number, by.Version, by.Milestones, Entry[T]{}),
	}
	err := saved.load(ctx, l.records, func(entries []Entry[T]) {
		for _, e := range entries {
			l.latest.add(e.ID, e.Revision)
			l.holds.set(e.ID, e.Held)
		}
		apply(entries)
	})
	if err != nil {
		return "", feed[S]{}, err
	}
	env.Go(saved.saveWindows)
	return saved.folder, feed[S]{after: saved.window.After.Revision, newestOnly: true, apply: func(entries []Entry[S]) {
		summarized := make([]Entry[T], len(entries))
		for i, e := range entries {
			summarized[i] = Entry[T]{ID: e.ID, Revision: e.Revision, Born: e.Born, Held: e.Held, State: by.Of(e.State), Milestones: e.Milestones, op: e.op}
		}
		apply(summarized)
		saved.add(summarized)
	}}, nil
}

// validateUpTo reads the bucket up to the given revision. It returns an error if a write is
// missing, or if the newest revision of a record is invalid.
func (l *Ledger[S]) validateUpTo(ctx context.Context, until uint64) error {
	return l.records.followUntil(ctx, l.env, 0, until, func(records []revision, _ uint64) error {
		for _, r := range records {
			if r.revision != l.latest.revision(r.id()) {
				continue
			}
			if _, err := decodeValue[S](l.records, r.id(), r.value); err != nil {
				return err
			}
		}
		return nil
	})
}
