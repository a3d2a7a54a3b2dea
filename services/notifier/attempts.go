package notifier

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// errOvertaken means that another attempt was counted after the count was read.
var errOvertaken = errors.New("another attempt has begun")

// attemptStore stores the count of attempts of each pending callback, without history. The counts
// are not in the ledger, which would otherwise grow with every attempt while an endpoint is down.
// Its compare-and-swap assigns each attempt to one replica. If the store is lost, callbacks are
// merely posted early.
type attemptStore struct {
	js     jetstream.JetStream
	stream jetstream.Stream
}

// attemptCount is one callback's entry in the attemptStore.
type attemptCount struct {
	rules.Tries
	revision uint64
}

func openAttemptStore(ctx context.Context, env *service.Env) (attemptStore, error) {
	stream, err := topology.Ensure(ctx, env.JS, jetstream.StreamConfig{
		Name: topology.Attempts, Description: "The attempts of each pending callback",
		Subjects: []string{topology.AttemptsPrefix + "*"}, MaxMsgsPerSubject: 1, Replicas: env.Replicas,
	})
	return attemptStore{env.JS, stream}, err
}

func (s attemptStore) read(ctx context.Context, c *rules.Callback) (attemptCount, error) {
	msg, err := s.stream.GetLastMsgForSubject(ctx, topology.AttemptsPrefix+c.Resolution.ID)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return attemptCount{Tries: c.Tries}, nil
	} else if err != nil {
		return attemptCount{}, fmt.Errorf("read a callback's attempts: %w", err)
	}
	var tries rules.Tries
	if json.Unmarshal(msg.Data, &tries) != nil {
		tries = c.Tries // the next write replaces it
	}
	return attemptCount{tries, msg.Sequence}, nil
}

// swap stores n if the entry is still at n's revision, and then updates that revision.
func (s attemptStore) swap(ctx context.Context, request string, n *attemptCount) error {
	data, err := json.Marshal(n.Tries)
	if err != nil {
		return err
	}
	stored, err := s.js.Publish(ctx, topology.AttemptsPrefix+request, data, jetstream.WithExpectLastSequencePerSubject(n.revision))
	const writeInFlight = 10164
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok &&
		(refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == writeInFlight) {
		return errOvertaken
	} else if err != nil {
		return fmt.Errorf("count a callback's attempt: %w", err)
	}
	n.revision = stored.Sequence
	return nil
}

// forget deletes the entry of a callback that has ended. A failure is harmless.
func (s attemptStore) forget(ctx context.Context, request string) {
	_ = s.stream.Purge(ctx, jetstream.WithPurgeSubject(topology.AttemptsPrefix+request))
}
