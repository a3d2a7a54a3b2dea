package ledger

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/services/internal/record"
)

func FuzzAStoredValueIsReadOneWay(f *testing.F) {
	const secret = "hunter2"
	type state struct {
		N    int         `json:"n"`
		Body record.Body `json:"body,omitzero"`
	}
	f.Add([]byte(`{"format":1,"op":"a","at":"2030-01-01T09:00:00Z","state":{"n":1},"effects":[{"n":0,"event":{"type":"t","subject":"s","data":{"owner":"o"}}}]}`))
	f.Add([]byte(`{"format":1,"state":{"n":"` + secret + `"}}`))
	f.Add([]byte(`{"format":3,"state":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := decodeEnvelope[state](data)
		if err != nil {
			if strings.Contains(err.Error(), secret) {
				t.Fatalf("the error quotes what is stored: %v", err)
			}
			return
		}
		// The relay reads it without its state, and a restore writes it anew.
		bare, err := decodeEnvelope[struct{}](data)
		if err != nil || e.Format > format || bare.Op != e.Op || len(bare.Effects) != len(e.Effects) {
			t.Fatalf("it reads as %+v, and without its state as %+v (%v)", e, bare, err)
		}
		stored, err := json.Marshal(e)
		again, unreadable := decodeEnvelope[state](stored)
		if restored, _ := json.Marshal(again); err != nil || unreadable != nil || !bytes.Equal(stored, restored) {
			t.Fatalf("%s comes back as %s (%v, %v)", stored, restored, err, unreadable)
		}
	})
}
