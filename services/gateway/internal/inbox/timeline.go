package inbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// moment is one line of a record's timeline.
type moment struct {
	At       time.Time
	What, By string
	Tone     string
}

const holdEnded = "Its hold was ended"

// eventLabels has the timeline's text for each event. An event that maps to "" is hidden, because
// it duplicates another.
var eventLabels = map[contracts.EventType]string{
	contracts.EventQueued: "Queued behind another request of its run",
	contracts.EventVoted:  "Approved, towards the quorum",
	contracts.EventDenied: "Denied by the rules", contracts.EventRedeemed: "Proof redeemed",
	contracts.EventResumeRefused: "Not released, because the rules had changed",
	contracts.EventVoided:        "Voided, because its run ended before the outcome was taken",
	contracts.EventGranted:       "The same was allowed for later calls",
	contracts.EventRunPaused:     "", contracts.EventRunEnded: "", contracts.EventRunStarted: "",

	contracts.EventDraftApproved: "", contracts.EventDraftRejected: "", contracts.EventDraftChangesRequested: "",
	contracts.EventAutoSendFired: "Timed approval came due", contracts.EventAutoSendHeld: "Timed approval held back for a person",
	contracts.EventDecisionStale: "A decision on an earlier draft released nothing", contracts.EventClaimed: "Picked up for sending",
	contracts.EventDispatching: "Sending began", contracts.EventDeliveryUnknown: "No proof of delivery, or of failure",
	contracts.EventDeliveryFailed: "Proved not sent", contracts.EventRecallRefused: "A new draft or a revocation came too late",
	contracts.EventDismissed: "Dealt with", contracts.EventDeferred: "The provider refused a recipient for the time being",

	contracts.EventDraftConfirmed: holdEnded, contracts.EventRunConfirmed: holdEnded, contracts.EventLineageConfirmed: holdEnded,
	contracts.EventRunCheckpointed: "", contracts.EventGrantRevoked: "Its grant was revoked",

	contracts.EventPermitted: "", contracts.EventLineageBlocked: "Blocked by an unknown outcome",
}

// timeline returns the lines for events, in order of time. The votes in former are shown as not counting.
func timeline(events []contracts.Event, former ...formerVote) (moments []moment) {
	slices.SortStableFunc(events, func(a, b contracts.Event) int { return a.Time.Compare(b.Time) })
	var inDoubt bool
	var firstOfRun int64 // the first of the drafts that the last line covers, or 0 if it is about something else
	for _, e := range events {
		m := momentOf(e)
		isFormer := func(v formerVote) bool { return v.By == e.Data.By && v.At.Equal(e.Time) }
		switch {
		case m.What == "":
			continue
		case e.Type == contracts.EventVoted && slices.ContainsFunc(former, isFormer):
			m.What = "Gave an approval that no longer counts"
		case e.Type == contracts.EventSent && inDoubt:
			m.What = "Recorded as sent"
		case isFiling(e) && firstOfRun > 0 && e.Data.Epoch > maxListedDrafts:
			m.What = fmt.Sprintf("Drafts %d to %d filed", firstOfRun, e.Data.Epoch)
			moments[len(moments)-1] = m
			continue
		}
		inDoubt, firstOfRun = inDoubt || e.Type == contracts.EventDeliveryUnknown, 0
		if isFiling(e) {
			firstOfRun = e.Data.Epoch
		}
		moments = append(moments, m)
	}
	return moments
}

// maxListedDrafts is the number of drafts that get a line each. Later ones share a line if nothing happened between them.
const maxListedDrafts = 5

// momentOf returns the line for one event. Its text is empty if the event is hidden.
func momentOf(e contracts.Event) moment {
	_, name, _ := strings.Cut(e.Type.Filter(), ".")
	what, known := eventLabels[e.Type]
	if !known {
		what = cmp.Or(describeEvent(e), strings.TrimSuffix(sentence(term(name)), "."))
	}
	if e.Type == contracts.EventRequested && e.Data.Origin == contracts.DraftOrigin {
		what = "" // The filing's own event covers this.
	}
	return moment{At: e.Time, What: what, By: e.Data.By, Tone: tone(name)}
}

// withheld reports whether e is the resume of an approved request that released nothing, because the
// request had lapsed or its run had ended.
func withheld(e contracts.Event) bool {
	return e.Type == contracts.EventResumed && e.Data.State == string(contracts.StateApproved) && e.Data.Outcome != e.Data.State
}

// describeEvent returns the text for an event whose text depends on its data, or "".
func describeEvent(e contracts.Event) string {
	switch d := e.Data; e.Type {
	case contracts.EventRequested:
		if d.EscalatedFrom != "" {
			return "Escalated to the role " + d.Role
		}
		return "Asked"
	case contracts.EventApproved:
		switch {
		case !requestview.SettledByRule(d.Action, d.Quorum):
			return ""
		case d.GrantID != "":
			return "Allowed by a grant"
		}
		return "Allowed by a rule"
	case contracts.EventVoteVoided:
		return "The vote of " + d.Voter + " was voided"
	case contracts.EventEdited:
		if d.RoleChanged && d.Role != "" {
			return "Edited, which sent it to the role " + d.Role
		}
		return ""
	case contracts.EventResumed:
		if withheld(e) {
			return "Outcome taken too late, so nothing was released"
		}
		return "Outcome taken"
	case contracts.EventSuperseded:
		if d.Origin == contracts.DraftOrigin { // The draft may have been closed, and not replaced.
			return "Withdrawn from the queue"
		}
		return ""
	case contracts.EventDraftFiled, contracts.EventDraftRefiled:
		return fmt.Sprintf("Draft %d filed", d.Epoch)
	case contracts.EventObligationClosed:
		return "Closed: " + term(d.ClosedReason)
	case contracts.EventLineageStarted:
		return "Started with the plan " + d.PlanID
	case contracts.EventReplanned:
		return fmt.Sprintf("Replanned to %s, after %s", d.PlanID, term(d.Trigger))
	case contracts.EventLineageErased:
		return "Erased"
	case contracts.EventGateAsked:
		return "A person was asked about " + term(d.Kind)
	case contracts.EventGateGranted:
		return "A person allowed " + term(d.Kind)
	case contracts.EventGateRefused:
		return "Not granted: " + term(d.Outcome)
	case contracts.EventDispatched:
		return fmt.Sprintf("%s started, reserving %s %s", d.Node, d.Amount, d.Currency)
	case contracts.EventReported, contracts.EventLineageReconciled:
		return fmt.Sprintf("%s ended with %s", d.Node, term(d.Outcome))
	default:
		return ""
	}
}
