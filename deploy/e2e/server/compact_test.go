package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
)

// forgettable is an erased request, a finished one and a waiting one. Each has a marker as its title and its key.
type forgettable struct {
	t                         *testing.T
	erased, finished, waiting *contracts.Request
}

func markedInput(marker string) contracts.OpenInput {
	return contracts.OpenInput{Title: marker, Key: marker, Content: fmt.Appendf(nil, "%q", marker+strings.Repeat(".", 5000))}
}

func newForgettable(t *testing.T, agent, admin *client.Client) forgettable {
	ctx := boundedContext(t)
	open := func() *contracts.Request { return rig.Got(answered(ctx, agent.Open, markedInput(rig.Marker())))(t) }
	f := forgettable{t, open(), open(), open()}
	for _, r := range []*contracts.Request{f.erased, f.finished} {
		rig.Got(answered(ctx, admin.Decide, approval(r)))(t)
		rig.Got(answered(ctx, agent.Resume, contracts.ResumeInput{ID: r.ID, Key: "once"}))(t)
	}
	rig.Got(answered(ctx, admin.Erase, contracts.EraseInput{ID: f.erased.ID}))(t)
	return f
}

// onDisk reports whether a file in the folders has the erased request's marker.
func (f forgettable) onDisk(folders ...string) bool {
	f.t.Helper()
	found := rig.FindMarkers(f.t, []string{f.erased.Title, f.waiting.Title}, folders...)
	if found[f.waiting.Title] == "" {
		f.t.Fatalf("the search does not find the waiting request in %s", folders)
	}
	return found[f.erased.Title] != ""
}

// mustBeWhole checks the three requests, and reports whether the finished one is retired.
func (f forgettable) mustBeWhole(agent *client.Client) (retired bool) {
	f.t.Helper()
	ctx := boundedContext(f.t)
	if _, err := answered(ctx, agent.Open, markedInput(f.erased.Title)); !errors.Is(err, client.ErrGone) {
		f.t.Fatalf("the key of the erased request got %v", err)
	}
	for _, was := range []*contracts.Request{f.finished, f.waiting} {
		r, err := answered(ctx, agent.Open, markedInput(was.Title))
		if was == f.finished && errors.Is(err, client.ErrGone) {
			retired = true
		} else if err != nil || !r.CreatedAt.Equal(was.CreatedAt) || !slices.Equal(r.Content, was.Content) {
			f.t.Fatalf("request %s has changed: %v", was.ID, err)
		}
	}
	return retired
}

// awaitFile returns as soon as a file or a folder exists, or the process has ended.
func awaitFile(p *rig.Process, path string) {
	for _, err := os.Stat(path); err != nil && !p.Ended(); _, err = os.Stat(path) {
		time.Sleep(100 * time.Microsecond)
	}
}

// nextEvent returns the event that a subscription has next, without acknowledging it. It acknowledges the first skip.
func nextEvent(ctx context.Context, t *testing.T, c *client.Client, s *contracts.Subscription, skip int) (next contracts.Event) {
	enough := errors.New("enough")
	err := c.Consume(ctx, s, func(e contracts.Event) error {
		next = e
		if skip == 0 {
			return enough
		}
		skip--
		return nil
	})
	if !errors.Is(err, enough) {
		t.Fatal(err)
	}
	return next
}

func TestAClusterIsCompactedAlthoughTheCommandIsKilled(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	cluster.Start()
	d, dir := newDeployment(t, cluster.Data, cluster.URL), datadir.Dir(cluster.Data)
	serveArgs, compactArgs := []string{"serve", "--nats-url", cluster.URL, "--http", ""}, []string{"compact", "--older-than", "1ms"}
	serve := func() *rig.Process {
		p := rig.Start(t, d.command(serveArgs...))
		p.Await("Countersign is ready")
		return p
	}
	stop := func(p *rig.Process) {
		p.Signal(os.Interrupt)
		p.Wait()
	}
	killCompactionAt := func(folder datadir.Dir) {
		p := rig.Start(t, d.command(compactArgs...))
		awaitFile(p, string(folder))
		p.Kill()
	}
	services := serve()
	agent, admin := d.connect(cluster.URL, "agent"), d.connect(cluster.URL, "admin")
	f := newForgettable(t, agent, admin)
	subscription := rig.Got(admin.Subscribe(boundedContext(t), "books", contracts.EventApproved.Filter()))(t)
	if e := nextEvent(boundedContext(t), t, admin, subscription, 1); e.Subject != f.finished.ID {
		t.Fatalf("the second approval is of %s", e.Subject)
	}
	mustNotStart(t, d.command(compactArgs...), "stop every Countersign process")
	stop(services)

	killCompactionAt(dir.Compacting())
	services = serve()
	if f.mustBeWhole(agent) {
		t.Fatal("a compaction that was killed before its commit has retired a request")
	}
	trust := rig.Got(datadir.TrustCA(dir.CA()))(t)
	conn := rig.Got(nats.Connect(cluster.URL, nats.UserInfo("admin", d.token("admin")), nats.Secure(trust)))(t)
	defer conn.Close()
	live := rig.Got(conn.SubscribeSync(contracts.EventPrefix + ">"))(t)
	stop(services)
	for _, node := range cluster.Folders {
		if !f.onDisk(node) {
			t.Fatalf("the search does not find the erased request in %s before the compaction", node)
		}
	}

	committed, _ := dir.Compacted()
	killCompactionAt(committed)
	mustNotStart(t, d.command(serveArgs...), "run countersign compact again")
	mustContain(t, succeed(t, d.command(compactArgs...)), "Finished the compaction that was interrupted")
	rig.Eventually(t, "each node has the waiting request", func() bool {
		return !slices.ContainsFunc(cluster.Folders, func(node string) bool { return len(rig.FindMarkers(t, []string{f.waiting.Title}, node)) == 0 })
	})
	rig.Eventually(t, "no file has the erased request", func() bool { return !f.onDisk(filepath.Dir(cluster.Data)) })

	services = serve()
	if !f.mustBeWhole(agent) {
		t.Fatal("the finished request was not retired")
	}
	if e := nextEvent(boundedContext(t), t, admin, subscription, 0); e.Subject != f.finished.ID {
		t.Fatalf("the subscription has lost its place, and goes on with %s", e.Subject)
	}
	rig.Got(answered(boundedContext(t), admin.Decide, approval(f.waiting)))(t)
	msg := rig.Got(live.NextMsg(rig.WaitLimit))(t)
	if e := decode[contracts.Event](t, string(msg.Data)); e.Type != contracts.EventApproved || e.Subject != f.waiting.ID {
		t.Fatalf("a live subscriber got an old event: %s", msg.Data)
	}

	// Without a subscription, every event is retired, and the outbox then starts with a message that is no event.
	rig.Must(t, admin.Unsubscribe(boundedContext(t), "books"))
	stop(services)
	succeed(t, d.command(compactArgs...))
	serve()
	r := rig.Got(answered(boundedContext(t), agent.Open, markedInput(rig.Marker())))(t)
	rig.Eventually(t, "each node's event stream has the new event", func() bool {
		return !slices.ContainsFunc(cluster.Folders, func(node string) bool {
			if log := cluster.Nodes[slices.Index(cluster.Folders, node)].Stderr.String(); strings.Contains(log, "critical write error") {
				t.Fatalf("%s has failed", node)
			}
			block, _ := os.ReadFile(lastBlock(node, contracts.EventStream)) // There may be none yet.
			return !strings.Contains(string(block), r.ID)
		})
	})
	first := streamsIn(t, cluster.Folders[0])
	if !slices.Equal(first, streamsIn(t, cluster.Folders[1])) || !slices.Equal(first, streamsIn(t, cluster.Folders[2])) {
		t.Fatal("a node lacks a replica of a stream")
	}
}

