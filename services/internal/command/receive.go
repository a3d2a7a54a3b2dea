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

// While this many commands or bytes wait to be received, a refusal for a limit is
// dropped unanswered: an answer costs more than the command did, and others' are behind it.
const shedCommands, shedBytes = 4096, 16 << 20

// workerIdleTimeout is how long a goroutine waits for another command.
const workerIdleTimeout = 100 * time.Millisecond

// Listen starts answering. When the service stops, the commands that it has
// begun are finished first.
//
// NATS passes on whatever a caller publishes, at any rate, and cuts off a connection that
// cannot keep up. So what an agent can publish comes on a connection of its own, apart
// from the service's storage, from the gateway's calls, and from the verbs that decide.
func (s *Server) Listen(ctx context.Context) error {
	exposed, err := s.env.Dial()
	if err != nil {
		return err
	}
	conns := map[string]*nats.Conn{topology.InternalPrefix + s.env.Name + ".*.*": s.env.Conn}
	for verb, e := range s.verbs {
		subject := contracts.CommandPrefix + s.env.Name + "." + verb + ".*"
		if conns[subject] = s.env.Conn; e.agents {
			conns[subject] = exposed
		}
	}
	var subs []*nats.Subscription
	s.env.OnStop(func() {
		for _, sub := range subs {
			_ = sub.Unsubscribe() // fails on a closed connection alone, which delivers nothing more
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

// receive runs for one command of a subscription at a time, whoever sent it, so it must not wait.
func (s *Server) receive(conn *nats.Conn, msg *nats.Msg) {
	if isRedirected(msg) {
		return
	}
	rest, caller := cutLast(msg.Subject)
	_, verb := cutLast(rest)
	endpoint := cmp.Or(s.verbs[verb], noSuchVerb)
	admitted, err := s.quotas.Enter(caller, len(msg.Data))
	if err != nil {
		if s.env.Meter.Refused(endpoint.name, err); msg.Reply != "" && !isBehind(msg.Sub) {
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

// work serves c, and then any command that finds it spare: a new goroutine would
// spend a twentieth of a command's time on growing its stack.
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
	commands, size, _ := sub.Pending() // none once it is closed
	return commands >= shedCommands || size >= shedBytes
}

// replyStarts are how our replies begin, and those of JetStream's API. No operation takes these fields.
var replyStarts = [][]byte{[]byte(`{"result":`), []byte(`{"error":`), []byte(`{"type":`)}

// isRedirected reports whether msg is a status, a delivery or a reply. A caller can have those
// sent to a subject that it may not publish on, by naming that as a reply subject. They
// must not run, nor use up the allowance of the principal whose subject it is.
func isRedirected(msg *nats.Msg) bool {
	if msg.Header.Get("Status") != "" || strings.HasPrefix(msg.Reply, "$JS.") {
		return true
	}
	return msg.Reply == "" && (len(msg.Data) == 0 || slices.ContainsFunc(replyStarts, func(start []byte) bool { return bytes.HasPrefix(msg.Data, start) }))
}
