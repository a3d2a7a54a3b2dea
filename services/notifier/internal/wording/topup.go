package wording

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// topUp decodes the content of a request for a top-up, provided that the content has no unknown members.
func topUp(r *contracts.Request) (t contracts.TopUpContent, ok bool) {
	ok = r.Origin == contracts.TopUpOrigin && json.Unmarshal(r.Content, &t, json.RejectUnknownMembers(true)) == nil
	return t, ok
}

// topUpScope says which cap an approval would raise. It contains nothing that an agent wrote.
func topUpScope(t contracts.TopUpContent) string {
	if t.Period != "" {
		return fmt.Sprintf("It asks to raise the total of the budget %s for %s, which all tasks share.", t.Budget, t.Period)
	}
	return fmt.Sprintf("It asks to raise the cap of one task of %s, under the budget %s.", t.Principal, t.Budget)
}

// topUpFields shows every member of t, because the digest covers them all.
func topUpFields(t contracts.TopUpContent) []field {
	const amounts = "Top-up: %s\nCap: %s\nSpent: %s\nDeposits of calls with unknown usage: %s\nNext call, at most: %s\nNeeded for that call: %s"
	label := fmt.Sprintf("%s It was opened under revision %d of the budget, and the amounts are in %s.", topUpScope(t), t.BudgetRevision, t.Currency)
	return []field{
		{label, withBar(fmt.Sprintf(amounts, t.TopUp, t.Cap, t.Spent, t.Unknown, t.Next, t.Needed))},
		{"Model", withBar(t.Model)},
		{"Task of the call that did not fit, under the name that " + t.Principal + " chose", withBar(t.Task)},
	}
}

// topUpNotes says what follows from a decision. A card cannot tell whether an approval was granted.
func topUpNotes(t contracts.TopUpContent, state contracts.State) (lines []string) {
	switch state {
	case contracts.StatePending:
		if requestview.TooLittle(t) {
			lines = append(lines, "⚠ The top-up is less than the next call may need, so a person may be asked again at once.")
		}
		return append(lines, "A rejection is remembered, so nobody is asked about this cap again until an admin changes the budget. "+
			"To allow another amount, use the inbox.")
	case contracts.StateApproved:
		return []string{"The cap is raised, unless the budget changed before the approval reached it."}
	default:
		return nil
	}
}
