package wording

import (
	"fmt"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/transport/slack"
)

// titleAuthor says who wrote the title of r. It follows the word "title" in a label.
func titleAuthor(r *contracts.Request) string {
	switch {
	case r.Action == contracts.ToolCallAction:
		return "which the server wrote from the tool call"
	case r.Action != "":
		return "which the server wrote from the action's arguments"
	case r.Origin == contracts.TopUpOrigin:
		return "which the server wrote"
	case requestview.InOwnWords(*r):
		return "in the asker's own words, which no rule has checked"
	default:
		return "which the asker wrote"
	}
}

// ruleField returns the rule that asked for approval of the action r, with its reason. The text is
// passed through escape, and is shortened until it fits in a Slack section together with its label.
func ruleField(r *contracts.Request, escape func(string) string) field {
	label := "Why a person was asked, under the rule set " + r.Rule.RuleSet
	if r.Rule.Line > 0 {
		label = fmt.Sprintf("The rule that asked, on line %d of the rule set %s", r.Rule.Line, r.Rule.RuleSet)
	}
	text := r.Rule.Text
	if r.Rule.Reason != "" && r.Rule.Reason != text {
		text += " (" + r.Rule.Reason + ")"
	}
	for kept := []rune(text); !slack.Fits(label + ": " + escape(text)); {
		kept = kept[:len(kept)*3/4]
		text = string(kept) + "…"
	}
	return field{label, escape(text)}
}
