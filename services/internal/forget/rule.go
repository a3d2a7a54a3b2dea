// Package forget decides what a store can do without. Each service describes its records with a [Rule], and a
// [Plan] works out from those descriptions which records a compaction keeps, which it keeps without their
// content, and which it leaves out. The package does no I/O.
package forget

import (
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Life says what may become of a record.
type Life int

const (
	// Lasting is the life of a setting or of unfinished work. The record is never removed.
	Lasting Life = iota

	// Finished is the life of work that can release nothing more. The record is retired when it is older than the
	// retention window, and its id then gets the error gone for ever.
	Finished

	// Replaceable is the life of a record that its service creates again when it needs it. The record is removed
	// when it is older than the retention window, or has been erased, and leaves no tombstone.
	Replaceable
)

// History says which of a record's earlier revisions must be kept.
type History int

const (
	// Whole keeps every revision for as long as the record is kept.
	Whole History = iota

	// Rolling removes each revision that is older than the retention window, except the newest.
	Rolling

	// Summed replaces the revisions that are older than the retention window with the states of [Rule.NewSum].
	Summed
)

// Ref names a record of any service.
type Ref struct{ Service, ID string }

// Facts is what one state of a record says about forgetting it. Apart from ErasedAt, Trimmed and Bodies, a plan uses the
// facts of the newest state. The zero Facts keeps the record as it is.
type Facts struct {
	Life    Life
	History History

	// ErasedAt is set on a state that an erasure has written. All earlier revisions of the record count as erased
	// too. A later state without ErasedAt begins the record afresh.
	ErasedAt time.Time

	// Trimmed is set on a state from which an erasure of another record has removed copies of that record's content.
	// All earlier revisions of the record pass through [Rule.Trim].
	Trimmed bool

	// ErasedFirst is set on a Replaceable record that an erasure reaches before the records that need it. If one of those
	// is not erased, the erasure has been interrupted, and a plan keeps this record as it is.
	ErasedFirst bool

	// Until is the time before which a Finished record counts as Lasting, because something that it issued can be used.
	Until time.Time

	// Needs lists the records that must stay for as long as this one does. A record that does not exist is ignored.
	Needs []Ref

	// With is like Needs, but this record must also stay for as long as any of those does.
	With []Ref

	// About is like With, but this record also counts as erased if any of those is.
	About []Ref

	// Subjects names the people whom the record is about.
	Subjects []Subject

	// Exempts is set on a legal hold. Each record that has one of these subjects or ids stays.
	Exempts []Subject

	// Traces lists further ids that get a tombstone when the record is removed, whatever its Life. A service can
	// thereby remember a fact about a record without keeping its id, because tombstones are keyed hashes.
	Traces []string

	// Sent lists the references of the messages that the record has sent. The local platform's files of those
	// messages are removed when the record is erased or removed.
	Sent []string

	// Bodies lists the hashes of the bodies that the state refers to. [Rule.Describe] need not list those of a record.Body.
	Bodies []string
}

// Rule says how a service's records are forgotten.
type Rule[S interface{ Validate() error }] struct {
	// Describe returns the facts of a state. If it is nil, every record is kept as it is.
	Describe func(id string, state *S) Facts

	// Erase returns a state without anything that an erasure removes, and must not modify its argument. It gets
	// any revision of an erased record that is not Replaceable, including one that it has returned itself. The
	// result must be valid, must refer to no stored body, and must have at as its ErasedAt, in a field whose
	// JSON name is erased_at. A Replaceable record is removed instead.
	Erase func(state S, at time.Time) S

	// Trim returns an earlier revision of a record without what it may have copied from another, and must not modify its
	// argument. It is needed only if Describe sets [Facts.Trimmed].
	Trim func(state S) S

	// Decisions lists the types of event that the audit trail keeps when their revision is removed.
	Decisions []contracts.EventType

	// NewSum returns an empty sum for a record whose History is Summed.
	NewSum func() Sum[S]
}

// Sum adds up the oldest revisions of one record.
type Sum[S any] interface {
	// Add takes the next revision.
	Add(S)
	// States returns at least one state. Together they must mean the same to the service as all that were added.
	States() []S
}

// Rules is a [Rule] that works on stored states, for a caller that does not know their type.
type Rules interface {
	FactsOf(id string, state []byte) (Facts, error)
	Hidden(state []byte, step Step) ([]byte, error)
	DecisionTypes() []contracts.EventType
	Summer() Summer
}

// Summer is a [Sum] of stored states.
type Summer interface {
	Add(state []byte) error
	States() ([][]byte, error)
}

func decode[S interface{ Validate() error }](state []byte) (s S, _ error) {
	if json.Unmarshal(state, &s) != nil {
		return s, errors.New("it cannot be read") // the decoder's error may quote stored content
	}
	return s, s.Validate()
}

// FactsOf returns the facts of a stored state, with all of its bodies. It fails if the state is invalid.
func (r Rule[S]) FactsOf(id string, state []byte) (facts Facts, _ error) {
	s, err := decode[S](state)
	if err != nil {
		return facts, err
	}
	if r.Describe != nil {
		facts = r.Describe(id, &s)
	}
	facts.Bodies = append(slices.Clip(facts.Bodies), record.BodySums(&s)...)
	return facts, nil
}

// Hidden returns a stored state without what a step hides.
func (r Rule[S]) Hidden(state []byte, step Step) ([]byte, error) {
	s, err := decode[S](state)
	if err != nil {
		return nil, err
	} else if step.Trimmed {
		return encode(r.Trim(s))
	}
	s = r.Erase(s, step.ErasedAt)
	if len(record.BodySums(&s)) > 0 {
		return nil, errors.New("it would still refer to a body")
	}
	return encode(s)
}

func encode[S interface{ Validate() error }](s S) ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return json.Marshal(&s)
}

// DecisionTypes returns the rule's Decisions.
func (r Rule[S]) DecisionTypes() []contracts.EventType { return r.Decisions }

// Summer returns an empty sum.
func (r Rule[S]) Summer() Summer { return summer[S]{r.NewSum()} }

type summer[S interface{ Validate() error }] struct{ sum Sum[S] }

func (s summer[S]) Add(state []byte) error {
	decoded, err := decode[S](state)
	if err == nil {
		s.sum.Add(decoded)
	}
	return err
}

func (s summer[S]) States() (states [][]byte, _ error) {
	for _, state := range s.sum.States() {
		data, err := encode(state)
		if err != nil {
			return nil, err
		}
		states = append(states, data)
	}
	return states, nil
}
