package simulation

import (
	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/services/internal/record"
)

// Record is what a service stores under one key.
type Record interface {
	ID() string
	Validate() error
}

// Store stands in for a service's ledger. Like the ledger, it stores records as JSON, and refuses
// invalid ones.
type Store[R Record] struct {
	world           *World
	records, bodies map[string][]byte
}

// NewStore returns an empty store.
func NewStore[R Record](w *World) Store[R] {
	return Store[R]{w, map[string][]byte{}, map[string][]byte{}}
}

// Get returns a record, or the zero R.
func (s Store[R]) Get(id string) R { return Decode[R](s.world, s.records[id]) }

// Load returns a body's bytes.
func (s Store[R]) Load(b record.Body) []byte {
	if b.SHA256 == "" {
		return b.Inline
	}
	return s.bodies[b.SHA256]
}

// Put stores a change.
func (s Store[R]) Put(records []R, bodies []record.Body) {
	for _, r := range records {
		s.world.Must(r.Validate())
		data, err := json.Marshal(r)
		s.world.Must(err)
		s.records[r.ID()] = data
	}
	for _, b := range bodies {
		if raw := b.Unstored(); raw != nil {
			s.bodies[b.SHA256] = raw
		}
	}
}
