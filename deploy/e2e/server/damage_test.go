package server

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestADamagedStoreIsRefusedCheckedAndSalvaged(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t)
	agent := s.Connect(s.HTTP, "agent")
	var last *contracts.Request
	for range 10 {
		last = rig.Got(agent.Open(t.Context(), contracts.OpenInput{Title: "Deploy?"}))(t)
	}
	expect := func(status int, text string, args ...string) {
		t.Helper()
		ended := rig.Run(t, rig.Command(t, rig.Binary, append(args, "--data", s.Data)...))
		if output := ended.Stdout + ended.Stderr; ended.Status != status || !strings.Contains(output, text) {
			t.Fatalf("%s ended with %d, want %d and %q: %s", args, ended.Status, status, text, output)
		}
	}
	expect(1, "stop it first", "check")
	file := filepath.Join(s.Data, "jetstream/COUNTERSIGN/streams/KV_countersign_approval/msgs/1.blk")
	for _, needed := range []string{file, filepath.Join(s.Data, "keys.json"), filepath.Join(s.Data, "admin.token")} {
		expect(1, "belongs to the server", "backup", "--out", needed)
	}
	expect(0, "Backed up", "backup", "--out", filepath.Join(s.Data, "monday.backup"))

	intact := rig.Got(os.ReadFile(file))(t)
	at := strings.Index(string(intact), ".rec.") + 200 // That is within the first request.
	rig.Must(t, os.WriteFile(file, slices.Concat(intact[:at], make([]byte, 1024), intact[at+1024:]), 0o600))
	expect(1, "stop the server, because bucket countersign_approval is damaged", "backup", "--out", filepath.Join(s.Data, "monday.backup"))
	rig.Must(t, os.WriteFile(file, intact, 0o600))
	s.Kill()
	expect(0, "The store is whole", "check")

	for name, advice := range map[string]string{"keys.json": "salvage", "audit.key": "new key", "marks/approval.json": "salvage"} {
		path := filepath.Join(s.Data, name)
		was := rig.Got(os.ReadFile(path))(t)
		rig.Must(t, os.WriteFile(path, make([]byte, len(was)), 0o600))
		expect(1, advice, "serve", "--http", "127.0.0.1:0", "--nats", "127.0.0.1:0")
		expect(0, name, "salvage", "--out", t.TempDir())
		rig.Must(t, os.WriteFile(path, was, 0o600))
	}

	block := rig.Got(os.ReadFile(file))(t)
	block[at] ^= 1
	rig.Must(t, os.WriteFile(file, block, 0o600))
	out, salvaged := rig.File(t, "out", "the earlier file"), filepath.Join(t.TempDir(), "new")
	expect(1, "write 2 is lost from "+file, "serve", "--http", "127.0.0.1:0", "--nats", "127.0.0.1:0")
	expect(1, "Nothing was changed", "backup", "--out", out)
	expect(1, "Nothing was changed", "audit", "export", "--out", out)
	expect(1, "countersign salvage --data", "check")
	expect(1, `"lost":[{"first":2,"last":2}]`, "check", "--json")
	expect(0, "requests    9", "salvage", "--out", salvaged)
	expect(1, "not empty", "salvage", "--out", salvaged)
	if string(rig.Got(os.ReadFile(file))(t)) != string(block) || string(rig.Got(os.ReadFile(out))(t)) != "the earlier file" {
		t.Fatal("the damaged block or the earlier output was changed")
	}

	s.Data = salvaged
	expect(0, "The store is whole", "check")
	expect(0, "Backed up", "backup", "--out", out)
	expect(0, "Wrote", "audit", "export", "--out", out)
	if !strings.Contains(string(rig.Got(os.ReadFile(out))(t)), last.ID) {
		t.Fatal("a request from after the damage is not in the salvaged history")
	}
}
