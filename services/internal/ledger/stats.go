package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/service"
)

// storeStats reports the state of the service's buckets. It fails if a bucket has no leader.
func (l *Ledger[S]) storeStats(ctx context.Context) (store service.StoreStats, err error) {
	for _, b := range []*bucket{l.records, l.bodies} {
		stream, _, err := fromLeader(ctx, b.js, b.name)
		if err != nil {
			return store, fmt.Errorf("read bucket %s: %w", b.name, err)
		}
		store.Closed = store.Closed || isClosed(stream.CachedInfo())
	}
	if store.IndexLag, err = l.age(ctx, l.progress.current()+1); err == nil {
		store.RelayLag, err = l.age(ctx, l.relay.done.Load()+1)
	}
	return store, err
}

func isClosed(info *jetstream.StreamInfo) bool {
	const smallWrite = 4 << 10
	cfg, state := info.Config, info.State
	fullOfMessages := cfg.MaxMsgs > 0 && state.Msgs >= uint64(cfg.MaxMsgs)
	fullOfBytes := cfg.MaxBytes > 0 && state.Bytes+smallWrite > uint64(cfg.MaxBytes)
	return cfg.Sealed || fullOfMessages || fullOfBytes
}

// age returns the age of the oldest record write at or after the given revision, or 0 if there is
// none.
func (l *Ledger[S]) age(ctx context.Context, from uint64) (time.Duration, error) {
	b := l.records
	stored, err := b.toValue(b.stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(b.subject(recordPrefix+">"))))
	if err != nil || stored.revision == 0 {
		return 0, err
	}
	e, err := decodeEnvelope[struct{}](stored.data)
	return max(l.env.Clock.Now().Sub(e.At), 0), err
}
