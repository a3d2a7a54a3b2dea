//go:build chaos

package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// system is the processes under test, and the links between them.
type system struct {
	binary string
	env    []string
	logs   string

	data        string
	disk        *disk // nil on a cluster
	natsURL     string
	httpURLs    []string
	modelURLs   []string
	processes   []*process
	services    []*process // the processes that are not NATS nodes
	nodeFolders []string
	deck        []faultKind
}

// serve starts a countersign process, with bounds that the trial does not meet.
func (tr *trial) serve(name string, args ...string) *process {
	config := rig.Config(tr.t, "platforms: {%s: {%s, send_timeout: 3s, rest: 20ms}}\nproviders: {%s}", platform, tr.sink.platform(), tr.vendor.providers())
	cmd := rig.Command(tr.t, tr.binary, append([]string{
		"serve", "--json", "--data", tr.data, config,
		"--max-pending-approvals=1000000", "--max-open-drafts=1000000", "--rate-limit=0", "--storage-limit=0",
	}, args...)...)
	cmd.Env = append(cmd.Env, tr.env...)
	p := tr.supervise(name, `"msg":"ready"`, cmd)
	tr.services = append(tr.services, p)
	return p
}

// behindLink returns a free address, and a link that leads to it.
func (tr *trial) behindLink() (string, *link) {
	address := rig.Address(tr.t)
	return address, newLink(tr.t, "127.0.0.1:0", address)
}

// startEmbedded starts one process, which callers reach through links.
func (tr *trial) startEmbedded() {
	http, toHTTP := tr.behindLink()
	nats, toNATS := tr.behindLink()
	tr.data, tr.natsURL, tr.httpURLs = filepath.Join(tr.t.TempDir(), "data"), "nats://"+toNATS.address, []string{"http://" + toHTTP.address}
	tr.modelURLs = tr.httpURLs
	tr.t.Cleanup(tr.keepDataIfFailed)
	tr.disk = &disk{data: tr.data, journal: filepath.Join(filepath.Dir(tr.data), "journal"), strictNames: *strictNames}
	rig.Must(tr.t, tr.disk.settle())
	tr.env = append(tr.env, "SYNC_JOURNAL="+tr.disk.journal)
	server := []*process{tr.serve("server", "--http", http, "--nats", nats)}
	callers, sink := [][]*link{{toHTTP}, {toNATS}}, [][]*link{{tr.sink.link}}
	tr.deck = []faultKind{
		onProcess("kill the server", (*process).kill, server),
		onProcess("kill the server", (*process).kill, server),
		tr.powerCut(server[0]),
		tr.powerCut(server[0]),
		onProcess("pause the server", (*process).pause, server),
		onLinks("cut callers off", (*link).cut, callers),
		onLinks("stall callers", (*link).stall, callers),
		onLinks("drop replies to callers", (*link).dropReplies, callers),
		onLinks("cut the sink off", (*link).cut, sink),
		onLinks("stall the sink", (*link).stall, sink),
		onLinks("cut the provider off", (*link).cut, [][]*link{{tr.vendor.link}}),
	}
	if *onlyPowerCuts {
		tr.deck = []faultKind{tr.powerCut(server[0])}
	}
}

// keepDataIfFailed copies the data folder of a failed trial to its logs. The server must have ended.
func (tr *trial) keepDataIfFailed() {
	if tr.t.Failed() {
		rig.Must(tr.t, os.CopyFS(filepath.Join(tr.logs, "data"), os.DirFS(tr.data)))
	}
}

