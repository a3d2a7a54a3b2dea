package packed

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"testing"
)

// Users' stores depend on each byte of the dictionary.
func TestTheDictionaryNeverChanges(t *testing.T) {
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(phrases))); got != "117023e221d9a0fe0d04ea1f39afe7b786aab3bcd3409f7207db01bcbca41ecd" {
		t.Errorf("its hash is %s; restore it from git", got)
	}
}

func TestAStoredValueUnpacksAsItDid(t *testing.T) {
	const revision = `{"format":2,"op":"A","at":"2030-01-01T09:00:00Z","state":{"slot":{"id":"slot.B","channel":"C","drafted":"D"}}}`
	stored, _ := hex.DecodeString("016e15000a004159863c33302d30312d30315430393a30303a3036f005469611004232d10f00431e2b0e246564223a2244227d7d7d")
	if got, err := Unpack(stored); err != nil || string(got) != revision {
		t.Errorf("got %s and %v; the revision now packs as %x", got, err, Pack([]byte(revision)))
	}
}

func FuzzUnpackingUndoesPacking(f *testing.F) {
	f.Add([]byte(`{"format":1}`))
	f.Add([]byte{mark, 0xff, 0xff, 0xff, 0xff, 0x0f})
	f.Add(bytes.Repeat([]byte(phrases), 20))
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := Unpack(Pack(data)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("got %q and %v", got, err)
		}
		if got, err := Unpack(data); (len(data) == 0 || data[0] != mark) && (err != nil || !bytes.Equal(got, data)) {
			t.Errorf("a value that is not packed gives %q and %v", got, err)
		}
	})
}
