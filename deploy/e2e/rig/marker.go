package rig

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
)

const markerLength = 16

// Marker returns a random word that [FindMarkers] can find in a store.
//
// A store compresses each revision, which replaces repeated bytes and leaves the rest as it is. A marker has
// the letters g to z in alternating case, so it is unlikely to repeat a part of an id, a digest or a word.
func Marker() string {
	marker := make([]byte, markerLength)
	for i := range marker {
		marker[i] = "gG"[i%2] + rand.N[byte]('z'-'g'+1)
	}
	return string(marker)
}

// FindMarkers searches every file in the folders, and unpacks the blocks that NATS has compressed. For each marker
// that it finds, in any letter case, it returns the path of the first file that has it.
func FindMarkers(t testing.TB, markers []string, folders ...string) map[string]string {
	t.Helper()
	wanted, found := map[string]string{}, map[string]string{}
	for _, marker := range markers {
		wanted[strings.ToLower(marker)] = marker
	}
	search := func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrNotExist) { // A running node may remove a file.
			return nil
		}
		data = append(data, unpackBlock(data)...)
		letters := 0
		for i, b := range data {
			data[i] = b | ('a' - 'A')
			letters++
			if data[i] < 'g' || data[i] > 'z' {
				letters = 0
			} else if letters < markerLength {
				continue
			} else if marker, ok := wanted[string(data[i+1-markerLength:i+1])]; ok && found[marker] == "" {
				found[marker] = path
			}
		}
		return err
	}
	for _, folder := range folders {
		Must(t, filepath.WalkDir(folder, search))
	}
	return found
}

// unpackBlock returns the messages of a compressed block, or nil for any other file.
func unpackBlock(file []byte) []byte {
	rest, compressed := bytes.CutPrefix(file, []byte("cmp\x01"))
	_, sizeLength := binary.Uvarint(rest)
	if !compressed || sizeLength <= 0 {
		return nil
	}
	messages, _ := io.ReadAll(s2.NewReader(bytes.NewReader(rest[sizeLength:]))) // It fails at the block's checksum, which comes last.
	return messages
}
