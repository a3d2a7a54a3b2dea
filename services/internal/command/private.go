package command

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

// HandlePrivate adds an operation that another service calls on a principal's behalf. The operation
// is not served on any subject that a caller can reach, and is not part of the public API.
//
// The calling service authenticates the principal and enforces its limits, so the handler gets just
// the name. The operation therefore still works for a principal that is revoked or is sending too fast.
// Waits is the one option that applies.
func HandlePrivate[In, Out any](s *Server, op contracts.Op[In, Out], handler func(context.Context, string, In) (Out, error), options ...Option) {
	timeout, handler := Timeout, paged(s, handler)
	if slices.Contains(options, Waits) {
		timeout += time.Minute
	}
	run := func(ctx context.Context, c *call) (any, error) {
		var in In
		if json.Unmarshal(c.msg.Data, &in) != nil {
			return nil, fmt.Errorf("the input is not a valid %T", in)
		}
		return handler(ctx, c.caller, in)
	}
	s.verbs[op.Verb] = &endpoint{name: op.Service + "." + op.Verb, timeout: timeout, private: true, run: run}
}
