package ledger

import (
	"hash/maphash"
	"sync"
)

// latestRevisions is the newest revision that the index has been given of each record, by a
// hash of its id that nobody outside this process can predict.
type latestRevisions struct {
	mu     sync.Mutex
	newest map[uint64]uint64
}

var latestSeed = maphash.MakeSeed()

// add reports whether id is new.
func (s *latestRevisions) add(id string, revision uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.newest)
	s.newest[maphash.String(latestSeed, id)] = revision
	return len(s.newest) > before
}

// revision is 0 for a record that the index has not been given.
func (s *latestRevisions) revision(id string) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newest[maphash.String(latestSeed, id)]
}
