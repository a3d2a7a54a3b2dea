package ledger

import (
	"bytes"
	"sync"
)

// ownWrites keeps each value that this replica writes, beside what it was encoded from, until
// the follower has read it back. The same bytes then need no decoding.
type ownWrites[S any] struct {
	mu     sync.Mutex
	values map[string]encoded[S] // by record
}

type encoded[S any] struct {
	from envelope[S]
	data []byte
}

func (s *ownWrites[S]) keep(id string, from envelope[S], data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.values == nil {
		s.values = map[string]encoded[S]{}
	}
	s.values[id] = encoded[S]{from, data}
}

func (s *ownWrites[S]) match(id string, data []byte) (_ envelope[S], found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v, ok := s.values[id]; ok && bytes.Equal(v.data, data) {
		return v.from, true
	}
	return envelope[S]{}, false
}

func (s *ownWrites[S]) forget(id string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes.Equal(s.values[id].data, data) {
		delete(s.values, id)
	}
}
