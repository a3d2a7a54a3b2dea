//go:build chaos

package chaos

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/countersign/countersign/contracts"
)

// move is a call on a request, or its expiry.
type move struct {
	verb string
	by   string // the operator, or the key of a resumption
}

// told is the answer to a move.
type told struct {
	code  contracts.Code
	state contracts.State

	whole   bool // the answer was the request, and so shows what follows
	voters  uint
	resumed bool
}

// modelState is the state of a request as the documentation describes it. It shares no code with the rules.
type modelState struct {
	state   contracts.State
	voters  uint
	decider string // who rejected it
	takenBy string
}

func voter(name string) uint { return 1 << (slices.Index(operators, name) + 1) }

// porcupineModel is for Porcupine, which looks for an order of the moves that agrees with
// the times of the calls, and in which each gets the answer that it got.
func porcupineModel(quorum int) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return modelState{state: contracts.StatePending} },
		Step: func(state, input, output any) (bool, any) {
			next, want := state.(modelState).after(input.(move), quorum)
			return output == nil || output == want, next
		},
	}
}

func (s modelState) after(m move, quorum int) (modelState, told) {
	pending := s.state == contracts.StatePending
	switch {
	case m.verb == "resume" && pending:
		return s, told{code: contracts.NotResolved}
	case m.verb == "resume" && s.takenBy != "" && s.takenBy != m.by:
		return s, told{code: contracts.AlreadyResumed}
	case m.verb == "resume":
		s.takenBy = m.by
		return s, told{state: s.state}
	case m.verb == "read", s.repeatedBy(m):
	case s.state == contracts.StateExpired:
		return s, told{code: contracts.Expired}
	case !pending:
		return s, told{code: contracts.AlreadyResolved}
	case m.verb == "expire":
		s.state = contracts.StateExpired
	case m.verb == "cancel":
		s.state = contracts.StateCancelled
	case m.verb == "reject":
		s.state, s.decider, s.voters = contracts.StateRejected, m.by, s.voters|voter(m.by)
	default:
		if s.voters |= voter(m.by); bits.OnesCount(s.voters) == quorum {
			s.state = contracts.StateApproved
		}
	}
	return s, told{state: s.state, whole: true, voters: s.voters, resumed: s.takenBy != ""}
}

// repeatedBy reports whether m is what resolved the request.
func (s modelState) repeatedBy(m move) bool {
	return (m.verb == "cancel" && s.state == contracts.StateCancelled) ||
		(m.verb == "reject" && s.decider == m.by) ||
		(m.verb == "approve" && s.state == contracts.StateApproved && s.voters&voter(m.by) != 0)
}

// unanswered is a move that may take effect at any time from then on, or never.
func unanswered(m move, from int64) porcupine.Operation {
	return porcupine.Operation{Input: m, Call: from, Return: math.MaxInt64}
}

var epoch = time.Now()

// instant is t on the monotonic clock.
func instant(t time.Time) int64 { return int64(t.Sub(epoch)) }

func transcript(history []porcupine.Operation) string {
	var text strings.Builder
	for _, op := range history {
		if fmt.Fprintf(&text, "\n  %v from %v", op.Input, time.Duration(op.Call)); op.Output != nil {
			fmt.Fprintf(&text, " to %v: %+v", time.Duration(op.Return), op.Output)
		}
	}
	return text.String()
}
