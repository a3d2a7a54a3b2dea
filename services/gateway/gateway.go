// Package gateway serves the HTTP API, the MCP tools and the inbox. It checks the caller's token,
// and publishes the command on NATS under that principal's name. It has no state and no rules of
// its own.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/singleflight"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clilogin"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/gateway/internal/inbox"
	"github.com/countersign/countersign/services/internal/admission"
	"github.com/countersign/countersign/services/internal/health"
	"github.com/countersign/countersign/services/internal/proofkeys"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

// Gateway is the HTTP API.
type Gateway struct {
	http.Handler

	// EndWaits ends all current and future event streams and waiting calls. An HTTP server must
	// call it when it shuts down, or it would wait for them to finish.
	EndWaits func()

	env     *service.Env
	door    *admission.Door
	outbox  jetstream.Stream
	streams streams
	feeds   feeds
	stopped context.Context
	banner  inbox.Banner

	outboxTurns turns        // for the streams that are behind their feeds
	catchingUp  atomic.Int64 // the number of those streams

	quietReads singleflight.Group // shares quietUntil between the streams that are at the same position
}

// Config has the gateway's settings, all of which are optional.
type Config struct {
	PublicURL   string
	MCPInternal []string // the principals for which /mcp runs in internal mode
	Services    []string // the services that /readyz checks
	ProofSecret []byte   // the secret from which the keys of proofs are derived

	SSO *settings.SSO // the single sign-on provider, which needs PublicURL

	// BannerOf is the gateway whose SetBanner applies to this one. By default that is the gateway itself.
	BannerOf *Gateway
}

// Start returns a gateway. The caller must serve it on an HTTP listener.
func Start(ctx context.Context, env *service.Env, cfg Config) (*Gateway, error) {
	outbox, err := topology.EnsureOutbox(ctx, env.JS, env.Replicas)
	if err != nil {
		return nil, err
	}
	stopped, stop := context.WithCancel(context.Background())
	env.OnStop(stop)
	g := &Gateway{
		env: env, door: admission.New(env), outbox: outbox, stopped: stopped, EndWaits: stop, outboxTurns: newTurns(),
	}

	visitors := admission.NewVisitors(env)
	routes := map[string]methods{
		"/v1/events":    {http.MethodGet: g.events},
		"/mcp":          {http.MethodPost: g.mcp(cfg.MCPInternal, cfg.PublicURL)},
		"/openapi.json": {http.MethodGet: openAPI},
		"/healthz":      {http.MethodGet: probe(nil)},
		"/readyz":       {http.MethodGet: probe(health.System(env.Conn, cfg.Services))},

		clilogin.TokenPath: {http.MethodGet: describeSSO(cfg), http.MethodPost: g.exchangeCode(visitors)},

		contracts.UploadsPath:    {http.MethodPost: g.upload},
		contracts.AttachmentPath: {http.MethodGet: g.download},
		contracts.ProofKeysPath:  {http.MethodGet: g.proofKeys(proofkeys.New(env.JS, cfg.ProofSecret))},
	}
	for _, op := range contracts.Operations() {
		if routes[op.Path] == nil {
			routes[op.Path] = methods{}
		}
		routes[op.Path][op.Method] = g.operation(op)
	}
	mux := http.NewServeMux()
	mux.Handle("/", g.serve(nil))
	for path, route := range routes {
		mux.Handle(path, g.serve(route))
	}
	g.Handler = mux
	pages := inbox.Config{
		PublicURL: cfg.PublicURL, Stopped: stopped, EnterStream: g.streams.enter, AdmitVisitor: visitors.Admit,
		Banner: &cmp.Or(cfg.BannerOf, g).banner,
	}
	if cfg.SSO != nil {
		pages.SSO = &inbox.SSO{Label: cfg.SSO.Label, Required: cfg.SSO.Required}
	}
	return g, inbox.Mount(mux, env, pages)
}

// SetBanner shows a line of plain text at the top of every page of this gateway's inbox. An empty text removes it.
func (g *Gateway) SetBanner(text string) { g.banner.Set(text) }

// handler answers a request, or returns an error that is sent as the answer.
type handler func(http.ResponseWriter, *http.Request) error

// methods maps each HTTP method of one path to its handler.
type methods map[string]handler

func (g *Gateway) serve(route methods) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		setHeaders(w)
		if err := route.handlerFor(r.Method)(w, r); err != nil {
			g.refuse(w, r, err)
		}
	}
}

func setHeaders(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

func (route methods) handlerFor(method string) handler {
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if h := route[method]; h != nil {
		return h
	}
	return func(w http.ResponseWriter, _ *http.Request) error {
		if route == nil {
			return contracts.NotFound.Errorf("there is no such route; /openapi.json lists them")
		}
		for allowed := range route {
			w.Header().Add("Allow", allowed)
		}
		problem := contracts.Invalid.Errorf("this route takes another method; see the Allow header")
		problem.Status = http.StatusMethodNotAllowed
		return problem
	}
}

func (g *Gateway) refuse(w http.ResponseWriter, r *http.Request, err error) {
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok {
		if r.Context().Err() == nil && g.stopped.Err() == nil {
			g.env.Log.WithError(err).WithField("route", r.Pattern).Warn("a request failed")
		}
		problem = contracts.Unavailable.Errorf("the service did not answer, so the call may or may not have taken effect; " +
			"repeat it with the same key")
	}
	writeProblem(w, problem)
}

func writeProblem(w http.ResponseWriter, problem *contracts.Problem) {
	switch problem.Code {
	case contracts.Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case contracts.Unavailable, contracts.RateLimited:
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.Status)
	if json.MarshalWrite(w, problem) == nil {
		_, _ = io.WriteString(w, "\n") // the client may have gone
	}
}

// proofKeys returns the handler that publishes the keys that verify proofs. It needs no token, so it
// reads the keys itself instead of calling the approval service under a principal's name.
func (g *Gateway) proofKeys(ring *proofkeys.Ring) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		keys, err := ring.Public(r.Context(), g.env.Clock.Now())
		if err == nil {
			_ = json.MarshalWrite(w, keys) // the client may have gone
		}
		return err
	}
}

func openAPI(w http.ResponseWriter, _ *http.Request) error {
	_, _ = io.WriteString(w, contracts.OpenAPI()) // the client may have gone
	return nil
}
