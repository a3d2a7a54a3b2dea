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

	uploads sets // the ids of the uploads that are not erased, by their owner and their first part
}

type hashed [16]byte

func hash[S ~string](s S) hashed {
	sum := sha256.Sum256([]byte(s))
	return hashed(sum[:])
}

func newSubjects() subjects {
	return subjects{obligations: map[hashed][]ulid.ULID{}, erased: map[ulid.ULID]struct{}{}, uploads: sets{}}
}

func (s *subjects) add(key hashed, obligation string) {
	id, err := ulid.Parse(obligation)
	if list := s.obligations[key]; err == nil && (len(list) == 0 || list[len(list)-1] != id) {
		s.obligations[key] = append(list, id)
	}
}

// apply indexes a revision of an obligation. filed is true if the revision has a new signal or a new draft.
func (s *subjects) apply(o *rules.Obligation, filed bool) {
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

// of returns the obligations under a key that are not erased.
func (s *subjects) of(key hashed) (ids []string) {
	for _, id := range s.obligations[key] {
		if _, erased := s.erased[id]; !erased {
			ids = append(ids, id.String())
		}
	}
	return ids
}

// About returns the ids of the obligations that have a subject, or that have the words of one of those, in no
// particular order. It leaves out those that are erased.
func (x *Index) About(subject forget.Subject) (ids []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	seen := map[string]bool{}
	for next := x.subjects.of(hash(subject)); len(next) > 0; next = next[1:] {
		if id := next[0]; !seen[id] {
			seen[id] = true
			ids, next = append(ids, id), append(next, x.subjects.of(hash(forget.Record(id)))...)
		}
	}
	return ids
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
