package models

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
)

const (
	// pollTime limits one wait in the replanner, which cannot tell when its caller has gone.
	pollTime = 15 * time.Second

	// settleTime is how long a settlement is repeated while the replanner does not answer.
	settleTime = time.Hour
)

// identifier matches the names of tasks and the ids that providers give to calls.
var identifier = regexp.MustCompile(`^[A-Za-z0-9._:/@*+=#~-]{1,200}$`)

// task returns the name of the task that the request gives, or "".
func (x *exchange) task() (string, error) {
	task := cmp.Or(x.r.Header.Get(contracts.TaskHeader), x.r.Header.Get("X-Claude-Code-Session-Id"))
	if task != "" && (!identifier.MatchString(task) || strings.Contains(task, x.token)) {
		const detail = "%s: a task's name has at most 200 letters, digits and the characters ._:/@*+=#~-, and does not contain the token"
		return "", contracts.Invalid.Errorf(detail, contracts.TaskHeader)
	}
	return task, nil
}

// deposit is money that the replanner may have set aside for a call. It must be ended with settle.
type deposit struct {
	*Service
	leave func() // ends the call's activity in the Outbound gate
	work.Admission
	id, budget, principal string

	mu      sync.Mutex
	renewal *time.Timer
	ended   bool
}

// admit returns the deposit of a call, and waits for a person or for other deposits if it must.
//
// The calls that one cap has stopped wait in a queue, and just the first of them asks the replanner again.
// Otherwise each settlement would make all of them ask.
func (x *exchange) admit(ctx context.Context, call work.Call) (*deposit, error) {
	began := time.Now()
	d, wait, err := x.tryDeposit(ctx, call)
	if wait == nil {
		return d, err
	}
	var turn *lease
	defer func() { turn.release() }()
	for wait != nil {
		waiting, cancel := context.WithDeadline(ctx, began.Add(time.Duration(wait.WaitMS)*time.Millisecond))
		stop := context.AfterFunc(x.waiting, cancel)
		if turn == nil || turn.name != wait.Account {
			turn.release()
			turn, _ = x.turns.acquire(waiting, wait.Account, 1) // it fails only if the wait has ended
		}
		x.awaitRoom(waiting, *wait)
		ended := waiting.Err()
		stop()
		cancel()
		if errors.Is(ended, context.Canceled) {
			return nil, errStopping()
		}
		var next *work.Wait
		d, next, err = x.retryDeposit(ctx, call)
		_, refused := errors.AsType[*contracts.Problem](err)
		if err != nil && (!refused || errors.Is(err, contracts.Unavailable)) && ended == nil {
			service.Pause(ctx, time.Second) // a wait outlasts a restart of the replanner
			continue
		}
		if next != nil && ended != nil && next.WaitMS <= wait.WaitMS {
			return nil, stillWaiting(next)
		}
		wait = next
	}
	return d, err
}

// awaitRoom returns when another deposit is worth trying. It ignores errors, which that deposit reports.
func (x *exchange) awaitRoom(ctx context.Context, wait work.Wait) {
	if ctx.Err() == nil {
		wait.WaitMS = pollTime.Milliseconds()
		_, _ = command.Send[struct{}](ctx, x.env.Conn, work.AwaitRoom.Subject(x.caller.Name), wait, pollTime)
	}
}

func stillWaiting(w *work.Wait) error {
	if w.RequestID == "" {
		return contracts.RateLimited.Errorf("the call does not fit under the budget %s beside the calls in flight; send it again", w.Budget)
	}
	const detail = "%s Request %s is waiting for a person. Send the call again once it is approved."
	return contracts.OverBudget.Errorf(detail, w.Question, w.RequestID).WithRecord(w.RequestID, string(contracts.StatePending))
}

// retryDeposit is like tryDeposit, after a wait in which the principal may have been revoked or changed.
func (x *exchange) retryDeposit(ctx context.Context, call work.Call) (*deposit, *work.Wait, error) {
	caller, err := x.door.Check(ctx, x.token)
	if err != nil {
		return nil, nil, err
	}
	x.caller = caller
	if err := x.checkBinding(); err != nil {
		return nil, nil, err
	}
	return x.tryDeposit(ctx, call)
}

// tryDeposit asks for a deposit once, under a new id. It waits for the answer even if the caller hangs up,
// so that it knows whether there is a deposit to give back.
func (x *exchange) tryDeposit(ctx context.Context, call work.Call) (*deposit, *work.Wait, error) {
	leave, err := x.env.Outbound.Enter(x.waiting)
	if err != nil {
		return nil, nil, errStopping()
	}
	if err := x.unsettled.Acquire(ctx, 1); err != nil {
		leave()
		return nil, nil, err
	}
	call.ID, call.Budget, call.Teams = ulid.Make().String(), x.caller.Budget, x.caller.Teams
	d := &deposit{Service: x.Service, id: call.ID, budget: call.Budget, principal: x.caller.Name, leave: leave}
	d.Admission, err = command.Call(context.WithoutCancel(ctx), x.env.Conn, work.Deposit, d.principal, call)
	problem, refused := errors.AsType[*contracts.Problem](err)
	switch {
	case d.Wait != nil || (refused && problem.Code != contracts.Unavailable):
		d.release()
		return nil, d.Wait, err
	case err != nil:
		d.settle(work.Settlement{State: contracts.CallRefunded}) // the deposit may have been stored
		return nil, nil, err
	}
	d.renewLater()
	return d, nil, nil
}

func errStopping() error {
	return contracts.Unavailable.Errorf("the server is stopping, and the call was not sent; send it again")
}

// release lets the service stop or pause without waiting for the deposit.
func (d *deposit) release() {
	d.unsettled.Release(1)
	d.leave()
}

// renewLater keeps the deposit in flight until it is settled. A renewal that fails is harmless, because a
// settlement also replaces a deposit that has become unknown.
func (d *deposit) renewLater() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.ended {
		d.renewal = time.AfterFunc(work.DepositLease/3, func() {
			d.renewLater()
			_, _ = command.Call(d.calling, d.env.Conn, work.Renew, d.principal, work.Renewal{ID: d.id, Budget: d.budget})
		})
	}
}

// settle reports how the call ended, in the background. Calls after the first do nothing.
func (d *deposit) settle(s work.Settlement) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ended {
		return
	}
	d.ended = true
	if d.renewal != nil {
		d.renewal.Stop()
	}
	s.ID, s.Budget = d.id, d.budget
	if s.State == contracts.CallSettled {
		s.Tariff = d.Tariff
	}
	go d.report(s)
}

func (d *deposit) report(s work.Settlement) {
	defer d.release()
	ctx, cancel := context.WithTimeout(d.settling, settleTime)
	defer cancel()
	if d.Tariff.Prices == (contracts.Prices{}) { // no deposit was confirmed, and an agent can cause many such calls
		ctx, cancel = context.WithTimeout(ctx, work.DepositLease)
		defer cancel()
	}
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		_, err := command.Call(ctx, d.env.Conn, work.Settle, d.principal, s)
		if err == nil {
			return
		}
		if !service.Pause(ctx, pause) {
			d.env.Log.WithError(err).WithField("record", d.id).Warn("cannot settle a model call; its deposit, if it has one, becomes unknown")
			return
		}
	}
}
