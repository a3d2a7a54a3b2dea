package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestAskExitsZeroForAnApprovalAlone(t *testing.T) {
	w := newWorld(t)

	w.step("approved", func(_ *testing.T, w *world) {
		p, id := w.ask("Refund?", "--content", `{"amount": 40.10}`)
		w.approve(id)
		p.wait().exits(0).printsOnly(`{"amount":40.10}` + "\n").says("Approved by admin.")
	})
	w.step("approved with an edit", func(_ *testing.T, w *world) {
		p, id := w.ask("Refund?", "--content", `{"amount":400}`, "--editable")
		w.decide(id, contracts.DecideInput{Verdict: contracts.Approve, EditedContent: []byte(`{"amount":40}`)})
		p.wait().exits(0).printsOnly(`{"amount":40}` + "\n")
	})
	w.step("rejected", func(_ *testing.T, w *world) {
		p, id := w.ask("Refund?", "--text", "all of it")
		w.decide(id, contracts.DecideInput{Verdict: contracts.Reject, Comment: "too much"})
		p.wait().exits(3).printsOnly("").says("Rejected by admin: too much")
	})
	w.step("rejected, in JSON", func(t *testing.T, w *world) {
		p, id := w.ask("Refund?", "--text", "all of it", "--json")
		w.decide(id, contracts.DecideInput{Verdict: contracts.Reject})
		out := decode[contracts.Resumption](t, p.wait().exits(3).Stdout)
		equal(t, "outcome", out.Outcome, contracts.StateRejected)
		equal(t, "content", string(out.Content), "")
	})
	w.step("changes requested", func(_ *testing.T, w *world) {
		p, id := w.ask("Send?", "--text", "Dear all", "--kind", "review")
		w.decide(id, contracts.DecideInput{Verdict: contracts.RequestChanges, Comment: "shorter"})
		p.wait().exits(3).printsOnly("").says("Changes requested by admin: shorter")
	})
	w.step("expired", func(_ *testing.T, w *world) {
		w.run("agent", "ask", "Refund?", "--text", "all of it", "--timeout", "1ms").exits(4).printsOnly("").says("Expired")
	})
	w.step("expired, with a way to go on", func(t *testing.T, w *world) {
		r := w.run("agent", "ask", "Refund?", "--timeout", "1ms", "--on-expired", `"skip"`, "--json").exits(4)
		equal(t, "on_expired", string(decode[contracts.Resumption](t, r.Stdout).OnExpired), `"skip"`)
	})
	w.step("cancelled short of its quorum", func(t *testing.T, w *world) {
		p, id := w.ask("Refund?", "--text", "all of it", "--quorum", "2")
		w.approve(id)
		rig.Got(w.admin.Cancel(t.Context(), contracts.CancelInput{ID: id}))(t)
		p.wait().exits(5).printsOnly("").says("Cancelled")
	})
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		w.step("stopped by "+signal.String(), func(t *testing.T, w *world) {
			p, id := w.ask("Refund?", "--text", "all of it")
			p.Signal(signal)
			p.wait().exits(5).printsOnly("").says("Interrupted")
			equal(t, "state", w.get(id).State, contracts.StateCancelled)
		})
	}
	w.step("interrupted with a key", func(t *testing.T, w *world) {
		args := []string{"Refund?", "--text", "all of it", "--key", "order-1042"}
		p, id := w.ask(args...)
		p.Signal(os.Interrupt)
		p.wait().exits(1).printsOnly("").says("interrupted", id+" is not cancelled")
		w.undecided(id)

		p, joined := w.ask(args...)
		equal(t, "the request that it joins", joined, id)
		w.approve(id)
		p.wait().exits(0).printsOnly(`"all of it"` + "\n")

		w.run("agent", append([]string{"ask"}, args...)...).exits(1).printsOnly("").says("already_resumed")
		w.run("agent", "ask", "Another?", "--key", "order-1042").exits(1).says("key_conflict")
	})
	for _, scheme := range []string{"http", "nats"} {
		w.step("no server at a URL of "+scheme, func(t *testing.T, w *world) {
			w.run("agent", "ask", "Refund?", "--url", scheme+"://"+rig.Address(t)).exits(1).printsOnly("").says("check that it is running")
		})
	}
	w.step("refused by the server", func(_ *testing.T, w *world) {
		w.run("agent", "ask", "Refund?", "--quorum", "33").exits(1).printsOnly("").says("quorum")
		w.run("agent", "ask", "").exits(1).printsOnly("").says("title")
	})
	w.step("help", func(_ *testing.T, w *world) {
		w.run("agent", "ask", "--help").exits(2).prints("This help also exits with 2")
		w.run("agent", "ask", "Refund?", "-h").exits(2).prints("Usage:")
	})
	w.step("a title that looks like a flag", func(t *testing.T, w *world) {
		before := len(w.requests())
		for _, title := range []string{"-h", "--help=true", "--help=false", "--version", "--json", "--", "-rf /"} {
			w.run("agent", "ask", title).exits(2)
		}
		equal(t, "requests", len(w.requests()), before)

		for _, args := range [][]string{{"--", "--help"}, {"--title", "--help"}, {"help"}, {"__complete"}} {
			p, id := w.ask(args...)
			equal(t, "title", w.get(id).Title, args[len(args)-1])
			w.decide(id, contracts.DecideInput{Verdict: contracts.Reject})
			p.wait().exits(3)
		}
	})
}

