package proof_test

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/prooftoken"
	"github.com/countersign/countersign/pkg/proof"
)

const content = `{"id":1234567890123456789,"amount":1.10}`

var (
	issued   = time.Unix(1_900_000_000, 0)
	expected = proof.Expected{Action: "refund", RuleSet: "shop", Now: issued}
)

func sign(t *testing.T, seed byte) (string, contracts.ProofKeys) {
	t.Helper()
	key := prooftoken.NewKey(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	token, err := key.Sign(prooftoken.Claims{
		Action: "refund", RuleSet: "shop", Content: content, IssuedAt: issued.Unix(), ExpiresAt: issued.Unix() + 600,
	})
	if err != nil {
		t.Fatal(err)
	}
	return token, contracts.ProofKeys{Keys: []contracts.ProofKey{key.Public}}
}

func TestAProofIsAcceptedOnlyForWhatIsExpected(t *testing.T) {
	token, keys := sign(t, 1)
	if approval, err := proof.Verify(token+"\r\n", keys, expected); err != nil || string(approval.Content) != content {
		t.Fatalf("got %+v (%v)", approval, err)
	}
	for want, expected := range map[error][]proof.Expected{
		proof.ErrMismatch: {{Action: "payout", RuleSet: "shop", Now: issued}, {Action: "refund", RuleSet: "staging", Now: issued}},
		proof.ErrExpired:  {{Action: "refund", RuleSet: "shop", Now: issued.Add(10 * time.Minute)}},
	} {
		for _, e := range expected {
			if _, err := proof.Verify(token, keys, e); !errors.Is(err, want) {
				t.Errorf("%+v: got %v, want %v", e, err, want)
			}
		}
	}
	if _, err := proof.Verify(token, keys, proof.Expected{Now: issued}); err == nil {
		t.Error("a proof was accepted without an action and a rule set to expect")
	}
}

func TestAProofOfAnotherKeyIsRefused(t *testing.T) {
	token, keys := sign(t, 1)
	other, _ := sign(t, 2)
	if _, err := proof.Verify(other, keys, expected); !errors.Is(err, proof.ErrUnknownKey) {
		t.Errorf("got %v for an unknown key", err)
	}
	withOtherSignature := token[:strings.LastIndex(token, ".")] + other[strings.LastIndex(other, "."):]
	if _, err := proof.Verify(withOtherSignature, keys, expected); !errors.Is(err, proof.ErrInvalid) {
		t.Errorf("got %v for the signature of another key", err)
	}
}

func TestNoOtherSpellingOfAProofIsAccepted(t *testing.T) {
	token, keys := sign(t, 1)
	for i := 1; i < len(token); i++ {
		for _, altered := range []string{token[:i] + string(token[i]+1) + token[i+1:], token[:i] + "\n" + token[i:], token[:i]} {
			if _, err := proof.Verify(altered, keys, expected); err == nil {
				t.Fatalf("a change at byte %d was accepted: %q", i, altered)
			}
		}
	}
}
