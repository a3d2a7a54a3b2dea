// Package blocks reads the files in which a NATS server keeps a stream, and changes none of them.
//
// NATS cuts a block at its first damaged message, and so destroys the intact messages after it. This
// package finds those messages, and tells damage from a write that a crash interrupted. It reads the
// format of the NATS version that is linked, without encryption.
package blocks

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Stream is the folder of a stream. The folder of a stream that does not exist reads as empty.
type Stream string

// Streams returns an account's streams in the store, which is the folder jetstream.
func Streams(store, account string) (streams []Stream, _ error) {
	entries, err := readDir(filepath.Join(store, account, "streams"))
	for _, e := range entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") { // NATS adds a dot to a stream that it is deleting
			streams = append(streams, StreamIn(store, account, e.Name()))
		}
	}
	return streams, err
}

// StreamIn returns the folder of the named stream.
func StreamIn(store, account, name string) Stream {
	return Stream(filepath.Join(store, account, "streams", name))
}

func readDir(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Name returns the stream's name.
func (s Stream) Name() string { return filepath.Base(string(s)) }

// BlockFile returns the path of a block.
func (s Stream) BlockFile(block int) string {
	return filepath.Join(string(s), "msgs", strconv.Itoa(block)+".blk")
}

// IndexFile returns the path of the index, which NATS saves from time to time and can rebuild.
func (s Stream) IndexFile() string { return filepath.Join(string(s), "msgs", "index.db") }

// SettingsFile returns the path of the stream's settings.
func (s Stream) SettingsFile() string { return filepath.Join(string(s), "meta.inf") }

// StagingFolder returns the folder in which NATS keeps a copy of each atomic batch until it is stored.
func (s Stream) StagingFolder() string { return filepath.Join(string(s), "batches") }

// ConsumersFolder returns the folder that has a folder for each of the stream's consumers.
func (s Stream) ConsumersFolder() string { return filepath.Join(string(s), "obs") }

// Blocks returns the numbers of the stream's blocks, in order.
func (s Stream) Blocks() (numbers []int, _ error) {
	entries, err := readDir(filepath.Join(string(s), "msgs"))
	for _, e := range entries {
		name, isBlock := strings.CutSuffix(e.Name(), ".blk")
		if n, err := strconv.Atoi(name); isBlock && err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// SettingsIntact reports whether the settings match their checksum. NATS ignores the stream otherwise.
func (s Stream) SettingsIntact() bool {
	settings, _ := os.ReadFile(s.SettingsFile()) // a file that cannot be read does not match
	sum, _ := os.ReadFile(filepath.Join(string(s), "meta.sum"))
	checksum := newChecksum(s.Name())
	checksum.Write(settings)
	return hex.EncodeToString(checksum.Sum(nil)) == string(sum)
}

// firstSequence returns the number at which the settings make the stream start, or 0.
func (s Stream) firstSequence() uint64 {
	settings, _ := os.ReadFile(s.SettingsFile()) // SettingsIntact reports a file that cannot be read
	return gjson.GetBytes(settings, "first_seq").Uint()
}

// indexedLast returns the last sequence number according to the index, or 0 if there is no intact index.
func (s Stream) indexedLast() (last uint64) {
	index, _ := os.ReadFile(s.IndexFile())
	if len(index) < smallestFrame {
		return 0
	}
	index, sum := index[:len(index)-checksumBytes], index[len(index)-checksumBytes:]
	checksum := newChecksum(s.Name())
	checksum.Write(index)
	if !bytes.Equal(checksum.Sum(nil), sum) {
		return 0
	}
	// A two-byte version is followed by the count, the size, the first number, its time and the last number.
	fields := bytes.NewReader(index[2:])
	for range 5 {
		last, _ = binary.ReadUvarint(fields)
	}
	return last
}

// Fault is a part of a block that contains no intact message.
type Fault struct {
	Position
	Length int
	After  uint64 // the last intact message before the part

	// Subject is what can be read where the first message's subject would be. It may be wrong.
	Subject string

	// altered means that the part begins with the next message at its full length. A crash does not
	// cause that, because what it leaves unwritten is either missing or reads as zeros.
	altered bool
}

// Scan calls each for every intact message, in order. It stops at the first error.
func (s Stream) Scan(each func(*Message) error) error { return s.scan(each, func(Fault) {}) }

func (s Stream) scan(each func(*Message) error, faulty func(Fault)) error {
	numbers, err := s.Blocks()
	if err != nil {
		return err
	}
	r := reader{each: each, faulty: faulty}
	var data, expanded bytes.Buffer
	for _, n := range numbers {
		if err := readFile(s.BlockFile(n), &data); err != nil {
			return fmt.Errorf("read the store: %w", err)
		}
		r.checksum = newChecksum(s.Name() + "-" + strconv.Itoa(n))
		block, whole := data.Bytes(), true
		if bytes.HasPrefix(block, []byte(compressedPrefix)) {
			block, whole = expand(block, &expanded)
		}
		if err := r.readBlock(n, block); err != nil {
			return err
		}
		if !whole { // NATS syncs a compressed block before it gives it its name, so no crash leaves it like this.
			faulty(Fault{Position: Position{n, len(block)}, Length: data.Len(), After: r.last, altered: true})
		}
	}
	return nil
}

func readFile(path string, into *bytes.Buffer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	into.Reset()
	_, err = into.ReadFrom(file)
	return err
}

// reader reads a stream's blocks in order.
type reader struct {
	each     func(*Message) error
	faulty   func(Fault)
	checksum hash.Hash64
	message  Message
	last     uint64 // the sequence number of the last intact message
}

func (r *reader) readBlock(block int, data []byte) error {
	for at := 0; at < len(data); {
		f := frame(data[at:])
		intact := f != nil && r.message.parse(f, r.checksum)
		switch m := &r.message; {
		case intact && m.Sequence&removed != 0:
			at += len(f)
		case intact && m.Sequence > r.last:
			at += len(f)
			r.last, m.end = m.Sequence, Position{block, at}
			if err := r.each(m); err != nil {
				return err
			}
		default:
			next := r.resynchronize(data, at)
			r.faulty(r.describe(Position{block, at}, data[at:next]))
			at = next
		}
	}
	return nil
}

// resynchronize returns the offset of the first intact message after the damage at from, or the end of
// the block. It tries every offset, because the damage may be in a length.
func (r *reader) resynchronize(data []byte, from int) int {
	for at := from + 1; at < len(data); at++ {
		f := frame(data[at:])
		if f == nil || sequenceOf(f) <= r.last || sequenceOf(f)&removed != 0 {
			continue
		}
		// A message's data may imitate a frame. Refuse a number that is too high for the bytes that were
		// skipped, since it would hide the real messages that follow.
		if from > 0 && sequenceOf(f)-r.last > uint64((at-from)/smallestFrame+1) { //nolint:gosec // at is after from
			continue
		}
		if r.message.parse(f, r.checksum) {
			return at
		}
	}
	return len(data)
}

func (r *reader) describe(at Position, part []byte) Fault {
	fault := Fault{Position: at, Length: len(part), After: r.last}
	if len(part) > prefixBytes {
		if end := prefixBytes + int(binary.LittleEndian.Uint16(part[20:])); end <= len(part) {
			fault.Subject = string(part[prefixBytes:end])
		}
	}
	if f := frame(part); f != nil && sequenceOf(f) == r.last+1 {
		unwritten := f[len(f)-1] == 0 || bytes.Contains(f[4:], make([]byte, 16))
		fault.altered = !unwritten
	}
	return fault
}
