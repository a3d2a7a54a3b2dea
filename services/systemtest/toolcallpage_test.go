package systemtest

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
)

// toolCall returns a call from a developer's machine.
func toolCall(tool, arguments string) contracts.ToolCall {
	return contracts.ToolCall{
		Tool: tool, Arguments: raw(arguments), Folder: "/work/shop/src", Project: "/work/shop", Machine: "dev@laptop", Session: "one",
		Seen: contracts.Seen{Home: "/home/dev", Plain: true},
	}
}

// read returns a request's page without the collapsed JSON, so that it has only what a reader sees at once.
func (v *visitor) read(r *contracts.Request, parts ...string) string {
	v.Helper()
	page := v.visit("GET /requests/" + r.ID).expect(200).body
	page = regexp.MustCompile(`(?s)<details class="exact">.*?</details>|<nav class="queue".*?</nav>`).ReplaceAllString(page, "")
	v.contains(page, parts...)
	return page
}

func (v *visitor) decideOn(r *contracts.Request, verdict string, form ...string) answer {
	v.Helper()
	return v.visit("POST /requests/"+r.ID+"/decide", append([]string{"verdict", verdict, "digest", r.Digest}, form...)...)
}

func TestThePageOfAToolCallShowsItsSourceAndClaimsNoProof(t *testing.T) {
	w := newCoding(t)
	v, r := w.signedIn("helpdesk"), w.ask(toolCall("Bash", `{"command":"make \u202eall","timeout":5}`))
	page := v.read(r, "Tool call", "dev@laptop", "/work/shop/src", "agent's own word", `<div class="code"><span>make <span class="mark"`, "timeout")
	w.lacks(page, "/home/dev", "tool:call", "\u202e", "allow the same")
	v.visit("GET /").expect(200, "shop on dev@laptop")
	v.decideOn(r, "approve").expect(303)
	got(w.resume(r))(w)
	w.lacks(strings.ToLower(v.read(r, "took the outcome")), "proof", "redeem")
}

func TestThePageOfAToolCallShowsEveryArgument(t *testing.T) {
	w := newCoding(t)
	v := w.signedIn("helpdesk")
	for _, c := range []struct {
		tool, arguments string
		want            []string
	}{
		{"Edit", `{"new_string":"a\nc","old_string":"a\nb\n","replace_all":true,"odd":{"x":"deep"}}`,
			[]string{"<span>a\n</span><del>b\n</del><ins>c</ins>", "the new text does not", "replace_all", ">true<", "deep"}},
		{"Edit", `{"old_string":"kept","new_string":["listed"],"":"unnamed"}`, []string{"kept", "listed", "unnamed"}},
		{"MultiEdit", `{"edits":[{"old_string":"a","new_string":"b"},{"old_string":"c","new_string":"","replace_all":true}]}`,
			[]string{"<del>a</del><ins>b</ins>", "<del>c</del>", "2 of 2: replace_all"}},
		{"MultiEdit", `{"edits":[{"old_string":"early","new_string":"b"},"stray"]}`, []string{"early", "stray"}},
		{"Write", `{"content":"one\n\u200btwo"}`, []string{"<ins>one\n</ins>", "U+200B", "overwrites"}},
		{"Write", `{"content":""}`, []string{"content", "text quoted"}},
		{"NotebookEdit", `{"new_source":"x = 1","edit_mode":"insert"}`, []string{"<ins>x = 1</ins>", "insert"}},
		{"edit_file", `{"edits":[{"oldText":"a","newText":"b"}],"dryRun":false}`, []string{"<del>a</del><ins>b</ins>", "dryRun"}},
		{"mcp__fs__write_file", `{"content":"b"}`, []string{"<ins>b</ins>"}},
		{"ping", `{}`, []string{"no arguments"}},
	} {
		v.read(w.ask(toolCall(c.tool, c.arguments)), c.want...)
	}
}

func TestContentWithoutAnActionIsAToolCallOnlyIfNothingIsLeftOut(t *testing.T) {
	w := newWorld(t)
	v := w.signedIn("reviewer")
	open := func(more string) *contracts.Request {
		return w.open(contracts.OpenInput{Content: raw(`{"tool":"Bash","arguments":{"command":"make"},"folder":"/app"` + more + `}`)})
	}
	v.read(open(`,"machine":"dev@laptop","follow_up":{"a":"later"}`), `class="card call"`, "dev@laptop", "later")
	for _, more := range []string{`,"note":"hidden"`, `,"seen":{"home":"hidden"}`, `,"Tool":"hidden"`} {
		w.lacks(v.read(open(more), "hidden"), `class="card call"`)
	}
}

