package inbox

import (
	"html/template"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
)

// change is a diff that the reader should see.
type change struct {
	Heading string
	Diff    template.HTML
	Effect  *editEffect // set for an edit of an action, unless it is the request's last
}

// formerVote is a vote that no longer counts.
type formerVote struct {
	contracts.Vote
	Why string // a clause, to follow the word "because"
}

// comparable returns a version of the request's content as text, for a diff.
func (r requestView) comparable(content []byte) string {
	return requestview.Comparable(r.Request, content)
}

func (r requestView) diff(heading string, before, after []byte) change {
	old, current := r.comparable(before), r.comparable(after)
	if old == current && r.Origin == "" { // The text "100" and the number 100 look alike without their JSON.
		old, current = markup.Indent(before), markup.Indent(after)
	}
	return change{Heading: heading, Diff: markup.Diff(old, current)}
}

// addEdits adds to r the diff of each edit in its chain of escalations, and for an action also the effect of each edit.
// If there are several edits, a diff of all of them together comes first.
func (r *requestView) addEdits(chain []contracts.History) {
	versions := requestview.Versions(chain)
	r.Editors = requestview.Editors(versions)
	if len(versions) > 2 {
		r.Changes = append(r.Changes, r.diff("All changes from what "+r.Owner()+" asked for", versions[0].Content, r.Content))
	}
	for step, history := range chain {
		effects, escalated := editEffects(history), step < len(chain)-1
		for i := 1; i < len(history.Versions); i++ {
			before, after := history.Versions[i-1], history.Versions[i]
			edit := r.diff("Edited by "+after.By, before.Content, after.Content)
			if escalated {
				edit.Heading += ", before it was escalated"
			}
			if i == len(effects) && !escalated {
				r.LastEdit = &effects[i-1]
			} else if i <= len(effects) {
				edit.Effect = &effects[i-1]
			}
			r.Changes = append(r.Changes, edit)
		}
	}
}

// formerVotes returns the votes in a chain of escalations that do not count for its last request, oldest first.
func (v *visit) formerVotes(chain []contracts.History, err *error) (votes []formerVote) {
	for step, history := range chain {
		for _, vote := range history.VoidedVotes {
			votes = append(votes, formerVote{vote.Vote, requestview.WhyVoided(vote)})
		}
		voted := slices.IndexFunc(history.Items, func(e contracts.Event) bool { return e.Type == contracts.EventVoted })
		if voted < 0 || step == len(chain)-1 {
			continue
		}
		for _, vote := range fetch(v, err, contracts.ApprovalGet, contracts.GetInput{ID: history.Items[voted].Subject}).Votes {
			votes = append(votes, formerVote{vote, "the request was escalated afterwards"})
		}
	}
	return votes
}

// MyFormerVote returns the reader's latest approval that no longer counts. It returns nil if there is none, if the
// reader has voted since, or if the request no longer waits.
func (r requestView) MyFormerVote() *formerVote {
	for _, vote := range slices.Backward(r.FormerVotes) {
		if vote.By == r.Me.Name && r.Open() && !r.Voted() {
			return &vote
		}
	}
	return nil
}
