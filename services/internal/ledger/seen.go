package ledger

import (
	"hash/maphash"
	"sync"
)

// seen is the newest revision that the index has been given of each record, by a
// hash of its id that nobody outside this process can predict.
type seen struct {
	mu     sync.Mutex
	newest map[uint64]uint64
}

var seenSeed = maphash.MakeSeed()

// add reports whether id is new.
func (s *seen) add(id string, revision uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.newest)
	s.newest[maphash.String(seenSeed, id)] = revision
	return len(s.newest) > before
}

// revision is 0 for a record that the index has not been given.
func (s *seen) revision(id string) uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.newest[maphash.String(seenSeed, id)]
}
