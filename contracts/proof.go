package contracts

import (
	"encoding/json"
	"time"
)

// These are the approval service's operations on proofs.
var (
	// ApprovalRedeem checks a proof and returns the approved action, once. The caller must be one of
	// the action's redeemers. The first key that is used claims the proof. A retry with that key is
	// answered again, and any other key fails with already_redeemed.
	ApprovalRedeem = define[RedeemInput, Redemption]("approval", "redeem", "POST", "/v1/proofs/redeem", everyone,
		"Redeem a proof")

	// ApprovalProofKeys returns the public keys that verify proofs. The path /.well-known/jwks.json
	// serves the same document without a token.
	ApprovalProofKeys = define[struct{}, ProofKeys]("approval", "proof_keys", "GET", "/v1/proofs/keys", everyone,
		"Get the keys that verify proofs")

	// ApprovalRotateProofKey makes the server sign proofs with a new key, and returns the keys that
	// verify proofs from now on. Unless void_earlier is set, proofs that were signed with an earlier
	// key stay valid until they expire.
	ApprovalRotateProofKey = define[RotateProofKeyInput, ProofKeys]("approval", "rotate_proof_key", "POST", "/v1/proofs/keys/rotate", admins,
		"Replace the key that signs proofs")
)

// ProofKeysPath is the HTTP path at which the server publishes its [ProofKeys] without a token.
const ProofKeysPath = "/.well-known/jwks.json"

// RedeemInput is the input of [ApprovalRedeem].
type RedeemInput struct {
	Proof   string `json:"proof" minLength:"1" doc:"The proof, as resuming the request returned it."`
	Key     string `json:"key" minLength:"1" maxLength:"200" doc:"The idempotency key that claims the proof. Generate it at random in the process that will act, and reuse it only to retry this call."`
	Action  string `json:"action,omitempty" minLength:"1" maxLength:"64" doc:"The action that the caller is about to perform. A proof of another action is refused and is not used up."`
	RuleSet string `json:"ruleset,omitempty" format:"name" doc:"The rule set under which the action must have been approved. A proof from another rule set is refused and is not used up."`
}

// Redemption is an approved action that the caller may now perform once. Act on the content in this
// result, and never on arguments that the agent sent beside the proof.
type Redemption struct {
	ID       string          `json:"id" doc:"The ID of the request that was approved."`
	Action   string          `json:"action" doc:"The name of the action."`
	Content  json.RawMessage `json:"content" doc:"The approved arguments, including any edit."`
	Replayed bool            `json:"replayed" doc:"Whether the proof had already been redeemed with this key, which makes this call a retry."`

	Requester string   `json:"requester" doc:"The name of the principal that asked for the action."`
	Digest    string   `json:"digest" doc:"The digest of the request when it was approved."`
	Signers   []string `json:"signers" nullable:"false" doc:"The names of the people who approved. The list is empty if a rule allowed the action."`
	Role      string   `json:"role,omitempty" doc:"The role that the signers needed, if one was required."`
	Quorum    int      `json:"quorum" doc:"The number of different people who had to approve, or 0 if a rule allowed the action."`
	RuleSet   string   `json:"ruleset" doc:"The name of the rule set under which the action was released."`
	Revision  int64    `json:"revision" doc:"The revision of that rule set."`

	RedeemedAt time.Time `json:"redeemed_at" doc:"The time when the proof was first redeemed."`
}

// RotateProofKeyInput is the input of [ApprovalRotateProofKey].
type RotateProofKeyInput struct {
	VoidEarlier bool `json:"void_earlier,omitzero" doc:"Whether to withdraw the earlier keys immediately, so that no proof that has been issued so far can be redeemed."`
}

// ProofKeys is the set of public keys that verify proofs, in the JSON Web Key Set format of RFC 7517.
type ProofKeys struct {
	Keys []ProofKey `json:"keys" nullable:"false" doc:"The keys. The one that signs new proofs comes first."`
}

// ProofKey is an Ed25519 public key, in the JSON Web Key format of RFC 8037.
type ProofKey struct {
	ID        string `json:"kid" doc:"The ID of the key, which the header of a proof names."`
	Type      string `json:"kty" doc:"The type of the key, which is OKP."`
	Curve     string `json:"crv" doc:"The curve of the key, which is Ed25519."`
	X         string `json:"x" doc:"The public key, in base64url without padding."`
	Algorithm string `json:"alg" doc:"The algorithm of the signatures, which is EdDSA."`
	Use       string `json:"use" doc:"The purpose of the key, which is sig."`
}
