package mcptools

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
)

// callAction is the tool to which the call of every action is passed. It is not listed.
var callAction = mcp.Tool{Name: "_action"}

const actionInstructions = "This tool asks for approval of the action, and does not perform it. It waits up to 45 seconds. " +
	"If the status is pending or decided, call wait_for_approval with the id, because calling this tool again makes a second request. " +
	"Act only if the status is approved. Then pass the proof, unchanged, to the tool or service that performs the action."

type actionInput struct {
	Action  string          `json:"action" minLength:"1" maxLength:"64"`
	Content json.RawMessage `json:"content,omitzero" maxBytes:"262144"`
}

// act implements the tool of an action. It opens a request, and waits as wait_for_approval does.
//
// The tool's arguments are exactly those of the action, so the model gives no idempotency key. A
// random key makes the retries within one call safe.
func (t tools) act(ctx context.Context, b Backend, in actionInput) (waitResult, error) {
	open := contracts.OpenInput{Action: in.Action, Content: in.Content, Key: keyPrefix + rand.Text()}
	deadline, attempts := waitDeadline(nil), 0
	r, err := retry(ctx, deadline, func() (*contracts.Request, error) {
		attempts++
		return b.Open(ctx, open)
	})
	if err != nil {
		return waitResult{}, actionError(err)
	}
	out, err := t.collect(ctx, b, r.ID, deadline, attempts > 1)
	if err != nil && retryable(err) {
		// The usual advice, to repeat the call, would open a second request.
		return waitResult{ID: r.ID, Status: unknown, Next: nextStep[unknown]}, nil
	}
	return out, err
}

// actionError rewords the refusal of an action for a model, which has never seen the field content.
func actionError(err error) error {
	problem, refused := errors.AsType[*contracts.Problem](err)
	switch {
	case refused && problem.Code == contracts.Denied:
		return contracts.Denied.Errorf("%s. %s", problem.Detail, nextStep[contracts.StateDenied])
	case refused && problem.Code == contracts.Invalid:
		return contracts.Invalid.Errorf("%s", strings.TrimPrefix(strings.TrimPrefix(problem.Detail, "content."), "content: "))
	default:
		return err
	}
}
