package models

import (
	"slices"
	"testing"
)

func TestAKeyIsRemovedFromAStreamWhereverThePiecesEnd(t *testing.T) {
	const text = "sk-sk-secret, sk-secre and sk-secretsk-secret\n\nsk-"
	for key, want := range map[string]string{"sk-secret": "sk-[redacted], sk-secre and [redacted][redacted]\n\nsk-", "sk": text, "": text} {
		for size := 1; size <= len(text); size++ {
			r := redactor{secret: key}
			var out []byte
			for piece := range slices.Chunk([]byte(text), size) {
				out = append(out, r.pass(piece, false)...)
			}
			if got := string(out) + string(r.pass(nil, true)); got != want {
				t.Fatalf("in pieces of %d: got %q, want %q", size, got, want)
			}
		}
	}
}
