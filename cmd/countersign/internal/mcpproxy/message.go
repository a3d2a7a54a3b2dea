package mcpproxy

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/internal/toolrules"
)

const (
	methodCall       = "tools/call"
	methodCancelled  = "notifications/cancelled"
	methodInitialize = "initialize"
)

// params contains the parameters of a tools/call request.
type params struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Meta      jsontext.Value `json:"_meta,omitzero"`
	Task      jsontext.Value `json:"task,omitzero"`
	followUp
}

// followUp contains the parameters with which a client continues a call that asked for more input.
type followUp struct {
	InputResponses jsontext.Value `json:"inputResponses,omitzero"`
	RequestState   jsontext.Value `json:"requestState,omitzero"`
}

// call is one tools/call request from the client.
type call struct {
	toolrules.Call
	id      jsontext.Value
	params  params
	request *message

	// rules are those that gave the verdict. They are nil until the call has been judged.
	rules   *toolrules.Rules
	verdict toolrules.Verdict

	reports int // It counts the progress notifications that the proxy has sent.
}

// readCall decodes a tools/call request. It refuses unknown members, because the upstream server
// might read "Name" as "name" and so run a different tool from the one that was checked.
func (p *proxy) readCall(request *message) (*call, error) {
	c := &call{id: request.ID, request: request}
	if err := json.Unmarshal(request.Params, &c.params, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("its parameters cannot be read: %w", err)
	}
	root := p.serverRoot()
	c.Call = toolrules.Call{
		Server: p.Name, Tool: c.params.Name, Arguments: []byte(c.params.Arguments),
		Folder: cmp.Or(root, p.Folder), Unrooted: root == "", Root: p.Folder, RulesFile: p.RulesFile, Session: p.sessionID,
	}
	if len(c.Arguments) == 0 || c.params.Arguments.Kind() == 'n' {
		c.Arguments = []byte("{}")
	}
	if more := c.params.followUp; more.InputResponses != nil || more.RequestState != nil {
		c.FollowUp = []byte(encode(more))
	}
	return c, nil
}

// fingerprint returns a hash that is the same for a call and its retries. The hash is part of
// idempotency keys that are stored for ever, so its definition must not change.
func (p *proxy) fingerprint(c *call) string {
	identity := fmt.Appendf(nil, "%q %q %q %q %q %q",
		p.Command, p.Name, p.Folder, c.Tool, toolrules.Canonical(c.Arguments), toolrules.Canonical(c.FollowUp))
	if !c.Unrooted {
		identity = fmt.Appendf(identity, " %q", c.Folder)
	}
	return fmt.Sprintf("%x", sha256.Sum256(identity))
}

// upstreamRequest returns the request that runs the call with the approved arguments.
func (c *call) upstreamRequest(arguments []byte) *message {
	approved := c.params
	approved.Arguments = arguments
	return &message{ID: encode("countersign-" + rand.Text()), Method: methodCall, Params: encode(approved)}
}

// cancelledID returns the request id in a cancellation notification. If the notification is
// malformed, the id matches no call.
func cancelledID(notification *message) idKey { return keyOf(member(notification.Params, "requestId")) }

func textBlock(text string) jsontext.Value {
	return encode(map[string]string{"type": "text", "text": text})
}

// toolError returns a tool result that is marked as an error. The model sees such a result, but
// might not see a JSON-RPC error.
func toolError(format string, args ...any) *message {
	return &message{Result: encode(map[string]any{
		"resultType": "complete", "isError": true, "content": []jsontext.Value{textBlock(fmt.Sprintf(format, args...))},
	})}
}

func notRun(cause error) *message {
	return toolError("Countersign did not run this call: %v.", cause)
}

func outcomeUnknown() *message {
	return toolError("Countersign: outcome unknown. This call was approved and released, but its result was lost, so it may or may not " +
		"have run. Find out which, or tell the user, before you call again. Another call needs a new approval.")
}
