package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign/countersign/services/internal/service"
)

// Summarizer reduces a state to what an index needs of it: a T, whose fields are exported.
type Summarizer[S, T any] struct {
	Of func(S) T

	// Version names what Of does. Summaries of another version, or with other fields, are made again.
	Version int
}

// OpenSummarized is Open, for an index that takes summaries and ends the same if it
// is not given revisions that later ones replace.
//
// The ledger keeps the summaries in the data folder, and a start takes those in place of
// the records that they cover. It then reads those records while the service runs, and stops
// it if one is lost or invalid. Until then, fetch refuses a record that is behind its summary.
func OpenSummarized[S State, T any](ctx context.Context, env *service.Env, by Summarizer[S, T], apply func([]Entry[T]), options ...Option) (*Ledger[S], error) {
	l, err := prepare[S](ctx, env, options)
	if err != nil {
		return nil, err
	}
	saved := &summaries[T]{
		env: env, folder: env.Dir.Summaries(env.Name), kind: fmt.Sprintf("%d %d %#v", format, by.Version, Entry[T]{}),
		ended: make(chan summaryFile[T], unsavedWindows),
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
			summarized[i] = Entry[T]{ID: e.ID, Revision: e.Revision, Born: e.Born, Held: e.Held, State: by.Of(e.State), op: e.op}
		}
		apply(summarized)
		saved.add(summarized)
	}})
	if err == nil && skipped > 0 {
		env.Go(func(ctx context.Context) {
			if err := l.validateUpTo(ctx, skipped); err != nil {
				env.Fail(errors.Join(err, saved.folder.Discard())) // so that the next start refuses
			}
		})
	}
	return l, err
}

// validateUpTo reads the bucket as far as a revision. It reports a gap, or a record whose newest revision is invalid.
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
