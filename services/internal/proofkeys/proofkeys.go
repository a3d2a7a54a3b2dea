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

// Ring derives the keys of one system. It reads the salts from the leader on every call, so a
// rotation takes effect on all replicas at once.
type Ring struct {
	secret []byte
	reader *ledger.Reader[stored]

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
	epoch, keys, err := r.read(ctx)
	return epoch + keys.Salt, err
}

// Key returns the key with the given label, whether or not it has been withdrawn.
func (r *Ring) Key(label string) ed25519.PrivateKey {
	if key, ok := r.derived.Load(label); ok {
		return key.(ed25519.PrivateKey)
	}
	seed, _ := hkdf.Key(sha256.New, r.secret, []byte(label), "countersign.v1.proof", ed25519.SeedSize) // The length is valid.
	key := ed25519.NewKeyFromSeed(seed)
	r.derived.Store(label, key)
	return key
}

// Public returns the keys that verify the proofs that may be valid at the time now.
func (r *Ring) Public(ctx context.Context, now time.Time) (contracts.ProofKeys, error) {
	epoch, keys, err := r.read(ctx)
	if err != nil {
		return contracts.ProofKeys{}, err
	}
	public := []contracts.ProofKey{prooftoken.Public(r.Key(epoch + keys.Salt))}
	for _, retired := range keys.StillValid(now) {
		public = append(public, prooftoken.Public(r.Key(epoch+retired.Salt)))
	}
	return contracts.ProofKeys{Keys: public}, nil
}
