// Package delivery is the service that sends approved messages to outsiders. It manages
// obligations, drafts, snapshots, claims and receipts. This package loads records, stores changes,
// sends messages and answers calls. The rules that decide each change are in internal/rules.
package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/delivery/internal/index"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/requestwait"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/share"
	"github.com/countersign/countersign/services/internal/sweep"
	"github.com/countersign/countersign/services/internal/work"
)

// Config has the platforms on which the service sends, and the limit on open drafts.
type Config struct {
	Platforms     *platform.Set
	CRM           *settings.Baseline // nil for none
	MaxOpenDrafts int
}

type delivery struct {
	Config
	env       *service.Env
	policy    rules.Policy
	scheduler *scheduler.Scheduler
	index     *index.Index
	ledger    *ledger.Ledger[rules.Record]
	commands  *command.Server
	directory *directory.Directory
	requests  requestwait.Waiter
	warner    share.Warner
}

// Start runs the service until env stops. Before it answers a command or sends a message, it loads
// the stored records and applies the timeouts that passed while it was down.
func Start(ctx context.Context, env *service.Env, cfg Config) (err error) {
	d := &delivery{
		Config: cfg, env: env, policy: newPolicy(cfg.Platforms, env), commands: command.NewServer(env),
		directory: directory.New(env), requests: requestwait.New(env.JS),
	}
	d.scheduler = scheduler.New(env, func(ctx context.Context) error { return d.ledger.Sync(ctx) }, d.tick)
	d.index = index.New(d.policy, d.scheduler, d.commands.Wake, d.keyer())
	env.Stats.Deliveries, env.Stats.Platforms, env.Stats.Sending = d.index.Deliveries, d.statuses, d.sending
	if d.ledger, err = ledger.Open(ctx, env, d.index.Apply, ledger.Immutable, ledger.Chained); err != nil {
		return err
	}
	if err := d.scheduler.CatchUp(ctx); err != nil {
		return fmt.Errorf("apply overdue timers: %w", err)
	}
	env.Go(d.scheduler.Run)
	env.Go(d.runWorkers)
	answers := ledger.ConsumerConfig{Type: work.TypeAnswer, Timeout: command.Timeout, MaxInFlight: maxAnswersInFlight, Awaited: true}
	if err := ledger.ReceiveInLanes(ctx, env, answers, d.channelOf, d.answered); err != nil {
		return err
	}

	s := d.commands
	if err := sweep.ServeRevocations(ctx, env, s, work.DeliveryCleanUp, d.cleanUp); err != nil {
		return err
	}
	if err := d.serveErasures(ctx); err != nil {
		return err
	}
	command.HandlePrivate(s, work.DeliveryCrowded, d.crowded)
	command.HandlePrivate(s, work.DeliveryAttention, d.attention)
	command.Handle(s, contracts.DeliveryFile, d.file, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.DeliverySignal, d.signal, command.Stores)
	command.Handle(s, contracts.DeliveryGet, d.get, command.Waits)
	command.Handle(s, contracts.DeliveryList, d.list)
	command.Handle(s, contracts.DeliveryHistory, d.history)
	command.Handle(s, contracts.DeliveryRevoke, d.revoke, command.FreshCaller)
	command.Handle(s, contracts.DeliveryRevokeByOwner, d.revokeByOwner, command.FreshCaller)
	command.Handle(s, contracts.DeliveryFileAgain, d.fileAgain, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.DeliverySendAgain, d.sendAgain, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.DeliveryListPlatforms, d.listPlatforms)
	command.Handle(s, contracts.DeliveryResumePlatform, d.resumePlatform, command.FreshCaller)
	command.Handle(s, contracts.DeliveryDismiss, d.dismiss)
	command.Handle(s, contracts.DeliveryStopTimer, d.stopTimer)
	command.Handle(s, contracts.DeliveryUploadPart, d.uploadPart, command.Stores)
	command.Handle(s, contracts.DeliveryDownloadPart, d.downloadPart, command.FreshCaller)
	command.Handle(s, contracts.DeliveryLatency, d.latency)
	command.Handle(s, contracts.DeliveryClaim, d.claim, command.FreshCaller)
	command.Handle(s, contracts.DeliveryBegin, d.begin, command.FreshCaller)
	command.Handle(s, contracts.DeliveryCancelClaim, d.cancelClaim)
	command.Handle(s, contracts.DeliveryComplete, d.complete)
	command.Handle(s, contracts.DeliveryMarkFailed, d.markFailed)
	command.Handle(s, contracts.DeliveryMarkUnknown, d.markUnknown)
	command.Handle(s, contracts.DeliveryReconcile, d.reconcile, command.FreshCaller)
	command.Handle(s, contracts.DeliveryAbandon, d.abandon, command.FreshCaller)
	command.Handle(s, contracts.DeliveryPutCounterparty, d.putCounterparty, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.DeliveryGetCounterparty, d.getCounterparty)
	command.Handle(s, contracts.DeliveryListCounterparties, d.listCounterparties)
	holds.Serve(s, d.ledger, Unfinished, contracts.EventDraftConfirmed, contracts.DeliveryHeld, contracts.DeliveryConfirm)
	return s.Listen(ctx)
}

func (d *delivery) sending() (count int) {
	for name := range d.Platforms.ByName {
		count += d.index.Load(name, nil).Elsewhere
	}
	return count
}

// objectionGrace is the time that an objection which a pause has delayed gets to arrive.
const objectionGrace = 2 * time.Second

func newPolicy(platforms *platform.Set, env *service.Env) rules.Policy {
	policy := rules.Policy{Platforms: map[string]rules.Platform{}, Internal: platforms.Internal, Started: env.Started}
	if now := env.Clock.Now(); !env.PausedAt.IsZero() {
		policy.NoTimedBefore = now.Add(now.Sub(env.PausedAt) + objectionGrace)
	}
	for name, p := range platforms.ByName {
		policy.Platforms[name] = rules.Platform{
			External: p.Transport == nil, Limits: p.Limits, Role: p.Role, Quorum: p.Quorum, SendTimeout: p.SendTimeout,
			Allowed: rules.Channels(p.AllowedChannels), Blocked: rules.Channels(p.BlockedChannels),
			AutoSendMinDelay: p.AutoSendMinDelay, SlotPerThread: p.SlotPerThread, BaselineGate: p.BaselineGate,
			SendBy: p.SendBy, Rest: p.Pace().Rest, Team: p.Team,
		}
	}
	return policy
}
