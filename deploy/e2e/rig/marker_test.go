package rig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

func TestAMarkerIsFoundInACompressedBlockAndInAnyCase(t *testing.T) {
	inBlock, folded, absent, folder := Marker(), Marker(), Marker(), t.TempDir()
	messages := []byte(strings.Repeat(inBlock[:12]+"....", 100) + inBlock + " and a checksum")
	info := server.CompressionInfo{Algorithm: server.S2Compression, OriginalSize: uint64(len(messages))}
	block := append(info.MarshalMetadata(), Got(server.S2Compression.Compress(messages))(t)...)
	if strings.Contains(string(block), inBlock) {
		t.Fatal("the compression has left the marker readable")
	}
	Must(t, os.WriteFile(filepath.Join(folder, "1.blk"), block, 0o600))
	Must(t, os.WriteFile(filepath.Join(folder, "plain"), []byte("xyz"+strings.ToLower(folded)+"xyz"), 0o600))
	found := FindMarkers(t, []string{inBlock, folded, absent}, folder)
	if len(found) != 2 || filepath.Base(found[inBlock]) != "1.blk" || filepath.Base(found[folded]) != "plain" {
		t.Fatalf("found %v", found)
	}
}
