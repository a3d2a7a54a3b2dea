package command

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
)

// Handler runs an operation for a caller whose kind may use it, on valid input.
// It refuses with a *contracts.Problem; any other error is a fault.
type Handler[In, Out any] func(ctx context.Context, caller contracts.Principal, in In) (Out, error)

// Option says how an operation differs from a plain one.
type Option int

const (
	// FreshCaller operations read the caller from the leader: they release
	// something, or depend on what can change about a principal.
	FreshCaller Option = iota
	// Stores operations count against the caller's storage limit, and need room on
	// the disk. Those that end something do not, so that a principal at its limit can still be stopped.
	Stores
	// Waits operations may hold their answer for up to a minute.
	Waits
)

// Handle adds an operation to s. Call it before Listen.
func Handle[In, Out any](s *Server, op contracts.Op[In, Out], handler Handler[In, Out], options ...Option) {
	input := schema.OnDemand(op.Operation)
	lookUp, timeout, stores := s.directory.Recent, Timeout, slices.Contains(options, Stores)
	if slices.Contains(options, FreshCaller) {
		lookUp = s.directory.Current
	}
	if slices.Contains(options, Waits) {
		timeout += time.Minute
	}
	run := func(ctx context.Context, c *call) (any, error) {
		caller, err := lookUp(ctx, c.caller)
		if err != nil {
			return nil, err
		}
		if !op.Allows(caller.Kind) {
			return nil, contracts.Forbidden.Errorf("%s is of kind %s, and %s.%s is for %v", c.caller, caller.Kind, op.Service, op.Verb, op.Kinds)
		}
		var in In
		if err := input().Decode(c.msg.Data, &in); err != nil {
			return nil, err
		}
		if stores {
			if err := cmp.Or(c.quota.MayStore(), s.env.CheckDiskSpace()); err != nil {
				return nil, err
			}
		}
		out, err := handler(ctx, caller, in)
		// A filing that is refused over a claim is kept, for whoever reconciles.
		if stores && (err == nil || errors.Is(err, contracts.ClaimActive)) {
			c.quota.Stored()
		}
		return out, err
	}
	s.verbs[op.Verb] = &endpoint{name: op.Service + "." + op.Verb, timeout: timeout, agents: op.Allows(contracts.Agent), run: run}
}