// startCluster starts three NATS nodes, and two replicas of each service. Every
// connection goes through a link.
func (tr *trial) startCluster() {
	cluster := rig.NewCluster(tr.t)
	tr.data, tr.natsURL, tr.nodeFolders = cluster.Data, cluster.URL, cluster.Folders
	toNodes, routes := tr.rewire(cluster.Folders)
	var nodes, deciding, metering, others []*process
	for _, folder := range cluster.Folders {
		cmd := rig.Command(tr.t, rig.Got(rig.NATSServer())(tr.t), "--config", "nats.conf")
		cmd.Dir = folder
		nodes = append(nodes, tr.supervise(filepath.Base(folder), "Server is ready", cmd))
	}
	tr.awaitProcesses()
	var toGateways [][]*link
	for _, replica := range []string{"1", "2"} {
		serve := func(service, http string) *process {
			return tr.serve(service+replica, "--nats-url", tr.natsURL, "--only", service, "--http", http)
		}
		http, toHTTP := tr.behindLink()
		toGateways, tr.httpURLs = append(toGateways, []*link{toHTTP}), append(tr.httpURLs, "http://"+toHTTP.address)
		deciding = append(deciding, serve("approval", ""), serve("delivery", ""), serve("replanner", ""))
		others = append(others, serve("identity", ""), serve("notifier", ""), serve("gateway", http))
		models := rig.Address(tr.t)
		metering, tr.modelURLs = append(metering, serve("models", models)), append(tr.modelURLs, "http://"+models)
	}
	kill, pause := onProcess("kill a node", (*process).kill, nodes), onProcess("pause a node", (*process).pause, nodes).oftenLong()
	part := onLinks("part a node from its peers", (*link).cut, routes).oftenLong()
	tr.deck = []faultKind{
		onProcess("kill a service", (*process).kill, deciding),
		onProcess("kill a service", (*process).kill, deciding),
		onProcess("kill a service", (*process).kill, deciding),
		onProcess("kill a service", (*process).kill, others),
		onProcess("pause a service", (*process).pause, deciding),
		onProcess("pause a service", (*process).pause, deciding),
		onProcess("pause a service", (*process).pause, others),
		onProcess("kill a models service", (*process).kill, metering),
		onProcess("pause a models service", (*process).pause, metering),
		kill, pause, part,
		onLinks("cut a node's clients off", (*link).cut, toNodes),
		onLinks("stall a node's clients", (*link).stall, toNodes),
		onLinks("drop a node's replies", (*link).dropReplies, toNodes),
		onLinks("drop a gateway's replies", (*link).dropReplies, toGateways),
		onLinks("stall the sink", (*link).stall, [][]*link{{tr.sink.link}}),
		onLinks("cut the provider off", (*link).cut, [][]*link{{tr.vendor.link}}),
	}
	if *onlyElections {
		part.longOne = 1
		tr.deck = []faultKind{kill, pause, part, part, part}
	}
}

var (
	listenLine = regexp.MustCompile(`listen: "(.*)"`)
	routeLine  = regexp.MustCompile(`nats-route://([^"]*)`)
)

// rewire moves each node to other ports, and puts links in their place. For each
// node it returns the link of its clients, and those to and from its peers.
func (tr *trial) rewire(folders []string) (clients, routes [][]*link) {
	type moved struct {
		node int
		to   string
	}
	t, configs, routePorts := tr.t, make([]string, len(folders)), map[string]moved{}
	for i, folder := range folders {
		config := string(rig.Got(os.ReadFile(filepath.Join(folder, "nats.conf")))(t))
		listens := listenLine.FindAllStringSubmatch(config, -1)
		if len(listens) != 2 || len(routeLine.FindAllString(config, -1)) != len(folders)-1 {
			t.Fatalf("a node's addresses are not where they were:\n%s", config)
		}
		forClients, forRoutes := rig.Address(t), rig.Address(t)
		clients = append(clients, []*link{newLink(t, listens[0][1], forClients)})
		// Peers hear of the advertised address too, and must not get round their own link by it.
		newLink(t, listens[1][1], forRoutes).cut()
		routePorts[listens[1][1]] = moved{i, forRoutes}
		configs[i] = strings.NewReplacer(listens[0][0], fmt.Sprintf("listen: %q", forClients), listens[1][0], fmt.Sprintf("listen: %q", forRoutes)).Replace(config)
	}
	routes = make([][]*link, len(folders))
	for i, folder := range folders {
		config := routeLine.ReplaceAllStringFunc(configs[i], func(url string) string {
			peer := routePorts[routeLine.FindStringSubmatch(url)[1]]
			l := newLink(t, "127.0.0.1:0", peer.to)
			routes[i], routes[peer.node] = append(routes[i], l), append(routes[peer.node], l)
			return "nats-route://" + l.address
		})
		rig.Must(t, os.WriteFile(filepath.Join(folder, "nats.conf"), []byte(config), 0o600))
	}
	return clients, routes
}
