package cluster

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

const (
	defaultPort = 4222
	routeOffset = 2000 // the difference between a node's client port and its cluster port
)

var hostName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$`)

// node is one NATS server. Its exported fields and methods are used by the template.
type node struct {
	Name  string
	Peers []string

	host string
	port int
}

func (n node) Address() string      { return hostPort(n.host, n.port) }
func (n node) RouteAddress() string { return hostPort(n.host, n.port+routeOffset) }
func (n node) Listen() string       { return hostPort(n.bind(), n.port) }
func (n node) RouteListen() string  { return hostPort(n.bind(), n.port+routeOffset) }

// bind returns the host to listen on. A host name may resolve to an address that the machine does
// not have, such as that of a NAT, so a node with a name listens on all addresses.
func (n node) bind() string {
	if net.ParseIP(n.host) == nil && n.host != "localhost" {
		return "0.0.0.0"
	}
	return n.host
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

func parseNodes(addresses []string) ([]node, error) {
	if len(addresses) != 3 && len(addresses) != 5 {
		return nil, fmt.Errorf("name 3 or 5 nodes, not %d", len(addresses))
	}
	nodes, taken := make([]node, len(addresses)), map[string]bool{}
	for i, address := range addresses {
		n, ok := parseNode(strings.ToLower(strings.TrimSpace(address)))
		if !ok {
			return nil, fmt.Errorf("%q is not the address of one machine; write HOST or HOST:PORT, with a port below %d", address, 65536-routeOffset)
		}
		for _, used := range []string{n.Address(), n.RouteAddress()} {
			if taken[used] {
				return nil, fmt.Errorf("two nodes would listen on %s; each takes its port, and the one %d above it", used, routeOffset)
			}
			taken[used] = true
		}
		n.Name = fmt.Sprint("node", i+1)
		nodes[i] = n
	}
	for i := range nodes {
		for j, peer := range nodes {
			if i != j {
				nodes[i].Peers = append(nodes[i].Peers, peer.RouteAddress())
			}
		}
	}
	return nodes, nil
}

func parseNode(address string) (n node, ok bool) {
	u, err := url.Parse("//" + address)
	if err != nil || u.Host != address {
		return n, false
	}
	n.host, n.port = u.Hostname(), defaultPort
	if u.Port() != "" {
		n.port, _ = strconv.Atoi(u.Port()) // the range check below catches an overflow
	}
	ip := net.ParseIP(n.host)
	return n, n.port > 0 && n.port+routeOffset < 65536 && !ip.IsUnspecified() && (ip != nil || hostName.MatchString(n.host))
}
