package index

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// subjects has the lineages that name a data subject and are not erased.
type subjects struct {
	lineages map[forget.Subject]map[string]uint64 // the work.Position of each lineage, by its id
	of       map[string]forget.Subject            // by the lineage's id
}

func (s *subjects) apply(l *rules.Lineage, revision uint64) {
	subject, known := s.of[l.ID]
	switch {
	case known && l.Erased():
		delete(s.of, l.ID)
		delete(s.lineages[subject], l.ID)
		if len(s.lineages[subject]) == 0 {
			delete(s.lineages, subject)
		}
	case !known && l.DataSubject != "":
		if s.of == nil {
			s.lineages, s.of = map[forget.Subject]map[string]uint64{}, map[string]forget.Subject{}
		}
		subject = forget.DataSubject(l.DataSubject)
		if s.lineages[subject] == nil {
			s.lineages[subject] = map[string]uint64{}
		}
		s.of[l.ID], s.lineages[subject][l.ID] = subject, work.Position(revision, !l.Finished())
	case known:
		s.lineages[subject][l.ID] = work.Position(s.lineages[subject][l.ID], !l.Finished())
	}
}

// About returns the lineages that have a data subject and whose cursors are above after, in the order of a search.
func (x *Index) About(subject forget.Subject, after uint64) (matches []rows.Match) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, position := range x.subjects.lineages[subject] {
		if position > after {
			matches = append(matches, rows.Match{ID: id, Cursor: position})
		}
	}
	slices.SortFunc(matches, func(a, b rows.Match) int { return cmp.Compare(a.Cursor, b.Cursor) })
	return matches
}
