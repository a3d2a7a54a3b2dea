package maintenance

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/services/internal/compaction"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
)

// ExportAudit writes all history to w, signed with the data folder's key. Each service's
// events keep their order, and the services are merged by time.
func ExportAudit(ctx context.Context, cfg Config, w io.Writer, progress Progress) (_ audit.Summary, err error) {
	s, err := readStore(ctx, cfg)
	if err != nil {
		return audit.Summary{}, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	ctx, finish := s.whileAnswering(ctx)
	defer func() { err = finish(err) }()
	key, err := cfg.Dir.AuditKey()
	if err != nil {
		return audit.Summary{}, err
	}
	exports, total, err := s.export(ctx)
	if err != nil {
		return audit.Summary{}, err
	}
	mask, err := compaction.NewMask(ctx, sourcesOf(exports))
	if err != nil {
		return audit.Summary{}, err
	}
	var done uint64
	var sources []*source
	// Take the services in reverse order, so that a decision precedes its consequences when their
	// times are equal.
	for _, c := range slices.Backward(exports) {
		stored := c.entries(ctx, mask, func() { done++; progress(done, total) })
		for _, entries := range []iter.Seq2[audit.Entry, error]{stored, c.retiredEntries(ctx)} {
			next, stop := iter.Pull2(entries)
			defer stop()
			sources = append(sources, &source{next: next})
		}
	}
	out := audit.NewWriter(w)
	if err := merge(sources, out); err != nil {
		return audit.Summary{}, err
	}
	return out.Close(key, s.cfg.Clock.Now())
}

// source iterates over one service's entries. head is the next entry.
type source struct {
	next func() (audit.Entry, error, bool)
	head audit.Entry
	more bool
}

func (s *source) advance() (err error) {
	s.head, err, s.more = s.next()
	return err
}

func (s *source) at() time.Time {
	if s.head.Event != nil {
		return s.head.Event.Time
	} else if s.head.Compaction != nil {
		return s.head.Compaction.At
	}
	return s.head.RestoredAt
}

func merge(sources []*source, out *audit.Writer) error {
	for _, s := range sources {
		if err := s.advance(); err != nil {
			return err
		}
	}
	for {
		sources = slices.DeleteFunc(sources, func(s *source) bool { return !s.more })
		if len(sources) == 0 {
			return nil
		}
		earliest := slices.MinFunc(sources, func(a, b *source) int { return a.at().Compare(b.at()) })
		if err := errors.Join(out.Add(earliest.head), earliest.advance()); err != nil {
			return err
		}
	}
}

// entries returns a service's history, and calls read after each write.
func (c serviceExport) entries(ctx context.Context, mask *compaction.Mask, read func()) iter.Seq2[audit.Entry, error] {
	return func(yield func(audit.Entry, error) bool) {
		stopped := errors.New("the caller stopped iterating")
		err := c.records.Each(ctx, func(batch []ledger.Write) error {
			for _, w := range batch {
				entries, err := c.entriesOf(ctx, mask, w)
				read()
				if err != nil {
					return err
				}
				if slices.ContainsFunc(entries, func(e audit.Entry) bool { return !yield(e, nil) }) {
					return stopped
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(audit.Entry{}, err)
		}
	}
}

func (c *serviceExport) entriesOf(ctx context.Context, mask *compaction.Mask, w ledger.Write) (entries []audit.Entry, _ error) {
	w, step, err := mask.Apply(c.source(), w)
	if err != nil {
		return nil, err
	}
	revision, err := w.Read(c.name)
	if revision.ID == "" && c.name == "identity" { // Every bucket records a restore and a compaction, but one entry is enough.
		return c.entriesOfMeta(revision.Meta), err
	}
	for i := 0; i < len(revision.Events) && err == nil; i++ {
		entry := audit.Entry{Event: &revision.Events[i], Erased: !step.ErasedAt.IsZero()}
		if c.evidence != nil {
			err = c.evidence(&entry, revision.State, func(body record.Body) ([]byte, error) { return c.bodies.Load(ctx, body) })
		}
		if entry.Erased {
			entry.Request, entry.Message = nil, nil
		}
		if step.Cleared && entry.Event.Subject == revision.ID {
			entry.Event.Subject = compaction.KeyedSubject(c.meta, revision.ID)
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// entriesOfMeta returns an entry for what is new in a write of the metadata.
func (c *serviceExport) entriesOfMeta(m ledger.Meta) (entries []audit.Entry) {
	if !m.RestoredAt.Equal(c.passed.RestoredAt) {
		entries = append(entries, audit.Entry{RestoredAt: m.RestoredAt})
	}
	if m.Compaction.Number != c.passed.Compaction.Number {
		entries = append(entries, compactionEntry(m.Compaction))
	}
	c.passed = m
	return entries
}
