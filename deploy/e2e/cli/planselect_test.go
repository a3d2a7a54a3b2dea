package cli_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestSelectSaysWhyEachProposalLost(t *testing.T) {
	w := newPlanWorld(t)
	w.run("admin", "policy", "set", "strict", "--deny", "large").exits(0)
	plans := "catalogue: models\n" + costing("0.1") + proposal("same", "small", `"0.10"`) + proposal("big", "large", "3")
	chosen := w.feed("agent", plans, "plan", "select", "-", "--policy", "strict").exits(0).prints("Selected      costs-0.1\n")
	hasRows(t, chosen.Stdout, "same 0.1 0.1 - id", "big candidate_denied the policy denies large")

	plans += "\nrequirements: {capabilities: vision}"
	hasRows(t, w.feed("agent", plans, "plan", "select", "-").exits(3).prints("no proposal qualifies").Stdout, "big capability_mismatch large lacks vision")
	none := decode[contracts.Selection](t, w.feed("agent", plans, "plan", "select", "-", "--json").exits(3).Stdout)
	equal(t, "rejected", len(none.Rejected), 3)

	w.feed("host", "budget: demo\ntask_fingerprint: t\n"+costing("1"), "plan", "select", "-").exits(0)
	w.feed("agent", costing("1"), "plan", "select", "-").exits(1).says("--catalogue")
}

func TestAPlanFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	w := newPlanWorld(t)
	clean := "catalogue: models\n" + costing("0.3")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+clean)))
	for name, text := range map[string]string{
		"clean": clean, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": string(wide),
		"JSON": `{"catalogue": "models", "proposals": [{"id": "costs-0.3", "root": "call", "nodes": [{"id": "call", "role": "primary",
			"candidate": "small", "usage": {"request": 3e-1}, "outcomes": [{"code": "success", "probability": 0.7}, {"code": "execution_failed", "probability": 0.2},
			{"code": "validation_failed", "probability": 0.1}]}]}]}`, // as floats, these do not sum to 1
	} {
		w.step(name, func(t *testing.T, w *world) {
			hasRows(t, w.run("agent", "plan", "select", rig.File(t, "plans", text)).exits(0).Stdout, "costs-0.3 0.3 0.3 - -")
		})
	}
}

func TestAMistakeInAPlanFileNamesItsLine(t *testing.T) {
	w := newPlanWorld(t)
	const node = "proposals[0].nodes[0]."
	for plans, want := range map[string]string{
		costing("1e999999999"):           "standard input:8: " + node + `usage.request: "1e999999999": a decimal has 64 digits at most`,
		costing("0,8"):                   "standard input:8: " + node + "usage.request: a comma",
		costing("-1"):                    "standard input:8: " + node + "usage.request: this cannot be negative", // the server finds these two
		costing("1", "workload: a b"):    "standard input:10: " + node + "workload: the value must be an identifier",
		costing("1", `"\e[2J": x`):       `standard input:10: proposals[0].nodes[0]: unknown field "\x1b[2j"`,
		"justification: why":             "standard input has no proposals",
		costing("1") + "\npolicy: loose": "standard input:11: there is no policy named loose",
	} {
		w.feed("host", plans, "plan", "start", "-", "--budget", "demo", "--task", "t").exits(1).printsOnly("").says(want)
	}
	w.feed("host", costing("1"), "plan", "start", "-", "--budget", "demo", "--task", "a b").exits(1).says("--task: task_fingerprint:")
	w.run("admin", "plan", "list").exits(0).says("No lineages")
}

func TestFilesReachTheLimits(t *testing.T) {
	w := newWorld(t)
	var catalogue, plans strings.Builder
	catalogue.WriteString("currency: USD\ncandidates:\n")
	for i := range 5000 {
		fmt.Fprintf(&catalogue, "  - id: m%d\n    prices: {request: {amount: %d}}\n", i, 1+i)
	}
	plans.WriteString("catalogue: many\nproposals:\n")
	for i := range 64 {
		fmt.Fprintf(&plans, "  - id: p%d\n    root: n0\n    nodes:\n", i)
		for j := range 128 {
			role, next := "fallback", fmt.Sprint(", next: n", j+1)
			switch j {
			case 0:
				role = "primary"
			case 127:
				next = ""
			}
			fmt.Fprintf(&plans, "      - {id: n%d, role: %s, candidate: m%d, usage: {request: 1}, outcomes: {code: success, probability: 1%s}}\n", j, role, 4999-i, next)
		}
	}
	w.feed("admin", catalogue.String(), "catalogue", "set", "many", "-").exits(0).prints("5000 candidates")
	hasRows(t, w.feed("agent", plans.String(), "plan", "select", "-").exits(0).Stdout, "Selected p63", "p63 631936 631936 - -")

	w.feed("admin", catalogue.String()+"  - {id: more}", "catalogue", "set", "many", "-").exits(1).says("the list has 5001 items, and the limit is 5000")
	w.feed("agent", plans.String()+"      - {id: more}", "plan", "select", "-").exits(1).says("proposals[63].nodes: the list has 129 items, and the limit is 128")
}
