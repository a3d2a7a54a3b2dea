package ledger

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
)

// Milestone identifies a revision that stored one of the events in [Summarizer.Milestones]. An index learns of every
// milestone, even if it does not receive that revision's state, and can later read it with [Ledger.Revision].
type Milestone struct {
	Revision uint64
	AtMS     int64 // the time of the change, in Unix milliseconds
}

// milestoneEvents lists the types of event that make a revision a milestone.
type milestoneEvents []contracts.EventType

// mayBeIn reports whether a stored revision may be a milestone. It spares a replay from decoding most other revisions.
func (m milestoneEvents) mayBeIn(stored value) bool {
	return slices.ContainsFunc(m, func(t contracts.EventType) bool { return bytes.Contains(stored.data, []byte(t)) })
}

func (m milestoneEvents) areIn(effects []effect) bool {
	return slices.ContainsFunc(effects, func(e effect) bool { return e.Event != nil && slices.Contains(m, e.Event.Type) })
}

// milestonesOf returns the milestones among r and the revisions that it replaces, oldest first. e is r decoded.
func (l *Ledger[S]) milestonesOf(r revision, e *envelope[S]) (found []Milestone, _ error) {
	for _, stored := range r.replaced {
		earlier, err := decodeEnvelope[struct{}](stored.data)
		if err != nil {
			return nil, l.records.damaged(r.id(), stored.revision, err)
		}
		if l.milestones.areIn(earlier.Effects) {
			found = append(found, Milestone{stored.revision, earlier.At.UnixMilli()})
		}
	}
	if l.milestones.areIn(e.Effects) {
		found = append(found, Milestone{r.revision, e.At.UnixMilli()})
	}
	return found, nil
}

// Revision returns the state and the events that a record's revision stored. It fails if the bucket lacks that revision.
func (l *Ledger[S]) Revision(ctx context.Context, revision uint64) (state S, _ []contracts.Event, _ error) {
	b := l.records
	stored, err := b.at(ctx, revision)
	if err != nil {
		return state, nil, err
	} else if stored.revision == 0 {
		return state, nil, fmt.Errorf("bucket %s lacks revision %d; if this persists, %s", b.name, revision, restoreAdvice)
	}
	e, err := decode[S](stored.data)
	if err != nil {
		return state, nil, fmt.Errorf("revision %d of bucket %s is invalid: %w; %s", revision, b.name, err, restoreAdvice)
	}
	return e.State, e.events(l.env.Name), nil
}
