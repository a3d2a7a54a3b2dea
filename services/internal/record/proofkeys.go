package record

import (
	"slices"
	"time"
)

// ProofKeysID is the id of the approval service's record of the keys that sign proofs.
const ProofKeysID = "proof-keys"

// ProofKeys lists the salts from which the keys that sign proofs are derived. It is defined here
// because the gateway also reads it. A system that has never rotated its key has no such record, and
// uses the zero ProofKeys.
type ProofKeys struct {
	Salt    string        `json:"salt"` // the salt of the key that signs new proofs
	Retired []RetiredSalt `json:"retired,omitzero"`
}

// RetiredSalt is the salt of an earlier key, whose proofs may be valid until the given time.
type RetiredSalt struct {
	Salt  string    `json:"salt"`
	Until time.Time `json:"until"`
}

// StillValid returns the retired salts whose proofs may not have expired yet, newest first.
func (k ProofKeys) StillValid(now time.Time) []RetiredSalt {
	return slices.DeleteFunc(slices.Clone(k.Retired), func(r RetiredSalt) bool { return !now.Before(r.Until) })
}
