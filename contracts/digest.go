package contracts

import (
	"crypto/sha256"
	"fmt"
)

// ComputeDigest calculates the request's digest from its fields. A program that shows a request to
// a person should send this value with the decision. The decision is then bound to what was on the
// screen, regardless of what the server put in Digest.
//
// The digest is the hexadecimal SHA-256 of nine lines, each ended by "\n". The first line is the
// text "countersign.v1.approval". The others are the hexadecimal SHA-256 hashes of id, kind,
// requester, title, content, continuation, on_expired and callback. Text is hashed as UTF-8, JSON
// as the bytes that the server returns, and an absent field as zero bytes.
//
// Lists omit the JSON fields, so fetch the request by its ID before you call ComputeDigest.
func (r *Request) ComputeDigest() string {
	lines := []byte("countersign.v1.approval\n")
	for _, field := range [][]byte{
		[]byte(r.ID), []byte(r.Kind), []byte(r.Requester), []byte(r.Title),
		r.Content, r.Continuation, r.OnExpired, []byte(r.Callback),
	} {
		lines = fmt.Appendf(lines, "%x\n", sha256.Sum256(field))
	}
	return fmt.Sprintf("%x", sha256.Sum256(lines))
}
