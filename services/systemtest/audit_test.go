package systemtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/maintenance"
)

func (w *world) export() (lines []string) {
	w.Helper()
	var out bytes.Buffer
	got(maintenance.ExportAudit(w.ctx, maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock}, &out, quietly))(w)
	return slices.Collect(strings.Lines(out.String()))
}

func (w *world) verify(dir datadir.Dir, lines ...string) (audit.Summary, error) {
	return audit.Verify(strings.NewReader(strings.Join(lines, "")), got(datadir.ReadAuditPublicKey(dir.AuditPublicKeyFile()))(w))
}

func TestAnAuditExportTiesEachSentMessageToItsTextApproverAndTime(t *testing.T) {
	w := newDesk(t, "")
	text := "Chère cliente <&>\u2028" + strings.Repeat("é", 2000)
	f := w.file(draft(byHook, "as filed"))
	got(w.reviewer.Decide(w.ctx, w.edited(f, func(c *contracts.DraftContent) { c.Text = text })))(w)
	sent := w.settles(f.ID, "sent delivered")
	w.approve(w.open(contracts.OpenInput{Content: raw(`{"n":1.50,"s":"<\u2028>"}`), Continuation: large("c")}))
	lines := w.export()
	w.same(got(w.verify(w.cfg.Dir, lines...))(w).Sent, 1)

	var told []string
	for _, line := range lines[:len(lines)-1] {
		var e audit.Entry
		w.must(json.Unmarshal([]byte(line), &e))
		if told = append(told, e.Event.Type.Filter()); e.Message != nil {
			m := e.Message
			w.same([]any{m.Text, m.Destination, m.Decision.By, m.Decision.At, *m.Receipt}, []any{w.hook.Received()[0].Text, byHook, "reviewer", sent.Decision.At, *sent.Receipt})
		}
	}
	w.contains(strings.Join(told, " "), "identity.added", "approval.edited", "delivery.filed", "delivery.sent")
	w.contains(strings.Join(lines, ""), "as filed", `"n":1.50`)
	w.lacks(strings.Join(lines, ""), w.tokens["agent"], sha(w.tokens["agent"]), `"token`)

	w.restore(w.backUp())
	w.contains(strings.Join(w.export(), ""), `"restored_at"`, "as filed")
}

func TestOneAlteredRemovedOrReorderedEntryFailsTheAudit(t *testing.T) {
	w := newDesk(t, "")
	w.settles(w.release(draft(byHook, "We refund 84 EUR.")), "sent delivered")
	lines := w.export()
	fails := func(dir datadir.Dir, lines ...string) {
		w.Helper()
		if _, err := w.verify(dir, lines...); err == nil {
			w.Fatalf("this passes:\n%s", strings.Join(lines, ""))
		}
	}
	for i, line := range lines {
		with := func(instead ...string) []string { return slices.Concat(lines[:i], instead, lines[i+1:]) }
		fails(w.cfg.Dir, with()...)
		fails(w.cfg.Dir, with(line, line)...)
		fails(w.cfg.Dir, with(`{"note":1,`+line[1:])...)
		fails(w.cfg.Dir, with(strings.Replace(line, `":"20`, `":"19`, 1))...)
		if i > 0 {
			fails(w.cfg.Dir, slices.Concat(lines[:i-1], []string{line, lines[i-1]}, lines[i+1:])...)
		}
	}
	got(w.verify(w.cfg.Dir, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\r\n")))(w)

	// A forger can link a chain again, and cannot sign it. The key's holder cannot fit another text to the approval.
	rewrite := func(dir datadir.Dir, amount string) string {
		var out bytes.Buffer
		forged := audit.NewWriter(&out)
		for _, line := range lines[:len(lines)-1] {
			var e audit.Entry
			w.must(json.Unmarshal([]byte(strings.ReplaceAll(line, "84 EUR", amount)), &e))
			w.must(forged.Add(e))
		}
		got(forged.Close(got(dir.AuditKey())(w), w.clock.Now()))(w)
		return fmt.Sprint(failure(w.verify(w.cfg.Dir, out.String())))
	}
	w.contains(rewrite(datadir.Dir(t.TempDir()), "84 EUR"), "not signed by this key")
	w.contains(rewrite(w.cfg.Dir, "48 EUR"), "does not match its digest")
}
