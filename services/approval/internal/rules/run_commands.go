package rules

import (
	"cmp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// StartRun starts a run. ID is the id of the new run, or of the existing one if the key was used
// before.
type StartRun struct {
	By contracts.Principal
	ID string
	contracts.StartRunInput
}

func (c StartRun) apply(st *step) error {
	present := cmp.Or(c.Present, contracts.PresentOne)
	if st.run != nil {
		if problem := st.checkRunNotErased(); problem != nil {
			return problem
		}
		run := st.run
		if run.Session != c.Session || run.Present != present || run.IdleTimeoutMS != c.IdleTimeoutMS || run.DataSubject != c.DataSubject {
			const detail = "this key started run %s with different input; repeat that input, or use a new key"
			return st.refuseRun(contracts.KeyConflict, detail, c.ID).WithField("key")
		}
		return nil
	}
	st.run = &Run{
		ID: c.ID, Owner: c.By.Name, Key: c.Key, Session: c.Session, Present: present, IdleTimeoutMS: c.IdleTimeoutMS, CreatedAt: st.now,
		Teams: c.By.Teams, DataSubject: c.DataSubject,
	}
	st.emitRun(contracts.EventRunStarted, nil, c.By.Name)
	return nil
}

func (st *step) startStandalone(id, owner, origin string, teams []string) {
	st.run = &Run{ID: id, Owner: owner, Teams: teams, Standalone: true, Origin: origin, Present: contracts.PresentOne, CreatedAt: st.now}
}

// Checkpoint replaces a run's checkpoint, provided that the caller names the current revision.
type Checkpoint struct {
	By contracts.Principal
	contracts.CheckpointInput
}

func (c Checkpoint) apply(st *step) error {
	if problem := st.checkRunOwner(c.By, c.ID); problem != nil {
		return problem
	}
	run, checkpoint := st.run, record.NewBody(c.Checkpoint)
	switch {
	case c.Revision == run.Revision-1 && checkpoint.Sum() == run.Checkpoint.Sum() && c.Interrupted == run.SavedInterrupted:
		return nil
	case run.Ended != "":
		return st.runEnded()
	case c.Revision != run.Revision:
		return st.refuseRun(contracts.Stale, "the checkpoint is at revision %d, not %d; read the run again", run.Revision, c.Revision).WithField("revision")
	}
	run.Checkpoint, run.Revision = st.keep(checkpoint), run.Revision+1
	run.Interrupted, run.SavedInterrupted = c.Interrupted, c.Interrupted
	st.emitRun(contracts.EventRunCheckpointed, nil, c.By.Name)
	return nil
}

// FinishRun ends a run as completed or failed.
type FinishRun struct {
	By contracts.Principal
	contracts.FinishRunInput
}

func (c FinishRun) apply(st *step) error {
	if problem := st.checkRunOwner(c.By, c.ID); problem != nil {
		return problem
	}
	return st.endOnce(c.Outcome, c.By.Name, c.Reason)
}

// CancelRun ends a run as cancelled. This also takes back any approval in the run that has not been
// resumed.
type CancelRun Cancel

func (c CancelRun) apply(st *step) error {
	if problem := st.checkRunVisible(c.By, c.ID); problem != nil {
		return problem
	}
	if problem := st.checkMayCancel(c.By, c.OnlyEnding); problem != nil {
		return problem
	}
	return st.endOnce(contracts.RunCancelled, c.By.Name, c.Reason)
}

func (st *step) endOnce(state contracts.RunState, by, reason string) error {
	switch st.run.Ended {
	case "":
		st.endRun(state, nil, by, reason)
		return nil
	case state:
		return nil
	default:
		return st.runEnded()
	}
}

func (st *step) runEnded() *contracts.Problem {
	if st.run.Ended == contracts.RunExpired && st.run.Reason != "" { // The server wrote this reason.
		return st.refuseRun(contracts.WrongState, "run %s has ended as expired, because %s; start another", st.run.ID, st.run.Reason)
	}
	return st.refuseRun(contracts.WrongState, "run %s has ended as %s; start another", st.run.ID, st.run.Ended)
}

// endRun ends the run, and cancels its unresolved requests. A request whose deadline has been
// reached expires instead. cause is the request that ended the run, or nil.
func (st *step) endRun(state contracts.RunState, cause *Request, by, reason string) {
	st.run.Ended, st.run.EndedAt, st.run.Reason = state, st.now, reason
	if cause != nil && !cause.quotableIn(st.run.Teams) {
		st.run.Reason = "" // It stays in the request's cancellation.
	}
	for _, r := range st.open {
		switch {
		case r.Due(st.now):
			st.resolve(r, contracts.StateExpired, "", nil)
		case !r.State.Resolved() && cause == nil:
			st.cancel(r, by, cmp.Or(reason, "the run ended as "+string(state)))
		case !r.State.Resolved() && !cause.quotableIn(r.Teams):
			st.cancel(r, "", "the run ended as "+string(state))
		case !r.State.Resolved():
			st.cancel(r, "", "the run ended as "+string(state)+" with request "+cause.ID)
		case r.AwaitsResume() && cause != nil && !cause.quotableIn(r.Teams):
			st.void(r, "", "the run ended as "+string(state))
		case r.AwaitsResume():
			st.void(r, by, cmp.Or(reason, "the run ended as "+string(state)))
		}
	}
	st.open = nil
	st.emitRun(contracts.EventRunEnded, cause, by)
}

// AwaitsResume reports whether r is an approval that its requester has yet to collect.
func (r *Request) AwaitsResume() bool {
	return r.State == contracts.StateApproved && r.Resumed == nil && r.Voided == nil && r.Origin == ""
}

// void records that the approved request r releases nothing. The caller must also end its run.
func (st *step) void(r *Request, by, reason string) {
	r.Voided = &contracts.Cancellation{By: by, Reason: reason}
	st.touch(r)
	st.emit(contracts.EventVoided, r, requestData(r, by))
}
