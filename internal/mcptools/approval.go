package mcptools

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
)

var askApproval = mcp.Tool{
	Name: "ask_approval",
	Description: "Ask a person to approve an action before you take it. This tool returns an id immediately, and the id is not an approval. " +
		"Pass the id to wait_for_approval to get the decision. Ask only once for each action.",
	Annotations: &mcp.ToolAnnotations{Title: "Ask for approval", IdempotentHint: true, DestructiveHint: new(false)},
}

var waitForApproval = mcp.Tool{
	Name: "wait_for_approval",
	Description: "Wait up to 45 seconds for the decision on a request from ask_approval or from an action's tool. If the status is pending or decided, call again with the same id. " +
		"Act only if the status is approved. Then act once, and use the content in that result, because the person may have edited it. " +
		"An approval is returned only once. If the request is rejected, the result gives the reason. Do not take the action in any way, " +
		"and do not ask for the same action again. Tell the user, or ask with a new key for a different action that addresses the reason.",
	Annotations: &mcp.ToolAnnotations{Title: "Wait for approval", DestructiveHint: new(false)},
}

type askInput struct {
	Title   string          `json:"title" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"The question that the person is asked."`
	Content json.RawMessage `json:"content,omitzero" maxBytes:"262144" doc:"Exactly what you will do, as any JSON value, such as the arguments of a tool call."`
	Key     string          `json:"key" minLength:"1" maxLength:"128" doc:"An idempotency key that you have not used for any other action. Reuse it only to retry this call, so that the person is not asked twice."`

	Editable  bool                   `json:"editable,omitzero" doc:"Whether the person may edit the content before approving it."`
	Priority  string                 `json:"priority,omitempty" enum:"P0,P1,P2,P3" doc:"The priority of the request, from P0 (most urgent) to P3. The default is P2."`
	Role      string                 `json:"role,omitempty" format:"name" doc:"The role that a person must have to decide. By default any operator may decide."`
	Quorum    int                    `json:"quorum,omitzero" minimum:"1" maximum:"32" doc:"The number of different people who must approve. The default is 1."`
	TimeoutMS int64                  `json:"timeout_ms,omitzero" minimum:"1" maximum:"31536000000" doc:"The time until the request expires, in milliseconds. The default is 24 hours."`
	Escalate  []contracts.Escalation `json:"escalate,omitempty" maxItems:"16" doc:"The roles to ask next, in order, each time the request expires without a decision."`

	DataSubject string `json:"data_subject,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"The person whom the content is about, if any, such as a customer's address or number. It lets an admin erase the request later."`
}

type askResult struct {
	ID       string                     `json:"id"`
	Warnings []contracts.RequestWarning `json:"warnings,omitempty"`
}

func ask(ctx context.Context, b Backend, in askInput) (askResult, error) {
	r, err := b.Open(ctx, contracts.OpenInput{
		Title: in.Title, Content: in.Content, Key: keyPrefix + in.Key, Editable: in.Editable, DataSubject: in.DataSubject,
		Priority: in.Priority, Role: in.Role, Quorum: in.Quorum, TimeoutMS: in.TimeoutMS, Escalate: in.Escalate,
	})
	if err != nil {
		return askResult{}, err
	}
	return askResult{r.ID, r.Warnings}, nil
}

// waitResult is the result of wait_for_approval and of an action's tool. Its ID is always that of the
// request that was opened, even if the request has been escalated.
type waitResult struct {
	ID      string          `json:"id"`
	Status  contracts.State `json:"status"`
	Content json.RawMessage `json:"content,omitzero"`
	Edited  bool            `json:"edited,omitzero"`
	Reason  string          `json:"reason,omitempty"`
	By      []string        `json:"by,omitempty"`
	Proof   string          `json:"proof,omitempty"`
	Next    string          `json:"next"`

	Warnings []contracts.RequestWarning `json:"warnings,omitempty"`
}

// These statuses appear only in the results of tools. A request is never in them.
const (
	decided      contracts.State = "decided"
	alreadyTaken contracts.State = "already_taken"
	unknown      contracts.State = "unknown"
)

// nextStep tells the model what to do for each status.
var nextStep = map[contracts.State]string{
	contracts.StatePending:   "Nobody has decided yet. Do not act. Call wait_for_approval again with this id.",
	decided:                  "A decision has been made. Do not act yet. Call wait_for_approval again with this id to collect it.",
	contracts.StateApproved:  "Act once, using the content in this result rather than what you asked for. Any other action needs its own approval.",
	contracts.StateRejected:  "Do not act, and do not ask for the same action again. Tell the user, or ask with a new key for a different action that addresses the reason.",
	contracts.StateExpired:   "Nobody decided in time. Do not act. Tell the user.",
	contracts.StateCancelled: "The request was cancelled. Do not act. Tell the user.",
	contracts.StateDenied:    "Do not act, and do not try to get the same result in another way. Tell the user.",
	unknown:                  "The request was opened, but Countersign then stopped answering. Do not act. Call wait_for_approval with this id.",
	alreadyTaken: "An earlier call already collected this approval, and the action may have been taken. This result does not permit anything. " +
		"If the action has not been taken and is still needed, ask with a new key, and say in the request that it is a repeat.",
}

