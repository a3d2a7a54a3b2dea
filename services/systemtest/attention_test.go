package systemtest

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
)

// mishap makes the host begin to send a message, and report that it failed or that its delivery is unknown.
func (w *desk) mishap(channel string, unknown bool) (id string) {
	w.Helper()
	w.clock.Advance(time.Second)
	id = w.release(draftFor(channel, contracts.Destination{Platform: "bot", Channel: channel}, "Text for "+channel))
	claim := w.claim(id)
	got(w.host.Begin(w.ctx, claim))(w)
	if unknown {
		got(w.host.MarkUnknown(w.ctx, contracts.MarkUnknownInput{ID: id, Token: claim.Token}))(w)
	} else {
		got(w.host.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: id, Token: claim.Token, Evidence: "refused"}))(w)
	}
	return id
}

var (
	problemCard  = regexp.MustCompile(`class="problem" id="([^"]+)"`)
	nextProblems = regexp.MustCompile(`href="([^"]+)">Next page`)
)

// problems returns the ids of the cards on a page of Needs attention, and the path of the next page.
func (v *visitor) problems(path string) (cards []string, next string) {
	v.Helper()
	body := v.visit("GET " + path).expect(200).body
	for _, match := range problemCard.FindAllStringSubmatch(body, -1) {
		cards = append(cards, match[1])
	}
	if match := nextProblems.FindStringSubmatch(body); match != nil {
		next = html.UnescapeString(match[1])
	}
	return cards, next
}

func TestFailuresHideNoUnknownDeliveryAndArePagedToTheirEnd(t *testing.T) {
	w := newDesk(t, "")
	person := w.signedIn("reviewer")
	early := w.mishap("early", true)
	var failed []string
	for i := range 53 {
		failed = append(failed, "unsent-"+w.mishap(fmt.Sprint("customer", i), false))
	}
	late := w.mishap("late", true)

	person.visit("GET /grants").expect(200, `<span class="count urgent">55</span>`)
	person.visit("GET /attention").expect(200, "Text for early", "Text for late", "via bot")
	cards, next := person.problems("/attention")
	w.same(cards, slices.Concat([]string{"unknown-" + early, "unknown-" + late}, failed[:50]))

	// The next page starts in the same place after the message that ends the first one has been dealt with.
	person.visit("POST /obligations/dismiss", "id", failed[49][len("unsent-"):]).expect(303)
	person.visit("GET "+next).expect(200, "Unknown deliveries", `<span class="count urgent">54</span>`)
	cards, next = person.problems(next)
	w.same([]any{cards, next}, []any{failed[50:], ""})
	person.visit("GET /attention?list=nothing").expect(404)
}

func TestStuckRequestsArePagedToTheirEnd(t *testing.T) {
	w := newWorld(t)
	for range 51 {
		w.open(contracts.OpenInput{Role: "nobody"})
	}
	person := w.signedIn("reviewer")
	person.visit("GET /grants").expect(200, `<span class="count urgent">51</span>`)
	first, next := person.problems("/attention")
	second, next := person.problems(next)
	w.same([]any{len(first), len(second), slices.Contains(first, second[0]), next}, "[50 1 false ]")
}
