package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
)

var errDisconnected = errors.New("the connection was lost")

type natsTransport struct {
	conn    *nats.Conn
	name    string
	another func(context.Context) (*natsTransport, error) // logs in again, on a new connection

	ended context.Context // cancelled, with the reason, when the connection is closed for good
	end   context.CancelCauseFunc

	mu   sync.Mutex
	link context.Context // cancelled when the current link to the server drops
	drop context.CancelFunc
}

func dialNATS(ctx context.Context, url, name, token string, o options) (*natsTransport, error) {
	t := &natsTransport{name: name, another: func(ctx context.Context) (*natsTransport, error) { return dialNATS(ctx, url, name, token, o) }}
	t.ended, t.end = context.WithCancelCause(context.Background())
	t.newLink()
	opts := append([]nats.Option{
		nats.MaxReconnects(-1),
		nats.ReconnectWait(200 * time.Millisecond),
		nats.PingInterval(10 * time.Second),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // a call also gets each of these
		func(n *nats.Options) error { n.TLSConfig = o.tls; return nil },
	}, o.nats...)
	opts = append(opts,
		nats.UserInfo(name, token),
		nats.CustomInboxPrefix(contracts.InboxPrefix(name)),
		nats.ReconnectBufSize(-1), // fail a call while disconnected, instead of sending it later
		nats.DisconnectErrHandler(func(*nats.Conn, error) { t.newLink() }),
		nats.ClosedHandler(func(conn *nats.Conn) { t.end(closedBy(conn.LastError())) }),
	)
	var err error
	t.conn, err = logIn(ctx, url, opts)
	if errors.Is(err, nats.ErrAuthorization) {
		return nil, closedBy(err)
	} else if err != nil {
		if !strings.Contains(url, "://") {
			err = fmt.Errorf("%w; a URL without http:// is treated as a NATS URL", err)
		}
		return nil, unanswered(context.Background(), err)
	}
	return t, nil
}

// loginAttempts is how many times a login is tried if it gets no answer. NATS allows two seconds
// for each attempt. A longer timeout would also slow down the switch away from a silent node.
const loginAttempts = 3

func logIn(ctx context.Context, url string, opts []nats.Option) (*nats.Conn, error) {
	for attempt := 1; ; attempt++ {
		conn, err := nats.Connect(url, opts...)
		if !errors.Is(err, os.ErrDeadlineExceeded) || attempt == loginAttempts || ctx.Err() != nil {
			return conn, err
		}
	}
}

func closedBy(err error) error {
	if errors.Is(err, nats.ErrAuthorization) {
		return contracts.Unauthenticated.Errorf("the token is wrong, rotated or revoked; ask an admin for a current one")
	}
	return errors.Join(ErrClosed, err)
}

// newLink starts a new link after a disconnection. It cancels the calls in progress, because their
// replies can no longer arrive.
func (t *natsTransport) newLink() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.drop != nil {
		t.drop()
	}
	t.link, t.drop = context.WithCancel(t.ended)
}

func (t *natsTransport) currentLink() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.link
}

// pausingServer is an in-process server that pauses for compactions. The package embedded provides one.
type pausingServer interface {
	BeginCall(ctx context.Context) (end func(), err error)
}

// avoidPause waits until an in-process server has ended its pause and the connection is back. The next pause then waits
// for release, unless the call is one that waits, which the pause ends instead.
func (t *natsTransport) avoidPause(ctx context.Context, wait time.Duration) (release func(), _ error) {
	server, pauses := t.conn.Opts.InProcessServer.(pausingServer)
	if !pauses {
		return func() {}, nil
	}
	end, err := server.BeginCall(ctx)
	if err != nil {
		return nil, err
	}
	for giveUp := time.Now().Add(callTimeout); t.conn.IsReconnecting() && ctx.Err() == nil && time.Now().Before(giveUp); {
		time.Sleep(5 * time.Millisecond)
	}
	if wait > 0 {
		end()
		return func() {}, nil
	}
	return end, nil
}

func (t *natsTransport) call(ctx context.Context, op contracts.Operation, input []byte) (json.RawMessage, error) {
	link := t.currentLink()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(link, cancel)()

	msg, err := t.conn.RequestWithContext(ctx, op.Subject(t.name), input)
	switch {
	case err == nil:
	case t.ended.Err() != nil:
		return nil, context.Cause(t.ended)
	case errors.Is(err, nats.ErrMaxPayload) && op.Input == contracts.DeliveryFile.Input:
		return nil, contracts.TooLarge.Errorf("the body is over the limit of 1 MiB; store large attachments with Upload first, and give their ids")
	case errors.Is(err, nats.ErrMaxPayload):
		return nil, contracts.TooLarge.Errorf("the body is over the limit of 1 MiB; send a link or a hash in place of large data")
	case link.Err() != nil || errors.Is(err, nats.ErrReconnectBufExceeded):
		return nil, errDisconnected
	default:
		return nil, err
	}
	var reply contracts.Reply[json.RawMessage]
	switch err := json.Unmarshal(msg.Data, &reply); {
	case err == nil && reply.Error != nil:
		return nil, reply.Error
	case err != nil || reply.Result == nil:
		return nil, errors.New("the answer is not from Countersign")
	}
	return *reply.Result, nil
}

func (t *natsTransport) close() {
	t.end(ErrClosed)
	if t.conn.IsConnected() {
		_ = t.conn.FlushTimeout(time.Second) // the last acknowledgements
	}
	t.conn.Close()
}
