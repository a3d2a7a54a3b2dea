// Package proof checks the proof of an approved action without calling the server.
//
// An offline check shows that the server released this action with this content, and that the proof
// has not expired. It cannot see whether the proof has been used before, whether its run has been
// cancelled or its requester revoked, or whether the server has withdrawn its key since you fetched
// the keys. A service that can reach the server should call Redeem in the package client instead,
// which checks all of these.
// Otherwise, it must remember the ID of each proof that it accepts until the proof expires, and
// refuse a repeat.
//
// In both cases, act on the proof's content, and never on arguments that the agent sent beside it.
package proof

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/prooftoken"
)

// These are the reasons why [Verify] refuses a proof, for use with errors.Is.
var (
	// ErrInvalid means that the text is not a proof, or that it has been altered.
	ErrInvalid = prooftoken.ErrInvalid

	// ErrUnknownKey means that none of the keys has the ID that the proof names. The server may have
	// rotated its key, so fetch the keys again and retry once.
	ErrUnknownKey = prooftoken.ErrUnknownKey

	// ErrExpired means that the proof's time has passed.
	ErrExpired = errors.New("the proof has expired")

	// ErrMismatch means that the proof is for another action or another rule set.
	ErrMismatch = errors.New("the proof is for something else")
)

// Expected says what a proof must be for. Action and RuleSet are required, because another rule set
// on the same server may define an action with the same name and weaker rules.
type Expected struct {
	Action  string
	RuleSet string

	// Now is the time against which the expiry is checked. The default is the current time.
	Now time.Time
}

// Approval is what a valid proof states.
type Approval struct {
	// ID is the ID of the request. No other approval has the same ID.
	ID     string `json:"id"`
	Action string `json:"action"`

	// Content is the approved arguments, byte for byte.
	Content json.RawMessage `json:"content"`

	Issuer    string `json:"issuer"`
	Requester string `json:"requester"`
	Digest    string `json:"digest"`

	// Signers is empty and Quorum is 0 if a rule allowed the action without a person.
	Signers []string `json:"signers"`
	Role    string   `json:"role,omitempty"`
	Quorum  int      `json:"quorum"`

	RuleSet  string `json:"ruleset"`
	Revision int64  `json:"revision"`

	IssuedAt  time.Time `json:"issued_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Verify checks a proof against the server's public keys, and returns what it states. Get the keys
// from the client's ProofKeys method, or decode the JSON that the server publishes at
// [contracts.ProofKeysPath]. White space around the proof is ignored.
func Verify(proof string, keys contracts.ProofKeys, want Expected) (*Approval, error) {
	if want.Action == "" || want.RuleSet == "" {
		return nil, errors.New("verify a proof: name the action and the rule set to expect")
	}
	if want.Now.IsZero() {
		want.Now = time.Now()
	}
	claims, err := prooftoken.Read(strings.TrimSpace(proof), keys)
	expiresAt := time.Unix(claims.ExpiresAt, 0).UTC()
	switch {
	case err != nil:
		return nil, err
	case claims.Action != want.Action:
		return nil, fmt.Errorf("%w: its action is %s, not %s", ErrMismatch, claims.Action, want.Action)
	case claims.RuleSet != want.RuleSet:
		return nil, fmt.Errorf("%w: its rule set is %s, not %s", ErrMismatch, claims.RuleSet, want.RuleSet)
	case !want.Now.Before(expiresAt):
		return nil, fmt.Errorf("%w: it was valid until %s", ErrExpired, expiresAt.Format(time.RFC3339))
	}
	return &Approval{
		ID: claims.RequestID, Action: claims.Action, Content: json.RawMessage(claims.Content),
		Issuer: claims.Issuer, Requester: claims.Requester, Digest: claims.Digest,
		Signers: claims.Signers, Role: claims.Role, Quorum: claims.Quorum, RuleSet: claims.RuleSet, Revision: claims.Revision,
		IssuedAt: time.Unix(claims.IssuedAt, 0).UTC(), ExpiresAt: expiresAt,
	}, nil
}
