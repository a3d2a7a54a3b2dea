// Package mend lets a salvage make a service's records agree with each other again. The service
// changes related records in one atomic batch, and cannot work on them if a part of a batch is lost.
package mend

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/services/internal/record"
)

// Fix is a change to one record.
type Fix[S any] struct {
	ID      string
	State   *S // nil if the record cannot be kept
	Effects []record.Effect

	// Reason tells an operator what was wrong and what is done about it.
	Reason string
}

// Facts is what a rule needs to know besides its service's records.
type Facts struct {
	Now time.Time

	// Answered has the ids of the requests that the service opened, and that have been resolved. It is
	// empty unless the service has lost writes.
	Answered []string
}

// Rule says how a service's records are checked and mended. Its fields are optional.
type Rule[S interface{ Validate() error }] struct {
	// Fixes gets the newest intact state of every record, and must not modify them. It returns nothing
	// for records that agree with each other.
	Fixes func(records map[string]*S, facts Facts) []Fix[S]

	// Bodies returns the hashes of the bodies that a state refers to other than with a record.Body.
	Bodies func(*S) []string
}

// Records collects the newest state of each record of a service, for a caller that does not know its types.
type Records interface {
	// Put replaces a record's state, and returns the hashes of the bodies that the state refers to. If the
	// state is invalid, Put changes nothing and returns an error.
	Put(id string, state []byte) (bodies []string, _ error)
	Remove(id string)
	Fixes(Facts) []Fix[any]
}

// NewRecords returns an empty collection that applies the rule.
func (rule Rule[S]) NewRecords() Records { return records[S]{rule, map[string]*S{}} }

type records[S interface{ Validate() error }] struct {
	rule   Rule[S]
	newest map[string]*S
}

func (r records[S]) Put(id string, state []byte) (bodies []string, _ error) {
	var s S
	if json.Unmarshal(state, &s) != nil {
		return nil, errors.New("it cannot be read") // the decoder's error may quote stored content
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	r.newest[id] = &s
	if r.rule.Bodies != nil {
		bodies = r.rule.Bodies(&s)
	}
	return append(bodies, record.BodySums(&s)...), nil
}

func (r records[S]) Remove(id string) { delete(r.newest, id) }

func (r records[S]) Fixes(facts Facts) (fixes []Fix[any]) {
	if r.rule.Fixes == nil {
		return nil
	}
	for _, f := range r.rule.Fixes(r.newest, facts) {
		fix := Fix[any]{ID: f.ID, Effects: f.Effects, Reason: f.Reason}
		if f.State != nil {
			fix.State = new(any(f.State))
		}
		fixes = append(fixes, fix)
	}
	return fixes
}
