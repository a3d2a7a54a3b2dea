package systemtest

import (
	"html"
	"regexp"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
)

var (
	historyLabel = regexp.MustCompile(`<span class="state \w+">([^<]+)</span> <time`)
	goOnLink     = regexp.MustCompile(`href="([^"]+)">(?:Go on searching|Older)<`)
)

// labels returns the labels of the rows on a page of History.
func (v *visitor) labels(query string) (labels []string) {
	v.Helper()
	for _, found := range historyLabel.FindAllStringSubmatch(v.visit("GET /history"+query).expect(200).body, -1) {
		labels = append(labels, found[1])
	}
	return labels
}

func TestHistorySaysWhatBecameOfEachApproval(t *testing.T) {
	w := newDesk(t, "")
	for _, c := range []struct {
		name   string
		behave func()
	}{
		{"sent", func() {}}, {"failed", func() { w.hook.Behave(standin.Refuse) }}, {"unknown", func() { w.hook.Behave(standin.HangUp) }},
	} {
		c.behave()
		got(w.admin.AwaitObligation(w.ctx, w.release(draftFor(c.name, byHook, c.name))))(w)
	}
	revoked := w.release(draftFor("Revoked", byBot, "Revoked"))
	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: revoked, Evidence: "No"}))(w)
	w.release(draftFor("Waiting", byBot, "Waiting"))
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	w.approve(w.open(contracts.OpenInput{RunID: run.ID}))
	got(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID}))(w)
	w.rejectWith(w.open(contracts.OpenInput{}), w.reviewer, "No")

	v := w.signedIn("reviewer")
	for state, want := range map[string]string{
		"":         "[rejected voided waiting to be sent revoked unknown failed sent]",
		"approved": "[waiting to be sent sent]", "unreleased": "[voided revoked failed]", "rejected": "[rejected]",
		"sent": "[sent]", "waiting": "[waiting to be sent]", "unknown": "[unknown]", "failed": "[failed]", "revoked": "[revoked]",
	} {
		w.same([]any{state, v.labels("?state=" + state)}, []any{state, want})
	}
	v.visit("GET /history?state=pending").expect(303)

	without("delivery")(&w.cfg)
	w.restart(0)
	v = w.signedIn("reviewer")
	w.same(len(v.labels("?state=sent")), 5)
	v.visit("GET /history?state=sent").expect(200, "No answer came from the service delivery", ">result not available<")
}

func TestHistoryCoversWholeDaysAndSaysWhenASearchHasStopped(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{Title: "Needle"})
	w.rejectWith(r, w.reviewer, "No")
	day := func(n int) string { return r.CreatedAt.UTC().AddDate(0, 0, n).Format(time.DateOnly) }
	v := w.signedIn("reviewer")
	w.same(v.labels("?from="+day(0)+"&to="+day(0)), "[rejected]")
	w.same([]any{v.labels("?from=" + day(1)), v.labels("?to=" + day(-1))}, "[[] []]")
	v.visit("GET /history?from="+day(1)+"&to="+day(0)).expect(400, "period is empty")
	v.visit("GET /history?from=soon").expect(400, "year, month and day")
	v.visit("GET /history?by=two+names").expect(400, "Decided by: write one name")

	w.summarize()
	page := v.visit("GET /history?q=needle").expect(200, "The search is not finished").body
	w.lacks(page, "Nothing matches", "Needle")
	for link := goOnLink.FindStringSubmatch(page); link != nil; link = goOnLink.FindStringSubmatch(page) {
		page = v.visit("GET " + html.UnescapeString(link[1])).expect(200).body
	}
	w.contains(page, "Needle")
}

func TestHistoryPagesThroughAnOutcomeWithoutGapsOrRepeats(t *testing.T) {
	w := newWorld(t)
	var want, have []string
	for range 60 {
		want = append([]string{w.approve(w.open(contracts.OpenInput{})).ID}, want...)
	}
	v, rowID := w.signedIn("reviewer"), regexp.MustCompile(`class="row" href="/requests/(\w+)"`)
	for link := []string{"", "/history?state=approved"}; link != nil; {
		page := v.visit("GET " + html.UnescapeString(link[1])).expect(200).body
		for _, found := range rowID.FindAllStringSubmatch(page, -1) {
			have = append(have, found[1])
		}
		link = goOnLink.FindStringSubmatch(page)
	}
	w.same(have, want)
}

func TestEndingARunNeedsAReasonAndEndsNoMoreThanThePageShowed(t *testing.T) {
	w := newWorld(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	shown, later := w.open(contracts.OpenInput{RunID: run.ID}), w.open(contracts.OpenInput{RunID: run.ID, Branch: "b"})
	v, route := w.signedIn("reviewer"), "POST /runs/"+run.ID+"/cancel"
	v.visit(route, "ending", shown.ID+" "+later.ID).expect(400, "Give a reason")
	v.visit(route, "ending", shown.ID, "reason", "Forgotten").expect(409, "has gained a request")
	w.same(w.state(shown.ID), contracts.StatePending)
	v.visit(route, "ending", shown.ID+" "+later.ID, "reason", "Forgotten").expect(303)
	w.same(w.state(later.ID), contracts.StateCancelled)

	alone := w.open(contracts.OpenInput{})
	w.same(v.visit("GET /runs/"+alone.ID).expect(303).header.Get("Location"), "/requests/"+alone.ID)
}
