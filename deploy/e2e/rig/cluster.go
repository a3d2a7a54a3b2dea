package rig

import (
	"encoding/json"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
)

// routeOffset is how far above its own port a node listens for routes.
const routeOffset = 2000

// NATSServer builds the stock nats-server that go.mod names, and returns its path.
var NATSServer = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("go", "tool", "-n", "nats-server").Output()
	return strings.TrimSpace(string(path)), err
})

// StartNode starts a standalone NATS server with the given configuration, and waits until it
// listens.
func StartNode(t testing.TB, store, address, config string) *Process {
	t.Helper()
	host, port, _ := net.SplitHostPort(address)
	node := Start(t, Command(t, Got(NATSServer())(t), "--config", File(t, "nats.conf", config), "--addr", host, "--port", port, "--store_dir", filepath.Join(store, "node")))
	node.Await("Server is ready")
	return node
}

// Cluster is three NATS servers, as `countersign cluster init` sets them up.
type Cluster struct {
	Folders []string `json:"nodes"`
	Data    string   `json:"data"`
	URL     string   `json:"nats_url"`
	Nodes   [3]*Process

	t testing.TB
}

// NewCluster writes a cluster's folders without starting its nodes.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t}
	made := Run(t, Command(t, Binary, "cluster", "init", "--json", filepath.Join(t.TempDir(), "cluster"), "--nodes", NodeAddresses(t)))
	if json.Unmarshal([]byte(made.Stdout), c) != nil {
		t.Fatalf("cluster init: %s", made.Stderr)
	}
	return c
}

// NodeAddresses returns three addresses for --nodes, whose route ports are free too.
func NodeAddresses(t testing.TB) string {
	var nodes []string
	for len(nodes) < 3 {
		address := Address(t)
		host, port, _ := net.SplitHostPort(address)
		if n := Got(strconv.Atoi(port))(t) + routeOffset; n < lastPort && claim(net.JoinHostPort(host, strconv.Itoa(n))) {
			nodes = append(nodes, address)
		}
	}
	return strings.Join(nodes, ",")
}

// Start starts every node.
func (c *Cluster) Start() {
	c.t.Helper()
	for i := range c.Nodes {
		c.StartNode(i)
	}
}

// StartNode starts a node, or starts it again, and returns when it listens.
func (c *Cluster) StartNode(i int) {
	c.t.Helper()
	cmd := Command(c.t, Got(NATSServer())(c.t), "--config", "nats.conf")
	cmd.Dir = c.Folders[i]
	c.Nodes[i] = Start(c.t, cmd)
	c.Nodes[i].Await("Server is ready")
}

// Trusting returns the option that makes a client trust the cluster of the given data folder, if
// the folder belongs to a cluster.
func Trusting(t testing.TB, data string) client.Option {
	t.Helper()
	return client.WithTLS(Got(datadir.TrustCA(datadir.Dir(data).CA()))(t))
}
