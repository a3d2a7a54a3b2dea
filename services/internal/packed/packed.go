// Package packed defines the form in which a record's revision is stored in its bucket.
//
// A revision is JSON with the record's whole state and its events, so that a read needs one message and a lost write
// costs no other. Most of that JSON is the names of fields, and ids and digests that the events repeat. Each revision is
// therefore compressed by itself, with S2 and a fixed dictionary. Text that a caller wrote mostly stays readable, but
// a search of the store's files can miss it.
package packed

import (
	"errors"
	"sync"

	"github.com/klauspost/compress/s2"
)

const (
	// mark begins a packed value. JSON cannot begin with it, and another dictionary would need another mark.
	mark = 0x01

	// maxBytes is far above the size of any revision. It keeps a damaged length from taking all memory.
	maxBytes = 64 << 20
)

var dictionary = sync.OnceValue(func() *s2.Dict { return s2.MakeDict([]byte(phrases), nil) })

// Pack returns the stored form of a revision.
func Pack(revision []byte) []byte {
	stored := make([]byte, 1+s2.MaxEncodedLen(len(revision)))
	stored[0] = mark
	return stored[:1+len(dictionary().Encode(stored[1:], revision))]
}

// Unpack returns the revision that a stored value has. A value that is not packed, as in format 1, is returned as it is.
func Unpack(stored []byte) ([]byte, error) {
	if len(stored) == 0 || stored[0] != mark {
		return stored, nil
	}
	if size, err := s2.DecodedLen(stored[1:]); err == nil && size <= maxBytes {
		if revision, err := dictionary().Decode(nil, stored[1:]); err == nil {
			return revision, nil
		}
	}
	return nil, errors.New("it cannot be unpacked")
}
