package index

import (
	"cmp"
	"crypto/sha256"
	"math"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
)

// subjectTagSize is the size of the hash by which the index knows a subject. Two subjects may have the same
// tag, so a caller must still compare those of the record.
const subjectTagSize = 8

// subjectTags returns the tags of the subjects, one after another.
func subjectTags(subjects ...forget.Subject) (tags string) {
	for _, subject := range subjects {
		sum := sha256.Sum256([]byte(subject))
		tags += string(sum[:subjectTagSize])
	}
	return tags
}

// withSubjects describes a request or a run that has subjects.
type withSubjects struct {
	tags string
	run  ulid.ULID
	born uint64
	open bool // the record has a run that has not finished
}

// mayRelease reports whether the summary has a run that has not ended, and is not that of a refused request.
func (s *Summary) mayRelease() bool {
	refused := s.Request.State == contracts.StateRejected || s.Request.State == contracts.StateChangesRequested
	return s.Run.State != "" && !s.Run.Ended && !refused
}

// applyForgetting keeps track of the subjects of records, of the erasures and of the legal holds.
func (x *Index) applyForgetting(s *Summary, born uint64) {
	id := s.Request.ID
	if s.Request.State == "" {
		id = s.Run.ID
	}
	if s.Subjects != "" {
		x.subjects[id] = withSubjects{tags: s.Subjects, run: cmp.Or(s.Run.ID, s.Request.RunID), born: cmp.Or(born, x.subjects[id].born), open: s.mayRelease()}
	} else {
		delete(x.subjects, id)
	}
	if s.Erasure != "" && born > 0 {
		x.erasures.Add(ulid.MustParse(s.Erasure), born)
		x.erasures.Set(ulid.MustParse(s.Erasure), struct{}{}, true)
		service.Notify(x.erasureAdded)
	}
	if s.LegalHold != "" {
		if born > 0 {
			x.legalHolds.Add(ulid.MustParse(s.LegalHold), born)
		}
		x.legalHolds.Set(ulid.MustParse(s.LegalHold), !s.Released, s.Released)
	}
}

// MayBeAbout returns the ids of the requests and runs that may have the subject. Those whose runs have not finished come
// first. The others follow newest first, because a recent one may have a proof or a grant that can still be used.
func (x *Index) MayBeAbout(subject forget.Subject) (ids []string) {
	wanted := subjectTags(subject)
	var found []rows.Match
	x.mu.Lock()
	for id, a := range x.subjects {
		for tags := a.tags; tags != ""; tags = tags[subjectTagSize:] {
			if tags[:subjectTagSize] == wanted {
				_, counted := x.capacity.byRun[a.run]
				found = append(found, rows.Match{ID: id.String(), Cursor: work.Position(math.MaxInt64-a.born, a.open || counted)})
				break
			}
		}
	}
	x.mu.Unlock()
	slices.SortFunc(found, func(a, b rows.Match) int { return cmp.Compare(a.Cursor, b.Cursor) })
	for _, match := range found {
		ids = append(ids, match.ID)
	}
	return ids
}

// RequestsOfRuns returns the ids of every request of the given runs, oldest first.
func (x *Index) RequestsOfRuns(runs []string) (ids []string) {
	wanted := map[ulid.ULID]bool{}
	for _, run := range runs {
		wanted[ulid.MustParse(run)] = true
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, match := range slices.Backward(x.requests.Find(rows.Everything, func(r *row) bool { return wanted[r.run] })) {
		ids = append(ids, match.ID)
	}
	return ids
}

// Erasures returns the newest erasures in w.
func (x *Index) Erasures(w rows.Window) []rows.Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.erasures.Find(w, func(*struct{}) bool { return true })
}

// ErasureAdded returns a channel that is notified when the index has seen another erasure.
func (x *Index) ErasureAdded() <-chan struct{} { return x.erasureAdded }

// LegalHolds returns the newest legal holds in w that are in force.
func (x *Index) LegalHolds(w rows.Window) []rows.Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.legalHolds.Find(w, func(inForce *bool) bool { return *inForce })
}
