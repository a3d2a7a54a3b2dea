package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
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

	// Group names one of several consumers of the same type. Each group receives every message.
	Group string

	// Events lists event types that the consumer also receives, in order with the work messages.
	Events []contracts.EventType

	// Backlog is how far in the past a new consumer starts. Zero means the start of the outbox.
	Backlog time.Duration
}

func (in ConsumerConfig) open(ctx context.Context, env *service.Env) (jetstream.Consumer, error) {
	cfg := jetstream.ConsumerConfig{
		Durable:       env.Name + "-" + in.Type,
		FilterSubject: topology.WorkPrefix + env.Name + "." + in.Type,
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       workAckWait,
		MaxAckPending: in.MaxInFlight,
	}
	if in.Group != "" {
		cfg.Durable += "-" + in.Group
	}
	if len(in.Events) > 0 {
		cfg.FilterSubject, cfg.FilterSubjects = "", []string{cfg.FilterSubject}
		for _, event := range in.Events {
			cfg.FilterSubjects = append(cfg.FilterSubjects, contracts.EventPrefix+event.Filter()+".*")
		}
	}
	if in.Backlog > 0 {
		cfg.DeliverPolicy, cfg.OptStartTime = jetstream.DeliverByStartTimePolicy, new(time.Now().Add(-in.Backlog))
		made, err := env.JS.CreateConsumer(ctx, topology.Outbox, cfg)
		if !errors.Is(err, jetstream.ErrConsumerExists) {
			return made, err
		}
		if made, err = env.JS.Consumer(ctx, topology.Outbox, cfg.Durable); err != nil {
			return nil, err
		}
		was := made.CachedInfo().Config // an existing consumer's start cannot be changed
		cfg.DeliverPolicy, cfg.OptStartTime = was.DeliverPolicy, was.OptStartTime
	}
	return env.JS.CreateOrUpdateConsumer(ctx, topology.Outbox, cfg)
}

// Receive calls handle for each of the service's work messages of one type, until the service
// stops. The service's replicas share one durable consumer.
//
// If handle returns an error, the message is delivered again after a pause that grows to 30
// seconds. handle should therefore return an error only for a fault, and never to refuse a message.
func Receive[M any](ctx context.Context, env *service.Env, in ConsumerConfig, handle func(context.Context, M) error) error {
	consumer, err := in.open(ctx, env)
	if err != nil {
		return fmt.Errorf("open the consumer of %s messages: %w", in.Type, err)
	}
	var running sync.WaitGroup
	spanName := env.Name + " takes " + in.Type
	life, end := context.WithCancel(context.Background())
	env.OnStop(func() {
		defer end()
		defer time.AfterFunc(workGrace, end).Stop()
		running.Wait()
	})
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		running.Go(func() {
			ctx, cancel := context.WithTimeout(life, in.Timeout)
			defer cancel()
			ctx, span := env.Tracer.Continue(ctx, trace.SpanKindConsumer, spanName, msg.Headers().Get(traces.Header))
			err := handleWork(ctx, msg, handle)
			// If an acknowledgement is lost, the message is delivered again, which handlers must
			// tolerate.
			span.End(err)
			if err != nil {
				env.Log.WithError(err).WithField("type", in.Type).Warn("a work message failed, and will come again")
				_ = msg.NakWithDelay(retryAfter(msg))
				return
			}
			_ = msg.Ack()
		})
	})
	if err != nil {
		return fmt.Errorf("consume %s messages: %w", in.Type, err)
	}
	env.OnStop(func() {
		consuming.Stop()
		<-consuming.Closed()
	})
	return nil
}

func handleWork[M any](ctx context.Context, msg jetstream.Msg, handle func(context.Context, M) error) error {
	var m M
	if json.Unmarshal(msg.Data(), &m) != nil {
		return fmt.Errorf("the message is not a valid %T", m)
	}
	var beating sync.WaitGroup
	defer beating.Wait()
	ctx, done := context.WithCancel(ctx)
	defer done()
	beating.Go(func() {
		for service.Pause(ctx, workAckWait/3) {
			_ = msg.InProgress() // if this is lost, the message is delivered twice
		}
	})
	return handle(ctx, m)
}

func retryAfter(msg jetstream.Msg) time.Duration {
	metadata, err := msg.Metadata()
	if err != nil {
		return lastWorkRetry
	}
	return min(firstWorkRetry<<min(metadata.NumDelivered-1, 10), lastWorkRetry)
}
