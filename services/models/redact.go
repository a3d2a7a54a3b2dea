package models

import (
	"bytes"
	"strings"
)

// minSecret is the length below which a provider's key is taken for a placeholder, such as ollama. Hiding
// such a word would damage the output.
const minSecret = 8

// redact returns text without the secret. It does not modify text.
func redact(text []byte, secret string) []byte {
	if len(secret) < minSecret || !bytes.Contains(text, []byte(secret)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(secret), []byte("[redacted]"))
}

func (p *provider) leaks(text string) bool {
	return len(p.Key) >= minSecret && strings.Contains(text, p.Key)
}

// redactor removes a secret from a stream. It holds back the end of a piece while that could be the start
// of the secret. An event ends with a line break, which no secret has, so a whole event is never held back.
type redactor struct {
	secret string
	held   []byte
}

func (r *redactor) pass(piece []byte, last bool) []byte {
	if len(r.held) > 0 {
		piece = append(r.held, piece...)
	}
	piece, r.held = redact(piece, r.secret), nil
	for start := max(len(piece)-len(r.secret), 0); start < len(piece) && !last; start++ {
		if tail := piece[start:]; string(tail) == r.secret[:len(tail)] {
			r.held = bytes.Clone(tail)
			return piece[:start]
		}
	}
	return piece
}
