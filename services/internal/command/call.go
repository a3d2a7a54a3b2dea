package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/traces"
)

// Call calls an operation under a principal's name, from the private account. The name is not
// authenticated again, so the caller must have verified it by a token, a login or a Slack member
// id.
//
// A refusal is returned as a *contracts.Problem. After any other error, the call may or may not
// have taken effect.
func Call[In, Out any](ctx context.Context, conn *nats.Conn, op contracts.Op[In, Out], principal string, in In) (Out, error) {
	return Send[Out](ctx, conn, op.Subject(principal), in, 0)
}

// Send is like Call, but takes any subject and input. wait is how long the service may delay its
// answer on purpose, as it does for wait_ms.
func Send[Out any](ctx context.Context, conn *nats.Conn, subject string, in any, wait time.Duration) (out Out, _ error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, contracts.Invalid.Errorf("a name or a value in the input is not UTF-8")
	}
	ctx, cancel := context.WithTimeout(ctx, wait+Timeout+time.Second)
	defer cancel()
	internal := topology.InternalPrefix + strings.TrimPrefix(subject, contracts.CommandPrefix)
	msg, err := conn.RequestMsgWithContext(ctx, &nats.Msg{Subject: internal, Header: traces.Outgoing(ctx), Data: body})
	if err != nil {
		return out, fmt.Errorf("ask %s: %w", subject, err)
	}
	var reply contracts.Reply[Out]
	switch err := json.Unmarshal(msg.Data, &reply); {
	case reply.Error != nil:
		return out, reply.Error
	case err != nil || reply.Result == nil:
		return out, fmt.Errorf("ask %s: the answer is not a reply", subject)
	}
	return *reply.Result, nil
}
