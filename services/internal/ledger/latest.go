package ledger

import (
	"hash/maphash"
	"sync"
)

// latestRevisions maps each record to the newest revision that the index has received. To save
// memory, the key is a hash of the record's id. The hash has a random seed, so that callers cannot
// cause collisions.
type latestRevisions struct {
	mu     sync.Mutex
	newest map[uint64]uint64
}

var latestSeed = maphash.MakeSeed()

// add records a revision, and reports whether the record was unknown until now.
func (s *latestRevisions) add(id string, revision uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.newest)
	s.newest[maphash.String(latestSeed, id)] = revision
	return len(s.newest) > before
}

// revision returns the record's newest revision, or 0 if the index has not received the record.
func (s *latestRevisions) revision(id string) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newest[maphash.String(latestSeed, id)]
}
