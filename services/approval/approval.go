// Package approval is the service that manages requests for a person's decision, together with
// their runs, deadlines and capacity limits, the rule sets that judge them, and their proofs. This package loads records, stores changes and answers
// calls. The rules that decide each change are in internal/rules.
package approval

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/erasurefile"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/approval/internal/index"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/proofkeys"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/share"
	"github.com/countersign/countersign/services/internal/sweep"
	"github.com/countersign/countersign/services/internal/work"
)

// Config has the limits on open work, the callbacks that a request may name, and the settings of proofs.
type Config struct {
	MaxPendingApprovals int
	MaxSessions         int
	Callbacks           map[string]settings.Callback

	// RunIdleTimeout is the idle timeout of every run that has none of its own. Zero means no timeout.
	RunIdleTimeout time.Duration

	// Issuer is the iss claim of proofs. ProofSecret is the secret from which their keys are derived.
	Issuer      string
	ProofSecret []byte
}

type approvals struct {
	env       *service.Env
	bounds    index.Bounds
	callbacks map[string]settings.Callback
	scheduler *scheduler.Scheduler
	index     *index.Index
	ledger    *ledger.Ledger[rules.Record]
	commands  *command.Server
	directory *directory.Directory
	issuer    string
	keys      *proofkeys.Ring
	self      *ledger.Reader[rules.Record] // for the epoch of its own bucket

	defaultIdleMS int64
	warner        share.Warner
	reading       *semaphore.Weighted // held while contents are read for the index

	ordering    command.Turns // for the writers of the rules.LegalHoldOrder
	erasureFile *erasurefile.File
}

// Start runs the service until env stops. Before it answers any command, it loads the stored
// records and expires the requests whose deadlines passed while it was down. If a record is
// invalid, Start fails with an error that names it.
func Start(ctx context.Context, env *service.Env, cfg Config) (err error) {
	a := &approvals{
		env: env, bounds: index.Bounds{Runs: cfg.MaxPendingApprovals, Sessions: cfg.MaxSessions},
		commands: command.NewServer(env), callbacks: cfg.Callbacks,
		directory: directory.New(env), issuer: cfg.Issuer, keys: proofkeys.New(env.JS, cfg.ProofSecret),
		self: ledger.NewReader[rules.Record](env.JS, env.Name), defaultIdleMS: cfg.RunIdleTimeout.Milliseconds(),
		reading: semaphore.NewWeighted(1), erasureFile: erasurefile.At(env.Dir.Erasures()),
	}
	a.scheduler = scheduler.New(env, func(ctx context.Context) error { return a.ledger.Sync(ctx) }, a.tick)
	a.index = index.New(a.scheduler, a.commands.Wake, a.defaultIdleMS)
	env.Stats.Waiting = a.index.Waiting
	if a.ledger, err = ledger.OpenSummarized(ctx, env, index.Summarizer, a.index.Apply, ledger.Immutable); err != nil {
		return err
	}
	if err := a.index.Check(); err != nil {
		return err
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return fmt.Errorf("expire overdue requests: %w", err)
	}
	env.Go(a.scheduler.Run)
	env.Go(a.followContents)
	env.Go(a.followErasures)
	questions := ledger.ConsumerConfig{Type: work.TypeQuestion, Timeout: command.Timeout, MaxInFlight: 256, Awaited: true}
	if err := ledger.Receive(ctx, env, questions, a.question); err != nil {
		return err
	}

	s := a.commands
	if err := sweep.ServeRevocations(ctx, env, s, work.ApprovalCleanUp, a.cleanUp); err != nil {
		return err
	}
	command.HandlePrivate(s, work.ApprovalCrowded, a.crowded)
	command.HandlePrivate(s, work.TryVerdicts, a.tryVerdicts)
	command.HandlePrivate(s, work.Reviewed, a.reviewed)
	command.HandlePrivate(s, work.Ask, a.ask)
	command.HandlePrivate(s, work.TryDecision, a.tryDecision)
	command.Handle(s, contracts.ApprovalOpen, a.open, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.ApprovalGet, a.get, command.Waits)
	command.Handle(s, contracts.ApprovalList, a.list)
	command.Handle(s, contracts.ApprovalQueue, a.queue, command.FreshCaller)
	command.Handle(s, contracts.ApprovalDecide, a.decide, command.FreshCaller)
	command.Handle(s, contracts.ApprovalCancel, a.cancel)
	command.Handle(s, contracts.ApprovalResume, a.resume, command.FreshCaller)
	command.Handle(s, contracts.ApprovalHistory, a.history)
	command.Handle(s, contracts.ApprovalDecisions, a.decisions, command.FreshCaller)
	command.Handle(s, contracts.ApprovalResolved, a.resolved, command.FreshCaller)
	command.Handle(s, contracts.ApprovalOverview, a.overview, command.FreshCaller)
	command.Handle(s, contracts.ApprovalStartRun, a.startRun, command.Stores)
	command.Handle(s, contracts.ApprovalGetRun, a.getRun)
	command.Handle(s, contracts.ApprovalListRuns, a.listRuns)
	command.Handle(s, contracts.ApprovalCheckpointRun, a.checkpointRun, command.Stores)
	command.Handle(s, contracts.ApprovalFinishRun, a.finishRun)
	command.Handle(s, contracts.ApprovalCancelRun, a.cancelRun)
	command.Handle(s, contracts.ApprovalCancelByOwner, a.cancelByOwner, command.FreshCaller)
	command.Handle(s, contracts.ApprovalPutRuleSet, a.putRuleSet, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.ApprovalGetRuleSet, a.getRuleSet, command.FreshCaller)
	command.Handle(s, contracts.ApprovalListRuleSets, a.listRuleSets)
	command.Handle(s, contracts.ApprovalListGrants, a.listGrants)
	command.Handle(s, contracts.ApprovalRevokeGrant, a.revokeGrant, command.FreshCaller)
	command.Handle(s, contracts.ApprovalRedeem, a.redeem, command.FreshCaller)
	command.Handle(s, contracts.ApprovalProofKeys, a.proofKeys)
	command.Handle(s, contracts.ApprovalRotateProofKey, a.rotateProofKey, command.FreshCaller)
	command.Handle(s, contracts.ApprovalErase, a.erase, command.FreshCaller)
	command.Handle(s, contracts.ApprovalListErasures, a.listErasures)
	command.Handle(s, contracts.ApprovalAddLegalHold, a.addLegalHold, command.FreshCaller)
	command.Handle(s, contracts.ApprovalListLegalHolds, a.listLegalHolds)
	command.Handle(s, contracts.ApprovalReleaseLegalHold, a.releaseLegalHold, command.FreshCaller)
	holds.Serve(s, a.ledger, Unfinished, contracts.EventRunConfirmed, contracts.ApprovalHeld, contracts.ApprovalConfirm)
	return s.Listen(ctx)
}

// Summarize saves the summaries that speed up the start, for a store on which the service is not running.
func Summarize(ctx context.Context, env *service.Env) error {
	return ledger.Summarize(ctx, env, index.Summarizer)
}
