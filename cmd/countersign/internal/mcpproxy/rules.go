package mcpproxy

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

// errAllowed means that a call needs no approval, and is forwarded as the client wrote it.
var errAllowed = errors.New("the rules allow the call")

// judge returns nil if the call needs a person, errAllowed if it does not, and otherwise why it is denied.
func (c *call) judge(rules *toolrules.Rules) error {
	c.rules, c.verdict = rules, rules.Judge(c.Call)
	switch c.verdict.Ruling {
	case toolrules.Allow:
		return errAllowed
	case toolrules.Ask:
		return nil
	}
	return errors.New(c.verdict.Reason)
}

// serverRules returns the principal's current rule set.
func (p *proxy) serverRules(ctx context.Context) (*toolrules.Rules, error) {
	return retry(ctx, p.store, func(c *client.Client, ctx context.Context, _ any) (*toolrules.Rules, error) {
		return gate.BoundRules(ctx, c)
	}, nil)
}

// refuseApproval returns the answer to a call whose approval cannot be used, or nil. It cancels the request's run,
// so that the request shows the reason and does not read as resumed.
func (p *proxy) refuseApproval(ctx context.Context, c *call, rules *toolrules.Rules, r *contracts.Request) *message {
	if !r.ResumedAt.IsZero() {
		return nil
	}
	_, why := p.checkOutcome(c, rules, r, gate.Preview(r))
	if why == nil {
		return nil
	}
	cancel := contracts.CancelInput{ID: r.ID, Reason: fmt.Sprintf("the proxy did not let the call run: %.1000v", why)}
	_, _ = retry(ctx, p.store, (*client.Client).CancelRun, cancel) // If this fails, the next identical call is refused in the same way.
	return notRun(why)
}

// checkOutcome returns the call that may run, or the reason why none may. If the rules are from a file, an
// approved call must also pass its current version, so a change to the file can only stop the call.
func (p *proxy) checkOutcome(c *call, rules *toolrules.Rules, r *contracts.Request, out *contracts.Resumption) (none toolrules.Release, _ error) {
	switch {
	case out.Outcome == contracts.StateExpired && p.store.failedSince(r.CreatedAt):
		return none, fmt.Errorf("request %s expired, and the Countersign server could not be reached for some of that time; "+
			"tell the user before you try again", r.ID)
	case out.Outcome != contracts.StateApproved:
		return none, toolrules.NotApproved(out)
	case !c.Unrooted && p.serverRoot() == "":
		return none, errors.New("the client changed the MCP server's roots while it waited; call again to get a new approval")
	}
	approved, err := rules.Release(c.Call, out)
	if err != nil {
		return none, err
	}
	if p.Rules != nil {
		current, err := p.CurrentRules()
		if err != nil {
			return none, fmt.Errorf("it was approved, but the rules can no longer be read, so tell the user: %w", err)
		} else if _, err := current.Release(c.Call, out); err != nil {
			return none, fmt.Errorf("the rules have changed, and %w", err)
		}
	}
	if approved.Edited {
		if err := p.tools.check(c.Tool, approved.Arguments); err != nil {
			return none, fmt.Errorf("the approver edited its arguments, and they %w; tell the user", err)
		}
	}
	return approved, nil
}
