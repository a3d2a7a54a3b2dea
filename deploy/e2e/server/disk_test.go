package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

// serveAgain stops a server, and starts a command in its place on the same folder and address.
func serveAgain(t *testing.T, s *rig.Server, prefix string, args ...string) *rig.Process {
	s.Kill()
	args = append([]string{"-c", prefix + ` exec "$0" "$@"`, rig.Binary, "serve", "--data", s.Data, "--http", strings.TrimPrefix(s.HTTP, "http://"), "--nats", ""}, args...)
	p := rig.Start(t, rig.Command(t, "sh", args...))
	p.Await("Countersign is ready")
	return p
}

func TestANearlyFullDiskTakesNoNewWorkAndLetsPeopleDecide(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t)
	agent, admin := s.Connect(s.HTTP, "agent"), s.Connect(s.HTTP, "admin")
	r := rig.Got(agent.Open(t.Context(), contracts.OpenInput{Title: "Go ahead?"}))(t)
	serveAgain(t, s, "", "--disk-reserve", fmt.Sprint(int64(1)<<60))
	if _, err := agent.Open(t.Context(), contracts.OpenInput{Title: "Another?"}); !errors.Is(err, client.ErrCapacityExceeded) {
		t.Fatalf("got %v", err)
	}
	rig.Got(admin.Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve}))(t)
	rig.Got(agent.Await(t.Context(), r.ID))(t)
}

// A limit on the size of a file fails a write part of the way through, as a full disk does.
func TestAWriteThatFailsStopsTheServerAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t, "--max-pending-approvals", "100000")
	agent := s.Connect(s.HTTP, "agent")
	limited := serveAgain(t, s, "ulimit -f 1024;", "--max-pending-approvals", "100000", "--rate-limit", "0")
	var acknowledged sync.Map
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			for !limited.Ended() {
				run, err := agent.StartRun(t.Context(), contracts.StartRunInput{})
				if err != nil {
					return
				}
				if r, err := agent.Open(t.Context(), contracts.OpenInput{Title: "?", RunID: run.ID, Content: json.RawMessage(`"` + strings.Repeat("x", 900) + `"`)}); err == nil {
					acknowledged.Store(r.ID, r)
				}
			}
		})
	}
	ended := limited.Wait()
	writers.Wait()
	if ended.Status != 1 || !strings.Contains(ended.Stderr, "free some space on the disk") {
		t.Fatalf("it ended with %d", ended.Status)
	}

	s.Start()
	admin, checked := s.Connect(s.HTTP, "admin"), 0
	for _, stored := range acknowledged.Range {
		r := stored.(*contracts.Request)
		rig.Got(admin.Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve}))(t)
		checked++
	}
	if checked == 0 {
		t.Fatal("nothing was acknowledged before the write failed")
	}
}

func TestBackupRestoreAndAuditFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s, dir := rig.Serve(t), t.TempDir()
	run := func(status int, args ...string) string {
		t.Helper()
		cmd := rig.Command(t, rig.Binary, args...)
		cmd.Dir = dir
		result := rig.Run(t, cmd)
		if result.Status != status {
			t.Fatalf("%v ended with %d: %s", args, result.Status, result.Stderr)
		}
		return result.Stdout + result.Stderr
	}
	f := rig.Got(s.Connect(s.HTTP, "agent").File(t.Context(), contracts.FileInput{
		Counterparty: "Acme\u202e", Destination: contracts.Destination{Platform: "local", Channel: "orders"}, Text: "Shipped.",
	}))(t)
	mustContain(t, run(0, "backup", "--data", s.Data, "--out", "b"), "Backed up")
	if mode := rig.Got(os.Stat(dir + "/b"))(t).Mode(); mode != 0o600 {
		t.Fatalf("the backup has mode %v", mode)
	}
	mustContain(t, run(1, "restore", "b", "--data", s.Data), "in use")
	s.Kill()
	rig.Must(t, os.RemoveAll(s.Data))
	mustContain(t, run(1, "backup", "--data", s.Data, "--out", "b"), "holds no store")
	mustContain(t, run(0, "restore", "b", "--data", s.Data), "may already have been sent", f.ID, `Acme\u202e`, "held list")

	s.Start()
	admin := func(status int, args ...string) string {
		return run(status, append(args, "--data", s.Data, "--as", "admin")...)
	}
	mustContain(t, admin(0, "held", "list"), "agent", "host", f.ID)
	mustContain(t, admin(0, "draft", "show", f.ID), "On hold")
	admin(2, "held", "confirm", "--all")
	mustContain(t, admin(0, "held", "confirm", "principals", "--all"), "Confirmed agent", "Confirmed host")
	admin(0, "held", "confirm", "drafts", f.ID)
	mustContain(t, admin(0, "held", "list"), "No holds")
	c := s.Connect(s.HTTP, "admin")
	rig.Got(c.Decide(t.Context(), contracts.DecideInput{ID: f.ApprovalID, Digest: rig.Got(c.Get(t.Context(), f.ApprovalID))(t).Digest, Verdict: contracts.Approve}))(t)
	rig.Got(c.AwaitObligation(t.Context(), f.ID))(t)

	run(0, "audit", "export", "--data", s.Data, "--out", "a.jsonl")
	s.Kill()
	mustContain(t, run(0, "audit", "verify", "a.jsonl", "--key", s.Data+"/audit.pub"), "1 sent messages")
	altered := strings.Replace(string(rig.Got(os.ReadFile(dir+"/a.jsonl"))(t)), `"by":"admin"`, `"by":"agent"`, 1)
	mustContain(t, run(1, "audit", "verify", rig.File(t, "altered", altered), "--key", s.Data+"/audit.pub"), "altered")
}
