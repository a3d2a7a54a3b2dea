package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// maxRetiredKeys limits the keys that the server publishes besides the current one.
const maxRetiredKeys = 16

// Proof records the terms of the proof that resuming an action issued, so that a repeat of the call
// gets the same proof.
type Proof struct {
	Key       string    `json:"key"` // the label of the key that signs it
	ExpiresAt time.Time `json:"expires_at"`
}

// Redeemed records that a request's proof has been used.
type Redeemed struct {
	KeySHA256 string    `json:"key_sha256"`
	By        string    `json:"by"`
	At        time.Time `json:"at"`
}

// Redeem uses up the proof of a request. The service must have checked the proof's signature.
type Redeem struct {
	By        contracts.Principal
	ID, Key   string
	Redeemers []string // the action's redeemers, in the current revision of its rule set

	// RequesterRevoked is true if the principal that asked for the action can no longer make calls.
	RequesterRevoked bool

	// SignerVoided is true if the votes of someone who approved the action have been voided.
	SignerVoided bool
}

func (c Redeem) apply(st *step) error {
	r := st.requests[c.ID]
	if r == nil || r.Resumed == nil || r.Resumed.Proof == nil {
		return invalidField("proof", "the server has no record of issuing this proof")
	}
	if !slices.Contains(c.Redeemers, c.By.Name) {
		const detail = "%s is not among the redeemers of %s in the rule set %s; an admin can add it"
		return contracts.Forbidden.Errorf(detail, c.By.Name, r.Action, r.RuleSet)
	}
	if err := r.checkNotErased(); err != nil {
		return err
	}
	key := record.Sum([]byte(c.Key))
	switch {
	case r.Redeemed != nil && (r.Redeemed.By != c.By.Name || r.Redeemed.KeySHA256 != key):
		const detail = "the proof of request %s was redeemed under another key, and whoever has that key may have acted; do not act on it again"
		return refuse(contracts.AlreadyRedeemed, r, detail, r.ID)
	case st.run.Ended == contracts.RunCancelled:
		return refuse(contracts.WrongState, r, "the run of request %s has been cancelled, so its proof permits nothing", r.ID)
	case r.Redeemed != nil:
		return nil
	case c.RequesterRevoked:
		return refuse(contracts.WrongState, r, "%s, which asked for request %s, has been revoked, so its proof permits nothing", r.Requester, r.ID)
	case c.SignerVoided:
		return refuse(contracts.WrongState, r, "a vote for request %s has been voided, so its proof permits nothing", r.ID)
	case !st.now.Before(r.Resumed.Proof.ExpiresAt):
		return refuse(contracts.Expired, r, "the proof of request %s has expired; the requester must ask again", r.ID)
	}
	r.Redeemed = &Redeemed{KeySHA256: key, By: c.By.Name, At: st.now}
	st.touch(r)
	st.emit(contracts.EventRedeemed, r, requestData(r, c.By.Name))
	return nil
}

// RotateProofKey replaces the key that signs proofs.
type RotateProofKey struct {
	By string
	contracts.RotateProofKeyInput
	Salt string        // a random value
	Keep time.Duration // how long a proof of the old key may still be valid
}

// Apply returns the keys after the rotation, and its events. keys is nil before the first rotation.
func (c RotateProofKey) Apply(keys *record.ProofKeys, now time.Time) (*record.ProofKeys, []record.Effect, error) {
	keys = cmp.Or(keys, &record.ProofKeys{})
	event := func(t contracts.EventType) record.Effect {
		return record.Effect{Event: &record.Event{Type: t, Subject: record.ProofKeysID, Data: contracts.EventData{Owner: c.By, By: c.By}}}
	}
	next, events := &record.ProofKeys{Salt: c.Salt}, []record.Effect{event(contracts.EventProofKeyRotated)}
	if c.VoidEarlier {
		return next, append(events, event(contracts.EventProofsVoided)), nil
	}
	next.Retired = slices.Insert(keys.StillValid(now), 0, record.RetiredSalt{Salt: keys.Salt, Until: now.Add(c.Keep)})
	if len(next.Retired) > maxRetiredKeys {
		const detail = "%d earlier keys are still published, which is the limit; wait until %s, or void the earlier proofs"
		return nil, nil, contracts.LimitReached.Errorf(detail, maxRetiredKeys, next.Retired[maxRetiredKeys].Until.Format(time.RFC3339))
	}
	return next, events, nil
}
