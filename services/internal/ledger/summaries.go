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

// unsavedWindows may wait for the disk. The follower never does: one more is not saved.
const unsavedWindows = 8

func endsWindow(after, last uint64) bool { return last/windowSize > after/windowSize }

// writeRef is a write. Its operation's id is random, so it also stands for all that came before.
type writeRef struct {
	Revision uint64
	Op       string
}

// summaryHeader starts a file. The entries follow it.
type summaryHeader struct {
	Kind        string
	After, Last writeRef
}

type summaryFile[T any] struct {
	summaryHeader
	entries []Entry[T]
}

// summaries reads and writes the files.
type summaries[T any] struct {
	env    *service.Env
	folder datadir.Summaries
	kind   string
	ended  chan summaryFile[T]

	// The window that has not ended yet, with the newest entry of each record. It is the follower's.
	window  summaryHeader
	entries newest[Entry[T]]
}

// load passes on the files that lead, without a break, from the bucket's start to one of its writes.
func (s *summaries[T]) load(ctx context.Context, records *bucket, apply func([]Entry[T])) error {
	var files []*gob.Decoder
	var reached writeRef
	for {
		var head summaryHeader
		file := gob.NewDecoder(bytes.NewReader(s.folder.Read(reached.Revision)))
		if file.Decode(&head) != nil || head.Kind != s.kind || head.After != reached || head.Last.Revision > records.lastAtOpen {
			break
		}
		files, reached = append(files, file), head.Last
	}
	if ours, err := records.contains(ctx, reached); err != nil {
		return err
	} else if !ours {
		_ = s.folder.Discard() // what stays is never used, and a save reports the cause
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
		s.entries.put(e.ID, e, func(older, newer Entry[T]) Entry[T] {
			newer.Born = older.Born
			return newer
		})
		if e.Revision > s.window.Last.Revision {
			s.window.Last = writeRef{e.Revision, e.op}
		}
	}
	if endsWindow(s.window.After.Revision, s.window.Last.Revision) {
		s.window.Kind = s.kind
		select {
		case s.ended <- summaryFile[T]{s.window, s.entries.values}:
		default:
		}
		s.window, s.entries = summaryHeader{After: s.window.Last}, newest[Entry[T]]{}
	}
}

// saveWindows saves windows until ctx ends, and then those that still wait.
func (s *summaries[T]) saveWindows(ctx context.Context) {
	for failing := false; ctx.Err() == nil || len(s.ended) > 0; {
		select {
		case f := <-s.ended:
			err := s.save(f)
			if err != nil && !failing {
				s.env.Log.WithError(err).Warn("cannot keep summaries of the records, so the next start will be slower")
			}
			failing = err != nil
		case <-ctx.Done():
		}
	}
}

func (s *summaries[T]) save(f summaryFile[T]) error {
	var data bytes.Buffer
	file := gob.NewEncoder(&data)
	if err := errors.Join(file.Encode(f.summaryHeader), file.Encode(f.entries)); err != nil {
		return err
	}
	return s.folder.Save(f.After.Revision, data.Bytes())
}
