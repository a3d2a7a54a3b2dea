package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/work"
)

// DecisionEvents has the events that record a decision, each with what that decision did.
var DecisionEvents = map[contracts.EventType]contracts.DecisionVerb{
	contracts.EventVoted:            contracts.VerbApprove,
	contracts.EventApproved:         contracts.VerbApprove,
	contracts.EventRejected:         contracts.VerbReject,
	contracts.EventChangesRequested: contracts.VerbRequestChanges,
	contracts.EventEdited:           contracts.VerbEdit,
	contracts.EventDenied:           contracts.VerbDeny,
	contracts.EventExpired:          contracts.VerbExpire,
	contracts.EventCancelled:        contracts.VerbCancel,
	contracts.EventSuperseded:       contracts.VerbSupersede,
	contracts.EventVoteVoided:       contracts.VerbVoidVote,
	contracts.EventVoided:           contracts.VerbVoidApproval,
}

// Outcome returns the state of r as its requester gets it at the time now. run is the request's run, which is needed
// only if [Request.AwaitsResume]. Format 1 stores the end of a run in the run alone, and does not set Voided.
func (r *Request) Outcome(run *Run, now time.Time) contracts.State {
	if r.State != contracts.StateApproved {
		return r.State
	}
	withheld, lapsed := r.Voided != nil || r.AwaitsResume() && run != nil && run.Ended != "", r.lapsed(now)
	if r.Resumed != nil {
		withheld, lapsed = r.Resumed.Withheld, r.Resumed.Lapsed
	}
	switch {
	case withheld:
		return contracts.StateCancelled
	case lapsed:
		return contracts.StateExpired
	default:
		return r.State
	}
}

// Decisions returns the decisions that one write of a request stored. r is the request as that write left it, and
// events are the write's events. current is the request as it is now, and outcome is its Outcome.
func (r *Request) Decisions(events []contracts.Event, current *Request, outcome contracts.State) (entries []contracts.DecisionEntry) {
	withheld := current.State == contracts.StateApproved && outcome == contracts.StateCancelled
	for _, e := range events {
		verb, decides := DecisionEvents[e.Type]
		if !decides {
			continue
		}
		d := contracts.DecisionEntry{
			EventID: e.ID, At: e.Time, RequestID: r.ID, Topic: r.topic(), Action: r.Action, Title: r.Title, Owner: r.Owner(), Teams: r.Teams,
			Digest: e.Data.Digest, Verdict: verb, Quorum: e.Data.Quorum, Final: e.Type == resolutionEvents[r.State], Outcome: outcome,
			ErasedAt: current.ErasedAt,
		}
		if r.Origin == "" {
			d.OnBehalfOf = r.OnBehalfOf
		}
		if current.Resumed != nil {
			d.ResumedAt = current.Resumed.At
		}
		r.attribute(&d, e.Data, current)
		d.Voided = verb == contracts.VerbApprove && (withheld || !current.keepsVote(r, e.Data.By))
		entries = append(entries, d)
	}
	return entries
}

// attribute fills in who made the decision d, and why. data belongs to the decision's event.
func (r *Request) attribute(d *contracts.DecisionEntry, data contracts.EventData, current *Request) {
	switch data.By {
	case "":
		d.Decider = contracts.DeciderServer
	case r.Owner():
		d.Decider, d.By = contracts.DeciderRequester, data.By
	default:
		d.Decider, d.By = contracts.DeciderPerson, data.By
	}
	vote := r.voteOf(data.By)
	switch {
	case d.Verdict == contracts.VerbExpire:
		d.Decider, d.EscalatedTo = contracts.DeciderTimer, data.EscalatedTo
	case d.Verdict == contracts.VerbCancel && r.Cancellation != nil:
		d.Comment = r.Cancellation.Reason
	case d.Verdict == contracts.VerbVoidApproval && r.Voided != nil:
		d.Comment = r.Voided.Reason
	case d.Verdict == contracts.VerbVoidVote:
		d.Comment = "the votes of " + data.Voter + " were voided"
	case d.Verdict == contracts.VerbEdit:
		d.PreviousDigest, d.Comment = data.PreviousDigest, r.Edits[len(r.Edits)-1].Comment
		if !data.RoleChanged {
			d.Role, d.For = data.Role, vote.For
		}
	case r.settledByRule():
		d.Decider, d.Rule, d.Comment, d.GrantID = contracts.DeciderRule, r.Rule, r.Rule.Reason, r.GrantID
		if r.GrantID != "" {
			d.Decider = contracts.DeciderGrant
		}
	case r.Origin == work.OriginDraft && data.By == work.AutoTTL:
		d.Decider, d.By = contracts.DeciderTimer, ""
	case data.By != "":
		// The role comes from the event, because a vote of format 1 does not name it.
		d.Role, d.For, d.Comment = data.Role, vote.For, vote.Comment
		if current.keepsVote(r, data.By) {
			d.GrantID = current.GrantID
		}
	}
}

// voteOf returns the vote of the named person, or the zero Vote.
func (r *Request) voteOf(name string) Vote {
	if i := slices.IndexFunc(r.Votes, func(v Vote) bool { return v.By == name }); i >= 0 {
		return r.Votes[i]
	}
	return Vote{}
}

// keepsVote reports whether r still has the vote that the named person had in an earlier revision.
func (r *Request) keepsVote(earlier *Request, name string) bool {
	was, is := earlier.voteOf(name), r.voteOf(name)
	return len(r.Edits) == len(earlier.Edits) && is.Verdict == was.Verdict && is.At.Equal(was.At)
}

func (r *Request) topic() contracts.Topic {
	switch {
	case r.Action != "":
		return contracts.TopicAction
	case r.Origin == "":
		return contracts.TopicRequest
	case r.Origin == contracts.DraftOrigin:
		return contracts.TopicDraft
	case r.Origin == contracts.TopUpOrigin:
		return contracts.TopicTopUp
	default:
		return contracts.TopicPlan
	}
}
