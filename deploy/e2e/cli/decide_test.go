package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const prompt = "[y/N] "

// prompted starts one of admin's commands, and returns when it waits for an answer.
func (w *world) prompted(args ...string) (p process, keyboard io.Writer) {
	w.t.Helper()
	cmd := w.As("admin", args...)
	keyboard = rig.Got(cmd.StdinPipe())(w.t)
	p = start(w.t, cmd)
	p.Await(prompt)
	return p, keyboard
}

// answering runs one of admin's commands, with the answer to its question.
func (w *world) answering(answer string, args ...string) result {
	w.t.Helper()
	return run(w.t, withInput(w.As("admin", args...), answer))
}

func TestApproveSignsWhatItShowed(t *testing.T) {
	w := newWorld(t)
	w.Add("maria", contracts.Operator)
	refund := contracts.OpenInput{
		Title: "Refund order 1042?", Content: []byte(`{"amount":40}`), Editable: true,
		Continuation: []byte(`"then ship"`), OnExpired: []byte(`"then wait"`),
	}

	w.step("it shows the request before it asks", func(t *testing.T, w *world) {
		r := w.open(refund)
		p, keyboard := w.prompted("approve", r.ID, "-m", "fine")
		contains(t, p.Stdout.String(), r.ID, r.Title, "Requester     agent", `"amount": 40`, "then ship", "then wait", r.Digest, "as admin?")
		w.undecided(r.ID)

		rig.Got(io.WriteString(keyboard, "y\n"))(t)
		p.wait().exits(0).prints("is approved")
		equal(t, "state", w.get(r.ID).State, contracts.StateApproved)
		equal(t, "comment", w.get(r.ID).Decision.Comment, "fine")
	})
	for _, verb := range []string{"approve", "reject"} {
		w.step("an edit comes while "+verb+" asks", func(t *testing.T, w *world) {
			in := refund
			in.Quorum = 2
			r := w.open(in)
			p, keyboard := w.prompted(verb, r.ID)
			w.run("maria", "approve", r.ID, "--digest", r.Digest, "--edit", `{"amount":4000}`).exits(0).prints("1 of 2")

			rig.Got(io.WriteString(keyboard, "y\n"))(t)
			p.wait().exits(1).says("stale", "read the request again")
			equal(t, "state", w.get(r.ID).State, contracts.StatePending)
			equal(t, "votes", len(w.get(r.ID).Votes), 1)

			w.answering("y\n", verb, r.ID).exits(0).prints(`"amount": 4000`, "Edited by     maria")
		})
	}
	w.step("only yes decides", func(_ *testing.T, w *world) {
		r := w.open(refund)
		for _, answer := range []string{"n\n", "\n", "yes, but\n", "n\ny\n"} {
			w.answering(answer, "approve", r.ID).exits(1).says("nothing was decided")
		}
		w.answering("", "approve", r.ID).exits(1).says("the input ended without an answer", "--digest")
		w.run("admin", "approve", r.ID, "--digest", "").exits(1).says("the input ended without an answer")
		p, _ := w.prompted("approve", r.ID)
		p.Signal(os.Interrupt)
		p.wait().exits(1).says("interrupted")
		w.undecided(r.ID)

		w.answering(" YES\r\n", "approve", r.ID).exits(0)
	})
	w.step("a script gives the digest", func(t *testing.T, w *world) {
		r, twin := w.open(refund), w.open(refund)
		w.run("admin", "approve", r.ID, "--digest", twin.Digest).exits(1).says("stale")
		w.undecided(r.ID)

		shown := decode[contracts.Request](t, w.run("admin", "show", r.ID, "--json").exits(0).Stdout)
		w.run("admin", "approve", r.ID, "--digest", shown.Digest).exits(0).printsOnly("Request " + r.ID + " is approved.\n")
	})
	w.step("it shows the approver's own edit", func(t *testing.T, w *world) {
		r := w.open(refund)
		w.answering("y\n", "approve", r.ID, "--edit", `{"amount":35}`).exits(0).prints(`"amount": 40`, "Your edit", `"amount": 35`)
		equal(t, "content", string(w.get(r.ID).Content), `{"amount":35}`)
	})
	w.step("an edit that the server would ignore is refused", func(_ *testing.T, w *world) {
		r := w.open(refund)
		w.answering("y\n", "approve", r.ID, "--edit", "null").exits(2).says("--edit", "null counts as no value")
		w.undecided(r.ID)
	})
	w.step("with --json it still shows the request", func(t *testing.T, w *world) {
		r := w.answering("y\n", "approve", w.open(refund).ID, "--json").exits(0).says(`"amount": 40`, prompt)
		equal(t, "state", decode[contracts.Request](t, r.Stdout).State, contracts.StateApproved)
	})

	other := w.open(refund)
	for name, alter := range map[string]func(*contracts.Request){
		"content":      func(r *contracts.Request) { r.Content = []byte(`{"amount":1}`) },
		"title":        func(r *contracts.Request) { r.Title = "Say hello?" },
		"requester":    func(r *contracts.Request) { r.Requester = "maria" },
		"continuation": func(r *contracts.Request) { r.Continuation = nil },
		"request":      func(r *contracts.Request) { *r = *other },
	} {
		w.step("a server returns another "+name, func(t *testing.T, w *world) {
			r := w.open(refund)
			id := r.ID
			alter(r)
			url := serverOf(t, r)
			w.answering("y\n", "approve", id, "--url", url).exits(1).printsOnly("").says("does not match its digest")
			w.run("admin", "show", id, "--url", url).exits(1).printsOnly("").says("does not match its digest")
		})
	}
}

