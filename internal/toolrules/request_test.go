package toolrules

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestTheRequestShowsTheCallAsWritten(t *testing.T) {
	asked := call("refund", `{"b": 1.10, "a": [9007199254740993, 1e400, "<&>"]}`)
	asked.Server, asked.Root = "shop", "/root"
	asked.Session = "s"
	in, err := None().Request(asked, Verdict{Terms: Terms{Role: "finance", Quorum: 2, Timeout: defaultTimeout}})
	want := `{"server":"shop","tool":"refund","arguments":{"b":1.10,"a":[9007199254740993,1e400,"<&>"]},"folder":"/project",` +
		`"machine":"` + machine() + `","project":"/root","session":"s"}`
	if err != nil || string(in.Content) != want || in.Title != "Run refund on shop?" || in.Role != "finance" || in.Quorum != 2 || in.TimeoutMS != 3_600_000 {
		t.Errorf("got %s in %+v, %v", in.Content, in, err)
	}
}

func TestAnEditCannotChangeTheToolOrOutrankItsApproval(t *testing.T) {
	rules := parse(t, `
rules:
  - {allow: look}
  - {ask: refund, args: {currency: USD}, role: treasury}
  - {ask: refund, args: {amount: "> 100"}, quorum: 2}
  - {deny: refund, args: {amount: "> 1000"}, reason: too much}`)
	release := func(content string) (Release, error) {
		return rules.Release(call("refund", `{"amount": 50, "to": "é"}`), &contracts.Resumption{
			Outcome: contracts.StateApproved, Content: []byte(content), Role: "finance", Quorum: 1, Signers: []string{"reviewer"},
		})
	}
	edit := func(arguments string) string {
		return `{"tool":"refund","folder":"/project","arguments":` + arguments + `}`
	}

	for arguments, edited := range map[string]bool{`{"to":"\u00e9","amount":50}`: false, `{"amount":50.0,"to":"é"}`: true, `{"amount":80.10}`: true} {
		got, err := release(edit(arguments))
		if err != nil || got.Edited != edited || edited && (string(got.Arguments) != arguments || !strings.Contains(got.Note, arguments)) {
			t.Errorf("%s: got %+v, %v", arguments, got, err)
		}
	}
	for content, want := range map[string]string{
		edit(`{"amount":5000}`):                              "line 6 denies it: too much",
		edit(`{"amount":500}`):                               "needs 2 approvers",
		edit(`{"amount":5,"currency":"USD"}`):                "needs the role treasury",
		edit(`{"amount":5,"Amount":6}`):                      "differ only in letter case",
		edit(`[]`):                                           "not a JSON object",
		edit(`{},"Tool":"look"`):                             "more than the arguments",
		edit(`{},"server":"other"`):                          "more than the arguments",
		edit(`{},"follow_up":{}`):                            "more than the arguments",
		`{"tool":"look","folder":"/project","arguments":{}}`: "more than the arguments",
		`{"tool":"refund","folder":"/","arguments":{}}`:      "more than the arguments",
		`{"tool":"refund","folder":"/project"}`:              "not a JSON object",
		`{"amount":5}`:                                       "more than the arguments",
	} {
		if got, err := release(content); err == nil || !strings.Contains(err.Error(), want) || got.Arguments != nil {
			t.Errorf("%s: got %+v, %v; want %s", content, got, err, want)
		}
	}
}

func TestAnApprovalAloneReleases(t *testing.T) {
	asked := call("refund", `{}`)
	in, _ := None().Request(asked, Verdict{})
	for _, outcome := range []contracts.State{"", "pending", "rejected", "changes_requested", "expired", "cancelled", "superseded"} {
		if _, err := None().Release(asked, &contracts.Resumption{Outcome: outcome, Content: in.Content, Signers: []string{"reviewer"}}); err == nil {
			t.Errorf("%q released the call", outcome)
		}
	}
}
