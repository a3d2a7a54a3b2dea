// Package client is the Go client for a Countersign server. It connects over NATS or HTTP.
//
// Most programs need one call. [Client.Ask] returns a nil error if, and only if, the request was approved:
//
//	c, err := client.Connect(ctx, "nats://127.0.0.1:4222", token)
//	if err != nil {
//		return err
//	}
//	defer c.Close()
//
//	approval, err := c.Ask(ctx, contracts.OpenInput{Title: "Refund order 1042?", Content: refund})
//	if err != nil {
//		return err // rejected, expired, cancelled or failed: do nothing
//	}
//	return pay(approval.Content) // what was approved, which may be an edit
//
// Ask, the Await methods, Redeem, Deliver, RunStep, Watch and Consume keep working through restarts
// of the server. Every other method makes one attempt. If that fails with [ErrUnavailable], the call
// may or may not have taken effect. Repeat it, with the same idempotency key if it takes one.
//
// When the server refuses a call, the error is a *contracts.Problem. Use errors.Is to compare it
// with this package's Err values.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
)

// callTimeout is the time limit for one attempt, not counting any wait that the call asks for.
const callTimeout = 12 * time.Second

// Client is a connection to the server that acts as one principal. It is safe for concurrent use.
type Client struct {
	transport transport
	self      contracts.Principal
}

// transport is a way to reach the server.
type transport interface {
	// call returns the operation's result. An error that is not a *contracts.Problem means that the
	// server did not answer.
	call(ctx context.Context, op contracts.Operation, input []byte) (json.RawMessage, error)
	watch(ctx context.Context, c *Client, subject string) (iter.Seq2[contracts.Event, error], error)
	close()
}

// Option changes how Connect reaches the server.
type Option func(*options)

type options struct {
	nats []nats.Option
	http *http.Client
	tls  *tls.Config
}

// WithTLS sets the TLS configuration for an https:// URL or a NATS URL. With a non-nil config, a
// NATS server that does not use TLS is refused. By default, a server that uses TLS is verified with
// the system's roots. For HTTP, [WithHTTP] overrides this option.
func WithTLS(config *tls.Config) Option { return func(o *options) { o.tls = config } }

// WithNATS adds options to NATS connections.
func WithNATS(opts ...nats.Option) Option {
	return func(o *options) { o.nats = append(o.nats, opts...) }
}

// WithHTTP makes HTTP requests with hc. hc should have no Timeout, because that would interrupt
// waits and event streams.
func WithHTTP(hc *http.Client) Option { return func(o *options) { o.http = hc } }

// Connect connects to the server at url, and checks the token. An http:// or https:// URL uses the
// HTTP API. Anything else is treated as a NATS URL, or as several separated by commas.
func Connect(ctx context.Context, url, token string, opts ...Option) (*Client, error) {
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	token = strings.TrimSpace(token)
	name, ok := contracts.TokenName(token)
	if !ok {
		return nil, contracts.Unauthenticated.Errorf("that is not a token; one looks like cs_<name>_<26 letters and digits>")
	}
	c := &Client{}
	var err error
	if lower := strings.ToLower(url); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
		c.transport = newHTTP(url, token, o)
	} else if c.transport, err = dialNATS(ctx, url, name, token, o); err != nil {
		return nil, err
	}
	self, err := c.Whoami(ctx)
	if err != nil {
		c.Close()
		return nil, err
	}
	c.self = *self
	return c, nil
}

// Name returns the name of the principal that c acts as.
func (c *Client) Name() string { return c.self.Name }

// Warnings returns the warnings that the client's principal had when it connected, such as that its token expires soon.
func (c *Client) Warnings() []contracts.PrincipalWarning { return c.self.Warnings }

// Close closes the client's connection, and ends any calls that are in progress.
func (c *Client) Close() { c.transport.close() }

// call makes one attempt at op. wait is how long the server may delay its answer on purpose.
func call[In, Out any](ctx context.Context, c *Client, op contracts.Op[In, Out], in In, wait time.Duration) (*Out, error) {
	if err := cmp.Or(c.mayCall(op.Operation), checkText(in)); err != nil {
		return nil, err
	}
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(in); err != nil {
		return nil, contracts.Invalid.Errorf("a json.RawMessage in the input is not JSON: %v", err)
	}
	if t, ok := c.transport.(*natsTransport); ok {
		release, err := t.avoidPause(ctx, wait)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	attempt, cancel := context.WithTimeout(ctx, wait+callTimeout)
	defer cancel()
	result, err := c.transport.call(attempt, op.Operation, input.Bytes())
	if err != nil {
		return nil, unanswered(ctx, err)
	}
	out := new(Out)
	if err := json.Unmarshal(result, out); err != nil {
		return nil, fmt.Errorf("read the answer to %s.%s: %w", op.Service, op.Verb, err)
	}
	return out, nil
}

// mayCall returns an error if the client's kind may not use op. NATS would drop such a call without
// an answer, so it would otherwise time out.
func (c *Client) mayCall(op contracts.Operation) error {
	if c.self.Kind == "" { // Connect has not yet learned the kind.
		return nil
	}
	return op.CheckKind(c.self)
}

// unanswered converts a failure to get an answer into ErrUnavailable. It returns a refusal,
// ErrClosed or the context's error unchanged.
func unanswered(ctx context.Context, err error) error {
	if _, refused := errors.AsType[*contracts.Problem](err); refused || errors.Is(err, ErrClosed) {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return contracts.Unavailable.Errorf("no answer from the server (%v); check that it is running", err)
}