// serverOf starts a server that returns r for any id, and fails the test if it
// is sent a decision.
func serverOf(t *testing.T, r *contracts.Request) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, call *http.Request) {
		var answer any = r
		if call.Method != http.MethodGet {
			t.Errorf("the server was sent %s %s", call.Method, call.URL)
		} else if call.URL.Path == contracts.IdentityWhoami.Path {
			answer = contracts.Principal{Name: "admin", Kind: contracts.Admin}
		}
		if err := json.NewEncoder(w).Encode(answer); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestRejectAndRequestChanges(t *testing.T) {
	w := newWorld(t)
	plain, review := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{Kind: contracts.KindReview})

	w.answering("y\n", "reject", plain.ID, "--request-changes").exits(1).says("is for a review")
	w.answering("y\n", "reject", strings.ToLower(plain.ID), "-m", "not today").exits(0).prints("Reject the request", "is rejected")
	equal(t, "state", w.get(plain.ID).State, contracts.StateRejected)
	equal(t, "comment", w.get(plain.ID).Decision.Comment, "not today")

	w.answering("y\n", "reject", review.ID, "--request-changes").exits(0).prints("Ask for changes", "sent back")
	equal(t, "state", w.get(review.ID).State, contracts.StateChangesRequested)
}

func TestApproveSaysWhyItCannotDecide(t *testing.T) {
	w := newWorld(t)
	runID := rig.Got(w.agent.StartRun(t.Context(), contracts.StartRunInput{}))(t).ID
	approved, queued := w.open(contracts.OpenInput{RunID: runID}), w.open(contracts.OpenInput{RunID: runID})
	w.approve(approved.ID)
	expired := w.escalated()

	w.answering("y\n", "approve", approved.ID).exits(1).printsOnly("").says("already_resolved")
	w.answering("y\n", "approve", queued.ID).exits(1).printsOnly("").says("queued behind another")
	w.answering("y\n", "approve", expired.ID).exits(1).printsOnly("").says("escalated to request " + expired.EscalatedTo)
	w.answering("y\n", "approve", absentID).exits(1).printsOnly("").says("not_found")
	w.answering("y\n", "approve", expired.EscalatedTo).exits(1).says("needs the role manager")

	own := w.open(contracts.OpenInput{})
	w.run("agent", "approve", own.ID, "--digest", own.Digest).exits(1).says("forbidden")
	run(t, withInput(w.As("agent", "approve", own.ID), "y\n")).exits(1).printsOnly("").
		says("agent is an agent, and may not decide a request; use the token of an operator or an admin")
	w.undecided(own.ID)
}