// These replace the entry of nextStep for an action that is approved, or whose approval has lapsed.
const (
	nextWithProof = "The action has not been performed. Pass the proof, unchanged, to the tool or service that performs it, once and soon, " +
		"because the proof expires. The content in this result is what was approved, and may differ from what you asked for."
	nextIfLapsed = "A rule allowed this, but the approval was not collected in time. Do not act. Ask again if the action is still needed."
)

// wait implements wait_for_approval.
func (t tools) wait(ctx context.Context, b Backend, in waitInput) (waitResult, error) {
	return t.collect(ctx, b, in.ID, waitDeadline(in.WaitSeconds), false)
}

// collect waits for a request until the deadline, and returns its status. delayed reports whether the
// call has already had to wait for something else.
//
// An approval can be resumed only once, and MCP does not tell a server whether its result
// arrived. A call that has had to wait therefore does not resume the request, because its
// client may have timed out. It returns the status decided instead, and the next call
// resumes the request without waiting.
func (t tools) collect(ctx context.Context, b Backend, id string, deadline time.Time, delayed bool) (waitResult, error) {
	r, waited, err := awaitResolution(ctx, b, id, deadline)
	if err != nil {
		return waitResult{}, err
	}
	a := waitResult{Status: r.State, Warnings: r.Warnings}
	switch {
	case r.State == contracts.StateApproved && (waited || delayed):
		a.Status = decided
	case r.State == contracts.StateApproved:
		a, err = resumeApproved(ctx, b, r)
	case r.Decision != nil:
		a.Reason, a.By = r.Decision.Comment, []string{r.Decision.By}
	case r.Cancellation != nil:
		a.Reason = r.Cancellation.Reason
	case r.State == contracts.StateDenied:
		a.Reason = cmp.Or(r.Rule.Reason, r.Rule.Text)
	}
	if !t.Internal {
		a.By = nil
	}
	a.ID, a.Next = id, cmp.Or(a.Next, nextStep[a.Status])
	return a, err
}

// awaitResolution waits until a request is resolved or the deadline passes, and returns the request.
// If the request was escalated, it returns the last request of the chain. The result waited
// reports whether it had to wait, either for a person or for the server to respond.
func awaitResolution(ctx context.Context, b Backend, id string, deadline time.Time) (r *contracts.Request, waited bool, err error) {
	read := func(id string, block bool) (*contracts.Request, error) {
		return retry(ctx, deadline, func() (*contracts.Request, error) {
			var wait time.Duration
			if block {
				wait = timeLeft(deadline)
			}
			r, err := b.Wait(ctx, id, wait)
			waited = waited || block || err != nil
			return r, err
		})
	}
	r, err = read(id, false)
	if err != nil {
		return nil, false, err
	}
	if r.Requester == b.Name() && !r.ErasedAt.IsZero() {
		return nil, false, contracts.Gone.Errorf("request %s has been erased, and permits nothing. Do not act. Tell the user.", id)
	}
	if r.Requester != b.Name() || r.Origin != "" || !strings.HasPrefix(r.Key, keyPrefix) {
		return nil, false, contracts.NotFound.Errorf("%s is not an id that ask_approval gave you; check the id", id)
	}
	for err == nil {
		switch {
		case r.EscalatedTo != "":
			r, err = read(r.EscalatedTo, false)
		case r.State.Resolved() || timeLeft(deadline) < time.Millisecond:
			return r, waited, nil
		default:
			r, err = read(r.ID, true)
		}
	}
	return nil, false, err
}

// resumeApproved resumes an approved request. Its idempotency key is random and is used only for
// retries within this call, so a later call cannot receive the same approval.
func resumeApproved(ctx context.Context, b Backend, r *contracts.Request) (waitResult, error) {
	in := contracts.ResumeInput{ID: r.ID, Key: rand.Text()}
	out, err := retry(ctx, waitDeadline(nil), func() (*contracts.Resumption, error) { return b.Resume(ctx, in) })
	switch {
	case errors.Is(err, contracts.AlreadyResumed):
		return waitResult{Status: alreadyTaken}, nil
	case err != nil:
		return waitResult{}, err
	case out.Outcome == contracts.StateExpired:
		return waitResult{Status: out.Outcome, Next: nextIfLapsed}, nil
	case out.Outcome != contracts.StateApproved:
		return waitResult{Status: out.Outcome}, nil
	}
	result := waitResult{Status: out.Outcome, Content: out.Content, Edited: r.EditedBy != "", By: out.Signers, Proof: out.Proof}
	if out.Decision != nil { // There is none if a rule allowed the action.
		result.Reason = out.Decision.Comment
	}
	if out.Proof != "" {
		result.Next = nextWithProof
	}
	return result, nil
}
