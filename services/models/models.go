// Package models is the service that passes calls on to the providers of models, and meters them. It
// holds the providers' keys, and has no state of its own. For each call it has the replanner store a
// deposit, passes the response on as it arrives, and then reports the usage that it saw.
//
// It never stores or logs a prompt, an output, a key or a token.
package models

import (
	"context"
	"math"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/admission"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/quota"
	"github.com/countersign/countersign/services/internal/service"
)

// stopGrace is how long a stopping service waits for its last settlements to be stored.
const stopGrace = 3 * time.Second

// Config has the service's settings.
type Config struct {
	// Storage bounds a principal's metered calls. This service counts them itself, because the replanner
	// that stores them may be another process.
	Storage *quota.Storage

	Providers map[string]platform.Provider
	InboxURL  func() string // returns "" if the inbox has no known address
}

// Service is the handler of the paths under contracts.ModelsPath.
type Service struct {
	// EndWaits refuses the calls that are waiting for a person or for other deposits, now and from now on.
	// An HTTP server must call it when it shuts down, or it would wait for them.
	EndWaits func()

	env       *service.Env
	inboxURL  func() string
	providers map[string]*provider
	door      *admission.Door
	storage   *quota.Storage

	bodies *queues // the memory for bodies, by principal
	turns  *queues // the turn to ask for a deposit again, by account

	// Stopping ends these in order: the waits, the calls, and the attempts to settle them.
	waiting, calling, settling context.Context
	unsettled                  *semaphore.Weighted // each call that may have a deposit holds one unit
}

// Start returns the service. The caller must serve it on an HTTP listener.
func Start(env *service.Env, cfg Config) *Service {
	s := &Service{
		env: env, inboxURL: cfg.InboxURL, providers: map[string]*provider{}, door: admission.New(env),
		storage: cfg.Storage, bodies: newQueues(bodyMemory), turns: newQueues(1),
		unsettled: semaphore.NewWeighted(math.MaxInt64),
	}
	for name, configured := range cfg.Providers {
		s.providers[name] = newProvider(name, configured)
	}
	var endCalls, endSettling func()
	s.settling, endSettling = context.WithCancel(context.Background())
	s.calling, endCalls = context.WithCancel(s.settling)
	s.waiting, s.EndWaits = context.WithCancel(s.calling)
	env.OnStop(func() {
		endCalls()
		defer time.AfterFunc(stopGrace, endSettling).Stop()
		_ = s.unsettled.Acquire(s.settling, math.MaxInt64) // a deposit that is left becomes unknown at its deadline
		endSettling()
		for _, p := range s.providers {
			p.transport.CloseIdleConnections()
		}
	})
	return s
}

// exchange is one HTTP request that has been authenticated.
type exchange struct {
	*Service
	w        http.ResponseWriter
	r        *http.Request
	token    string
	caller   contracts.Principal
	provider *provider
	route    route
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	name, path, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, contracts.ModelsPath), "/")
	x := &exchange{Service: s, w: w, r: r, token: tokenOf(r), provider: s.providers[name]}
	if err := x.serve(name, path); err != nil {
		x.refuse(err)
	}
}

func (x *exchange) serve(name, path string) (err error) {
	ctx, cancel := context.WithCancel(x.r.Context())
	defer cancel()
	defer context.AfterFunc(x.calling, cancel)()
	if x.token == "" {
		return contracts.Unauthenticated.Errorf("use a principal's token, which starts with cs_, as the API key")
	}
	var admitted *quota.Call
	if x.caller, admitted, err = x.door.Admit(ctx, x.token, 0); err != nil {
		return err
	}
	defer admitted.Leave()
	if x.provider == nil {
		return contracts.NotFound.Errorf("the server has no provider named %.64q; an admin can add it under providers in the configuration", name)
	}
	if strings.Contains(path, x.token) {
		return contracts.Forbidden.Errorf("the path contains your token, which must not reach the provider")
	}
	if x.route, err = x.provider.route(x.r.Method, path); err != nil {
		return err
	}
	if err := x.checkBinding(); err != nil {
		return err
	}
	if x.route.endpoint == nil {
		return x.passFree(ctx)
	}
	return x.passMetered(ctx)
}

func (x *exchange) checkBinding() error {
	if x.caller.Budget == "" {
		const detail = "%s has no budget for model calls; an admin can give it one with countersign principal update %[1]s --budget NAME"
		return contracts.Forbidden.Errorf(detail, x.caller.Name)
	}
	return nil
}

// tokenOf returns the principal's token that r carries, or "". Clients send their key in either of two
// headers, and some send another credential in the other one.
func tokenOf(r *http.Request) string {
	_, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	for _, token := range [...]string{strings.TrimSpace(bearer), r.Header.Get("X-Api-Key")} {
		if _, ok := contracts.TokenName(token); ok {
			return token
		}
	}
	return ""
}
