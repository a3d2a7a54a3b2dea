package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/traces"
)

const (
	// workAckWait is how long JetStream waits to hear from a handler before it delivers the message
	// again. It is therefore the delay that a crash causes.
	workAckWait = 3 * time.Second

	firstWorkRetry, lastWorkRetry = 500 * time.Millisecond, 30 * time.Second

	// workGrace is how long a stopping service lets its running handlers continue.
	workGrace = 2 * time.Second
)

// ConsumerConfig configures how a service receives one type of work message.
type ConsumerConfig struct {
	Type    string
	Timeout time.Duration // the time limit for handling one message

	// MaxInFlight is how many messages may be in progress across all replicas. With 1, messages are
	// handled in the order in which they were sent, although any may be delivered again.
	MaxInFlight int

	// Awaited says that callers wait for these messages. The service's start then waits until the
	// messages that have piled up have been taken, so that a new one does not queue behind them.
	Awaited bool

	// Group names one of several consumers of the same type. Each group receives every message.
	Group string

	// Events lists event types that the consumer also receives, in order with the work messages.
	Events []contracts.EventType

	// OfTeams selects the events of teams' records, in place of those that belong to no team.
	OfTeams bool

	// Backlog is how far in the past a new consumer starts. Zero means the start of the outbox.
	Backlog time.Duration
}

// durable returns the name of the consumer.
func (in ConsumerConfig) durable(env *service.Env) string {
	if in.Group != "" {
		return env.Name + "-" + in.Type + "-" + in.Group
	}
	return env.Name + "-" + in.Type
}

func (in ConsumerConfig) open(ctx context.Context, env *service.Env) (jetstream.Consumer, error) {
	cfg := jetstream.ConsumerConfig{
		Durable:       in.durable(env),
		FilterSubject: topology.WorkPrefix + env.Name + "." + in.Type,
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       workAckWait,
		MaxAckPending: in.MaxInFlight,
	}
	if len(in.Events) > 0 {
		cfg.FilterSubject, cfg.FilterSubjects = "", []string{cfg.FilterSubject}
		for _, event := range in.Events {
			filter := contracts.EventPrefix + event.Filter() + ".*"
			if in.OfTeams {
				filter += ".>"
			}
			cfg.FilterSubjects = append(cfg.FilterSubjects, filter)
		}
	}
	if in.Backlog > 0 {
		cfg.DeliverPolicy, cfg.OptStartTime = jetstream.DeliverByStartTimePolicy, new(time.Now().Add(-in.Backlog))
	}
	made, err := env.JS.CreateConsumer(ctx, topology.Outbox, cfg)
	if !errors.Is(err, jetstream.ErrConsumerExists) {
		return made, err
	}
	if made, err = env.JS.Consumer(ctx, topology.Outbox, cfg.Durable); err != nil {
		return nil, err
	}
	was := made.CachedInfo().Config // An existing consumer's start cannot be changed, and a compaction gives it one.
	cfg.DeliverPolicy, cfg.OptStartSeq, cfg.OptStartTime = was.DeliverPolicy, was.OptStartSeq, was.OptStartTime
	return env.JS.CreateOrUpdateConsumer(ctx, topology.Outbox, cfg)
}

// Receive calls handle for each of the service's work messages of one type, until the service
// stops. The service's replicas share one durable consumer.
//
// If handle returns an error, the message is delivered again after a pause that grows to 30
// seconds. handle should therefore return an error only for a fault, and never to refuse a message.
func Receive[M any](ctx context.Context, env *service.Env, in ConsumerConfig, handle func(context.Context, M) error) error {
	r, err := newReceiver(ctx, env, in, handle)
	if err != nil {
		return err
	}
	return r.consume(ctx, func(_ context.Context, msg jetstream.Msg) {
		r.running.Go(func() {
			stop := reportProgress(msg)
			err := r.try(msg.Headers(), msg.Data())
			stop()
			// If an acknowledgement is lost, the message is delivered again, which handlers must
			// tolerate.
			if err != nil {
				_ = msg.NakWithDelay(retryAfter(msg))
				return
			}
			_ = msg.Ack()
		})
	})
}

