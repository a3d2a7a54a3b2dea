package ledger_test

import (
	"context"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/ledger"
)

// midBatch reports a stream's state as NATS does while it stores a batch: short by some writes.
type midBatch struct {
	jetstream.JetStream
	short uint64
}

func (m midBatch) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := m.JetStream.Stream(ctx, name)
	if err == nil {
		state := &stream.CachedInfo().State
		state.Msgs, state.LastSeq = state.Msgs-m.short, state.LastSeq-m.short
	}
	return stream, err
}

// cut returns how many writes a cut says that it has, and how many it passes on.
func (s *site) cut(js jetstream.JetStream) (promised, passed uint64) {
	s.Helper()
	name, _ := ledger.Buckets("test")
	cut, err := ledger.NewExporter(s.Context(), js, name)
	s.must(err)
	s.must(cut.Each(s.Context(), func(batch []ledger.Write) error {
		passed += uint64(len(batch))
		return nil
	}))
	return cut.Writes, passed
}

func TestACutThatFallsInsideABatchMovesToItsEnd(t *testing.T) {
	s := newSite(t)
	s.must(s.start().add("a", "b", "c"))
	whole, _ := s.cut(s.js)
	for short := range uint64(3) {
		if promised, passed := s.cut(midBatch{s.js, short}); promised != whole || passed != whole {
			t.Errorf("a cut %d short of the batch's end counts %d writes and passes %d, want %d", short, promised, passed, whole)
		}
	}
}
