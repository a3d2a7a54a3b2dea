package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Importer fills a new bucket, or another stream, that no service uses yet.
type Importer struct {
	// Writes is the sequence number of the last write that was added.
	Writes uint64

	js     jetstream.JetStream
	name   string
	prefix string // of a bucket's subjects
	msgs   []*nats.Msg
	bytes  int
}

// NewImporter creates a bucket, and returns an Importer for it.
func NewImporter(ctx context.Context, js jetstream.JetStream, name string, replicas int) (*Importer, error) {
	b, err := createBucket(ctx, js, name, replicas)
	if err != nil {
		return nil, err
	}
	return &Importer{js: js, name: "bucket " + name, prefix: b.subject("")}, nil
}

// NewStreamImporter returns an Importer for a stream that ends at the sequence number last.
func NewStreamImporter(js jetstream.JetStream, name string, last uint64) *Importer {
	return &Importer{Writes: last, js: js, name: "stream " + name}
}

// Add queues writes to a bucket that must be stored atomically.
func (f *Importer) Add(ctx context.Context, batch ...Write) error {
	msgs := make([]*nats.Msg, len(batch))
	for i, w := range batch {
		msgs[i] = &nats.Msg{Subject: f.prefix + w.Key, Data: w.stored()}
	}
	return f.AddMessages(ctx, msgs...)
}

// AddMessages queues messages that must be stored atomically.
func (f *Importer) AddMessages(ctx context.Context, batch ...*nats.Msg) error {
	if len(f.msgs)+len(batch) > groupMessages || f.bytes > groupBytes {
		if err := f.Flush(ctx); err != nil {
			return err
		}
	}
	for _, msg := range batch {
		f.msgs, f.bytes, f.Writes = append(f.msgs, msg), f.bytes+len(msg.Data), f.Writes+1
	}
	return nil
}

// Flush stores the queued writes. After an error the stream is incomplete, and must not be used.
func (f *Importer) Flush(ctx context.Context) error {
	if len(f.msgs) == 0 {
		return nil
	}
	const timeout = time.Minute
	last, err := publishWithin(ctx, timeout, f.js, f.msgs)
	f.msgs, f.bytes = nil, 0
	if err != nil {
		return fmt.Errorf("write to %s: %w", f.name, err)
	} else if last != f.Writes {
		return fmt.Errorf("%s ends at write %d instead of %d, so something else is writing to it", f.name, last, f.Writes)
	}
	return nil
}
