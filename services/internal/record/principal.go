package record

import (
	"errors"
	"slices"

	"github.com/countersign/countersign/contracts"
)

// InitialKinds lists the principals that a new system has. Each is named after its kind.
var InitialKinds = []contracts.Kind{contracts.Admin, contracts.Agent, contracts.Host}

// Principal is the identity service's record. It is defined here because every service reads it.
type Principal struct {
	contracts.Principal

	AddedBy     string `json:"added_by"`
	TokenSHA256 string `json:"token_sha256"`

	// Generation counts the tokens that the principal has had. Each connection is tagged with the
	// generation of the token that it logged in with.
	Generation int `json:"generation"`

	// RoleLosses counts how often the principal has lost each role. A grant ends when the count of its
	// granter changes, even if they get the role back.
	RoleLosses map[string]int `json:"role_losses,omitzero"`

	Links  Credentials `json:"links,omitzero"`
	Logins Credentials `json:"logins,omitzero"`
}

// Validate reports why the record cannot be used.
func (p Principal) Validate() error {
	kinds := []contracts.Kind{contracts.Agent, contracts.Host, contracts.Operator, contracts.Admin}
	switch {
	case p.Name == "" || p.AddedBy == "":
		return errors.New("it lacks a name")
	case !slices.Contains(kinds, p.Kind):
		return errors.New("its kind is unknown")
	case len(p.TokenSHA256) != 64 || p.Generation < 1:
		return errors.New("it has no token")
	}
	return nil
}
