package server

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

func TestClusterInitRefusesBadNodesAndReplacesNothing(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "cluster")
	for nodes, complaint := range map[string]string{
		"a,b":             "3 or 5",
		"a,b,A":           "two nodes would listen on a:4222",
		"a,a:6222,b":      "two nodes would listen on a:6222",
		"a,b,c:64000":     "a port below",
		"a,b,0.0.0.0":     "one machine",
		"a,b,nats://c":    "HOST:PORT",
		"a,b,c} debug: 1": "HOST:PORT",
	} {
		mustNotStart(t, rig.Command(t, rig.Binary, "cluster", "init", folder, "--nodes", nodes), complaint)
	}
	mustContain(t, succeed(t, rig.Command(t, rig.Binary, "cluster", "init", folder, "--nodes", "A.example.com, 10.0.0.2,[fd00::3]:5222")),
		"tls://a.example.com:4222,tls://10.0.0.2:4222,tls://[fd00::3]:5222")
	mustHaveMode(t, filepath.Join(folder, "node1", "key.pem"), 0o600)
	keys := rig.Got(os.ReadFile(filepath.Join(folder, "data", "keys.json")))(t)
	mustNotStart(t, rig.Command(t, rig.Binary, "cluster", "init", folder), "exists")
	mustContain(t, string(rig.Got(os.ReadFile(filepath.Join(folder, "data", "keys.json")))(t)), string(keys))
}

func TestANATSServerThatCouldBreakAPromiseIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ from, to, complaint string }{
		{"sync_interval: always", `sync_interval: "2m"`, "before it is on disk"},
		{"max_payload: 8388608", "max_payload: 1MB", "max_payload"},
		{"jetstream { sync_interval: always", "jetstream: disabled #", "without JetStream"},
	} {
		data, address := t.TempDir(), rig.Address(t)
		node := rig.StartNode(t, data, address, strings.Replace(natsConfig(t, data), c.from, c.to, 1))
		mustNotStart(t, rig.Command(t, rig.Binary, "serve", "--data", data, "--http", "", "--nats-url", "nats://"+address), c.complaint)
		node.Kill()
	}
}

func TestANATSServerThatIsTooOldIsRefused(t *testing.T) {
	t.Parallel()
	data, address := t.TempDir(), rig.Address(t)
	rig.StartNode(t, data, address, natsConfig(t, data))
	mustNotStart(t, rig.Command(t, rig.Binary, "serve", "--data", data, "--http", "", "--nats-url", posingAs(t, "2.9.25", address)), `"2.9.25"`, "upgrade it to 2.15.3")
}

// posingAs returns the URL of a relay to a NATS server, which changes the version in its greeting.
func posingAs(t *testing.T, version, address string) string {
	listener := rig.Got(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { listener.Close() })
	go func() {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		defer near.Close()
		far, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		for lines := bufio.NewScanner(far); lines.Scan(); {
			fmt.Fprint(near, regexp.MustCompile(`"version":"[^"]*"`).ReplaceAllString(lines.Text(), `"version":"`+version+`"`), "\r\n")
		}
	}()
	return "nats://" + listener.Addr().String()
}

func TestOneNodeThatDoesNotSyncIsNamed(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	config := filepath.Join(cluster.Folders[2], "countersign.conf")
	rig.Must(t, os.WriteFile(config, []byte(strings.Replace(natsConfig(t, cluster.Data), "always", `"2m"`, 1)), 0o600))
	cluster.Start()
	cluster.Nodes[2].Await("JetStream cluster new metadata leader", "Self is new JetStream cluster metadata leader")
	first, _, _ := strings.Cut(cluster.URL, ",")
	mustNotStart(t, rig.Command(t, rig.Binary, "serve", "--data", cluster.Data, "--http", "", "--nats-url", first), `"node3"`, "sync_interval")
}

func TestANodeOfAnotherClusterCannotJoin(t *testing.T) {
	t.Parallel()
	ours, theirs := rig.NewCluster(t), rig.NewCluster(t)
	for _, name := range []string{"nats.conf", "ca.pem"} { // it knows where we are, and trusts us
		rig.Must(t, os.WriteFile(filepath.Join(theirs.Folders[1], name), rig.Got(os.ReadFile(filepath.Join(ours.Folders[1], name)))(t), 0o600))
	}
	ours.StartNode(0)
	theirs.StartNode(1)
	ours.Nodes[0].Await("TLS route handshake error: tls: failed to verify certificate", "TLS route handshake error: tls: client didn't provide")
}

