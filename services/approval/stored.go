package approval

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/holds"
	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/internal/record"
)

// Mending ends each run that a lost write has left at odds with its requests.
var Mending = mend.Rule[rules.Record]{Fixes: rules.Fixes}

// Unfinished selects the runs that a restore puts on hold, which are those that could still release
// something. A service's request releases nothing by itself, so the hold is put on its draft or
// lineage instead.
var Unfinished holds.Rule[rules.Record] = func(rec rules.Record) (contracts.Hold, bool) {
	run := rec.Run
	if run == nil {
		return contracts.Hold{}, false
	}
	hold := contracts.Hold{ID: run.ID, State: string(run.State()), Summary: fmt.Sprintf("%s: a run with %d open requests", run.Owner, len(run.Open))}
	if r := rec.Request; r != nil {
		hold.State, hold.Summary = string(r.State), r.Owner()+": "+r.Title
	}
	return hold, run.Ended == "" && run.Origin == "" && run.ErasedAt.IsZero()
}

// releases reports whether cmd can release something, and is therefore blocked by a hold.
func releases(cmd rules.Command) bool {
	switch cmd := cmd.(type) {
	case rules.Decide:
		return cmd.Verdict == contracts.Approve
	case rules.Resume, rules.Redeem:
		return true
	default:
		return false
	}
}

// afterDecision lists the events that name a request's decision, but come after the event that records it.
var afterDecision = []contracts.EventType{contracts.EventResumed, contracts.EventResumeRefused, contracts.EventRedeemed, contracts.EventGranted}

// Evidence adds to an audit entry what its event leaves out: the request's content, the votes with
// their comments, or the text of a rule set.
func Evidence(entry *audit.Entry, state []byte, load func(record.Body) ([]byte, error)) (err error) {
	var rec rules.Record
	switch err := json.Unmarshal(state, &rec); {
	case err != nil:
		return err
	case rec.RuleSet != nil && entry.Event.Type == contracts.EventRuleSetPut:
		quoted, err := load(rec.RuleSet.Source)
		if err != nil {
			return err
		}
		entry.RuleSet = new(rec.RuleSet.View())
		return json.Unmarshal(quoted, &entry.RuleSet.Source)
	case rec.Request == nil || rec.Request.ID != entry.Event.Subject:
		return nil
	}
	r, event := rec.Request, entry.Event.Type
	settledByRule := event == contracts.EventDenied || event == contracts.EventApproved && entry.Event.Data.DecisionID == ""
	switch view := r.View(); {
	case event == contracts.EventRequested, event == contracts.EventEdited, settledByRule:
		for field, body := range (bodies{&view.Content: r.Content, &view.Continuation: r.Continuation, &view.OnExpired: r.OnExpired}) {
			if *field, err = load(body); err != nil {
				return err
			}
		}
		entry.Request = &view
	case entry.Event.Data.DecisionID != "" && !slices.Contains(afterDecision, event):
		entry.Votes = view.Votes
	}
	return nil
}
