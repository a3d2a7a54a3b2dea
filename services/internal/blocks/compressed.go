package blocks

import (
	"bytes"
	"encoding/binary"
	"os"

	"github.com/klauspost/compress/s2"
)

// NATS compresses a block of the outbox or of the events once the block is full. The file then has compressedPrefix,
// the length of the original as a varint, an S2 stream of the original without its last checksum, and that checksum.
const compressedPrefix = "cmp\x01"

// expand returns the original of a compressed block, as far as it can be read, and whether that is all of it.
func expand(file []byte, into *bytes.Buffer) (original []byte, whole bool) {
	file = file[len(compressedPrefix):]
	length, n := binary.Uvarint(file)
	if n <= 0 || len(file) < n+checksumBytes {
		return nil, false
	}
	into.Reset()
	stream, checksum := file[n:len(file)-checksumBytes], file[len(file)-checksumBytes:]
	if _, err := into.ReadFrom(s2.NewReader(bytes.NewReader(stream))); err != nil {
		return into.Bytes(), false
	}
	into.Write(checksum)
	return into.Bytes(), uint64(into.Len()) == length //nolint:gosec // it is a length
}

// Expanded returns the original of a block, or nil if the block is not compressed. A [Position] is a place in the original.
func (s Stream) Expanded(block int) ([]byte, error) {
	file, err := os.ReadFile(s.BlockFile(block))
	if err != nil || !bytes.HasPrefix(file, []byte(compressedPrefix)) {
		return nil, err
	}
	original, _ := expand(file, new(bytes.Buffer)) // A survey reports the rest as a fault.
	return append([]byte{}, original...), nil
}
