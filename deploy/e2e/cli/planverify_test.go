package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestVerifyFindsAnAlteredEntry(t *testing.T) {
	w := newPlanWorld(t)
	id := w.failed("t")
	first, early := w.lineage(id).Head, w.run("admin", "plan", "explain", id, "--json").exits(0).Stdout
	w.feed("host", costing("1"), "plan", "replan", id, "-").exits(0)
	w.run("admin", "plan", "verify", id).exits(0).prints("2 entries", "not sealed yet")
	w.run("host", "plan", "cancel", id).exits(0)
	last, saved := w.lineage(id).Head, w.run("admin", "plan", "explain", id, "--json").exits(0).Stdout
	w.run("admin", "plan", "verify", id, "--head", strings.ToUpper(first)).exits(0).prints("3 entries", "that of entry 1")
	w.Kill()

	verify := func(text string, args ...string) result {
		return run(t, bare(t, append([]string{"plan", "verify", rig.File(t, "lineage.json", text)}, args...)...))
	}
	indented := rig.Got(json.MarshalIndent(json.RawMessage(saved), "", "  "))(t)
	verify("\ufeff"+strings.ReplaceAll(string(indented), "\n", "\r\n"), "--head", last).exits(0).prints("that of entry 3")
	equal(t, "the head", decode[map[string]any](t, verify(saved, "--json").exits(0).Stdout)["head"], any(last))

	attempts, entries, _ := strings.Cut(saved, `"entries":`)
	const was, is = `"reserved":"6"`, `"reserved":"1"`
	for _, altered := range []string{
		attempts + `"entries":` + strings.Replace(entries, was, is, 1),
		strings.Replace(saved, was, is, 1),
		strings.ReplaceAll(saved, was, is),
	} {
		verify(altered).exits(1).printsOnly("").says("FAILS verification")
	}
	verify(strings.ReplaceAll(saved, was, is+","+was)).exits(1).says("duplicate")
	verify(early).exits(0)
	verify(early, "--head", last).exits(1).says("no entry has the hash")
	verify(saved, "--head", "").exits(2)
	verify("{}").exits(1).says("no entries")
}

func TestThePlanCommandsSayThatALineageWasErased(t *testing.T) {
	w := newPlanWorld(t)
	start := w.feed("host", costing("1"), "plan", "start", "-", "--budget", "demo", "--task", "t", "--data-subject", "customer 7")
	id := strings.TrimSpace(start.exits(0).Stdout)
	w.run("admin", "plan", "show", id).exits(0).prints("customer 7")
	w.run("host", "plan", "cancel", id).exits(0)
	rig.Got(w.Connect(w.HTTP, "admin").Erase(t.Context(), contracts.EraseInput{DataSubject: "customer 7"}))(t)

	for _, args := range [][]string{{"list"}, {"show", id}, {"explain", id}, {"show", "--history", id}} {
		w.run("admin", append([]string{"plan"}, args...)...).exits(0).prints("erased")
	}
	saved := rig.File(t, "lineage.json", w.run("admin", "plan", "explain", id, "--json").exits(0).Stdout)
	for _, args := range [][]string{{"verify", id}, {"verify", saved}, {"show", "--wait", id}, {"report", id, "success"}} {
		w.run("host", append([]string{"plan"}, args...)...).exits(1).says("gone", "erased")
	}
	w.feed("host", costing("1"), "plan", "replan", id, "-").exits(1).says("gone", "erased")
}
