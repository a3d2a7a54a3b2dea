package approval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/share"
)

// target identifies the records that a command works on.
type target struct {
	request string // the id of a request, which need not exist
	run     string // the id of the run, if the request does not exist or is not given
	creates bool   // the request is likely to be new
	trial   bool   // the change is not stored
	opener  string // the caller, if the command opens a request
	lock    string
	share   share.Percent // the caller's share of capacity, if the command may start a run
}

// result has the state after a command, and the state before it.
type result struct {
	rules.State
	before rules.State
	held   bool
}

// onRequest runs cmd on a request and its run.
func (a *approvals) onRequest(ctx context.Context, id string, cmd rules.Command) (result, error) {
	t := target{request: id, lock: id}
	if rec, _, err := a.ledger.Peek(ctx, id); err != nil {
		return result{}, err
	} else if rec.Request != nil {
		t.lock = rec.Request.RunID
	}
	return a.execute(ctx, t, cmd)
}

// onRun runs cmd on a run.
func (a *approvals) onRun(ctx context.Context, id string, cmd rules.Command) (result, error) {
	return a.execute(ctx, target{run: id, lock: id}, cmd)
}

// tick expires the overdue requests of a run, or the run itself if it has been idle for too long.
func (a *approvals) tick(ctx context.Context, run string) error {
	_, err := a.onRun(ctx, run, rules.Tick{})
	return err
}

// execute loads the target, applies cmd and stores the change. Capacity is counted in the index,
// which may be out of date. After a refusal for capacity, execute therefore lets the index catch up
// and tries once more.
func (a *approvals) execute(ctx context.Context, t target, cmd rules.Command) (result, error) {
	out, err := a.attempt(ctx, t, cmd)
	if !errors.Is(err, contracts.CapacityExceeded) {
		return out, err
	}
	if err := a.scheduler.CatchUp(ctx); err != nil {
		return result{}, err
	}
	return a.attempt(ctx, t, cmd)
}

func (a *approvals) attempt(ctx context.Context, t target, cmd rules.Command) (out result, err error) {
	var late []time.Duration
	err = a.ledger.Update(ctx, t.lock, func(tx *ledger.Tx[rules.Record]) error {
		if t.creates {
			tx.Creating(t.request)
		}
		late = nil
		before, err := load(ctx, tx, t)
		if err != nil {
			return err
		}
		request := before.Requests[t.request]
		cmd, assessed, err := a.prepare(ctx, cmd, &request)
		granters, aboutGrant := grantersOf(cmd, &request)
		if err == nil && (len(assessed.Limits) > 0 || aboutGrant) {
			before.Allowance, err = loadAllowance(ctx, tx, cmp.Or(request.Requester, t.opener))
		}
		if err == nil && aboutGrant {
			before.Standing, err = a.standing(ctx, cmp.Or(assessed.RuleSet, request.RuleSet), before.Allowance, granters)
		}
		if err == nil {
			before.VoidedVoters, err = a.voidedVoters(ctx, cmd, &request)
		}
		if err != nil {
			return err
		}
		held := before.Run != nil && tx.Held(before.Run.ID) && before.Run.Ended == ""
		before.Held, before.DefaultIdleMS = held, a.defaultIdleMS
		change, refusal := rules.Apply(before, cmd, tx.Now())
		if held && refusal == nil && releases(cmd) {
			return ledger.OnHold(before.Run.ID, string(before.Run.State()))
		}
		if t.trial {
			out = result{State: change.State}
			return refusal
		}
		if run := change.State.Run; before.Run == nil && run != nil && run.UsesCapacity() {
			bounds := a.bounds
			bounds.Share = t.share
			err := a.index.Reserve(run, bounds)
			a.warner.Warn(a.env.Log, tx.Now(), a.index.Crowded(bounds))
			if err != nil {
				return err
			}
			tx.OnAbort(func() { a.index.Unreserve(run.ID) })
		}
		for _, rec := range change.Records() {
			tx.Put(rec.ID(), rec)
			if r := rec.Request; r != nil && r.State == contracts.StateExpired && !before.Requests[r.ID].State.Resolved() {
				late = append(late, r.ResolvedAt.Sub(r.Deadline))
			}
		}
		for _, e := range change.Effects {
			tx.Emit(e.Of, e.Effect)
		}
		tx.Attach(change.Bodies...)
		out = result{State: change.State, before: before, held: held}
		return refusal
	})
	// in both cases the change was stored
	if _, refused := errors.AsType[*contracts.Problem](err); !t.trial && (err == nil || refused) {
		for _, d := range late {
			a.env.Meter.Expired(d)
		}
		a.refundEscalations(out)
	}
	return out, err
}

// prepare adds to a command what its rule needs besides the records: stored content, the judgement of
// a rule set, or a key for a proof. r is the command's request, which is empty if it does not exist.
func (a *approvals) prepare(ctx context.Context, cmd rules.Command, r *rules.Request) (_ rules.Command, _ rules.Assessed, err error) {
	switch c := cmd.(type) {
	case rules.Open:
		return c, c.Assessed, nil
	case rules.Decide:
		if r.Origin != "" {
			c.Content, err = a.ledger.Load(ctx, r.Content)
		} else if r.Action != "" && len(c.EditedContent) > 0 {
			c.Assessed, err = a.assessEdit(ctx, r, c.EditedContent)
		}
		return c, c.Assessed, err
	case rules.Resume:
		if r.AwaitsProof() && r.ErasedAt.IsZero() && r.Requester == c.By.Name {
			c.Assessed, err = a.assessResume(ctx, c.By, r)
			if err == nil {
				c.ProofKey, err = a.keys.Current(ctx)
			}
		}
		return c, c.Assessed, err
	default:
		return cmd, rules.Assessed{}, nil
	}
}

func loadAllowance(ctx context.Context, tx *ledger.Tx[rules.Record], owner string) (*rules.Allowance, error) {
	rec, _, err := tx.Get(ctx, rules.AllowanceID(owner))
	return cmp.Or(rec.Allowance, &rules.Allowance{Owner: owner}), err
}

// load reads the target's request, its run, and the run's open requests.
func load(ctx context.Context, tx *ledger.Tx[rules.Record], t target) (rules.State, error) {
	s := rules.State{Requests: map[string]rules.Request{}}
	read := func(id string) (*rules.Run, error) {
		if _, have := s.Requests[id]; have || id == "" {
			return nil, nil
		}
		rec, _, err := tx.Get(ctx, id)
		if rec.Request != nil {
			s.Requests[id] = *rec.Request
		}
		return rec.Run, err
	}
	run, err := read(t.request)
	if runID := cmp.Or(s.Requests[t.request].RunID, t.run); err == nil && run == nil {
		run, err = read(runID)
		if run == nil && s.Requests[t.request].ID == "" {
			clear(s.Requests) // the id that was given for a run belongs to a request
		}
	}
	if err != nil {
		return s, err
	}
	s.Run = run
	if run != nil {
		for _, o := range run.Open {
			if _, err := read(o.ID); err != nil {
				return s, err
			}
		}
	}
	if !s.Consistent() {
		return s, fmt.Errorf("record %s: %w", t.lock, ledger.ErrTorn)
	}
	return s, nil
}
