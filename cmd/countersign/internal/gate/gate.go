// Package gate has the steps that the Claude Code hook and the MCP proxy share.
package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

const (
	// rememberFor is how long a call that a person has turned down gets the same answer again.
	rememberFor = 5 * time.Minute

	// lookBack is how many of a principal's newest such requests are compared with a call.
	lookBack = 50
)

// BoundRules returns the current rules of the client's principal. If it is bound to no rule set, every call
// needs approval. The rules are not kept on disk, where the agent could change them.
func BoundRules(ctx context.Context, c *client.Client) (*toolrules.Rules, error) {
	self, err := c.Whoami(ctx)
	if err != nil {
		return nil, err
	} else if self.RuleSet == "" {
		return toolrules.None(), nil
	}
	set, err := c.GetRuleSet(ctx, contracts.GetRuleSetInput{Name: self.RuleSet})
	if err != nil {
		return nil, err
	}
	return toolrules.ParseBound(set.Name, []byte(set.Source))
}

// EarlierAnswer returns the answer that a person has just given to the same call, if they rejected it or asked
// for changes. It is written for the model to read, and is "" if there is none.
func EarlierAnswer(ctx context.Context, c *client.Client, call toolrules.Call) (string, error) {
	title := call.Title()
	for _, state := range []contracts.State{contracts.StateRejected, contracts.StateChangesRequested} {
		page, err := c.List(ctx, contracts.ListInput{State: state, Limit: lookBack})
		if err != nil {
			return "", err
		}
		for _, item := range page.Items {
			if item.Requester != c.Name() || time.Since(item.ResolvedAt) >= rememberFor || item.Title != title {
				continue
			}
			r, err := c.Get(ctx, item.ID)
			if err != nil {
				return "", err
			} else if call.Same(r.Content) {
				why := toolrules.NotApproved(&contracts.Resumption{ID: r.ID, Outcome: r.State, Decision: r.Decision})
				return fmt.Sprintf("this is the same call as in request %s, so nobody was asked again: %v", r.ID, why), nil
			}
		}
	}
	return "", nil
}

// Preview returns what resuming the approved request r would give. A gate checks that before it resumes, so
// that an approval which it refuses is never recorded as used.
func Preview(r *contracts.Request) *contracts.Resumption {
	out := &contracts.Resumption{
		ID: r.ID, Outcome: r.State, Decision: r.Decision, Role: r.Role, Quorum: r.Quorum, Content: r.Content, Action: r.Action, Rule: r.Rule,
	}
	for _, v := range r.Votes {
		out.Signers = append(out.Signers, v.By)
	}
	return out
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