func TestTheInboxEditsTheArgumentsOfAToolCallOrAsksForChanges(t *testing.T) {
	w := newCoding(t)
	v, r := w.signedIn("helpdesk"), w.ask(toolCall("Bash", `{"command":"make all"}`))
	w.lacks(v.visit("GET /requests/"+r.ID+"/edit?digest="+r.Digest).expect(200, `"command": "make all"`).body, "/home/dev")
	preview := func(text string) answer {
		return v.visit("POST /requests/"+r.ID+"/preview", "digest", r.Digest, "text", text)
	}
	preview(`[]`).expect(400, "a JSON object")
	preview(`{`).expect(400, "not valid JSON")
	preview(`{"command": "make all"}`).expect(400, "not changed")
	page := preview(`{"command": "make test"}`).expect(200, "<del>all</del><ins>test</ins>", "New arguments for <bdi>Bash").body
	edit := regexp.MustCompile(`name="edit" value="([^"]+)"`).FindStringSubmatch(page)[1]
	w.same(string(got(base64.StdEncoding.DecodeString(edit))(w)), string(asking(toolCall("Bash", `{"command":"make test"}`)).Content))
	v.decideOn(r, "approve", "edit", edit).expect(303)
	w.same(got(w.resume(r))(w).Outcome, "approved")

	r = w.ask(bash("make all"))
	v.read(r, "Request changes")
	v.decideOn(r, "request_changes", "comment", "Only the tests").expect(303)
	out := got(w.resume(r))(w)
	w.same([]any{out.Outcome, out.Decision.Comment}, []any{"changes_requested", "Only the tests"})
}

func TestTheInboxGivesListsAndRevokesAGrant(t *testing.T) {
	w := newCoding(t)
	first, second, r := w.signedIn("treasurer"), w.signedIn("controller"), w.ask(bash("git push"))
	w.lacks(w.signedIn("helpdesk").read(r), `id="grant"`)
	page := first.read(r, "allow Bash where command is git push *", "<bdi>one</bdi>", "All 2 approvers must grant", "selected>1 hour")
	w.lacks(page, "4 hours")
	for _, terms := range [][2]string{{"", "3"}, {"0", ""}, {"soon", ""}, {"3600001", ""}, {"60000", "0"}, {"60000", "1.5"}} {
		first.decideOn(r, "approve", "grant_ms", terms[0], "grant_uses", terms[1]).expect(400)
	}
	first.decideOn(r, "approve", "grant_ms", "900000", "grant_uses", "3").expect(303)
	second.read(r, "chose a grant for 15 minutes, or up to 3 calls")
	second.decideOn(r, "approve", "grant_ms", "3600000").expect(303)
	second.read(r, "also allowed the same", "0 of 3 calls", "The same was allowed for later calls")

	use := w.ask(bash("git push origin"))
	first.read(use, "Allowed by a grant, without a person", `href="/requests/`+r.ID, "/grants#grant-"+r.ID)
	first.visit("GET /history").expect(200, "allowed by a grant")
	first.visit("GET /grants").expect(200, "git push *", "1 of 3 calls", "15m left", "treasurer, controller")
	first.visit("POST /grants/" + r.ID + "/revoke").expect(303)
	first.visit("GET /grants").expect(200, "No grant is in force")
	w.clock.Advance(time.Minute)
	first.read(use, "A grant allowed it, but", "The grant has ended")
	w.same(w.granted(bash("git push")), false)
}

func TestTheInboxSaysWhyNoGrantIsGiven(t *testing.T) {
	w := newCoding(t)
	v, r := w.signedIn("controller"), w.ask(bash("git push"))
	w.approveAs(r, "treasurer")
	w.lacks(v.read(r, "because treasurer approved it without a grant"), `id="grant"`)
	v.decideOn(r, "approve", "grant_ms", "60000").expect(303) // from a page that was loaded earlier
	v.read(r, "No grant was given, because treasurer")

	r = w.ask(bash("git push"))
	w.putRules(strings.Replace(codingRules, "1h", "2h", 1))
	v.decideOn(r, "approve", "grant_ms", "60000").expect(409, "approve it without a grant")
}

func TestTheInboxDoesNotCallAVoidedRequestApproved(t *testing.T) {
	w := newCoding(t)
	v, r := w.signedIn("helpdesk"), w.approveAs(w.ask(bash("make")), "helpdesk")
	got(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: r.ID, Reason: "the edit is against the rules"}))(w)
	page := v.read(r, "Voided: nothing was released", "ended by agent", "the edit is against the rules", "Voided, because its run ended")
	w.lacks(page+v.visit("GET /history").expect(200, `warn">voided<`).body, `good">approved<`, "has not taken")
}

func TestACardForAToolCall(t *testing.T) {
	start := func(w channel) coding {
		c := coding{openShop(w.world)}
		c.putRules("rules: [{ask: Bash, shell: {command: make}, grantable: 1h}]")
		return c
	}
	inChannel(t, map[string]func(channel){
		"shows its command and its source, and is voided": func(w channel) {
			r := start(w).ask(toolCall("Bash", `{"command":"make '<all>'","timeout":5}`))
			c := w.card(0, "Waiting")
			w.same(c.Code, []string{"│ make '<all>'"})
			w.contains(strings.Join(c.Sections, "\n"), `"timeout": 5`, "Machine: dev@laptop", "Project: /work/shop", "Session: one", "/home/dev")
			w.contains(c.Ours, "the asker's own word", "approve it in the inbox")
			w.click(reviewerInSlack, c, "Approve")
			w.card(0, "Approved by reviewer")
			got(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: r.ID}))(w)
			w.lacks(w.card(0, "Voided: nothing was released").Ours, "Approved by")
		},
		"keeps a command of several lines from being collapsed": func(w channel) {
			start(w).ask(bash("make\nmake test"))
			c := w.card(0, "Waiting")
			w.same(len(c.Code), 0)
			w.contains(strings.Join(c.Sections, "\n"), "│ make\n│ make test")
		},
	})
}