func TestABackupOfOneMachineRestoresIntoACluster(t *testing.T) {
	t.Parallel()
	s, cluster, file := rig.Serve(t), rig.NewCluster(t), filepath.Join(t.TempDir(), "backup")
	cluster.Start()
	content := []byte(`"` + strings.Repeat("x", 5000) + `"`)
	r := rig.Got(s.Connect(s.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Title: "Go ahead?", Content: content}))(t)
	succeed(t, rig.Command(t, rig.Binary, "backup", "--data", s.Data, "--out", file))
	s.Kill()

	d := newDeployment(t, cluster.Data, cluster.URL)
	succeed(t, d.command("restore", file, "--nats-url", cluster.URL))
	rig.Start(t, d.command("serve", "--nats-url", cluster.URL, "--http", "")).Await("Countersign is ready")
	ctx, admin := boundedContext(t), d.connect(cluster.URL, "admin")
	if _, err := admin.Decide(ctx, approval(r)); !errors.Is(err, client.ErrWrongState) {
		t.Fatalf("a request that is on hold was decided: %v", err)
	}
	for _, kind := range []string{"principals", "requests"} {
		succeed(t, d.command("held", "confirm", kind, "--all", "--as", "admin"))
	}
	agent := rig.Got(client.Connect(ctx, cluster.URL, s.Token("agent"), rig.Trusting(t, cluster.Data)))(t)
	defer agent.Close()

	cluster.Nodes[0].Kill()
	rig.Got(answered(ctx, admin.Decide, contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve, Nonce: "once"}))(t)
	mustContain(t, string(rig.Got(agent.Await(ctx, r.ID))(t).Content), string(content))
	rig.Eventually(t, "the cluster is backed up in turn", func() bool { return rig.Run(t, d.command("backup", "--out", file)).Status == 0 })
}

func TestARestoreIntoAClusterAppliesTheErasures(t *testing.T) {
	t.Parallel()
	s, cluster, file := rig.Serve(t), rig.NewCluster(t), filepath.Join(t.TempDir(), "backup")
	cluster.Start()
	r := rig.Got(s.Connect(s.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Title: "Refund Ann?", DataSubject: "ann"}))(t)
	succeed(t, rig.Command(t, rig.Binary, "backup", "--data", s.Data, "--out", file))
	admin := s.Connect(s.HTTP, "admin")
	rig.Got(admin.Cancel(t.Context(), contracts.CancelInput{ID: r.ID}))(t)
	rig.Got(admin.Erase(t.Context(), contracts.EraseInput{DataSubject: "ann"}))(t)
	s.Kill()

	d := newDeployment(t, cluster.Data, cluster.URL)
	restored := rig.Run(t, d.command("restore", file, "--nats-url", cluster.URL, "--erasures", filepath.Join(s.Data, "erasures.jsonl")))
	mustContain(t, restored.Stdout+restored.Stderr, "Applied 1 erasure.\nThese erased records were unfinished")
	rig.Start(t, d.command("serve", "--nats-url", cluster.URL, "--http", "")).Await("Countersign is ready")
	if after := rig.Got(d.connect(cluster.URL, "admin").Get(boundedContext(t), r.ID))(t); after.Title != "" || after.ErasedAt.IsZero() {
		t.Fatalf("the request is not erased: %+v", after)
	}
}

func TestTheClusterScriptServesAndStopsEverything(t *testing.T) {
	t.Parallel()
	folder, nodes := filepath.Join(t.TempDir(), "cluster"), rig.NodeAddresses(t)
	gateway, models, config := rig.Address(t), rig.Address(t), rig.Config(t, "%s", standInProvider(t))
	cmd := rig.Command(t, "../../cluster.sh", rig.Binary, rig.Got(rig.NATSServer())(t), folder, config)
	cmd.Env = append(cmd.Env, "NODES="+nodes, "GATEWAYS="+gateway+" "+rig.Address(t), "MODELS="+rig.Address(t)+" "+models)
	script := rig.Start(t, cmd)
	t.Cleanup(func() { // a kill would leave its processes behind
		if !script.Ended() {
			script.Signal(syscall.SIGTERM)
			script.Wait()
		}
	})
	script.Await("The cluster is ready")
	d := newDeployment(t, filepath.Join(folder, "data"), "")
	ask := rig.Start(t, d.command("ask", "--as", "agent", "Deploy?"))
	approveAtThePrompt(t, d.command("approve", "--as", "admin", waitingOn(ask)))
	mustEndApproved(t, ask)
	d.http, d.models = "http://"+gateway, "http://"+models
	d.meterOne()

	script.Signal(syscall.SIGTERM)
	if status := script.Wait().Status; status != 0 {
		t.Fatalf("it ended with %d", status)
	}
	if _, err := nats.Connect(nodes); !errors.Is(err, nats.ErrNoServers) {
		t.Fatalf("a node is left: %v", err)
	}
}
