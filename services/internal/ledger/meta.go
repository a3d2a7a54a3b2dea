package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/oklog/ulid/v2"
)

// Meta is a records bucket's initial value, which a restore and a compaction write again. It is stored with the
// records so that every replica, and every copy of the store, derives the same id from an idempotency key.
type Meta struct {
	Format     int        `json:"format"`
	Secret     []byte     `json:"secret"`
	RestoredAt time.Time  `json:"restored_at,omitzero"`
	Compaction Compaction `json:"compaction,omitzero"`
}

// Compaction describes the newest compaction of a bucket. A compaction gives the revisions new numbers.
type Compaction struct {
	Number int       `json:"number"` // how often the bucket has been compacted
	At     time.Time `json:"at"`

	// RetiredBefore is the latest start of a retention window that any compaction has used.
	RetiredBefore time.Time `json:"retired_before,omitzero"`

	// Retired is the hash of the body that has the bucket's retired.Index, if there is one.
	Retired string `json:"retired,omitzero"`
}

// NewMeta returns the metadata of a new bucket.
func NewMeta() Meta { return Meta{Format: format, Secret: []byte(rand.Text())} }

// ReadMeta decodes the data of a write that is not a record.
func ReadMeta(data []byte) (m Meta, _ error) {
	if err := json.Unmarshal(data, &m); err != nil || len(m.Secret) == 0 {
		return m, errors.New("it holds no secret for ids")
	}
	return m, checkFormat(m.Format)
}

// Write returns the write that stores m in the current format.
func (m Meta) Write() Write {
	m.Format = format
	data, _ := json.Marshal(m) // It has no value that JSON cannot express.
	return Write{metaKey, data}
}

// ID returns an HMAC of the three values in the form of an id. Nobody can choose or guess it without the secret.
func (m Meta) ID(principal, verb, key string) string {
	mac := hmac.New(sha256.New, m.Secret)
	mac.Write([]byte(principal + "\n" + verb + "\n" + key))
	return ulid.ULID(mac.Sum(nil)[:16]).String()
}

// Keyed returns a keyed hash of a value, in the form of an id. It is the same in every copy of the store, and
// differs for each purpose. Use it in place of a name that must not outlast an erasure.
func (m Meta) Keyed(purpose, value string) string { return m.ID("", purpose, value) }

// meta reads the bucket's newest metadata.
func (b *bucket) meta(ctx context.Context) (Meta, error) {
	stored, err := b.last(ctx, metaKey)
	if err != nil {
		return Meta{}, err
	}
	m, err := ReadMeta(stored.data)
	if err != nil {
		return m, b.damaged(metaKey, stored.revision, err)
	}
	return m, nil
}

func (l *Ledger[S]) loadMeta(ctx context.Context) (err error) {
	if l.records.lastAtOpen == 0 {
		if _, err := l.records.create(ctx, metaKey, NewMeta().Write().Data); err != nil {
			return fmt.Errorf("set up bucket %s: %w", l.records.name, err)
		}
	}
	if l.meta, err = l.records.meta(ctx); err != nil {
		return err
	}
	l.env.Compactions = l.meta.Compaction.Number
	if l.meta.Format == format {
		return nil
	}
	// An earlier release would take a packed record for damage. This write makes it say that the store is too new.
	if _, err := publish(ctx, l.records.js, []*nats.Msg{{Subject: l.records.subject(metaKey), Data: l.meta.Write().Data}}); err != nil {
		return fmt.Errorf("upgrade bucket %s to format %d: %w", l.records.name, format, err)
	}
	return nil
}

// ID returns the id for a new record. If there is an idempotency key, the same principal, verb and key always
// name the same record. Without a key, the id is random.
func (l *Ledger[S]) ID(principal, verb, key string) string {
	if key == "" {
		return randomID()
	}
	return l.meta.ID(principal, verb, key)
}

// Keyed returns the [Meta.Keyed] hash of a value.
func (l *Ledger[S]) Keyed(purpose, value string) string { return l.meta.Keyed(purpose, value) }

func randomID() string { return ulid.MustNew(ulid.Now(), rand.Reader).String() }
