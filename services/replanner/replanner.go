// Package replanner is the service that selects plans, authorizes their dispatches, and keeps the
// accounts of tasks and budgets. It does not run models or tools. This package loads records, stores
// changes and answers calls. The rules that decide each change are in internal/rules, internal/plans
// and internal/accounts.
package replanner

import (
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/directory"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/requestwait"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/index"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// answersAtOnce limits how many approvals are handled concurrently, because each one repeats a
// selection.
const answersAtOnce = 16

type replanner struct {
	env       *service.Env
	index     *index.Index
	ledger    *ledger.Ledger[rules.Record]
	commands  *command.Server
	requests  requestwait.Waiter
	directory *directory.Directory
	journals  journals

	dispatches command.Turns // by the id of their budget's journal
}

// Start runs the service until env stops. Its timers are the deadlines of deposits. The approval service
// expires its requests, and a permit's expiry is checked when the permit is used.
func Start(ctx context.Context, env *service.Env) (err error) {
	r := &replanner{env: env, commands: command.NewServer(env), requests: requestwait.New(env.JS), directory: directory.New(env)}
	deadlines := scheduler.New(env, func(ctx context.Context) error { return r.ledger.Sync(ctx) }, r.expire)
	r.index = index.New(r.commands.Wake, deadlines.Set)
	if r.ledger, err = ledger.Open(ctx, env, r.index.Apply); err != nil {
		return err
	}
	env.OnStop(r.journals.writing.Wait)
	env.Go(deadlines.Run)
	env.Stats.Budgets = func() []contracts.Spend { return r.index.Books.Current(env.Clock.Now()) }
	answers := ledger.ConsumerConfig{Type: work.TypeAnswer, Timeout: command.Timeout, MaxInFlight: answersAtOnce, Awaited: true}
	if err := ledger.Receive(ctx, env, answers, r.answered); err != nil {
		return err
	}
	erasures := ledger.ConsumerConfig{Type: work.TypeErasure, Timeout: erasureTimeout, MaxInFlight: 1}
	if err := ledger.Receive(ctx, env, erasures, r.erase); err != nil {
		return err
	}

	s := r.commands
	command.Handle(s, contracts.ReplannerPutCatalogue, r.putCatalogue, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.ReplannerGetCatalogue, r.getCatalogue)
	command.Handle(s, contracts.ReplannerPutPolicy, r.putPolicy, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.ReplannerGetPolicy, r.getPolicy)
	command.Handle(s, contracts.ReplannerPutBudget, r.putBudget, command.FreshCaller)
	command.Handle(s, contracts.ReplannerGetBudget, r.getBudget)
	command.Handle(s, contracts.ReplannerListBudgets, r.listBudgets)
	command.Handle(s, contracts.ReplannerSelect, r.selectPlan)
	command.Handle(s, contracts.ReplannerCalibration, r.calibration)
	command.Handle(s, contracts.ReplannerStart, r.start, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.ReplannerReplan, r.replan, command.FreshCaller, command.Stores)
	command.Handle(s, contracts.ReplannerPermit, r.permit, command.Stores)
	command.Handle(s, contracts.ReplannerDispatch, r.dispatch, command.FreshCaller)
	command.Handle(s, contracts.ReplannerReport, r.report)
	command.Handle(s, contracts.ReplannerReconcile, r.reconcile, command.FreshCaller)
	command.Handle(s, contracts.ReplannerCancel, r.cancel)
	command.Handle(s, contracts.ReplannerGet, r.get, command.Waits)
	command.Handle(s, contracts.ReplannerList, r.list)
	command.Handle(s, contracts.ReplannerHistory, r.history)
	command.Handle(s, contracts.ReplannerExplain, r.explain)
	command.Handle(s, contracts.ReplannerSpend, r.spend)
	command.Handle(s, contracts.ReplannerListCalls, r.listCalls)
	command.Handle(s, contracts.ReplannerReconcileCall, r.reconcileCall, command.FreshCaller)
	command.HandlePrivate(s, work.Deposit, r.deposit)
	command.HandlePrivate(s, work.AwaitRoom, r.awaitRoom, command.Waits)
	command.HandlePrivate(s, work.Renew, r.renew)
	command.HandlePrivate(s, work.Settle, r.settle)
	command.HandlePrivate(s, work.GetGrant, r.getGrant)
	command.HandlePrivate(s, work.StalePlan, r.stalePlan)
	command.HandlePrivate(s, work.ListUnknown, r.listUnknown)
	command.HandlePrivate(s, work.ListHeldBudgets, r.listHeldBudgets)
	command.HandlePrivate(s, work.ReplannerSearch, r.searchErasable, command.Waits)
	command.HandlePrivate(s, work.ReplannerErase, r.eraseAtOnce, command.Waits)
	holds.Serve(s, r.ledger, Unfinished, contracts.EventLineageConfirmed, contracts.ReplannerHeld, contracts.ReplannerConfirm)
	return s.Listen(ctx)
}
