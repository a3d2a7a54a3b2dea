package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/traces"
	"github.com/countersign/countersign/services/internal/transport"
)

const (
	connectTimeout = 30 * time.Second

	// When the service stops, a send in progress gets sendGrace to finish, and its outcome gets
	// storeGrace to be stored.
	sendGrace, storeGrace = 10 * time.Second, 15 * time.Second
)

// attempt is one try to send a message. Every step that can fail without sending comes before the
// claim, so that an outage does not use up an approval.
type attempt struct {
	*worker
	id     string
	rested uint64 // see rules.Dispatch

	teams        record.TeamSet // those of its message
	trial        bool           // it began while the platform had failures
	disconnected bool           // it has sent, and has reported that its connection is closed
	answered     bool           // the provider took the message, or refused it for good
	troubling    bool           // it is counted in the worker's failing
}

// unreachable is the error of a provider that takes no message at present.
type unreachable struct{ error }

// run makes the attempt. If it gets as far as sending, it calls disconnected once it has closed the
// connection. It returns a *contracts.Problem if this replica may never send the message.
func (a *attempt) run(ctx context.Context, disconnected func()) (err error) {
	ctx, span := a.env.Tracer.Continue(ctx, trace.SpanKindInternal, "delivery attempt", a.index.Trace(a.id))
	defer func() { span.End(err) }()
	span.Set("record", a.id)
	m, err := a.compose(ctx)
	if err != nil {
		return err
	}
	session, err := a.connect(ctx, m)
	if err != nil {
		return err
	}

	leave, _ := a.env.Outbound.TryEnter()
	if leave == nil { // The services are about to pause, and the session might not last until that is over.
		session.Close()
		return cmp.Or(a.env.Outbound.Await(ctx), rules.ErrResting)
	}
	defer leave()
	storing, cancel := outlive(ctx, storeGrace)
	defer cancel()
	outcome, err := a.sendOnce(ctx, storing, session, m)
	session.Close()
	if err == nil {
		a.disconnected = true
		disconnected()
		err = a.store(storing, outcome)
	}
	if _, refused := errors.AsType[*contracts.Problem](err); err != nil && !refused && !errors.Is(err, rules.ErrResting) {
		return err
	}
	// The message has been handled, by this replica or another, or its platform has begun to rest. Wait
	// until the index knows, so that the worker does not pick it again.
	syncing, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	return a.ledger.Sync(syncing)
}

// compose returns the approved message. The record may be out of date, but its snapshot never changes.
func (a *attempt) compose(ctx context.Context) (m transport.Message, _ error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	rec, _, err := a.ledger.Peek(ctx, a.id)
	if err != nil {
		return m, err
	}
	o := rec.Obligation
	a.teams = record.SetOf(o.Teams)
	text, err := a.text(ctx, o.Draft.Text)
	if err != nil {
		return m, err
	}
	if err := a.policy.Sendable(rules.Worker, o, text); err != nil {
		return m, err
	}
	var footer string
	if a.policy.IsInternal(o.Destination) {
		if verified, _ := a.Platforms.VerifyInternal(ctx); verified { // an error counts as not verified
			footer = rules.Footer(o)
		}
	}
	m, err = a.message(ctx, rules.State{Obligation: o, Text: text}, footer)
	m.Reference = o.Reference()
	return m, err
}

// connect returns a session whose provider is ready to take m, and records any reason why there is none.
func (a *attempt) connect(ctx context.Context, m transport.Message) (transport.Session, error) {
	connecting, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	session, err := a.transport.Connect(connecting, m.Channel)
	if preparer, asks := session.(transport.Preparer); asks && err == nil {
		if err = preparer.Prepare(connecting, m); err != nil {
			session.Close()
		}
	}
	_, deferred := errors.AsType[transport.Deferred](err)
	if err != nil && !deferred {
		a.reach(ctx, rules.Quote(err.Error()))
		return nil, unreachable{fmt.Errorf("connect: %w", err)}
	}
	a.reach(ctx, "")
	if deferred {
		a.note(ctx, target{obligation: a.id, lock: a.id}, rules.Defer{Reason: err.Error()})
		return nil, errors.New("the provider has deferred a recipient") // its words name the recipient, which the log must not
	}
	return session, nil
}

