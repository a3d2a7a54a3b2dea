package systemtest

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

// beginReview chooses requests, and returns the address of their review.
func (v *visitor) beginReview(ids ...string) string {
	v.Helper()
	return v.visit("GET /review?" + url.Values{"id": ids}.Encode()).expect(303).header.Get("Location")
}

// confirm approves all the requests of a review, as a page that got no live update does. It returns the address
// of the results.
func (v *visitor) confirm(review string) string {
	v.Helper()
	form := []string{"verdict", "approve"}
	for _, shown := range got(url.Parse(review))(v).Query()["request"] {
		id, _, _ := strings.Cut(shown, ".")
		form = append(form, "request", shown, "include", id)
	}
	return v.visit("POST /review", form...).expect(303).header.Get("Location")
}

func TestConfirmingAReviewChecksEachRequestAgain(t *testing.T) {
	w := newDesk(t, "")
	person := w.signedIn("reviewer")
	kept, cancelled := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{})
	edited := w.open(contracts.OpenInput{Content: json.RawMessage(`10`), Editable: true, Quorum: 2})
	repeated := w.file(draft(byBot, "Hello"))
	review := person.beginReview(kept.ID, cancelled.ID, edited.ID, repeated.ApprovalID)

	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: cancelled.ID}))(w)
	w.say(w.admin, edited, contracts.Approve, "", `99`)
	w.release(draftFor("Another name", byBot, "Hello"))
	results := person.confirm(review)
	w.contains(results, cancelled.ID+".settled", edited.ID+".changed", repeated.ApprovalID+".warned")
	w.same([]any{w.state(kept.ID), w.state(edited.ID), w.state(repeated.ApprovalID)}, "[approved pending pending]")
	w.same(person.confirm(review), results)
	person.visit("GET "+results).expect(200, "You approved it.", "It has gained a warning", "Its state now: cancelled")

	// An address cannot claim a decision that was not made.
	w.lacks(person.visit("GET /review/results?id="+edited.ID).expect(200, "No vote of yours").body, "You approved")
	person.visit("GET /review/results?id=" + edited.ID + ".anything").expect(400)
}

func TestAReviewHasLimitsAndShowsNothingOfAnotherTeam(t *testing.T) {
	w := newWorld(t)
	person := w.signedIn("reviewer")
	var many, large []string
	for i := range 51 {
		many = append(many, strconv.Itoa(i))
	}
	person.visit("GET /review?"+url.Values{"id": many}.Encode()).expect(400, "You chose 51 requests, and at most 50")
	for range 5 {
		large = append(large, w.open(contracts.OpenInput{Content: json.RawMessage(`"` + strings.Repeat("x", 250_000) + `"`)}).ID)
	}
	person.visit("GET " + person.beginReview(large[:4]...)).expect(200)
	person.visit("GET "+person.beginReview(large...)).expect(400, "too much for one page")

	secret := got(w.addMember("bookkeeper", contracts.Agent, []string{"finance"}).Open(w.ctx, contracts.OpenInput{Title: "Secret?"}))(w)
	review := person.beginReview(secret.ID)
	w.lacks(review+person.visit("GET "+review).expect(200, "There is no such request").body, "Secret", secret.Digest)
	w.lacks(person.visit("GET "+person.confirm("?request="+secret.ID+"."+secret.Digest)).expect(200).body, "Secret")
	w.same(w.state(secret.ID), "pending")
}
