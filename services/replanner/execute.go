package replanner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/requestwait"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// prepare builds a command for a state, and may load more records into that state. It runs again on
// each attempt, so that what it reads is as recent as the write that follows.
type prepare func(*tx, *rules.State) (rules.Command, error)

// just returns a prepare function for a command that needs no further reads.
func just(cmd rules.Command) prepare {
	return func(*tx, *rules.State) (rules.Command, error) { return cmd, nil }
}

// onLineage runs a command on a lineage, which must exist and which by must see.
func (r *replanner) onLineage(ctx context.Context, by contracts.Principal, id string, command prepare) (rules.State, error) {
	return r.execute(ctx, r.ledger.Update, id, id, existing(by, id, command))
}

// existing returns a prepare function that refuses the command if the lineage does not exist. A lineage that
// teams hide from by gets the same error.
func existing(by contracts.Principal, id string, command prepare) prepare {
	return func(tx *tx, s *rules.State) (rules.Command, error) {
		if s.Lineage == nil || !by.Sees(s.Lineage.Owner, s.Lineage.Teams) {
			return nil, rules.NoLineage(id)
		}
		return command(tx, s)
	}
}

// concealHolder returns err, unless it names a lineage that holds the caller's task and that teams hide from by. A task's
// account caps its spending, so all teams share it, and the call is still refused.
func (r *replanner) concealHolder(ctx context.Context, by contracts.Principal, err error) error {
	problem, refused := errors.AsType[*contracts.Problem](err)
	if !refused || problem.Code != contracts.WrongState || problem.RecordID == "" {
		return err
	}
	rec, _, unread := r.ledger.Peek(ctx, problem.RecordID)
	if unread == nil && !by.Sees(rec.Belongs()) {
		return contracts.WrongState.Errorf("this task is in use under the budget; give it another task_fingerprint, or ask an admin")
	}
	return cmp.Or(unread, err)
}

// updater is Ledger.Update, or a function like it.
type updater func(ctx context.Context, lock string, change func(*tx) error) error

// execute loads a lineage, applies a command and stores the change. It returns when people can see
// the requests that the change opened, and no longer see those that it superseded.
func (r *replanner) execute(ctx context.Context, update updater, lock, id string, command prepare) (after rules.State, err error) {
	var before rules.State
	var effects []record.Effect
	err = update(ctx, lock, func(tx *tx) (err error) {
		if before, err = r.load(ctx, tx, id); err != nil {
			return err
		}
		cmd, err := command(tx, &before)
		if err != nil {
			return err
		}
		if before.Held && releases(cmd) {
			return ledger.OnHold(id, string(before.Lineage.State))
		}
		change, err := rules.Apply(before, cmd, tx.Now())
		after, effects = change.State, change.Effects
		if err != nil {
			return err
		}
		_, mayRefuse := cmd.(rules.Dispatch)
		if err := r.count(ctx, tx, change, mayRefuse); err != nil {
			return err
		}
		return r.stage(tx, before, change)
	})
	// A refusal that names a decided request must not wait for it, because it may have been retired.
	problem, refused := errors.AsType[*contracts.Problem](err)
	if refused && problem.Code == contracts.OverBudget && problem.State == string(contracts.StatePending) {
		r.requests.Await(ctx, []string{problem.RecordID}, nil)
	}
	if err == nil && before.Lineage != after.Lineage {
		err = r.requests.Open(ctx, requestwait.Asked(effects), without(pending(before), pending(after)))
	}
	return after, err
}

func (r *replanner) stage(tx *tx, before rules.State, change rules.Change) error {
	l := change.State.Lineage
	if before.Lineage == nil {
		undo, err := r.index.Reserve(l.Owner, l.ID)
		if err != nil {
			return err
		}
		tx.OnAbort(undo)
	}
	for _, rec := range change.Records {
		tx.Put(rec.ID(), rec)
	}
	for _, e := range change.Effects {
		tx.Emit(l.ID, e)
	}
	tx.Attach(change.Bodies...)
	return nil
}

// load reads a lineage, if it exists, together with its plan and its task.
func (r *replanner) load(ctx context.Context, tx *tx, id string) (s rules.State, _ error) {
	rec, _, err := tx.Get(ctx, id)
	s.Lineage = rec.Lineage
	if s.Lineage == nil || s.Lineage.Erased() {
		return s, err
	}
	s.Held = tx.Held(id) && s.Lineage.State == contracts.LineageActive
	reasoning, err := r.reasoning(ctx, s.Lineage.Reasoning())
	if err != nil {
		return s, err
	}
	// Only the lineage that holds a task writes to it, so the lineage's compare-and-swap keeps the
	// two consistent.
	s.Plan = &reasoning.Plan
	if !s.Lineage.Finished() {
		rec, _, err = tx.Get(ctx, s.Lineage.TaskID())
		s.Task = rec.Task
	}
	return s, err
}

// task returns the key of a task, and its record if it has one.
func (r *replanner) task(ctx context.Context, tx *tx, budget, fingerprint string) (key string, _ *rules.Task, _ error) {
	key = rules.TaskID(budget, fingerprint)
	rec, found, err := tx.Get(ctx, key)
	if err == nil && !found {
		key = rules.KeyedTaskID(r.ledger.Keyed, budget, fingerprint)
		rec, _, err = tx.Get(ctx, key)
	}
	return key, rec.Task, err
}

func pending(s rules.State) []string {
	if s.Lineage == nil {
		return nil
	}
	return s.Lineage.Pending()
}

func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
}
