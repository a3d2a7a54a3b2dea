package ledger

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/service"
)

// windowSize is the revisions whose summaries go in one file. A window ends with the write
// that reaches a multiple of it, so replicas that share a folder write the same files.
const windowSize = 4096

func endsWindow(after, last uint64) bool { return last/windowSize > after/windowSize }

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
// it if one is lost. Until then, fetch refuses a record that is behind its summary.
func OpenSummarized[S State, T any](ctx context.Context, env *service.Env, by Summarizer[S, T], apply func([]Entry[T]), traits ...Trait) (*Ledger[S], error) {
	l, err := prepare[S](ctx, env, traits)
	if err != nil {
		return nil, err
	}
	saved := &summaries[T]{
		env: env, folder: env.Dir.Summaries(env.Name), kind: fmt.Sprintf("%d %d %#v", format, by.Version, Entry[T]{}), place: map[string]int{},
	}
	err = saved.load(ctx, l.records, func(entries []Entry[T]) {
		for _, e := range entries {
			l.seen.add(e.ID, e.Revision)
			l.holds.set(e.ID, e.Held)
		}
		apply(entries)
	})
	if err != nil {
		return nil, err
	}
	skipped := saved.window.After.Revision
	err = l.start(ctx, feed[S]{after: skipped, memoryless: true, apply: func(entries []Entry[S]) {
		summarized := make([]Entry[T], len(entries))
		for i, e := range entries {
			summarized[i] = Entry[T]{ID: e.ID, Revision: e.Revision, Born: e.Born, Held: e.Held, State: by.Of(e.State), op: e.op}
		}
		apply(summarized)
		saved.add(summarized)
	}})
	if err == nil && skipped > 0 {
		env.Go(func(ctx context.Context) {
			if err := l.records.checkUpTo(ctx, env, skipped); err != nil {
				env.Fail(errors.Join(err, saved.folder.Discard())) // so that the next start refuses
			}
		})
	}
	return l, err
}

// point is a write. Its operation's id is random, so it also stands for all that came before.
type point struct {
	Revision uint64
	Op       string
}

// span starts a file. The entries follow it.
type span struct {
	Kind        string
	After, Last point
}

// summaries reads and writes the files. It is not safe for concurrent use.
type summaries[T any] struct {
	env     *service.Env
	folder  datadir.Summaries
	kind    string
	failing bool

	// The window that has not ended yet, with the newest entry of each record.
	window  span
	entries []Entry[T]
	place   map[string]int
}

// load passes on the files that lead, without a break, from the bucket's start to one of its writes.
func (s *summaries[T]) load(ctx context.Context, records *bucket, apply func([]Entry[T])) error {
	var files []*gob.Decoder
	var reached point
	for {
		var head span
		file := gob.NewDecoder(bytes.NewReader(s.folder.Read(reached.Revision)))
		if file.Decode(&head) != nil || head.Kind != s.kind || head.After != reached || head.Last.Revision > records.lastAtOpen {
			break
		}
		files, reached = append(files, file), head.Last
	}
	if ours, err := records.holds(ctx, reached); err != nil {
		return err
	} else if !ours {
		s.report(s.folder.Discard())
		return nil
	}
	for i, file := range files {
		var entries []Entry[T]
		if err := file.Decode(&entries); err != nil {
			return fmt.Errorf("read the summaries: %w; remove %s, and they are made again", err, s.folder)
		}
		apply(entries)
		files[i] = nil
	}
	s.window.After = reached
	return nil
}

// add takes the entries of whole writes.
func (s *summaries[T]) add(entries []Entry[T]) {
	for _, e := range entries {
		if i, again := s.place[e.ID]; again {
			e.Born = s.entries[i].Born
			s.entries[i] = e
		} else {
			s.place[e.ID], s.entries = len(s.entries), append(s.entries, e)
		}
		if e.Revision > s.window.Last.Revision {
			s.window.Last = point{e.Revision, e.op}
		}
	}
	if endsWindow(s.window.After.Revision, s.window.Last.Revision) {
		s.report(s.save())
		s.window, s.entries, s.place = span{After: s.window.Last}, nil, map[string]int{}
	}
}

func (s *summaries[T]) save() error {
	var data bytes.Buffer
	file := gob.NewEncoder(&data)
	if err := errors.Join(file.Encode(span{s.kind, s.window.After, s.window.Last}), file.Encode(s.entries)); err != nil {
		return err
	}
	return s.folder.Save(s.window.After.Revision, data.Bytes())
}

// report logs the first of a row of failures. Nothing but time is lost by them.
func (s *summaries[T]) report(err error) {
	if err != nil && !s.failing {
		s.env.Log.WithError(err).Warn("cannot keep summaries of the records, so the next start will be slower")
	}
	s.failing = err != nil
}
