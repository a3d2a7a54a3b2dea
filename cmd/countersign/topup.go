package main

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

// asTopUp decodes the content of a request for a top-up. It reports false if the content has fields
// that this release would not display, so that the caller shows the whole content as JSON instead.
func asTopUp(origin string, content []byte) (t contracts.TopUpContent, ok bool) {
	ok = origin == contracts.TopUpOrigin && json.Unmarshal(content, &t, json.RejectUnknownMembers(true)) == nil
	return t, ok
}

// describeTopUp adds every field of t to the view. The amount comes last, so that it is next to the
// prompt.
func describeTopUp(view *detailView, t contracts.TopUpContent) {
	money := func(amount contracts.Decimal) string { return string(amount) + " " + t.Currency }
	raised := "the cap of this task"
	if t.Period != "" {
		raised = "the budget's total for " + t.Period + ", which all tasks share"
	}
	view.text.WriteString("\n")
	view.field("Budget", fmt.Sprintf("%s, revision %d", t.Budget, t.BudgetRevision))
	view.field("Principal", t.Principal)
	view.field("Task", t.Task)
	view.field("  Named by", t.Principal+", in its own words")
	view.field("Model", t.Model)
	view.field("Raises", raised)
	view.field("Cap", money(t.Cap))
	view.field("Spent", money(t.Spent))
	view.field("Unknown", money(t.Unknown))
	view.field("Next call", "at most "+money(t.Next))
	view.field("Needed", money(t.Needed)+" more, for that call to fit")
	view.field("Top-up", money(t.TopUp))
}

// withTopUp returns r's content with another amount.
func withTopUp(r *contracts.Request, amount contracts.Decimal) ([]byte, error) {
	t, ok := asTopUp(r.Origin, r.Content)
	if !ok {
		return nil, errors.New("--top-up edits a request for a top-up of a budget, and this request is not one")
	}
	t.TopUp = amount
	return json.Marshal(t)
}

// editedTopUp returns the amount in an edit of r, with its currency. It returns "" unless r asks for a
// top-up and the edit changes nothing else.
func editedTopUp(r *contracts.Request, edit []byte) string {
	asked, isTopUp := asTopUp(r.Origin, r.Content)
	edited, ok := asTopUp(r.Origin, edit)
	asked.TopUp = edited.TopUp
	if !isTopUp || !ok || asked != edited {
		return ""
	}
	return string(edited.TopUp) + " " + edited.Currency
}
