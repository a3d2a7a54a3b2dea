package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
)

// When a subscription has a backlog of shedCommands or shedBytes, a command that exceeds its
// caller's limits is dropped without an answer. Answering would cost more than sending the command
// did, and would delay other principals' commands.
const shedCommands, shedBytes = 4096, 16 << 20

// workerIdleTimeout is how long a worker goroutine waits for another command before it exits.
const workerIdleTimeout = 100 * time.Millisecond

// Listen starts answering commands. When the service stops, it first finishes the commands that are
// in progress.
//
// NATS forwards whatever a caller publishes, at any rate, and closes a connection that cannot keep
// up. The verbs that an agent may publish are therefore received on a separate connection. A flood
// then cannot affect the service's storage, the gateway's calls, or decisions.
func (s *Server) Listen(ctx context.Context) error {
	exposed, err := s.env.Dial()
	if err != nil {
		return err
	}
	conns := map[string]*nats.Conn{topology.InternalPrefix + s.env.Name + ".*.*": s.env.Conn}
	for verb, e := range s.verbs {
		if e.private {
			continue
		}
		subject := contracts.CommandPrefix + s.env.Name + "." + verb + ".*"
		conns[subject] = s.env.Conn
		if e.agents {
			conns[subject] = exposed
		}
	}
	var subs []*nats.Subscription
	s.env.OnStop(func() {
		for _, sub := range subs {
			_ = sub.Unsubscribe() // fails only on a closed connection, which delivers nothing
		}
		s.mu.Lock()
		close(s.stopping)
		s.mu.Unlock()
		s.running.Wait()
	})
	for subject, conn := range conns {
		sub, err := conn.QueueSubscribe(subject, s.env.Name, func(msg *nats.Msg) { s.receive(conn, msg) })
		if err != nil {
			return fmt.Errorf("listen for commands: %w", err)
		}
		subs = append(subs, sub)
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return errors.Join(exposed.FlushWithContext(ctx), s.env.Conn.FlushWithContext(ctx))
}

// receive admits a command and hands it to a worker. NATS calls it for one message of a
// subscription at a time, whoever the sender is, so it must not block.
func (s *Server) receive(conn *nats.Conn, msg *nats.Msg) {
	if isRedirected(msg) {
		return
	}
	rest, caller := cutLast(msg.Subject)
	_, verb := cutLast(rest)
	endpoint := cmp.Or(s.verbs[verb], noSuchVerb)
	quotas := s.quotas
	if endpoint.private {
		quotas = s.unlimited
	}
	admitted, err := quotas.Enter(caller, len(msg.Data))
	if err != nil {
		s.env.Meter.Refused(endpoint.name, err)
		if msg.Reply != "" && !isBehind(msg.Sub) {
			s.reply(&call{conn: conn, msg: msg, verb: verb, caller: caller}, nil, err)
		}
		return
	}
	c := &call{endpoint: endpoint, conn: conn, msg: msg, verb: verb, caller: caller, quota: admitted}
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.stopping:
		admitted.Leave()
		s.reply(c, nil, errStopping())
	case s.idleWorkers <- c:
	default:
		s.running.Go(func() { s.work(c) })
	}
}

// work serves c, and then serves further commands until it has been idle for a while. Workers are
// reused because a new goroutine would spend about 5% of a command's time on growing its stack.
func (s *Server) work(c *call) {
	for idle := time.NewTimer(workerIdleTimeout); ; {
		s.serve(c)
		idle.Reset(workerIdleTimeout)
		select {
		case c = <-s.idleWorkers:
		case <-idle.C:
			return
		case <-s.stopping:
			return
		}
	}
}

func cutLast(subject string) (rest, token string) {
	dot := strings.LastIndexByte(subject, '.')
	return subject[:dot], subject[dot+1:]
}

func isBehind(sub *nats.Subscription) bool {
	commands, size, _ := sub.Pending() // both are 0 after the subscription is closed
	return commands >= shedCommands || size >= shedBytes
}

// replyStarts lists how our replies and those of JetStream's API begin. No operation has an input
// field with one of these names.
var replyStarts = [][]byte{[]byte(`{"result":`), []byte(`{"error":`), []byte(`{"type":`)}

// isRedirected reports whether msg is a status message, a JetStream delivery or a reply. A caller
// can have such a message sent to a subject that it may not publish on, by giving that subject as
// its reply subject. The message must not be run as a command, and must not count against the
// limits of the principal that the subject names.
func isRedirected(msg *nats.Msg) bool {
	if msg.Header.Get("Status") != "" || strings.HasPrefix(msg.Reply, "$JS.") {
		return true
	}
	isReply := slices.ContainsFunc(replyStarts, func(start []byte) bool { return bytes.HasPrefix(msg.Data, start) })
	return msg.Reply == "" && (len(msg.Data) == 0 || isReply)
}
