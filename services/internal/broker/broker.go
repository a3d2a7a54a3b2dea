// Package broker runs the embedded NATS server, and generates the configuration that an external
// NATS server needs.
package broker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/topology"
)

// Name is the name by which the embedded server introduces itself to its clients.
const Name = "countersign"

// Broker is a running server that holds the lock on its data folder.
type Broker struct {
	server *server.Server
	log    *logger
	unlock func() error

	services datadir.Key // with which services log in
	doorman  *nats.Conn  // nil until logins are turned away
}

// Start starts a server that stores its data in dir. The server accepts only in-process connections
// until Listen is called. It then listens on address, with TLS unless secure is nil. fail is called
// if the server cannot continue. Start refuses a store that has a damaged bucket, and leaves it unchanged.
func Start(dir datadir.Dir, address string, secure *tls.Config, log logrus.FieldLogger, fail func(error)) (_ *Broker, err error) {
	b := &Broker{log: &logger{dir: dir, cut: cutBlocks{dir: dir, copies: map[string]string{}}, log: log, fail: fail}}
	if b.unlock, err = dir.Lock(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, b.Stop())
		}
	}()
	if err := FinishCompaction(dir); err != nil {
		return nil, err
	}
	if err := guard(dir, log); err != nil {
		return nil, err
	}
	if err := syncLastWrites(dir); err != nil {
		return nil, fmt.Errorf("sync the store: %w", err)
	}
	opts, err := options(dir, address)
	if err != nil {
		return nil, err
	}
	keys, err := dir.Keys()
	if err != nil {
		return nil, err
	}
	b.services = keys.Services
	opts.TLSConfig = secure
	if b.server, err = server.NewServer(opts); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	b.server.SetLogger(b.log, false, false)
	b.server.Start() // returns once the store is recovered
	if err := b.log.fatal(); err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	if !b.server.ReadyForConnections(time.Minute) {
		return nil, errors.New("start NATS: it did not become ready; see the log")
	}
	if err := b.discardLostConsumers(dir); err != nil {
		return nil, err
	}
	if err := b.skipUsedSequences(dir); err != nil {
		return nil, fmt.Errorf("skip the sequence numbers of lost events: %w", err)
	}
	return b, nil
}

func options(dir datadir.Dir, address string) (*server.Options, error) {
	keys, err := dir.EnsureKeys()
	if err != nil {
		return nil, err
	}
	config, err := Config(keys)
	if err != nil {
		return nil, err
	}
	opts := &server.Options{}
	if err := opts.ProcessConfigString(config); err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	opts.ServerName, opts.StoreDir = Name, string(dir)
	// By default NATS stops accepting writes at a share of the disk space that was free when it
	// started. Lift that limit, because the services check the free space themselves.
	opts.JetStreamMaxStore = 1 << 60
	// A client abandons its login if it is pinged before the auth callout has answered.
	opts.DisableShortFirstPing = true
	opts.NoSigs, opts.DontListen = true, true
	if address == "" {
		return opts, nil
	}
	tcp, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("read the NATS address: %w; write it as host:port", err)
	}
	opts.Host, _, _ = net.SplitHostPort(address) // it has just been parsed
	opts.Port = tcp.Port
	if opts.Port == 0 {
		opts.Port = server.RANDOM_PORT
	}
	return opts, nil
}

// InProcessConn returns a connection that uses no socket.
func (b *Broker) InProcessConn() (net.Conn, error) { return b.server.InProcessConn() }

// HasGuests reports whether another process is connected to the private account, as a backup or a service is.
func (b *Broker) HasGuests() (bool, error) {
	connections, err := b.server.Connz(&server.ConnzOptions{Account: topology.PrivateAccount, Username: true})
	if err != nil {
		return false, fmt.Errorf("list the connections to NATS: %w", err)
	}
	// A caller is in this account too while its login is being checked, but it has no key.
	isGuest := func(c *server.ConnInfo) bool { return c.Port != 0 && c.AuthorizedUser == b.services.Public }
	return slices.ContainsFunc(connections.Conns, isGuest), nil
}

// Listen starts listening on the server's address, and returns the address with the actual port.
func (b *Broker) Listen(address string) (string, error) {
	b.server.AcceptLoop(make(chan struct{})) // returns once it listens, or has failed to
	bound, ok := b.server.Addr().(*net.TCPAddr)
	if !ok {
		return "", fmt.Errorf("listen for NATS on %s: %w; choose another address with --nats", address, b.log.fatal())
	}
	host, _, _ := net.SplitHostPort(address)
	return net.JoinHostPort(host, strconv.Itoa(bound.Port)), nil
}

// Stop shuts the server down, puts back any block that NATS has cut, and then unlocks the folder.
func (b *Broker) Stop() error {
	if b.server != nil {
		b.finishLogins()
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
	if b.doorman != nil {
		b.doorman.Close()
	}
	return errors.Join(b.log.cut.putBack(), b.unlock())
}
