package rules

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// VoidableVoters returns the people whose approval of r has released nothing yet, and can still be voided. They
// include those whose grant allowed it, and both people of a vote under a delegation.
func (r *Request) VoidableVoters() []string {
	if r.State != contracts.StatePending && !r.AwaitsResume() {
		return nil
	}
	return slices.Concat(r.signers(), r.signedFor(), r.Granters)
}

// voidVotes makes the votes of the given people count for nothing. voided is as State.VoidedVoters. A pending
// request loses the vote. A resolution is final, so an approval is taken back by cancelling its run.
func (st *step) voidVotes(voided map[string]string) {
	if len(voided) == 0 {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(st.requests)) {
		r := st.requests[id]
		for _, voter := range r.VoidableVoters() {
			switch by := voided[voter]; {
			case by == "":
			case r.State == contracts.StatePending:
				st.removeVote(r, voter, by)
			case r.AwaitsResume():
				st.takeBack(r, by, "the votes of "+voter+" were voided")
			}
		}
	}
}

func (st *step) removeVote(r *Request, voter, by string) {
	kept := slices.DeleteFunc(slices.Clone(r.Votes), func(v Vote) bool { return v.By == voter || v.For == voter })
	if len(kept) == len(r.Votes) {
		return // the vote named two people, and was removed for the other
	}
	r.Votes = kept
	st.touch(r)
	data := requestData(r, by)
	data.Voter = voter
	st.emit(contracts.EventVoteVoided, r, data)
}

func (st *step) takeBack(r *Request, by, reason string) {
	st.void(r, by, reason)
	if st.run.Ended == "" {
		st.endRun(contracts.RunCancelled, nil, by, reason)
	}
}

// NeedsRun reports whether [Request.VoidedIn] needs the request's run.
func (r *Request) NeedsRun() bool {
	withheld := r.State == contracts.StateApproved && r.Voided == nil && r.Resumed != nil && r.Resumed.Withheld
	return withheld || r.AwaitsResume()
}

// VoidedIn returns why the approved request r releases nothing, or nil if the end of its run has not voided it. The
// end of a run is not always stored in r. Format 1 stores it in the run alone, and a run no longer lists an
// approval whose resume the rules have refused.
func (r *Request) VoidedIn(run *Run) *contracts.Cancellation {
	if !r.NeedsRun() || run == nil || run.Ended == "" {
		return r.Voided
	}
	if run.Reason == "" || !record.SetOf(run.Teams).QuotableIn(record.SetOf(r.Teams)) {
		return &contracts.Cancellation{Reason: "the run ended as " + string(run.Ended)}
	}
	return &contracts.Cancellation{Reason: run.Reason}
}

// VoidedVotes returns the votes of an earlier revision that the write of r took off the request. events are the
// events of that write.
func (r *Request) VoidedVotes(earlier *Request, events []contracts.Event) (voided []contracts.VoidedVote) {
	for _, v := range earlier.Votes {
		if r.keepsVote(earlier, v.By) {
			continue
		}
		lost := contracts.VoidedVote{Vote: v.Vote, Digest: earlier.Digest}
		lost.Cause, lost.VoidedBy, lost.VoidedAt = contracts.VoidedByVoter, v.By, r.voteOf(v.By).At
		for _, e := range slices.Backward(events) { // If two events could have voided the vote, the first did.
			switch {
			case e.Type == contracts.EventEdited:
				lost.Cause, lost.VoidedBy, lost.VoidedAt = contracts.VoidedByEdit, e.Data.By, e.Time
			case e.Type == contracts.EventVoteVoided && (e.Data.Voter == v.By || e.Data.Voter == v.For):
				lost.Cause, lost.VoidedBy, lost.VoidedAt = contracts.VoidedByAdmin, e.Data.By, e.Time
			}
		}
		voided = append(voided, lost)
	}
	return voided
}
