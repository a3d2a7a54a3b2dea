// Package prooftoken writes and reads proofs, which are JSON Web Tokens that are signed with Ed25519.
package prooftoken

import (
	"crypto"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

// maxSize is more than the size of a proof with the largest content.
const maxSize = 1 << 20

// These are the errors of Read.
var (
	ErrInvalid    = errors.New("the proof is malformed or has been altered")
	ErrUnknownKey = errors.New("the proof names a key that is not among the server's keys")
)

// Claims is the payload of a proof.
type Claims struct {
	Issuer    string `json:"iss"`
	Requester string `json:"sub"`
	Action    string `json:"aud"`
	RequestID string `json:"jti"`
	IssuedAt  int64  `json:"iat"`
	ExpiresAt int64  `json:"exp"`

	// Content is JSON inside a string, so that no JWT library rounds its numbers.
	Content string `json:"content"`

	Digest   string   `json:"digest"`
	Signers  []string `json:"signers"`
	Role     string   `json:"role"`
	Quorum   int      `json:"quorum"`
	RuleSet  string   `json:"ruleset"`
	Revision int64    `json:"revision"`
}

// Key signs proofs. It is safe for concurrent use.
type Key struct {
	// Public is the public half of the key. Its ID is its thumbprint, as RFC 7638 defines it.
	Public contracts.ProofKey
	signer jose.Signer
}

// NewKey returns the key with the given seed, which must have ed25519.SeedSize bytes.
func NewKey(seed []byte) *Key {
	private := ed25519.NewKeyFromSeed(seed)
	public := private.Public().(ed25519.PublicKey)
	// Neither the thumbprint nor the signer can fail for an Ed25519 key.
	thumbprint, _ := (&jose.JSONWebKey{Key: public}).Thumbprint(crypto.SHA256)
	id := base64.RawURLEncoding.EncodeToString(thumbprint)
	header := new(jose.SignerOptions).WithType("JWT").WithHeader("kid", id)
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: private}, header)
	return &Key{signer: signer, Public: contracts.ProofKey{
		ID: id, X: base64.RawURLEncoding.EncodeToString(public), Type: "OKP", Curve: "Ed25519", Algorithm: string(jose.EdDSA), Use: "sig",
	}}
}

// Sign returns the proof of claims. The same claims and key always give the same proof.
func (k *Key) Sign(claims Claims) (string, error) {
	payload, err := json.Marshal(claims)
	if err != nil {
		return "", fmt.Errorf("encode a proof: %w", err)
	}
	signed, err := k.signer.Sign(payload)
	if err != nil {
		return "", fmt.Errorf("sign a proof: %w", err)
	}
	return signed.CompactSerialize()
}

// Read checks the signature of a proof, and returns its claims. It checks none of the claims.
func Read(proof string, keys contracts.ProofKeys) (Claims, error) {
	if len(proof) > maxSize {
		return Claims{}, ErrInvalid
	}
	signed, err := jose.ParseSignedCompact(proof, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil {
		return Claims{}, ErrInvalid
	}
	// Base64 decoders ignore line breaks and spare bits. Accept one spelling of each proof, so that a
	// service that remembers the text of used proofs is not fooled by another.
	if respelled, err := signed.CompactSerialize(); err != nil || respelled != proof {
		return Claims{}, ErrInvalid
	}
	at := slices.IndexFunc(keys.Keys, func(k contracts.ProofKey) bool { return k.ID == signed.Signatures[0].Protected.KeyID })
	if at < 0 {
		return Claims{}, ErrUnknownKey
	}
	public, err := base64.RawURLEncoding.DecodeString(keys.Keys[at].X)
	if err != nil || len(public) != ed25519.PublicKeySize {
		return Claims{}, ErrUnknownKey
	}
	var claims Claims
	payload, err := signed.Verify(ed25519.PublicKey(public))
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return Claims{}, ErrInvalid
	}
	return claims, nil
}
