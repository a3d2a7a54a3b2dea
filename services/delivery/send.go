package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/internal/traces"
	"github.com/countersign/countersign/services/internal/transport"
)

const (
	connectTimeout = 30 * time.Second

	// When the service stops, a send in progress gets sendGrace to finish, and its outcome gets
	// storeGrace to be stored.
	sendGrace, storeGrace = 10 * time.Second, 15 * time.Second
)

// attempt tries to send one message. Every step that can fail without sending comes before the
// claim, so that an outage does not use up an approval.
func (d *delivery) attempt(ctx context.Context, id string) (err error) {
	ctx, span := d.env.Tracer.Continue(ctx, trace.SpanKindInternal, "delivery attempt", d.index.Trace(id))
	defer func() { span.End(err) }()
	span.Set("record", id)
	preparing, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	s, err := d.onObligation(preparing, id, rules.Get{By: rules.Worker, ID: id})
	if err != nil {
		return err
	}
	o := s.Obligation
	if problem, ok := errors.AsType[*contracts.Problem](d.policy.Sendable(rules.Worker, o, s.Text)); ok {
		return barred{problem}
	}
	session, err := d.Platforms.ByName[o.Destination.Platform].Transport.Connect(preparing, o.Destination.Channel)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer session.Close()
	var footer string
	if d.policy.IsInternal(o.Destination) {
		if verified, _ := d.Platforms.VerifyInternal(ctx); verified { // an error counts as not verified
			footer = rules.Footer(o)
		}
	}

	err = d.sendOnce(ctx, session, id, footer)
	if _, refused := errors.AsType[*contracts.Problem](err); err != nil && !refused {
		return err
	}
	// The message has been handled, by this replica or another. Wait until the index knows, so that
	// the worker does not pick it again.
	syncing, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	return d.ledger.Sync(syncing)
}

// sendOnce claims the message, begins, sends, and stores the outcome. It uses the session only if
// its own begin is confirmed to have succeeded.
func (d *delivery) sendOnce(ctx context.Context, session transport.Session, id, footer string) error {
	storing, cancel := outlive(ctx, storeGrace)
	defer cancel()
	claiming, cancel := context.WithTimeout(storing, command.Timeout)
	defer cancel()
	claim, err := d.claim(claiming, rules.Worker, contracts.ClaimInput{ID: id, Key: rules.Worker.Name})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	began := time.Now()
	out, err := d.begin(claiming, rules.Worker, contracts.TokenInput{ID: id, Token: claim.Token})
	if err != nil {
		return err
	}

	sending, cancel := outlive(ctx, sendGrace)
	defer cancel()
	sending, cancel = context.WithDeadline(sending, began.Add(time.Duration(out.TimeoutMS)*time.Millisecond))
	defer cancel()
	_, span := d.env.Tracer.Continue(ctx, trace.SpanKindClient, "delivery send", traces.Parent(ctx))
	span.Set("platform", out.Destination.Platform)
	result := session.Send(sending, transport.Message{
		Channel: out.Destination.Channel, Thread: out.Destination.Thread, Subject: out.Subject, Text: out.Text + footer, Reference: out.Reference,
	})
	endSend(span, result.Outcome)

	// If the outcome cannot be stored, the timer makes the claim unknown.
	log := d.env.Log.WithField("platform", out.Destination.Platform).WithField("record", id)
	err = retry(storing, func() error {
		ctx, cancel := context.WithTimeout(storing, command.Timeout)
		defer cancel()
		_, err := d.onObligation(ctx, id, outcome(id, claim.Token, result))
		return err
	})
	switch {
	case err != nil:
		log.WithError(err).WithField("coordinate", result.Coordinate).Error("cannot store the outcome of a send; reconcile it")
	case result.Outcome == transport.Unknown:
		log.Warn("a message may or may not have been sent; reconcile or abandon it")
	case result.Outcome == transport.NotSent:
		log.Warn("a message was not sent, and its approval is used up")
	}
	return err
}

func endSend(span traces.Span, o transport.Outcome) {
	word, err := "unknown", error(contracts.Unavailable)
	switch o {
	case transport.Delivered:
		word, err = "delivered", nil
	case transport.NotSent:
		word = "not_sent"
	}
	span.Set("outcome", word)
	span.End(err)
}

// outcome returns the command that stores a result.
func outcome(id, token string, r transport.Result) rules.Command {
	// Evidence may quote a provider, at any length.
	evidence := cmp.Or(fmt.Sprintf("%.1000s", text.Line(strings.ToValidUTF8(r.Evidence, "?"))), "the transport gave no reason")
	switch r.Outcome {
	case transport.Delivered:
		return rules.Complete{By: rules.Worker, CompleteInput: contracts.CompleteInput{ID: id, Token: token, Coordinate: r.Coordinate}}
	case transport.NotSent:
		return rules.MarkFailed{By: rules.Worker, MarkFailedInput: contracts.MarkFailedInput{ID: id, Token: token, Evidence: evidence}}
	default:
		return rules.MarkUnknown{By: rules.Worker, MarkUnknownInput: contracts.MarkUnknownInput{ID: id, Token: token, Evidence: evidence}}
	}
}

// outlive returns a context that ends grace after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
