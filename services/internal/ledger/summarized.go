package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign/countersign/contracts"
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
	l.milestones = by.Milestones
	saved := &summaries[T]{
		env: env, folder: env.Dir.Summaries(env.Name), ended: make(chan summaryFile[T], unsavedWindows),
		// A compaction can take erased content out of a write without changing its revision or its id.
		kind: fmt.Sprintf("%d %d %d %v %#v", format, l.meta.Compaction.Number, by.Version, by.Milestones, Entry[T]{}),
	}
	err = saved.load(ctx, l.records, func(entries []Entry[T]) {
		for _, e := range entries {
			l.latest.add(e.ID, e.Revision)
			l.holds.set(e.ID, e.Held)
		}
		apply(entries)
	})
	if err != nil {
		return nil, err
	}
	env.Go(saved.saveWindows)
	skipped := saved.window.After.Revision
	err = l.start(ctx, feed[S]{after: skipped, newestOnly: true, apply: func(entries []Entry[S]) {
		summarized := make([]Entry[T], len(entries))
		for i, e := range entries {
			summarized[i] = Entry[T]{ID: e.ID, Revision: e.Revision, Born: e.Born, Held: e.Held, State: by.Of(e.State), Milestones: e.Milestones, op: e.op}
		}
		apply(summarized)
		saved.add(summarized)
	}})
	if err == nil && skipped > 0 {
		env.Go(func(ctx context.Context) {
			if err := l.validateUpTo(ctx, skipped); err != nil {
				// Discard the summaries, so that the next start reads the damage and refuses to
				// run.
				env.Fail(errors.Join(err, saved.folder.Discard()))
			}
		})
	}
	return l, err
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