func TestAskSendsWhatItsFlagsSay(t *testing.T) {
	w := newWorld(t)
	file := filepath.Join(t.TempDir(), "refund.json")
	rig.Must(t, os.WriteFile(file, []byte("\ufeff{\r\n  \"to\": \"Zoë\"\r\n}\r\n"), 0o600))
	runID := rig.Got(w.agent.StartRun(t.Context(), contracts.StartRunInput{}))(t).ID

	p := start(t, withInput(w.As("agent", "ask", "Refund?", "--content", "@"+file, "--continuation", "@-", "--on-expired", "false",
		"--kind", "review", "--timeout", "1d12h", "--role", "finance", "--quorum", "2", "--editable", "--on-behalf-of", "host",
		"--escalate", "manager:1h", "--escalate", "board:2m", "--run", runID, "--branch", "left", "--distinct-from-previous"), "[3]\n"))
	p.Await("--as OPERATOR")

	r := w.get(w.requests()[0].ID)
	equal(t, "bodies", fmt.Sprintf("%s %s %s", r.Content, r.Continuation, r.OnExpired), `{"to":"Zoë"} [3] false`)
	equal(t, "deciders", fmt.Sprintln(r.Role, r.Quorum, r.OnBehalfOf, r.DistinctFromPrevious), "finance 2 host true\n")
	equal(t, "terms", fmt.Sprintln(r.Kind, r.Editable, r.TimeoutMS, r.Escalate), "review true 129600000 [{manager 3600000} {board 120000}]\n")
	equal(t, "place", r.RunID+" "+r.Branch, runID+" left")
}

func TestAskSuggestsACommandThatWorksInAShell(t *testing.T) {
	w := newWorld(t)
	folder := filepath.Join(t.TempDir(), "Zoë's $data")
	rig.Must(t, os.Symlink(w.Data, folder))
	p, id := w.ask("Deploy?", "--data", folder)
	p.Await(" " + id + "\n")

	_, suggestion, _ := strings.Cut(p.Stderr.String(), "To decide:\n")
	shell := withEnv(rig.Command(t, "sh", "-c", suggestion), "PATH="+filepath.Dir(rig.Binary))
	run(t, withInput(shell, "y\n")).exits(0)
	p.wait().exits(0).printsOnly("")
}

func TestAskFollowsAnEscalation(t *testing.T) {
	w := newWorld(t)
	w.Add("maria", contracts.Operator, "manager")
	p, _ := w.ask("Refund?", "--timeout", "1ms", "--escalate", "manager:1h")
	p.Await("escalated to the role manager")

	next := w.requests()[0]
	w.run("maria", "approve", next.ID, "--digest", next.Digest).exits(0)
	p.wait().exits(0).says("Approved by maria", next.ID)
}

func TestAskWaitsThroughARestart(t *testing.T) {
	w := newWorld(t)
	overHTTP, first := w.ask("Deploy?", "--url", w.HTTP)
	overNATS, second := w.ask("Deploy?", "--url", w.NATS)
	w.Kill()
	overHTTP.Await("Still trying")
	overNATS.Await("Still trying")
	w.Start()

	w.approve(first)
	w.approve(second)
	overHTTP.wait().exits(0)
	overNATS.wait().exits(0)
	equal(t, "requests", len(w.requests()), 2)
}
