package record

import (
	"crypto/subtle"
	"slices"
	"strings"
	"time"
)

// Credential is a secret that lasts for a time: a link's code, or a login's cookie. Each
// starts with its principal's name and a dot.
type Credential struct {
	SHA256    string    `json:"sha256"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Credentials are a principal's links, or its logins.
type Credentials []Credential

// Find returns the place of a secret that holds now, or -1.
func (all Credentials) Find(secret string, now time.Time) int {
	sum := []byte(Sum([]byte(secret)))
	return slices.IndexFunc(all, func(p Credential) bool {
		return subtle.ConstantTimeCompare(sum, []byte(p.SHA256)) == 1 && now.Before(p.ExpiresAt)
	})
}

// Cookie returns the cookie that goes with a login's proof.
func Cookie(name, proof string) string { return name + "." + Sum([]byte(proof)) }

// CredentialName returns the name that a pass claims, or "" if that could be no principal's.
func CredentialName(secret string) string {
	name, _, _ := strings.Cut(secret, ".")
	if len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return ""
	}
	return name
}
