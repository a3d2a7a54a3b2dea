package services

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/gateway"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/keypair"
	"github.com/countersign/countersign/services/models"
)

// servers has the parts that callers reach directly. Each is nil if it does not run here.
type servers struct {
	broker  *broker.Broker
	gateway *gateway.Gateway
	models  *models.Service
}

func (s *System) serveGateway(w http.ResponseWriter, r *http.Request) {
	s.serving.Load().gateway.ServeHTTP(w, r)
}

func (s *System) serveModels(w http.ResponseWriter, r *http.Request) {
	s.serving.Load().models.ServeHTTP(w, r)
}

// endWaits ends the event streams and the waiting calls of the running services.
func (s *System) endWaits() {
	serving := s.serving.Load()
	if serving.gateway != nil {
		serving.gateway.EndWaits()
	}
	if serving.models != nil {
		serving.models.EndWaits()
	}
}

// routes returns the handler of the HTTP listener. The models service has its own routes, because a
// stream from a provider must not pass through NATS.
func (s *System) routes() http.Handler {
	var rest http.Handler
	switch {
	case s.Gateway == nil && !s.cfg.runs("models"):
		return nil
	case !s.cfg.runs("models"):
		return s.Gateway
	case s.Gateway != nil:
		rest = s.Gateway
	default:
		rest = s.monitor.probeRoutes()
	}
	metered := s.held(s.serveModels)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, contracts.ModelsPath) {
			rest.ServeHTTP(w, r)
		} else if s.pauses.outbound.Await(r.Context()) == nil { // A pause would refuse a call that waited inside the service.
			metered.ServeHTTP(w, r)
		}
	})
}

// listen opens the listeners, and saves their addresses in the data folder for the command line.
func (s *System) listen(ctx context.Context) error {
	if s.Handler != nil && s.cfg.HTTP != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.cfg.HTTP)
		if err != nil {
			return fmt.Errorf("listen for HTTP: %w; choose another address with --http", err)
		}
		s.serveHTTP(listener)
		s.Endpoints.HTTP = s.publish("http", "https", listener.Addr().String())
	}
	if s.Gateway != nil {
		s.listening.Store(new(s.Endpoints.HTTP))
	}
	if s.nats.Embedded != nil && s.cfg.NATS != "" {
		address, err := s.nats.Embedded.Listen(s.cfg.NATS)
		if err != nil {
			return err
		}
		s.cfg.NATS = address // After a pause the port must be the same, even if it was picked at random.
		s.Endpoints.NATS = s.publish("nats", "tls", address)
	}
	if s.nats.Embedded == nil {
		s.Endpoints.NATS = s.cfg.NATSURL
	}
	if err := s.saveEndpoints(s.Endpoints); err != nil {
		return err
	}
	s.followCertificate()
	return nil
}

func (s *System) saveEndpoints(endpoints datadir.Endpoints) error {
	// Processes that share a NATS server may also share a data folder. A process without a gateway
	// must not overwrite the address that another has saved.
	if s.cfg.NATSURL != "" && (s.Gateway == nil || endpoints.HTTP == "") {
		return nil
	}
	return s.cfg.Dir.SaveEndpoints(endpoints)
}

// followCertificate loads each renewal of the certificate until the system stops, and saves it in the data
// folder for the command line.
func (s *System) followCertificate() {
	if s.certificate == nil {
		return
	}
	endpoints := s.Endpoints
	endpoints.Certificates = maps.Clone(endpoints.Certificates)
	save := func(leaf []byte) {
		for url := range endpoints.Certificates {
			endpoints.Certificates[url] = leaf
		}
		if err := s.saveEndpoints(endpoints); err != nil {
			s.cfg.Log.WithError(err).Warn("cannot save the renewed certificate in the data folder, so commands that use --as need --tls-ca")
		}
	}
	s.background.Go(func(ctx context.Context) { s.certificate.Follow(ctx, s.cfg.Log, save) })
}

// publish returns the URL at which a client on this machine reaches address, and records its
// certificate. If there is no certificate and other machines can reach the address, it logs a
// warning.
func (s *System) publish(plain, secure, address string) string {
	host, port, _ := net.SplitHostPort(address) // the address is valid, because a listener is using it
	ip := net.ParseIP(host)
	if s.certificate == nil && !ip.IsLoopback() && host != "localhost" {
		s.cfg.Log.WithField("address", address).Warn("listening beyond this machine without --tls-cert; tokens and content are sent unencrypted")
	}
	if host == "" || ip.IsUnspecified() {
		host = "127.0.0.1"
	}
	if s.certificate == nil {
		return plain + "://" + net.JoinHostPort(host, port)
	}
	url := secure + "://" + net.JoinHostPort(host, port)
	s.Endpoints.Certificates[url] = s.certificate.Leaf()
	return url
}

func (s *System) loadCertificate() error {
	if s.cfg.TLSCert == "" {
		return nil
	}
	certificate, err := keypair.Load(s.cfg.TLSCert, s.cfg.TLSKey)
	if err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	s.certificate, s.Endpoints.Certificates = certificate, map[string][]byte{}
	return nil
}

// serverTLS returns the TLS configuration of a listener, or nil if TLS is off.
func (s *System) serverTLS() *tls.Config {
	if s.certificate == nil {
		return nil
	}
	return s.certificate.Config()
}

func (s *System) newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: log.New(httpLog{s}, "", 0),
		// ReadTimeout covers only reading the request, so a call can wait for longer than this.
		// Without it, a client could keep sending a refused request slowly for ever.
		ReadTimeout: 30 * time.Second,
	}
}

func (s *System) serveHTTP(listener net.Listener) {
	s.http = s.newHTTPServer(s.Handler)
	s.http.RegisterOnShutdown(s.endWaits)
	serve := s.http.Serve
	s.http.TLSConfig = s.serverTLS()
	if s.http.TLSConfig != nil {
		serve = func(l net.Listener) error { return s.http.ServeTLS(l, "", "") }
	}
	go func() {
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.fail(fmt.Errorf("serve HTTP: %w", err))
		}
	}()
}

func (s *System) stopHTTP() {
	ctx, cancel := context.WithTimeout(context.Background(), command.Timeout)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // callers that are still connected will retry
	}
}

// httpLog forwards net/http's error log to ours.
type httpLog struct{ *System }

func (l httpLog) Write(line []byte) (int, error) {
	l.cfg.Log.WithField("says", string(line)).Warn("HTTP")
	return len(line), nil
}
