package ledger

import (
	"bytes"
	"sync"
)

// ownWrites remembers each value that this replica has written, both encoded and decoded, until the
// follower reads it back. The follower can then skip decoding it.
type ownWrites[S any] struct {
	mu     sync.Mutex
	values map[string]encoded[S] // by record id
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
