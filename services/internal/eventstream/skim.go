package eventstream

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/topology"
)

const (
	// skimAfter is how many events a check compares one at a time before it skims. That costs two consumers, which
	// a cluster has to agree on.
	skimAfter = 256

	skimBatch = 2048
)

// skim passes over the events of the filter from after+1 to through, for as long as the stream delivers the same ones
// as the outbox. It returns the number of the last of them, or after. It does not tell damage from any other failure.
func (c comparison) skim(ctx context.Context, filter string, after, through uint64) uint64 {
	have, stop := iter.Pull(sequences(ctx, c.stream, filter, after))
	defer stop()
	for want := range sequences(ctx, c.outbox, filter, after) {
		if got, _ := have(); got != want || want > through {
			break
		}
		after = want
	}
	return after
}

// sequences yields the numbers of a stream's events of the filter, from after+1 on. It ends early if a call fails.
func sequences(ctx context.Context, stream jetstream.Stream, filter string, after uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		cfg := temporaryConsumer(cmp.Or(filter, topology.Events), after)
		cfg.HeadersOnly = true
		reader, err := stream.CreateConsumer(ctx, cfg)
		if err != nil {
			return
		}
		defer func() { _ = stream.DeleteConsumer(ctx, reader.CachedInfo().Name) }() // It also expires by itself.
		for more := true; more && ctx.Err() == nil; {
			batch, err := reader.FetchNoWait(skimBatch)
			if err != nil {
				return
			}
			more = false
			for msg := range batch.Messages() {
				metadata, err := msg.Metadata()
				if err != nil || !yield(metadata.Sequence.Stream) {
					return
				}
				more = true
			}
		}
	}
}

// temporaryConsumer describes a consumer that starts at after+1, and leaves nothing on the disk.
func temporaryConsumer(filter string, after uint64) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{
		FilterSubject: filter, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	}
}
