// Package proofkeys provides the keys that sign and verify proofs.
//
// No key is stored. Each is derived from three things: a secret in the data folder, a salt in the
// approval service's bucket, and the epoch of that bucket. Every replica therefore has the same keys.
// A backup lacks the secret, so it contains no key. A rotation changes the salt, and a restore
// changes the epoch, which withdraws every earlier key.
package proofkeys

import (
	"context"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/prooftoken"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
)

// stored is the part of the approval service's record that lists the salts.
type stored struct {
	Keys record.ProofKeys `json:"proof_keys"`
}

// Validate accepts any record, because the approval service validates it.
func (stored) Validate() error { return nil }

// signingLease is how long a replica signs with a key before it checks for a rotation again. That
// saves a read for nearly every proof. A rotation waits this long before it answers.
const signingLease = 250 * time.Millisecond

// lease is the label of the signing key, and the time at which the read that returned it began.
type lease struct {
	label string
	began time.Time
}

// Ring derives the keys of one system. It reads the keys that verify proofs from the leader on every
// call, so a withdrawal takes effect on all replicas at once.
type Ring struct {
	secret []byte
	reader *ledger.Reader[stored]
	lease  atomic.Pointer[lease]

	// derived maps each label to its key, because deriving a key costs more than signing with it. It
	// grows by one entry for each rotation.
	derived sync.Map
}

// New returns the ring for a secret that all replicas share.
func New(js jetstream.JetStream, secret []byte) *Ring {
	return &Ring{secret: secret, reader: ledger.NewReader[stored](js, contracts.ApprovalRedeem.Service)}
}

func (r *Ring) read(ctx context.Context) (epoch string, _ record.ProofKeys, err error) {
	if epoch, err = r.reader.Epoch(ctx); err != nil {
		return "", record.ProofKeys{}, err
	}
	rec, _, err := r.reader.Get(ctx, record.ProofKeysID)
	return epoch, rec.Keys, err
}

// Current returns the label of the key that signs new proofs. A label is not secret.
func (r *Ring) Current(ctx context.Context) (label string, _ error) {
	if held := r.lease.Load(); held != nil && time.Since(held.began) < signingLease {
		return held.label, nil
	}
	began := time.Now()
	epoch, keys, err := r.read(ctx)
	if err != nil {
		return "", err
	}
	r.lease.Store(&lease{epoch + keys.Salt, began})
	return epoch + keys.Salt, nil
}

// AwaitRotation returns when every replica signs with the key of a rotation that has just been stored.
func AwaitRotation() { time.Sleep(signingLease) }

// Key returns the key with the given label, whether or not it has been withdrawn.
func (r *Ring) Key(label string) *prooftoken.Key {
	if key, ok := r.derived.Load(label); ok {
		return key.(*prooftoken.Key)
	}
	seed, _ := hkdf.Key(sha256.New, r.secret, []byte(label), "countersign.v1.proof", ed25519.SeedSize) // The length is valid.
	key := prooftoken.NewKey(seed)
	r.derived.Store(label, key)
	return key
}

// Public returns the keys that verify the proofs that may be valid at the time now.
func (r *Ring) Public(ctx context.Context, now time.Time) (contracts.ProofKeys, error) {
	epoch, keys, err := r.read(ctx)
	if err != nil {
		return contracts.ProofKeys{}, err
	}
	public := []contracts.ProofKey{r.Key(epoch + keys.Salt).Public}
	for _, retired := range keys.StillValid(now) {
		public = append(public, r.Key(epoch+retired.Salt).Public)
	}
	return contracts.ProofKeys{Keys: public}, nil
}