// reach records whether the provider can be reached, if that has changed.
func (a *attempt) reach(ctx context.Context, problem string) {
	if cmd := (rules.Reach{Problem: problem, Teams: a.teams}); cmd.Changes(a.index.Health(a.platform), a.env.Clock.Now()) {
		a.note(ctx, onPlatform(a.platform), cmd)
	}
}

// note stores something that just informs people, so a failure does not stop the attempt.
func (a *attempt) note(ctx context.Context, t target, cmd rules.Command) {
	storing, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	if _, err := a.execute(storing, t, cmd); err != nil && ctx.Err() == nil {
		a.env.Log.WithError(err).WithField("platform", a.platform).Warn("cannot record why a message waits")
	}
}

// sendOnce claims the message, begins and sends. It uses the session only if its own begin is confirmed
// to have succeeded.
func (a *attempt) sendOnce(ctx, storing context.Context, session transport.Session, m transport.Message) (outcome rules.Outcome, _ error) {
	if err := ctx.Err(); err != nil {
		return outcome, err
	}
	if a.failing.Load() > 0 {
		return outcome, rules.ErrResting
	}
	began := time.Now()
	s, err := a.apply(storing, rules.Dispatch{ID: a.id, Token: newToken(), Rested: a.rested}, false)
	if err != nil {
		return outcome, err
	}
	claim := s.Obligation.Claim
	a.trial = s.Health != nil

	sending, cancel := outlive(ctx, sendGrace)
	defer cancel()
	sending, cancel = context.WithDeadline(sending, began.Add(claim.Deadline.Sub(claim.BeganAt)))
	defer cancel()
	_, span := a.env.Tracer.Continue(ctx, trace.SpanKindClient, "delivery send", traces.Parent(ctx))
	span.Set("platform", a.platform)
	outcome = rules.Outcome{ID: a.id, Token: claim.Token, Result: session.Send(sending, m)}
	endSend(span, outcome.Outcome)

	outcome.Interrupted = errors.Is(sending.Err(), context.Canceled)
	a.troubling, a.answered = outcome.Troubling(), !outcome.Troubling()
	if a.troubling {
		a.failing.Add(1)
	}
	return outcome, nil
}

// store stores the outcome of a send. If it cannot, the timer makes the claim unknown.
func (a *attempt) store(ctx context.Context, outcome rules.Outcome) error {
	log := a.env.Log.WithField("platform", a.platform).WithField("record", a.id)
	for {
		_, err := a.apply(ctx, outcome, a.troubling || a.trial)
		_, refused := errors.AsType[*contracts.Problem](err)
		switch {
		case err != nil && !refused && service.Pause(ctx, minBackoff):
			continue
		case err != nil:
			log.WithError(err).WithField("coordinate", outcome.Coordinate).Error("cannot store the outcome of a send; reconcile it")
		case outcome.Outcome == transport.Unknown:
			log.Warn("a message may or may not have been sent; reconcile or abandon it")
		case outcome.Outcome == transport.NotSent:
			log.Warn("a message was not sent, and its approval is used up")
		}
		return err
	}
}

// apply runs cmd on the message. The platform's record is left out while the platform is well, unless
// withHealth is set, so that the messages of different channels do not contend for it.
func (a *attempt) apply(ctx context.Context, cmd rules.Command, withHealth bool) (rules.State, error) {
	ctx, cancel := context.WithTimeout(ctx, command.Timeout)
	defer cancel()
	t, err := a.locate(ctx, a.id)
	if err != nil {
		return rules.State{}, err
	}
	if withHealth || a.index.Health(a.platform).Failures > 0 {
		t.platform = a.platform
	}
	return a.execute(ctx, t, cmd)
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

// outlive returns a context that ends grace after ctx does.
func outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return longer, func() {
		stop()
		cancel()
	}
}