// receiver is one replica's use of a consumer.
type receiver[M any] struct {
	ConsumerConfig
	env      *service.Env
	consumer jetstream.Consumer
	handle   func(context.Context, M) error

	running sync.WaitGroup  // the goroutines that call try
	life    context.Context // ends workGrace after the service begins to stop
}

func newReceiver[M any](ctx context.Context, env *service.Env, in ConsumerConfig, handle func(context.Context, M) error) (*receiver[M], error) {
	consumer, err := in.open(ctx, env)
	if err != nil {
		return nil, fmt.Errorf("open the consumer of %s messages: %w", in.Type, err)
	}
	life, end := context.WithCancel(context.Background())
	r := &receiver[M]{ConsumerConfig: in, env: env, consumer: consumer, handle: handle, life: life}
	env.OnStop(func() {
		defer end()
		defer time.AfterFunc(workGrace, end).Stop()
		r.running.Wait()
	})
	return r, nil
}

// consume calls take for each delivery, one at a time. The context that take receives ends when the
// service begins to stop.
func (r *receiver[M]) consume(ctx context.Context, take func(context.Context, jetstream.Msg)) error {
	taking, stop := context.WithCancel(r.life)
	consuming, err := r.consumer.Consume(func(msg jetstream.Msg) { take(taking, msg) })
	if err != nil {
		stop()
		return fmt.Errorf("consume %s messages: %w", r.Type, err)
	}
	r.env.OnStop(func() {
		stop()
		consuming.Stop()
		<-consuming.Closed()
	})
	if r.Awaited {
		r.awaitBacklog(ctx)
		r.env.TakeBacklog = r.awaitBacklog
	}
	return nil
}

// info returns the consumer's state. It uses a new handle, because Info is not safe for concurrent use on the
// shared one.
func (r *receiver[M]) info(ctx context.Context) (*jetstream.ConsumerInfo, error) {
	consumer, err := r.env.JS.Consumer(ctx, topology.Outbox, r.durable(r.env))
	if err != nil {
		return nil, err
	}
	return consumer.CachedInfo(), nil
}

// try makes one attempt to handle a message, and logs a failure.
func (r *receiver[M]) try(header nats.Header, data []byte) (err error) {
	ctx, cancel := context.WithTimeout(r.life, r.Timeout)
	defer cancel()
	ctx, span := r.env.Tracer.Continue(ctx, trace.SpanKindConsumer, r.env.Name+" takes "+r.Type, header.Get(traces.Header))
	var m M
	if json.Unmarshal(data, &m) != nil {
		err = fmt.Errorf("the message is not a valid %T", m)
	} else {
		err = r.handle(ctx, m)
	}
	if errors.Is(err, contracts.Gone) { // The record that the message is about has been erased or retired.
		err = nil
	}
	span.End(err)
	if err != nil {
		r.env.Log.WithError(err).WithField("type", r.Type).Warn("a work message failed, and will come again")
	}
	return err
}

// reportProgress keeps JetStream from delivering msg again, until stop is called.
func reportProgress(msg jetstream.Msg) (stop func()) {
	var beating sync.WaitGroup
	ctx, done := context.WithCancel(context.Background())
	beating.Go(func() {
		for service.Pause(ctx, workAckWait/3) {
			_ = msg.InProgress() // if this is lost, the message is delivered twice
		}
	})
	return func() {
		done()
		beating.Wait()
	}
}

func retryAfter(msg jetstream.Msg) time.Duration {
	metadata, err := msg.Metadata()
	if err != nil {
		return lastWorkRetry
	}
	return min(firstWorkRetry<<min(metadata.NumDelivered-1, 10), lastWorkRetry)
}
