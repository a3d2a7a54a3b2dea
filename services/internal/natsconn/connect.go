package natsconn

import (
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/service"
)

// Connect opens a connection that logs in with key, and is closed when env stops.
func (s *Server) Connect(env *service.Env, key datadir.Key) (jetstream.JetStream, error) {
	opts := []nats.Option{
		nats.Name("countersign " + env.Name),
		nats.Nkey(key.Public, key.Sign),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.ReconnectBufSize(-1), // fail a write while disconnected, instead of sending it later
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { env.Log.WithError(err).Warn("lost the connection to NATS") }),
		nats.ReconnectHandler(func(*nats.Conn) { env.Log.Info("connected to NATS again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			env.Log.WithError(err).Warn("NATS reports an error")
		}),
		nats.ClosedHandler(func(nc *nats.Conn) {
			s.cfg.Fail(fmt.Errorf("NATS closed the %s service's connection: %w", env.Name, nc.LastError()))
		}),
	}
	if s.Embedded != nil {
		opts = append(opts, nats.InProcessServer(s.Embedded))
	} else {
		// With these settings, the client switches from a silent node to another within 8 seconds.
		opts = append(opts, nats.PingInterval(2*time.Second), nats.MaxPingsOutstanding(3), func(o *nats.Options) error {
			o.TLSConfig = s.trust // unless it is nil, a server without TLS is refused
			return nil
		})
	}
	nc, err := nats.Connect(s.cfg.URL, opts...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w; check that it runs, and is configured for the keys in %s", err, s.cfg.Dir.KeysFile())
	}
	env.OnStop(func() {
		_ = nc.FlushTimeout(time.Second) // if the last replies are lost, their callers retry
		nc.Close()
	})
	return jetstream.New(nc)
}
