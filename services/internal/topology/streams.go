package topology

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
)

// compressedIfEmbedded returns cfg with compression, if js is connected to a server in this process.
//
// After a crash, NATS 2.15.3 may append to a block that it has compressed, and then cannot read that block. On a cluster,
// that stops the stream on the node for good. Package broker prevents it before the embedded server starts, and
// nothing can do so for another server.
func compressedIfEmbedded(js jetstream.JetStream, cfg jetstream.StreamConfig) jetstream.StreamConfig {
	if js.Conn().Opts.InProcessServer != nil {
		// With any limit for each subject, blocks have 4 MB instead of 8. Less is then left in the last, uncompressed one.
		cfg.Compression, cfg.MaxMsgsPerSubject = jetstream.S2Compression, math.MaxInt64
	}
	return cfg
}

// Ensure returns the stream, creating it if there is none. It never changes the
// settings of one that exists.
func Ensure(ctx context.Context, js jetstream.JetStream, cfg jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, cfg.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, cfg)
	}
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", cfg.Name, err)
	}
	return stream, nil
}

// EnsureOutbox returns the private stream of effects.
func EnsureOutbox(ctx context.Context, js jetstream.JetStream, replicas int) (jetstream.Stream, error) {
	return Ensure(ctx, js, OutboxConfig(js, replicas))
}

// OutboxConfig returns the settings of the outbox.
func OutboxConfig(js jetstream.JetStream, replicas int) jetstream.StreamConfig {
	return compressedIfEmbedded(js, jetstream.StreamConfig{
		Name:               Outbox,
		Description:        "Every event and work message, in order, with the relays' positions",
		Subjects:           []string{Events, WorkPrefix + ">", RelayPrefix + "*"},
		RePublish:          &jetstream.RePublish{Source: Events, Destination: LivePrefix + ">"},
		Replicas:           replicas,
		AllowAtomicPublish: true,
		DenyDelete:         true,
		DenyPurge:          true,
	})
}

// EnsureEvents returns the stream from which callers read events. private must be in the
// outbox's account, and callers in that of the callers.
//
// The stream is a mirror and listens on no subject, so no caller can append to it. Events that it
// loses in a crash are copied again with the same sequence numbers. It therefore does not sync each
// write, where NATS allows that.
func EnsureEvents(ctx context.Context, private, callers jetstream.JetStream, replicas int) (jetstream.Stream, error) {
	cfg := compressedIfEmbedded(callers, jetstream.StreamConfig{
		Name:        contracts.EventStream,
		Description: "Countersign's events",
		Mirror: &jetstream.StreamSource{
			Name: Outbox, FilterSubject: Events,
			External: &jetstream.ExternalStream{APIPrefix: MirrorAPI, DeliverPrefix: MirrorDelivery},
		},
		Replicas:   replicas,
		DenyDelete: true,
		DenyPurge:  true,
	})
	if replicas == 1 {
		cfg.PersistMode = jetstream.AsyncPersistMode
		return Ensure(ctx, callers, cfg)
	}
	outbox, err := private.Stream(ctx, Outbox)
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("open stream %s: %w", Outbox, err)
	} else if err != nil || outbox.CachedInfo().State.FirstSeq <= 1 {
		return Ensure(ctx, callers, cfg)
	}
	return ensureLateMirror(ctx, callers, cfg, outbox.CachedInfo().State.FirstSeq)
}

// growingKey is in the metadata of a mirror that has not got all of its replicas yet.
const growingKey = "countersign.growing"

// ensureLateMirror is Ensure for a replicated mirror of a stream whose messages before first have been retired.
//
// NATS 2.15.3 moves such a mirror to first on its leader alone. Unless the mirror's filter matches that message, the
// followers then fail with a "critical write error", and the mirror stops. It is therefore created with one replica, and gets
// the others once it has moved. If that is interrupted, the next call finishes it.
func ensureLateMirror(ctx context.Context, js jetstream.JetStream, cfg jetstream.StreamConfig, first uint64) (jetstream.Stream, error) {
	alone := cfg
	alone.Replicas, alone.Metadata = 1, map[string]string{growingKey: "true"}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	stream, err := Ensure(ctx, js, alone)
	if err != nil || stream.CachedInfo().Config.Metadata[growingKey] == "" {
		return stream, err
	}
	for info := stream.CachedInfo(); err == nil && info.State.LastSeq+1 < first; {
		time.Sleep(10 * time.Millisecond)
		info, err = stream.Info(ctx)
	}
	if err == nil {
		stream, err = js.UpdateStream(ctx, cfg)
	}
	if err != nil {
		return nil, fmt.Errorf("replicate stream %s: %w", cfg.Name, err)
	}
	return stream, nil
}

// CheckNotRestoring returns an error if a restore into the store, or the swap of a compaction, has begun and not finished.
func CheckNotRestoring(ctx context.Context, js jetstream.JetStream) error {
	marker, err := js.Stream(ctx, Restoring)
	switch {
	case err == nil && marker.CachedInfo().Config.Metadata[CompactionKey] != "":
		return errors.New("a compaction of this store has not finished; wait for it, or run countersign compact again with the same data folder")
	case err == nil:
		return errors.New("a restore into this store has not finished; wait for it, or run countersign restore again")
	case errors.Is(err, jetstream.ErrStreamNotFound):
		return nil
	default:
		return fmt.Errorf("look at the store: %w", err)
	}
}
