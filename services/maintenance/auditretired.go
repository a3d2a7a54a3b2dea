package maintenance

import (
	"context"
	"iter"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/retired"
)

// compactionEntry returns the audit entry for a store's last compaction.
func compactionEntry(c ledger.Compaction) audit.Entry {
	entry := audit.Compaction{At: c.At, RetiredBefore: c.RetiredBefore}
	for _, k := range storedServices {
		entry.Keeps = append(entry.Keeps, k.forgetting.DecisionTypes()...)
	}
	return audit.Entry{Compaction: &entry}
}

// retiredEntries returns the decisions that a service has kept of its retired records, in the order of their times.
func (c *serviceExport) retiredEntries(ctx context.Context) iter.Seq2[audit.Entry, error] {
	load := func(sum string) ([]byte, error) { return c.bodies.Load(ctx, record.Body{SHA256: sum}) }
	return func(yield func(audit.Entry, error) bool) {
		index, err := retired.ReadIndex(c.meta.Compaction.Retired, load)
		pages := slices.SortedStableFunc(slices.Values(index.Decisions), func(a, b retired.Page) int { return a.From.Compare(b.From) })
		var waiting []contracts.Event // those of the pages that have been read, in order
		for err == nil && len(pages)+len(waiting) > 0 {
			if len(waiting) > 0 && (len(pages) == 0 || !waiting[0].Time.After(pages[0].From)) {
				if !yield(audit.Entry{Event: new(waiting[0]), Retired: true}, nil) {
					return
				}
				waiting = waiting[1:]
				continue
			}
			var events []contracts.Event
			events, err = pages[0].Read(load)
			waiting, pages = append(waiting, events...), pages[1:]
			slices.SortStableFunc(waiting, func(a, b contracts.Event) int { return a.Time.Compare(b.Time) })
		}
		if err != nil {
			yield(audit.Entry{}, err)
		}
	}
}
