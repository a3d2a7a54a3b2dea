package command

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
	"github.com/countersign/countersign/services/internal/quota"
)

// Handler implements an operation. It is called only with valid input, and only if the caller's
// kind may use the operation. To refuse the call, it returns a *contracts.Problem. Any other error
// is treated as a fault.
type Handler[In, Out any] func(ctx context.Context, caller contracts.Principal, in In) (Out, error)

// Option changes how an operation is served.
type Option int

const (
	// FreshCaller reads the caller's principal from the leader and not from a cache. Use it for
	// operations that release something, or that depend on the caller's roles or other changeable
	// fields.
	FreshCaller Option = iota
	// Stores refuses the call when the caller is at its storage limit or the disk is nearly full, and
	// counts what the call writes against the caller. Operations that end work do not use it, so that the work of a principal at its
	// limit can still be stopped.
	Stores
	// Waits extends the operation's timeout by a minute, for operations that take wait_ms.
	Waits
)

// Handle adds an operation to s. Call it before Listen.
func Handle[In, Out any](s *Server, op contracts.Op[In, Out], handler Handler[In, Out], options ...Option) {
	input, handler := schema.OnDemand(op.Operation), paged(s, handler)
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
		s.directory.NoteUse(caller.Name)
		if err := op.CheckKind(caller); err != nil {
			return nil, err
		}
		var in In
		if err := input().Decode(c.msg.Data, &in); err != nil {
			return nil, err
		}
		if stores {
			if err := cmp.Or(s.env.Storage.Check(caller.Name), s.env.CheckDiskSpace()); err != nil {
				return nil, err
			}
			ctx = quota.PaidBy(ctx, caller.Name)
		}
		if canLoseTeams(caller) {
			c.member = &caller
		}
		out, err := handler(ctx, caller, in)
		if c.asleep > 0 && c.member != nil {
			err = cmp.Or(checkTeamsKept(ctx, caller, s.directory.Current), err)
		}
		return out, err
	}
	s.verbs[op.Verb] = &endpoint{name: op.Service + "." + op.Verb, timeout: timeout, agents: op.Allows(contracts.Agent), run: run}
}
