package broker

import (
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// connect returns a connection to the private account.
func (b *Broker) connect() (*nats.Conn, error) {
	quiet := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}) // The default prints to stderr.
	return nats.Connect("", nats.InProcessServer(b), nats.Nkey(b.services.Public, b.services.Sign), nats.NoReconnect(), quiet)
}

// TurnAwayLogins disconnects each caller that logs in from now on. Call it before the identity service stops ahead of
// the server. A login that nobody answers would otherwise hold up [Broker.Stop] for its whole timeout.
func (b *Broker) TurnAwayLogins() (err error) {
	if b.doorman, err = b.connect(); err != nil {
		return err
	}
	b.log.turningAway.Store(true)
	_, err = b.doorman.Subscribe(server.AuthCalloutSubject, func(msg *nats.Msg) {
		request, err := jwt.DecodeAuthorizationRequestClaims(string(msg.Data))
		if err != nil {
			return
		}
		// The caller must be gone before the answer, which NATS takes for a refusal. It would give up on its token.
		_ = b.server.DisconnectClientByID(request.ClientInformation.ID) // fails if the caller has left
		_ = msg.Respond(nil)                                            // fails if the server is stopping
	})
	if err != nil {
		return err
	}
	return b.doorman.Flush()
}

// finishLogins returns when the logins that have arrived are turned away. NATS cannot stop listening before it shuts
// down, so one that arrives in the instant between still holds it up.
func (b *Broker) finishLogins() {
	answered := make(chan struct{})
	if b.doorman != nil && b.doorman.Flush() == nil && b.doorman.Barrier(func() { close(answered) }) == nil {
		<-answered
		_ = b.doorman.Flush() // The server is stopped in any case.
	}
}
