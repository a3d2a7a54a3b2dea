package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/packed"
	"github.com/countersign/countersign/services/internal/record"
)

// This file has what backup, restore, salvage, compaction and audit need to work on a store without its services.

// Buckets returns the names of a service's two buckets.
func Buckets(service string) (records, bodies string) {
	return recordsBucket(service), recordsBucket(service) + "_bodies"
}

// Write is one revision of a key.
type Write struct {
	Key  string `json:"key"`
	Data []byte `json:"data"`
}

// Stored returns the write that a bucket has stored with the given key and value.
func Stored(key string, value []byte) (w Write, err error) {
	w = Write{key, value}
	if strings.HasPrefix(key, recordPrefix) {
		w.Data, err = packed.Unpack(value)
	}
	return w, err
}

// stored returns the value with which a bucket stores w.
func (w Write) stored() []byte {
	if strings.HasPrefix(w.Key, recordPrefix) {
		return packed.Pack(w.Data)
	}
	return w.Data
}

// Exporter reads a bucket from its start up to a fixed revision, which is the end of a batch.
type Exporter struct {
	bucket *bucket
	Writes uint64
	After  uint64 // Each leaves out the writes up to this one, which must end a batch
}

// ErrNoBucket is the error of NewExporter for a bucket that does not exist.
var ErrNoBucket = errors.New("there is no such bucket")

// NewExporter returns an Exporter for the writes that the bucket has now.
func NewExporter(ctx context.Context, js jetstream.JetStream, name string) (Exporter, error) {
	b, err := retryRead(ctx, func(ctx context.Context) (*bucket, error) { return findBucket(ctx, js, name) })
	if err != nil {
		return Exporter{}, err
	}
	end, err := b.endOfWrite(ctx, b.lastAtOpen)
	return Exporter{bucket: b, Writes: end}, err
}

// endOfWrite returns the last revision of the atomic batch that has the given revision, or else that
// revision. The stream's state may include only part of a batch that is being stored. A read waits
// until the batch is complete and on disk, so endOfWrite reads on until a write ends a batch.
func (b *bucket) endOfWrite(ctx context.Context, revision uint64) (uint64, error) {
	for end := revision; end > 0; end++ {
		msg, err := retryRead(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return b.stream.GetMsg(ctx, end) })
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return 0, fmt.Errorf("bucket %s lacks revision %d, which is or ends its last write; %s", b.name, end, restoreAdvice)
		} else if err != nil {
			return 0, fmt.Errorf("read bucket %s: %w", b.name, err)
		}
		if h := msg.Header; h.Get(jetstreamext.BatchIDHeader) == "" || h.Get(jetstreamext.BatchCommitHeader) != "" {
			return end, nil
		}
	}
	return 0, nil
}

// Name returns the bucket's name.
func (c Exporter) Name() string { return c.bucket.name }

// Meta returns the newest metadata of a records bucket, which is empty if the bucket is.
func (c Exporter) Meta(ctx context.Context) (Meta, error) {
	if c.Writes == 0 {
		return Meta{}, nil
	}
	return c.bucket.meta(ctx)
}

// Each calls each for every batch of writes, in order. It retries after a connection error.
func (c Exporter) Each(ctx context.Context, each func(batch []Write) error) error {
	reached := errors.New("reached the last write to export")
	for after, failures := c.After, 0; after < c.Writes; failures++ {
		began := after
		err := c.bucket.consume(ctx, &after, func(revisions []revision, last uint64) error {
			batch := make([]Write, len(revisions))
			for i, r := range revisions {
				batch[i] = Write{r.key, r.data}
			}
			if err := each(batch); err != nil || last < c.Writes {
				return err
			}
			return reached
		})
		if after > began {
			failures = 0
		}
		if _, final := errors.AsType[permanent](err); errors.Is(err, reached) {
			return nil
		} else if final || ctx.Err() != nil || failures == 3 {
			return errors.Join(ctx.Err(), err)
		}
	}
	return nil
}

// Load returns a body's bytes. The Exporter must be that of a bodies bucket.
func (c Exporter) Load(ctx context.Context, body record.Body) ([]byte, error) {
	return c.bucket.body(ctx, body)
}

// Revision is a decoded write to a records bucket. Its State is left as JSON, so that it can be
// read without the service's types.
type Revision struct {
	ID     string // empty if the write is not a record
	At     time.Time
	State  jsontext.Value
	Events []contracts.Event
	Work   []record.Work

	Meta Meta // set if the write is not a record
}

// Read decodes a write to the named service's records bucket.
func (w Write) Read(service string) (r Revision, _ error) {
	id, isRecord := strings.CutPrefix(w.Key, recordPrefix)
	if !isRecord {
		m, err := ReadMeta(w.Data)
		return Revision{Meta: m}, err
	}
	stored, err := decodeEnvelope[jsontext.Value](w.Data)
	if err != nil {
		return r, fmt.Errorf("record %s of the %s service: %w", id, service, err)
	}
	r = Revision{ID: id, At: stored.At, State: stored.State, Events: stored.events(service)}
	for _, e := range stored.Effects {
		if e.Work != nil {
			r.Work = append(r.Work, *e.Work)
		}
	}
	return r, nil
}

// RecordID returns the id of the record that w is a revision of, or "" if w is not a record.
func (w Write) RecordID() string { return revision{key: w.Key}.id() }

// Restate returns a revision with another state, and with those of its effects that keep accepts. Its events keep
// their ids.
func (w Write) Restate(state []byte, keep func(record.Effect) bool) (Write, error) {
	e, err := decodeEnvelope[jsontext.Value](w.Data)
	if err != nil {
		return Write{}, err
	}
	e.Format, e.State, e.Trace = format, state, ""
	e.Effects = slices.DeleteFunc(e.Effects, func(e effect) bool { return !keep(e.Effect) })
	data, err := json.Marshal(e)
	return Write{w.Key, data}, err
}

// RecordKey returns the key of the writes to a record.
func RecordKey(id string) string { return recordPrefix + id }

// NewChange returns a write that stores a new state of a record, with its effects.
func NewChange(id string, state any, now time.Time, effects []record.Effect) (Write, error) {
	e := envelope[any]{Format: format, Op: randomID(), At: now, State: state}
	for n, caused := range effects {
		e.Effects = append(e.Effects, effect{N: n, Effect: caused})
	}
	data, err := json.Marshal(e)
	return Write{RecordKey(id), data}, err
}

// NewRevision returns a write that stores state as a record's next revision, with or without a
// hold.
func NewRevision(id string, state any, held bool, now time.Time, events ...record.Event) (Write, error) {
	e := envelope[any]{Format: format, Op: randomID(), At: now, State: state, Held: held, Restated: true}
	for n, event := range events {
		e.Effects = append(e.Effects, effect{N: n, Effect: record.Effect{Event: &event}})
	}
	data, err := json.Marshal(e)
	return Write{recordPrefix + id, data}, err
}
