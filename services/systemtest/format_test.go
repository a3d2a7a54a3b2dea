package systemtest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// Each folder under testdata is what a release stored: the store itself, a backup of it,
// and what the API answered. A sample is never written again. When the format changes,
// add one: go test ./services/systemtest -run TestASample -write-sample testdata/format2
var writeSample = flag.String("write-sample", "", "keep the sample of today's format in this new `folder`")

// sample is what a later release must still say and do.
type sample struct {
	Answers map[string]any    `json:"answers"` // by route
	IDs     map[string]string `json:"ids"`
	Tokens  map[string]string `json:"tokens"` // of this sample alone
}

func TestASampleOfEachFormatOpensWhole(t *testing.T) {
	folders, _ := filepath.Glob("testdata/format*")
	if folders = append(folders, t.TempDir()); *writeSample != "" {
		folders[len(folders)-1] = *writeSample
	} else if len(folders) == 1 {
		t.Fatal("there is no stored sample")
	}
	t.Parallel()
	t.Run("today's is made", func(t *testing.T) { makeSample(startDesk(t, ""), folders[len(folders)-1]) })
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { openSample(startDesk(t, ""), folder) })
	}
}

var sampleKeyed = contracts.OpenInput{Title: "Keyed?", Key: "k", Content: large("k"), Quorum: 2, Editable: true, Escalate: []contracts.Escalation{{Role: "manager"}}}

func makeSample(w *desk, folder string) {
	p, s := setUpPlanning(w.world), sample{Answers: map[string]any{}, Tokens: w.tokens}
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Session: "chat"}))(w)
	approved := w.approve(w.open(contracts.OpenInput{RunID: run.ID, Branch: "a", Content: raw(`{"n":1.50}`), Continuation: raw(`"next"`)}))
	w.open(contracts.OpenInput{RunID: run.ID, Branch: "b"})
	w.open(contracts.OpenInput{TimeoutMS: 1, OnExpired: raw(`"else"`)})
	w.clock.Advance(time.Millisecond)
	keyed := w.approve(w.open(sampleKeyed))

	got(w.admin.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{Name: "Signed", Contract: contracts.Contract{Status: "signed"}}))(w)
	w.settles(w.release(draftFor("Sent", byHook, "Chère cliente")), "sent delivered")
	w.mail.Behave(standin.HangUp)
	unknown := w.release(draftFor("Unknown", byMail, "It may have left"))
	got(w.admin.AwaitObligation(w.ctx, unknown))(w)
	w.file(draft(byHook, "replaced"))
	drafted := w.file(draft(byHook, strings.Repeat("long ", 300)))

	p.run(p.begin("blocked", "1"), "outcome_unknown", "")
	challenged := got(p.host.Replan(w.ctx, recovery(p.run(p.begin("task", "6"), "execution_failed", "5"), "5")))(w)
	s.IDs = map[string]string{"approved": approved.ID, "keyed": keyed.ID, "unknown": unknown, "drafted": drafted.ID, "challenged": challenged.ID}

	w.eventually("the approval service has caught up", func() bool { return w.state(challenged.Authority.ApprovalID) == "pending" })
	for list, suffixes := range map[string][]string{
		"approvals": {"", "/history"}, "runs": {""}, "obligations": {"", "/history"}, "lineages": {"/explain", "/history"}, "principals": nil, "counterparties": nil, "budgets": nil,
	} {
		route := "GET /v1/" + list
		for _, item := range s.note(w.world, route)["items"].([]any) {
			for _, suffix := range suffixes {
				s.note(w.world, route+"/"+item.(map[string]any)["id"].(string)+suffix)
			}
		}
	}
	s.note(w.world, "GET /v1/calibration")
	w.stop()

	var store bytes.Buffer
	zipped := zip.NewWriter(&store)
	w.must(zipped.AddFS(os.DirFS(w.cfg.Dir.Store())))
	w.must(zipped.Close())
	w.must(os.MkdirAll(folder, 0o755))
	for name, data := range map[string][]byte{"store.zip": store.Bytes(), "backup": w.backUp(), "sample.json": got(json.Marshal(s))(w)} {
		w.must(os.WriteFile(filepath.Join(folder, name), data, 0o644))
	}
}

func (w *world) read(route string) (answer map[string]any) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.call("admin", route, "").expect(200).body), &answer))
	return answer
}

func (s sample) note(w *world, route string) map[string]any {
	s.Answers[route] = w.read(route)
	return s.Answers[route].(map[string]any)
}

// within reports whether now says all that was does. An answer may gain fields.
func within(was, now any) bool {
	switch was := was.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for name, value := range was {
			if !within(value, now[name]) {
				return false
			}
		}
		return true
	case []any:
		now, _ := now.([]any)
		for i := range was {
			if len(now) != len(was) || !within(was[i], now[i]) {
				return false
			}
		}
		return true
	default:
		return reflect.DeepEqual(was, now)
	}
}

func openSample(w *desk, folder string) {
	var s sample
	w.must(json.Unmarshal(got(os.ReadFile(filepath.Join(folder, "sample.json")))(w), &s))
	store := got(zip.OpenReader(filepath.Join(folder, "store.zip")))(w)
	defer store.Close()
	w.stop()
	w.cfg.Dir, w.tokens = datadir.Dir(w.TempDir()), s.Tokens
	w.must(os.CopyFS(w.cfg.Dir.Store(), store))
	w.restart(time.Millisecond)
	for route, was := range s.Answers {
		if now := w.read(route); !within(was, now) {
			w.Fatalf("%s\nwas %v\nis  %v", route, was, now)
		}
	}

	// What was unfinished goes on from where it stood.
	w.same(w.open(sampleKeyed).ID, s.IDs["keyed"])
	w.same(string(got(w.agent.Await(w.ctx, s.IDs["approved"]))(w).Content), `{"n":1.50}`)
	w.is(failure(w.agent.File(w.ctx, draftFor("Unknown", byMail, "Again"))), client.ErrClaimActive)
	w.is(failure(w.agent.File(w.ctx, draftFor("SIGNED", byMail, "An offer"))), client.ErrBaselineRefused)
	w.decide(&contracts.Filing{Obligation: *w.obligation(s.IDs["drafted"])}, contracts.Approve)
	w.expectTexts(w.hook.Await(1), strings.Repeat("long ", 300))
	p := &planning{w.world, w.host}
	l := got(w.host.GetLineage(w.ctx, s.IDs["challenged"]))(w)
	w.approve(p.challenge(l))
	w.same(p.run(p.settled(l), "success", "").Authority.Committed, "11")
	w.must(got(w.host.Explain(w.ctx, l.ID))(w).Verify())

	backup := got(os.Open(filepath.Join(folder, "backup")))(w)
	defer backup.Close()
	restored := got(services.Restore(w.ctx, services.Config{Dir: datadir.Dir(w.TempDir())}, backup, quietly))(w)
	w.same([]any{len(restored.Held[contracts.HeldDrafts]), len(restored.Held[contracts.HeldLineages])}, "[2 1]")
}

func TestARecordHoldsNoTraceWhileTracingIsOff(t *testing.T) {
	w := newWorld(t)
	request := w.request("agent", "POST /v1/approvals", `{"title":"t"}`)
	request.Header.Set("Traceparent", "00-5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e-0000000000000001-01")
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	stored := string(got(got(w.private().Stream(w.ctx, "KV_countersign_approval"))(w).GetLastMsgForSubject(w.ctx, "$KV.countersign_approval.rec.>"))(w).Data)
	w.same(strings.Contains(stored, `"trace"`), false)
}
