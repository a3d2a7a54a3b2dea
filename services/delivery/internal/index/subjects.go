package index

import (
	"crypto/sha256"
	"slices"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/forget"
)

// subjects finds what an erasure covers. It has hashes in place of names, to save memory.
type subjects struct {
	// obligations lists the obligations of each subject, slot and upload. Those of an obligation's own subject are
	// the ones that have its words. A list may have an id twice, and keeps the ids that are in erased.
	obligations map[hashed][]ulid.ULID
	erased      map[ulid.ULID]struct{}
	open        map[string]struct{} // the obligations that have not ended

	uploads sets // the ids of the uploads that are not erased, by their owner and their first part
}

type hashed [16]byte

func hash[S ~string](s S) hashed {
	sum := sha256.Sum256([]byte(s))
	return hashed(sum[:])
}

func newSubjects() subjects {
	return subjects{obligations: map[hashed][]ulid.ULID{}, erased: map[ulid.ULID]struct{}{}, open: map[string]struct{}{}, uploads: sets{}}
}

func (s *subjects) add(key hashed, obligation string) {
	id, err := ulid.Parse(obligation)
	if list := s.obligations[key]; err == nil && (len(list) == 0 || list[len(list)-1] != id) {
		s.obligations[key] = append(list, id)
	}
}

// apply indexes a revision of an obligation. filed is true if the revision has a new signal or a new draft.
func (s *subjects) apply(o *rules.Obligation, filed bool) {
	if o.Ended() {
		delete(s.open, o.ID)
	} else {
		s.open[o.ID] = struct{}{}
	}
	if o.IsErased() {
		s.erased[ulid.MustParse(o.ID)] = struct{}{}
		return
	}
	if o.CopyID != "" {
		s.add(hash(forget.Record(o.CopyID)), o.ID)
	}
	if !filed {
		return
	}
	for _, subject := range o.Subjects() {
		s.add(hash(subject), o.ID)
	}
	for _, source := range o.Sources {
		s.add(hash(forget.Record(source)), o.ID)
	}
	if o.SlotID != "" {
		s.add(hash(o.SlotID), o.ID)
	}
}

func (s *subjects) applyFiling(f *rules.Filing) {
	for _, id := range f.Uploads {
		s.add(hash(rules.UploadKey(id)), f.ObligationID)
	}
}

func familyOf(u *rules.Upload) string { return u.Owner + "\n" + u.Parts[0] }

func (s *subjects) applyUpload(u *rules.Upload) {
	s.uploads.set(familyOf(u), u.ID(), u.Usable() != nil)
}

// About returns the ids of the obligations that have a subject, or that have the words of one of those, in no
// particular order. It leaves out those that are erased, but still finds others through them, because a large erasure
// takes several calls.
func (x *Index) About(subject forget.Subject) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	seen := map[ulid.ULID]bool{}
	for next := slices.Clone(x.subjects.obligations[hash(subject)]); len(next) > 0; next = next[1:] {
		id := next[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		next = append(next, x.subjects.obligations[hash(forget.Record(id.String()))]...)
		if _, erased := x.subjects.erased[id]; !erased {
			ids = append(ids, id.String())
		}
	}
	return ids
}

// IsOpen reports whether an id is that of an obligation that has not ended.
func (x *Index) IsOpen(id string) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	_, open := x.subjects.open[id]
	return open
}

// InUse reports whether the slot or upload with the given key belongs to an obligation that is neither erased nor
// among those in except.
func (x *Index) InUse(key string, except map[string]bool) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.ContainsFunc(x.subjects.obligations[hash(key)], func(id ulid.ULID) bool {
		_, erased := x.subjects.erased[id]
		return !erased && !except[id.String()]
	})
}

// UploadsLike returns the ids of the uploads of u's owner that begin with the same part as u, and are not erased.
func (x *Index) UploadsLike(u *rules.Upload) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id := range x.subjects.uploads[familyOf(u)] {
		ids = append(ids, id)
	}
	return ids
}
