package systemtest

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// sampleChecksums pins the SHA-256 of each file under testdata. Each folder there was written by a
// binary of that format, which deploy/sample drove. If a sample does not open, correct the code and not
// the sample: users have stores like it. A new format adds a folder, and its checksums here.
var sampleChecksums = map[string]string{
	// Written by the binary of commit 2bd9a64.
	"format1/backup":      "4a2a5582c592bc634ab86cecf4ec7f228c41342d69133f319ee7b624a580d87c",
	"format1/data.zip":    "43d8e971566a40f5b95e018013292aac546d22f914b07ad2eb91090c57f99773",
	"format1/sample.json": "fab4de47ebd80ab22d8869fb37b0d5dab7df2371fbc88a0b3d91b3de1c9fe645",

	// Written by the binary of commit 83fbf4c.
	"format2/backup":      "35cf7883e8ff0ede32da817f16bcd7fd1db58789f85745a547a55874cffd18e1",
	"format2/data.zip":    "b0e3bf97f4e89dd6ef5d68c580b18488dc76ed92c6aa65bc761d269a9ce21187",
	"format2/sample.json": "76557d62db737328403a9192c7ef009520a59720c5df7caec410f2079e709abc",
}

func TestTheStoredSamplesAreNeverWrittenAgain(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/format*/*")
	found := map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		found[strings.TrimPrefix(filepath.ToSlash(file), "testdata/")] = sha(string(data))
	}
	if !maps.Equal(found, sampleChecksums) {
		t.Errorf("the samples have changed; restore them from git\ngot  %v\nwant %v", found, sampleChecksums)
	}
}

func TestASampleOfEachFormatOpensWhole(t *testing.T) {
	t.Parallel()
	folders, _ := filepath.Glob("testdata/format*")
	if len(folders) == 0 {
		t.Fatal("there is no stored sample")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { testSample(t, folder) })
	}
}

// This test keeps deploy/sample working until the next format needs it.
func TestASampleOfTheCurrentBinaryOpensWhole(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, command := range [][]string{
		{"go", "build", "-o", dir, "../../cmd/countersign", "../../deploy/sample"},
		{filepath.Join(dir, "sample"), filepath.Join(dir, "countersign"), filepath.Join(dir, "current")},
	} {
		if out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
	testSample(t, filepath.Join(dir, "current"))
}

func testSample(t *testing.T, folder string) {
	t.Run("data folder", func(t *testing.T) {
		w := loadSample(t, folder)
		data := got(zip.OpenReader(filepath.Join(folder, "data.zip")))(w)
		defer data.Close()
		w.must(os.CopyFS(string(w.cfg.Dir), data))
		auditKey := string(got(os.ReadFile(w.cfg.Dir.AuditPublicKeyFile()))(w))
		w.restart(0)
		w.answersAsBefore()
		w.reportsDecisions()
		w.listsEachResolution()
		w.redeemsProofs()
		w.finishWork()
		w.exportsRoles()
		w.same(string(got(os.ReadFile(w.cfg.Dir.AuditPublicKeyFile()))(w)), auditKey)
	})
	t.Run("compacted", func(t *testing.T) {
		w := loadSample(t, folder)
		data := got(zip.OpenReader(filepath.Join(folder, "data.zip")))(w)
		defer data.Close()
		w.must(os.CopyFS(string(w.cfg.Dir), data))
		before := w.export()
		w.compactStopped(retention)
		w.restart(0)
		w.answersAsBefore()
		w.redeemsProofs()
		w.finishWork()
		w.host.Close()
		w.same(w.retireAll().Retired > 0, true)
		w.same(w.compareExports(before, w.export()).Differences, []string{})
	})
	t.Run("backup", func(t *testing.T) {
		w := loadSample(t, folder)
		backup := got(os.Open(filepath.Join(folder, "backup")))(w)
		defer backup.Close()
		restored := got(services.Restore(w.ctx, services.Config{Dir: w.cfg.Dir, Clock: w.clock}, backup, quietly))(w)
		w.system, w.tokens["admin"] = w.start(w.cfg), got(w.cfg.Dir.Token("admin"))(w)
		w.admin = w.overNATS("admin")
		w.answersAsBefore()
		w.confirmAll(restored)
		w.restart(0)
		w.finishWork()
	})
	t.Run("backup with erasures", func(t *testing.T) {
		w := loadSample(t, folder)
		backup := got(os.ReadFile(filepath.Join(folder, "backup")))(w)
		w.confirmAll((*services.Restored)(w.restoreHere(backup)))
		w.restart(0)
		w.finishWork()
		var erased []string
		for _, r := range got(w.admin.List(w.ctx, contracts.ListInput{Limit: 500}))(w).Items {
			in := contracts.EraseInput{ID: r.ID}
			if p := w.preview(in); len(p.Unfinished)+len(p.Exempt) == 0 && r.ErasedAt.IsZero() {
				erased = append(erased, idsOfErased(got(w.admin.Erase(w.ctx, in))(w).Records)...)
			}
		}
		w.host.Close()
		w.same(len(w.restoreErased(backup).Erased.Ended) > 0, true)
		for _, r := range got(w.admin.List(w.ctx, contracts.ListInput{Limit: 500}))(w).Items {
			w.same(r.Title == "", slices.Contains(erased, r.ID) || r.ID == w.IDs["erased request"])
		}
	})
}

// exportsRoles checks that an export shows the stored grant of a role, and ties each vote with that role to it.
func (w *sample) exportsRoles() {
	grant, votes := w.exported("reviewer")[0], 0
	w.same(grant.Roles.Granted, "[manager]")
	for _, line := range w.export() {
		var e audit.Entry
		w.must(json.Unmarshal([]byte(line), &e))
		if e.Event != nil && e.Event.Type == contracts.EventApproved && e.Event.Data.By == "reviewer" && e.Event.Data.Role == "manager" {
			w.same(e.Tenure.Entry, grant.N)
			votes++
		}
	}
	w.same(votes > 0, true)
}

// A sample is a desk that opens a stored sample. The exported fields are those of sample.json.
type sample struct {
	*desk
	notices, callbacks *standin.Webhook
	isFirstFormat      bool // it has no rule sets, totals or forgotten records

	StoppedAt time.Time         `json:"stopped_at"`
	Tokens    map[string]string `json:"tokens"`
	IDs       map[string]string `json:"ids"`
	Answers   map[string]any    `json:"answers"`
	Changing  []string          `json:"changing"`
}

// loadSample returns a stopped desk with an empty data folder. Its clock stands at the
// time when the sample's server stopped, so the test does not depend on today's date.
func loadSample(t *testing.T, folder string) *sample {
	w := &sample{notices: standin.NewWebhook(t, standin.WebhookOptions{}), callbacks: standin.NewWebhook(t, standin.WebhookOptions{})}
	w.desk = startDesk(t, fmt.Sprintf(`  notices: {%s}
internal: {platform: notices, channel: ops, verified: true}
callbacks:
  billing: {%s, callers: [agent]}
  broken:  {%[2]s, callers: [agent]}`, w.notices.Platform(), w.callbacks.Endpoint()))
	w.stop()
	w.must(json.Unmarshal(got(os.ReadFile(filepath.Join(folder, "sample.json")))(w), w))
	w.clock, w.tokens = clock.NewManual(w.StoppedAt), w.Tokens
	w.cfg.Clock, w.cfg.Dir = w.clock, datadir.Dir(t.TempDir())
	w.isFirstFormat = filepath.Base(folder) == "format1"
	return w
}

func (w *sample) id(name string) string {
	w.Helper()
	if w.IDs[name] == "" {
		w.Fatalf("the sample has no %s", name)
	}
	return w.IDs[name]
}

// answersAsBefore checks that the API says all that the release said about each record.
func (w *sample) answersAsBefore() {
	for route, was := range w.Answers {
		var now map[string]any
		w.must(json.Unmarshal([]byte(w.call("admin", route, "").expect(200).body), &now))
		if items, isList := now["items"].([]any); isList {
			now["items"] = slices.DeleteFunc(items, func(item any) bool {
				id, _ := item.(map[string]any)["id"].(string)
				return slices.Contains(w.Changing, id)
			})
		}
		if lost := firstLoss(route, was, now); lost != "" {
			w.Error(lost)
		}
	}
}

// firstLoss describes a part of the JSON value was that now lacks, or returns "". An object may gain fields.
func firstLoss(path string, was, now any) string {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range was {
			if lost := firstLoss(path+" ."+name, value, fields[name]); lost != "" {
				return lost
			}
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(was) {
			return fmt.Sprintf("%s had %d items, and has %d", path, len(was), len(items))
		}
		for i := range was {
			if lost := firstLoss(fmt.Sprintf("%s[%d]", path, i), was[i], items[i]); lost != "" {
				return lost
			}
		}
	default:
		if !reflect.DeepEqual(was, now) {
			return fmt.Sprintf("%s was %v, and is %v", path, was, now)
		}
	}
	return ""
}

// confirmAll checks that a restore has put unfinished work on hold, and confirms everything.
func (w *sample) confirmAll(restored *services.Restored) {
	for _, held := range []struct {
		kind contracts.HoldKind
		id   string
	}{
		{contracts.HeldPrincipals, "agent"}, {contracts.HeldRequests, w.id("open run")},
		{contracts.HeldDrafts, w.id("pending draft")}, {contracts.HeldLineages, w.id("permitted lineage")},
	} {
		ids := w.held(held.kind)
		w.same([]any{slices.Contains(ids, held.id), len(ids)}, []any{true, len(restored.Held[held.kind])})
		w.confirm(held.kind, ids...)
	}
}

// finishWork takes each unfinished record of the sample to its end.
func (w *sample) finishWork() {
	w.finishEffects()
	w.useCredentials()
	w.finishRequests()
	w.finishDrafts()
	w.finishLineages()
	if !w.isFirstFormat {
		w.keepsLimits()
		w.staysForgotten()
	}

	w.clock.Advance(25 * time.Hour)
	w.same(got(w.admin.Wait(w.ctx, w.id("expiring request"), time.Minute))(w).State, "expired")
	w.settles(w.id("timed draft"), "sent delivered")

	// No message that had left is sent again.
	w.expectTexts(w.hook.Received(), "pending", strings.Repeat("long ", 300), "timed")
	w.same(got(w.verify(w.cfg.Dir, w.export()...))(w).Sent, 10)
}

// finishEffects waits for the work that the release had stored, but not yet done.
func (w *sample) finishEffects() {
	w.settles(w.id("pending draft"), "sent delivered")
	w.finishLineage("pending lineage", "11")
	w.same(got(w.admin.RetryCallback(w.ctx, w.id("stuck callback")))(w).State, "delivered")
	for name, server := range map[string]*standin.Webhook{"pending callback": w.callbacks, "pending notice": w.notices} {
		w.eventually("the "+name+" has arrived", func() bool {
			return slices.ContainsFunc(server.Received(), func(m standin.Message) bool { return strings.Contains(m.Raw, w.id(name)) })
		})
	}
}

func (w *sample) useCredentials() {
	for name, status := range map[string]int{"rotated": 200, "rotated-before": 401, "revoked": 401} {
		w.call(name, "GET /v1/whoami", "").expect(status)
	}
	w.call("reviewer", "POST /v1/logins", fmt.Sprintf(`{"code":%q}`, w.id("login code"))).expect(200)
	browser := w.signedIn("reviewer")
	browser.cookie.Value = w.id("login cookie")
	browser.visit("GET /").expect(200, "reviewer")

	var expired contracts.Event
	subscription := got(w.agent.Whoami(w.ctx))(w).Subscriptions[0]
	w.is(w.agent.Consume(w.ctx, &subscription, func(e contracts.Event) error {
		expired = e
		return errEnd
	}), errEnd)
	w.same(got(w.agent.Get(w.ctx, expired.Subject))(w).Title, "Expired")
}

func (w *sample) finishRequests() {
	request := func(name string) *contracts.Request { return got(w.admin.Get(w.ctx, w.id(name)))(w) }
	resume := func(name, key string) (*contracts.Resumption, error) {
		return w.agent.Resume(w.ctx, contracts.ResumeInput{ID: w.id(name), Key: key})
	}
	replayed := got(resume("resumed request", "first"))(w)
	w.same([]any{replayed.Replayed, string(replayed.Content)}, `[true {"amount":90}]`)
	w.is(failure(resume("resumed request", "second")), client.ErrAlreadyResumed)
	w.same(w.approve(request("escalated request")).State, "approved")

	keyed := w.open(contracts.OpenInput{Title: "Keyed", Key: "once", Quorum: 2, Content: raw(`"` + strings.Repeat("long ", 1000) + `"`)})
	w.same([]any{keyed.ID, keyed.ComputeDigest()}, []any{w.id("keyed request"), keyed.Digest})
	got(w.admin.Decide(w.ctx, approval(keyed)))(w)
	w.same(got(resume("keyed request", "first"))(w).Signers, "[reviewer admin]")

	first := got(resume("approved branch", "first"))(w)
	w.same([]string{string(first.Content), string(first.Continuation), string(first.Checkpoint)}, `[{"n":1.50} "next" {"step":2}]`)
	w.approve(request("queued branch"))
	got(resume("queued branch", "first"))(w)
	w.same(got(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: w.id("open run"), Outcome: contracts.RunCompleted}))(w).State, "completed")
}

func (w *sample) finishDrafts() {
	// In the sample, a draft's counterparty and channel have the same name.
	file := func(platform, name, text string) contracts.FileInput {
		return draftFor(name, contracts.Destination{Platform: platform, Channel: name}, text)
	}
	w.is(failure(w.agent.File(w.ctx, file("hook", "SIGNED", "An offer"))), client.ErrBaselineRefused)
	w.same(w.file(file("hook", "returned", "Better")).ID, w.id("returned draft"))
	w.same(got(w.admin.FileAgain(w.ctx, w.id("failed draft")))(w).Text, "failed")

	reply := file("hook", "unanswered", "A reply")
	reply.SignalObligationID = w.id("open signal")
	w.file(reply)
	w.settles(w.id("open signal"), "closed handled")

	repeated := file("hook", "refiled", strings.Repeat("long ", 300))
	repeated.Key = "refiled"
	filing := w.file(repeated)
	w.same([]any{filing.ID, filing.Epoch}, []any{w.id("refiled draft"), 2})
	w.decide(filing, contracts.Approve)
	w.settles(filing.ID, "sent delivered")

	w.is(failure(w.agent.File(w.ctx, file("bot", "unknown", "Again"))), client.ErrClaimActive)
	got(w.host.ReconcileObligation(w.ctx, contracts.ReconcileInput{ID: w.id("unknown draft"), Coordinate: "found", Evidence: "Seen"}))(w)
	w.hasState(w.id("unknown draft"), "sent delivered")

	approved := w.claim(w.id("approved draft"))
	claimed := contracts.TokenInput{ID: w.id("claimed draft"), Token: w.id("claimed token")}
	begun := contracts.TokenInput{ID: w.id("begun draft"), Token: w.id("begun token")}
	w.same([]string{got(w.host.Begin(w.ctx, approved))(w).Text, got(w.host.Begin(w.ctx, claimed))(w).Text}, "[approved claimed]")
	w.is(failure(w.host.Begin(w.ctx, begun)), client.ErrWrongState)
	for _, claim := range []contracts.TokenInput{approved, claimed, begun} {
		got(w.host.Complete(w.ctx, contracts.CompleteInput{ID: claim.ID, Token: claim.Token, Coordinate: claim.ID}))(w)
		w.hasState(claim.ID, "sent delivered")
	}
}

func (w *sample) finishLineages() {
	w.approve(got(w.reviewer.Get(w.ctx, got(w.host.GetLineage(w.ctx, w.id("challenged lineage")))(w).Authority.ApprovalID))(w))
	w.finishLineage("challenged lineage", "11")
	w.finishLineage("granted lineage", "11")
	w.is(failure(w.host.Permit(w.ctx, w.id("refused lineage"))), client.ErrWrongState)

	got(w.host.Dispatch(w.ctx, contracts.DispatchInput{ID: w.id("permitted lineage"), Permit: w.id("permit"), Key: "mine"}))(w)
	for name, committed := range map[string]string{"permitted lineage": "3", "dispatched lineage": "4"} {
		l := got(w.host.Report(w.ctx, contracts.ReportInput{ID: w.id(name), Node: "try-1", Outcome: "success"}))(w)
		w.same([]any{l.State, l.Authority.Committed}, []any{"completed", committed})
	}

	w.is(failure(w.host.StartLineage(w.ctx, starting("blocked", costing("again", "1")))), client.ErrWrongState)
	got(w.host.ReconcileLineage(w.ctx, contracts.ReconcileLineageInput{ID: w.id("blocked lineage"), Outcome: "execution_failed", Evidence: "On the bill"}))(w)
	w.same(got(w.host.StartLineage(w.ctx, starting("blocked", costing("again", "1"))))(w).Authority.Committed, "1")
}

// redeemsProofs is not for a restored sample, because a restore voids every proof.
func (w *sample) redeemsProofs() {
	if w.isFirstFormat {
		return
	}
	redeem := func(name string) error {
		return failure(w.host.Redeem(w.ctx, contracts.RedeemInput{Proof: w.id(name), Key: "second"}))
	}
	w.is(redeem("redeemed proof"), client.ErrAlreadyRedeemed)
	w.must(redeem("open proof"))
}

// keepsLimits checks that what the sample has spent is still spent.
func (w *sample) keepsLimits() {
	bound := w.overNATS("bound")
	for _, c := range [][2]string{{"11", "pending"}, {"10", "approved"}} {
		w.same(got(bound.Open(w.ctx, contracts.OpenInput{Action: "refund", Content: raw(`{"amount":` + c[0] + `}`)}))(w).State, c[1])
	}
	l := got(w.host.StartLineage(w.ctx, contracts.StartInput{Budget: "capped", TaskFingerprint: "more", Proposals: costing("first", "2")}))(w)
	w.is(failure(w.host.Dispatch(w.ctx, (&planning{w.world, w.host}).dispatching(l))), client.ErrOverBudget)
}

func (w *sample) staysForgotten() {
	w.is(failure(w.admin.Get(w.ctx, w.id("retired request"))), client.ErrGone)
	w.is(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Retired", Key: "retired"})), client.ErrGone)
	w.is(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Erased", Key: "erased"})), client.ErrGone)
	w.is(failure(w.admin.Erase(w.ctx, contracts.EraseInput{ID: w.id("exempt request")})), client.ErrWrongState)
}

// finishLineage runs a lineage's next node, and verifies the hash chain that the release began.
func (w *sample) finishLineage(name, committed string) {
	w.Helper()
	p := &planning{w.world, w.host}
	l := p.run(got(w.host.AwaitLineage(w.ctx, w.id(name)))(w), "success", "")
	w.same([]any{l.State, l.Authority.Committed}, []any{"completed", committed})
	w.must(got(w.host.Explain(w.ctx, l.ID))(w).Verify())
}

func TestARecordHoldsNoTraceWhileTracingIsOff(t *testing.T) {
	w := newWorld(t)
	request := w.request("agent", "POST /v1/approvals", `{"title":"t"}`)
	request.Header.Set("Traceparent", "00-5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e-0000000000000001-01")
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	bucket := got(w.private().Stream(w.ctx, "KV_countersign_approval"))(w)
	stored := string(w.unpacked(got(bucket.GetLastMsgForSubject(w.ctx, "$KV.countersign_approval.rec.>"))(w).Data))
	w.same(strings.Contains(stored, `"trace"`), false)
}
