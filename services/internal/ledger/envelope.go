package ledger

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// format is the version of the storage format that this code writes. Raise it when older code would
// misread a record, and keep reading every older version.
//
// Format 2 adds rule sets, tombstones and packed values. Code that reads only format 1 would ignore a principal's
// rule set, and so let it choose its own approvers, and would use a retired key again.
const format = 2

// ErrNewerFormat is the error for a value that a later release wrote.
var ErrNewerFormat = errors.New("it is in a newer format than this release reads")

func checkFormat(stored int) error {
	switch {
	case stored > format:
		return fmt.Errorf("%w (%d, not %d)", ErrNewerFormat, stored, format)
	case stored < 1:
		return errors.New("it names no format")
	}
	return nil
}

// envelope is the stored value of one revision of a record.
type envelope[S any] struct {
	Format int       `json:"format"`
	Op     string    `json:"op"` // random for each attempt, and shared by the records of one change
	At     time.Time `json:"at"`
	State  S         `json:"state"`

	Held bool `json:"held,omitzero"`
	// Restated means that the revision begins or ends a hold, and leaves the state unchanged.
	Restated bool `json:"restated,omitzero"`

	Effects []effect `json:"effects,omitempty"`

	// Trace is the traceparent for work that follows from the change, if the change was traced.
	Trace string `json:"trace,omitzero"`
}

// effect is a record.Effect with its position among the effects of its change.
type effect struct {
	N int `json:"n"`
	record.Effect
}

func decodeEnvelope[S any](data []byte) (envelope[S], error) {
	var e envelope[S]
	if err := json.Unmarshal(data, &e); err != nil {
		// A newer format may not fit S at all. Report the newer format in that case, and not
		// damage.
		var version struct {
			Format int `json:"format"`
		}
		if json.Unmarshal(data, &version) == nil && version.Format > format {
			return e, checkFormat(version.Format)
		}
		// The decoder's own message may quote what is stored, which must not be logged.
		if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
			return e, fmt.Errorf("it has a wrong value at %q", semantic.JSONPointer)
		}
		return e, errors.New("it is not JSON")
	}
	return e, checkFormat(e.Format)
}

func decode[S State](data []byte) (envelope[S], error) {
	e, err := decodeEnvelope[S](data)
	if err == nil {
		err = e.State.Validate()
	}
	return e, err
}

// events returns the public events among the revision's effects.
func (e envelope[S]) events(service string) (events []contracts.Event) {
	for _, effect := range e.Effects {
		if effect.Event != nil {
			events = append(events, cloudEvent(service, e.Op, e.At, effect))
		}
	}
	return events
}

// cloudEvent builds the published form of a stored event. Every field comes from the record, so the
// result is the same whenever it is built.
func cloudEvent(service, op string, at time.Time, e effect) contracts.Event {
	return contracts.Event{
		SpecVersion: "1.0", ID: op + "-" + strconv.Itoa(e.N), Source: "/countersign/" + service,
		Type: e.Event.Type, Subject: e.Event.Subject, Time: at,
		DataContentType: "application/json", Data: e.Event.Data,
	}
}