// lastBlock returns the path of the newest block of a stream in a node's folder, if the stream has fewer than ten.
func lastBlock(node, stream string) string {
	blocks, _ := filepath.Glob(filepath.Join(node, "store/jetstream/*/streams", stream, "msgs/*.blk")) // The pattern is valid.
	return slices.Max(append(blocks, ""))
}

func TestACompactionThatIsKilledOrCannotWriteLeavesAWholeStore(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t)
	dir, agent := datadir.Dir(s.Data), s.Connect(s.HTTP, "agent")
	f := newForgettable(t, agent, s.Connect(s.HTTP, "admin"))
	for range 4 { // These make the file of the bodies larger than the limit below.
		rig.Got(agent.Open(t.Context(), contracts.OpenInput{Title: "Large", Content: fmt.Appendf(nil, "%q", strings.Repeat(rand.Text(), 6000))}))(t)
	}
	// A compaction keeps a record whose events are not published.
	admin := s.Connect(s.NATS, "admin")
	nextEvent(boundedContext(t), t, admin, rig.Got(admin.Subscribe(t.Context(), "books", contracts.EventResumed.Filter()))(t), 1)
	s.Signal(os.Interrupt)
	s.Wait()
	original := filepath.Join(t.TempDir(), "original")
	rig.Must(t, os.Rename(s.Data, original))

	// interrupt runs a compaction on a copy of the original folder, and reports whether the new store counts.
	interrupt := func(prefix string, harm func(*rig.Process)) (compacted bool) {
		t.Helper()
		rig.Must(t, os.RemoveAll(s.Data))
		succeed(t, rig.Command(t, "cp", "-a", original, s.Data))
		harm(rig.Start(t, rig.Command(t, "sh", "-c", prefix+` exec "$0" "$@"`, rig.Binary, "compact", "--data", s.Data, "--older-than", "1ms")))
		s.Start()
		defer s.Kill()
		compacted = f.mustBeWhole(agent)
		if f.onDisk(s.Data) == compacted {
			t.Fatalf("the store is neither old nor new: the finished request is retired: %t; the erased one is on the disk: %[1]t", compacted)
		}
		if left := rig.Got(fs.Glob(os.DirFS(s.Data), "compact*"))(t); len(left) > 0 {
			t.Fatalf("the data folder still has %s", left)
		}
		return compacted
	}
	killAt := func(path string) func(*rig.Process) {
		return func(p *rig.Process) {
			awaitFile(p, path)
			p.Kill()
		}
	}
	committed, _ := dir.Compacted()
	for _, path := range []string{dir.Compacting().Store(), dir.Compacting().Marks()} {
		t.Logf("after a kill when %s existed, the new store counts: %t", path, interrupt("", killAt(path)))
	}
	for _, path := range []string{string(committed), filepath.Join(string(committed), "old")} {
		if !interrupt("", killAt(path)) {
			t.Fatalf("the old store counts after a kill when %s existed", path)
		}
	}
	interrupt("", func(p *rig.Process) { mustContain(t, p.Wait().Stdout, "off the disk. Retired ") })
	// A limit on the size of a file fails a write part of the way through, as a full disk does.
	compacted := interrupt("ulimit -f 512;", func(p *rig.Process) {
		ended := p.Wait()
		if ended.Status != 1 || !strings.Contains(ended.Stderr, "file too large") || !strings.Contains(ended.Stderr, "The store is as it was") {
			t.Fatalf("it ended with %d: %s", ended.Status, ended.Stderr)
		}
	})
	if compacted {
		t.Fatal("the new store counts although it could not be written")
	}
}
