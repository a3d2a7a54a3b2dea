// Package notifier is the service that sends notices to your own team, and callbacks to your own
// programs. It sends only to the configured internal destinations, after verifying them, and to the
// configured callback endpoints. The rules that it follows are in internal/rules.
//
// Unlike a draft, a notice or a callback is retried, so it may arrive twice.
package notifier

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/index"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// postsAtOnce limits how many callbacks one replica posts to one endpoint at a time.
const postsAtOnce = 32

// Config says where notices and callbacks go.
type Config struct {
	Platforms *platform.Set

	// InboxURL returns the base of links, or "". It may be called once Ready is closed.
	InboxURL func() string
	Ready    <-chan struct{}
}

type notifier struct {
	Config
	env       *service.Env
	ledger    *ledger.Ledger[rules.Record]
	index     *index.Index
	attempts  attemptStore
	requests  *ledger.Reader[work.RequestDetails]
	directory *directory.Directory

	requestErasures, obligationErasures *ledger.Reader[work.ErasureStatus]
}

// Start runs the service until env stops. If there is no internal destination, the service consumes
// no events, and so adds nothing to the cost of a request.
func Start(ctx context.Context, env *service.Env, cfg Config) (err error) {
	n := &notifier{Config: cfg, env: env, requests: ledger.NewReader[work.RequestDetails](env.JS, "approval"), directory: directory.New(env)}
	n.requestErasures = ledger.NewReader[work.ErasureStatus](env.JS, "approval")
	n.obligationErasures = ledger.NewReader[work.ErasureStatus](env.JS, "delivery")
	notices := scheduler.New(env, func(ctx context.Context) error { return n.ledger.Sync(ctx) }, n.release)
	endpoints := map[string]*scheduler.Scheduler{}
	for _, name := range append(slices.Collect(maps.Keys(cfg.Platforms.Callbacks)), "") {
		// A callback's tick schedules the next attempt itself, so there is no index to wait for.
		endpoints[name] = scheduler.New(env, func(context.Context) error { return nil }, n.postIfDue)
		endpoints[name].Concurrency = postsAtOnce
	}
	n.index = index.New(notices, endpoints)
	if n.ledger, err = ledger.Open(ctx, env, n.index.Apply); err != nil {
		return err
	}
	if n.attempts, err = openAttemptStore(ctx, env); err != nil {
		return err
	}
	env.Go(notices.Run)
	for _, endpoint := range endpoints {
		env.Go(endpoint.Run)
	}
	for role, to := range cfg.Platforms.InternalByRole {
		if err := n.startAnnouncer(ctx, role, to); err != nil {
			return err
		}
	}
	for team, to := range cfg.Platforms.InternalByTeam {
		if err := n.startAnnouncer(ctx, rules.TeamKey+team, to); err != nil {
			return err
		}
	}
	if err := n.warnOfUnannouncedTeams(); err != nil {
		return err
	}
	for name, p := range cfg.Platforms.ByName {
		if app := interactive(p); app != nil {
			env.Go(func(ctx context.Context) { n.receiveClicks(ctx, name, app) })
		}
	}
	return n.serveCallbacks(ctx)
}
