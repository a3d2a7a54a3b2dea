package rules

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Resume collects a request's outcome. Nothing is released before that.
type Resume struct {
	By contracts.Principal
	contracts.ResumeInput

	// These are required if the request is an action that [Request.AwaitsProof]. Assessed is about the
	// requester's current rule set. It needs a judgement only if the request [Request.MustJudgeAgain].
	Assessed Assessed
	ProofKey string // the label of the key that signs new proofs
}

// AwaitsProof reports whether r is an approved action that has not been resumed.
func (r *Request) AwaitsProof() bool {
	return r.Action != "" && r.State == contracts.StateApproved && r.Resumed == nil
}

func (c Resume) apply(st *step) error {
	r, err := st.unerasedRequest(c.By, c.ID)
	if err != nil {
		return err
	}
	key := record.Sum([]byte(c.Key))
	switch {
	case r.Requester != c.By.Name:
		return refuse(contracts.Forbidden, r, "request %s can be resumed only by its requester, %s", r.ID, r.Requester)
	case st.run.Revision > 0 && !st.run.ErasedAt.IsZero(): // The answer would lack its checkpoint.
		return st.checkRunNotErased()
	case !r.State.Resolved():
		return refuse(contracts.NotResolved, r, "request %s is still %s; wait until it is resolved, and then resume it", r.ID, r.State)
	case r.Resumed != nil && r.Resumed.KeySHA256 != key:
		const detail = "request %s was resumed under another key, and whoever has that key may have acted; do not act on it again"
		return refuse(contracts.AlreadyResumed, r, detail, r.ID)
	case r.Resumed != nil:
		return nil
	}
	resumed := &Resumed{
		KeySHA256: key, At: st.now, Withheld: st.run.Ended != "", Lapsed: r.lapsed(st.now),
		Checkpoint: st.run.Checkpoint, Revision: st.run.Revision,
	}
	if r.AwaitsProof() && !resumed.Withheld && !resumed.Lapsed {
		if problem := c.checkRules(st, r); problem != nil {
			return problem
		}
		if r.Action != contracts.ToolCallAction {
			resumed.Proof = &Proof{Key: c.ProofKey, ExpiresAt: st.after(c.Assessed.ProofTTLMS).Truncate(time.Second)}
		}
	}
	r.Resumed = resumed
	st.touch(r)
	data := requestData(r, c.By.Name)
	data.Outcome = string(Released(r, st.run).Outcome)
	st.emit(contracts.EventResumed, r, data)

	if st.run.Ended == "" && r.EscalatedTo == "" {
		st.run.Interrupted = false
		st.close(r)
		if st.run.Standalone {
			st.endRun(contracts.RunCompleted, r, c.By.Name, "")
		}
	}
	return nil
}

// checkRules returns a problem if the rules have changed so that they no longer release r. The first
// such refusal is recorded. The request stays approved, but it stops blocking the later requests of its run.
func (c Resume) checkRules(st *step, r *Request) *contracts.Problem {
	if !r.MustJudgeAgain(c.Assessed.RuleSet, c.Assessed.Revision) {
		return nil
	}
	problem := st.judgeAgain(r, c.Assessed)
	if problem != nil && r.StaleAt.IsZero() {
		r.StaleAt = st.now
		st.touch(r)
		st.emit(contracts.EventResumeRefused, r, requestData(r, c.By.Name))
		if !st.run.Standalone {
			st.close(r)
		}
	}
	return problem
}

// Release is the answer to a resume, with references in place of its bodies.
type Release struct {
	contracts.Resumption
	Content, Continuation, OnExpired, Checkpoint record.Body
}

// Released returns the answer for the caller that resumed r.
//
// Nothing is released if the run had ended before the resume, or has been cancelled since. An
// approval that is withheld in this way has the outcome cancelled, so that a caller who checks only
// the outcome does not act.
func Released(r *Request, run *Run) Release {
	out := Release{Checkpoint: r.Resumed.Checkpoint, Resumption: contracts.Resumption{
		ID: r.ID, Outcome: r.State, Decision: r.decision(), Digest: r.Digest,
		Role: r.Role, Quorum: r.Quorum, Signers: []string{}, EscalatedTo: r.EscalatedTo,
		RunID: r.RunID, Branch: r.Branch, Revision: r.Resumed.Revision, Action: r.Action, Rule: r.Rule,
	}}
	withheld := r.Resumed.Withheld || run.Ended == contracts.RunCancelled
	switch {
	case r.State == contracts.StateApproved && withheld:
		out.Outcome, out.Decision = contracts.StateCancelled, nil
	case r.Resumed.Lapsed:
		out.Outcome = contracts.StateExpired
	case r.State == contracts.StateApproved:
		out.Content, out.Continuation, out.Signers = r.Content, r.Continuation, r.signers()
	case r.State == contracts.StateExpired && r.EscalatedTo == "" && !withheld:
		out.OnExpired = r.OnExpired
	}
	return out
}
