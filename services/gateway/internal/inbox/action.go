package inbox

import (
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// rulesChange describes how the requester's rules differ from those that judged r, and what follows
// from that. It returns "" if they are the same, if r can no longer be released, or if the current
// rules cannot be read.
func (v *visit) rulesChange(r contracts.Request) string {
	releasable := !r.State.Resolved() || r.State == contracts.StateApproved && !requestview.Lapsed(r, v.env.Clock.Now())
	if r.Action == "" || !releasable || r.Voided != nil || !r.ResumedAt.IsZero() {
		return ""
	}
	requester, err := v.directory.Current(v.ctx, r.Requester)
	if err != nil {
		return ""
	}
	if requester.RuleSet == "" {
		return r.Requester + " is no longer bound to a rule set. An approval releases nothing unless an admin binds it again."
	}
	current, err := call(v, contracts.ApprovalGetRuleSet, contracts.GetRuleSetInput{Name: requester.RuleSet})
	if err != nil || current.Name == r.RuleSet && current.Revision == r.RuleSetRevision {
		return ""
	}
	const text = "Revision %d of the rule set %s judges this again whenever %s tries to take an approval. " +
		"Nothing is released if that revision refuses it, or needs approvers that it did not get."
	return fmt.Sprintf(text, current.Revision, current.Name, r.Requester)
}

// editEffect is what one edit of an action did, apart from changing the arguments.
type editEffect struct {
	By, Comment        string
	OldTitle, NewTitle string

	Role     string
	Quorum   int
	NewTerms bool // Role or Quorum differs from what the request needed before
	Counted  bool // the edit was also the editor's vote
}

// editEffects returns the effect of each edit in the history of an action, oldest first.
func editEffects(history contracts.History) (effects []editEffect) {
	events := slices.DeleteFunc(slices.Clone(history.Items), func(e contracts.Event) bool { return e.Data.Action == "" })
	for i, e := range events {
		version := len(effects) + 1
		if e.Type != contracts.EventEdited || i == 0 || version >= len(history.Versions) {
			continue
		}
		before, after, earlier := history.Versions[version-1], history.Versions[version], events[i-1].Data
		effects = append(effects, editEffect{
			By: after.By, Comment: after.Comment, OldTitle: before.Title, NewTitle: after.Title,
			Role: e.Data.Role, Quorum: e.Data.Quorum, NewTerms: e.Data.Role != earlier.Role || e.Data.Quorum != earlier.Quorum,
			Counted: i+1 < len(events) && isVoteWith(e, events[i+1]),
		})
	}
	return effects
}

// isVoteWith reports whether next is a vote that was cast in the same call as edit.
func isVoteWith(edit, next contracts.Event) bool {
	vote := next.Type == contracts.EventVoted || next.Type == contracts.EventApproved
	return vote && next.Data.By == edit.Data.By && next.Time.Equal(edit.Time)
}
