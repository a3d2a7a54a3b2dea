package systemtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/maintenance"
)

const retention = 90 * 24 * time.Hour

// compactStopped compacts the store of a stopped world.
func (w *world) compactStopped(olderThan time.Duration) *maintenance.Compacted {
	w.Helper()
	cfg := maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock}
	done := got(maintenance.Compact(w.ctx, cfg, maintenance.Retention{OlderThan: olderThan}, quietly))(w)
	w.isWhole()
	return done
}

// relaysCaughtUp returns when the events of every earlier call are in the outbox, as far as the approval service goes.
func (w *world) relaysCaughtUp() {
	w.Helper()
	last := got(w.admin.Open(w.ctx, contracts.OpenInput{Title: "The end"}))(w)
	got(w.admin.Cancel(w.ctx, contracts.CancelInput{ID: last.ID}))(w)
	outbox := got(w.private().Stream(w.ctx, topology.Outbox))(w)
	w.eventually("the events are published", func() bool {
		msg, err := outbox.GetLastMsgForSubject(w.ctx, contracts.EventPrefix+"approval.cancelled.admin")
		return err == nil && bytes.Contains(msg.Data, []byte(last.ID))
	})
}

// retireAll lets the retention window pass, compacts the store, and starts the world again.
func (w *world) retireAll() *maintenance.Compacted {
	w.Helper()
	w.relaysCaughtUp()
	w.stop()
	w.clock.Advance(retention + time.Second)
	done := w.compactStopped(retention)
	w.startAgain()
	return done
}

func (w *world) finish(in contracts.OpenInput) *contracts.Request {
	w.Helper()
	r := w.approve(w.open(in))
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "first"}))(w)
	return r
}

func (w *world) compareExports(earlier, later []string) audit.Comparison {
	w.Helper()
	key := got(datadir.ReadAuditPublicKey(w.cfg.Dir.AuditPublicKeyFile()))(w)
	return got(audit.Compare(strings.NewReader(strings.Join(earlier, "")), strings.NewReader(strings.Join(later, "")), key))(w)
}

// approvalIn returns the entry of an export that records a request's approval.
func (w *world) approvalIn(export []string, id string) (e audit.Entry) {
	w.Helper()
	i := slices.IndexFunc(export, func(line string) bool {
		return strings.Contains(line, `approval.approved","subject":"`+id)
	})
	w.same(i >= 0, true)
	w.must(json.Unmarshal([]byte(export[i]), &e))
	return e
}

func TestNothingThatWasRetiredIsReleasedAgain(t *testing.T) {
	w := newDesk(t, "")
	h := w.makeHistory()
	w.drain("approval-question", "delivery-answer")
	w.restart(0)
	w.host.Close()
	sent := len(w.hook.Received())
	w.same(w.retireAll().Retired > 20, true)
	w.host = w.overNATS("host")

	gone := func() {
		w.Helper()
		for n := range 3 {
			name := fmt.Sprint("n", n)
			w.is(failure(w.agent.Open(w.ctx, contracts.OpenInput{Title: "Go ahead?", Key: name, Content: large(name)})), contracts.Gone)
			w.is(failure(w.agent.File(w.ctx, h.filings[n])), contracts.Gone)
			w.is(failure(w.host.Begin(w.ctx, h.begun[n])), contracts.Gone)
			w.is(failure(w.host.Dispatch(w.ctx, h.dispatched[n])), contracts.Gone)
		}
		w.same(w.is(failure(w.admin.Get(w.ctx, h.resumed[0])), contracts.Gone).Status, http.StatusGone)
		w.is(failure(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: h.resumed[0], Key: "first"})), contracts.Gone)
	}
	gone()
	w.same(w.filesWith("n2 n2 n2"), []string{})
	w.same(w.obligation(h.drafts[len(h.drafts)-1]).State, contracts.ObligationDrafted)
	w.is(failure(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "treasurer", Kind: contracts.Operator})), contracts.WrongState)

	w.retireAll() // The tombstones outlast a further compaction, and a restore.
	w.restore(w.backUp())
	w.readmit()
	w.host = w.overNATS("host")
	gone()
	w.same(len(w.hook.Received()), sent)
}

func TestACompactionWithoutAWindowChangesNoAnswer(t *testing.T) {
	w := newDesk(t, "")
	h := w.makeHistory()
	answers := func() (all []any) {
		for _, id := range h.requests {
			all = append(all, got(w.admin.Get(w.ctx, id))(w))
		}
		for _, id := range h.drafts {
			all = append(all, w.obligation(id).State, w.history(id))
		}
		return all
	}
	w.restart(0)
	before, export := answers(), w.export()
	w.stop()
	w.same(w.compactStopped(0).Retired, 0)
	w.restart(0)
	w.sameJSON(answers(), before)
	c := w.compareExports(export, w.export())
	w.same([]int{c.Same, c.Differing}, []int{len(export) - 1, 0})
}

func TestTheAuditSaysWhoDecidedWhatWasErasedOrRetired(t *testing.T) {
	w := newWorld(t)
	retired := w.finish(contracts.OpenInput{Title: "marker one", Content: large("marker one")})
	w.clock.Advance(retention)
	erased := w.finish(contracts.OpenInput{Title: "marker two", Content: large("marker two"), DataSubject: "marker two"})
	kept := w.finish(contracts.OpenInput{Title: "stays", Content: large("stays")})
	first := w.export()
	got(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "Marker Two"}))(w)
	second, backup := w.export(), w.backUp()
	w.lacks(strings.Join(second, ""), "marker two")
	w.relaysCaughtUp()
	w.stop()
	w.clock.Advance(time.Second)
	done := w.compactStopped(retention)
	w.same([]int{done.Retired, done.Erased}, []int{1, 1})
	w.same(w.filesWith("marker"), []string{})
	w.startAgain()

	third := w.export()
	w.contains(strings.Join(third, ""), string(contracts.EventErasureRecorded), `"compaction"`)
	for r, want := range map[*contracts.Request]string{retired: "false true", erased: "true false", kept: "false false"} {
		was, is := w.approvalIn(first, r.ID), w.approvalIn(third, r.ID)
		w.sameJSON(is.Event, was.Event)
		w.same([]any{is.Event.Data.By, is.Event.Data.Digest, fmt.Sprint(is.Erased, is.Retired)}, []any{"reviewer", r.Digest, want})
	}
	w.same(w.compareExports(first, second).Differences, []string{})
	c := w.compareExports(first, third)
	w.same([]int{c.Erased, c.Retired, c.Differing}, []int{5, 5, 0})
	c = w.compareExports(third, third) // What was forgotten before both exports has not changed between them.
	w.same([]int{c.Erased, c.Retired, c.Differing}, []int{0, 0, 0})

	w.restore(backup) // It was taken after the erasure, and before the compaction.
	w.same(w.filesWith("marker two"), []string{})
	w.same(got(w.admin.Get(w.ctx, kept.ID))(w).Content, kept.Content)
}

func TestComparingExportsFindsALostDecision(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{})
	backup, old := w.backUp(), w.cfg.Dir
	w.approve(r)
	earlier := w.export()
	w.stop()
	w.cfg.Dir = datadir.Dir(w.TempDir())
	w.must(old.CopyAuditKey(w.cfg.Dir))
	w.restoreHere(backup)
	w.same(w.compareExports(earlier, w.export()).Differences, []string{fmt.Sprintf("entry %d of the earlier export is missing from the later one", len(earlier)-1)})
}

func TestSubscribersKeepTheirPlacesThroughACompaction(t *testing.T) {
	w := newWorld(t)
	s := got(w.agent.Subscribe(w.ctx, "approvals", "approval.approved"))(w)
	var want []string
	approve := func() {
		r := w.finish(contracts.OpenInput{})
		want = append(want, w.approvalIn(w.export(), r.ID).Event.ID)
	}
	for range 4 {
		approve()
	}
	w.same(w.acknowledge(s, 2), want[:2])
	w.same(w.retireAll().HeldBackBy, s.Consumer)
	approve()
	w.same(w.acknowledge(s, 3), want[2:])

	status := func(lastEventID uint64) int {
		request := got(http.NewRequestWithContext(w.ctx, http.MethodGet, w.system.Endpoints.HTTP+"/v1/events", nil))(w)
		request.Header.Set("Authorization", "Bearer "+w.tokens["agent"])
		request.Header.Set("Last-Event-ID", fmt.Sprint(lastEventID))
		response, err := http.DefaultClient.Do(request)
		w.must(err)
		defer response.Body.Close()
		return response.StatusCode
	}
	w.relaysCaughtUp()
	events := got(w.private().Stream(w.ctx, topology.Outbox))(w)
	seen := got(events.GetLastMsgForSubject(w.ctx, topology.Events))(w).Sequence
	w.stop()
	w.clock.Advance(retention + time.Second)
	w.same(w.compactStopped(retention).HeldBackBy, "")
	w.startAgain()
	w.same([]int{status(0), status(seen - 1), status(seen)}, []int{http.StatusOK, http.StatusGone, http.StatusOK})
	approve()
	w.same(w.acknowledge(s, 1), want[5:])
	w.same(w.rebuilds(), 0)
}

func TestEffectsThatWereNotHandledOutlastACompaction(t *testing.T) {
	w := newDesk(t, "")
	w.pause("delivery-answer") // The consumer's copy is paused too.
	f := w.file(draft(byHook, "Sent after the compaction."))
	w.decide(f, contracts.Approve)
	w.host.Close()
	w.same(w.retireAll().HeldBackBy, "delivery-answer")
	got(w.private().ResumeConsumer(w.ctx, topology.Outbox, "delivery-answer"))(w)
	w.settles(f.ID, "sent delivered")
	w.same(len(w.hook.Received()), 1)
}

func TestACursorFromBeforeACompactionIsRefused(t *testing.T) {
	w := newWorld(t)
	for range 3 {
		w.open(contracts.OpenInput{})
	}
	list := func(cursor string) (*contracts.Page[contracts.Request], error) {
		return w.agent.List(w.ctx, contracts.ListInput{Limit: 2, Cursor: cursor})
	}
	for range 2 {
		cursor := got(list(""))(w).Next
		w.same(len(got(list(cursor))(w).Items), 1)
		w.stop()
		w.compactStopped(0)
		w.startAgain()
		w.contains(w.is(failure(list(cursor)), contracts.Invalid).Detail, "before a compaction")
	}
}

func TestACompactionThatIsCutOffLeavesTheOldStoreOrTheNewOne(t *testing.T) {
	w := newWorld(t)
	old, open := w.finish(contracts.OpenInput{Key: "old"}), w.open(contracts.OpenInput{TimeoutMS: 365 * 24 * 60 * minuteMS})
	w.relaysCaughtUp()
	w.stop()
	w.clock.Advance(retention + time.Second)
	original := w.cfg.Dir
	copyOf := func(dir datadir.Dir) datadir.Dir {
		to := filepath.Join(w.TempDir(), "data")
		w.must(os.CopyFS(to, os.DirFS(string(dir))))
		return datadir.Dir(to)
	}
	serves := func(dir datadir.Dir, want error) {
		w.Helper()
		w.cfg.Dir = dir
		w.startAgain()
		w.is(failure(w.admin.Get(w.ctx, old.ID)), want)
		w.same(w.state(open.ID), contracts.StatePending)
		w.stop()
		w.same(got(filepath.Glob(filepath.Join(string(dir), "compact*")))(w), []string{})
	}

	cancelled, cancel := context.WithCancel(w.ctx)
	defer cancel()
	var halfway datadir.Dir
	_, err := maintenance.Compact(cancelled, maintenance.Config{Dir: original, Clock: w.clock}, maintenance.Retention{OlderThan: retention},
		func(done, total uint64) {
			if halfway == "" && done > total/2 {
				halfway = copyOf(original)
				cancel()
			}
		})
	w.contains(err.Error(), "The store is as it was")
	serves(halfway, nil)

	w.cfg.Dir = copyOf(original)
	w.compactStopped(retention)
	compacted := w.cfg.Dir
	// These are the renames of the swap, from the commit on. A crash can follow any of them.
	renames := [][2]string{
		{"compacting", "compacted"}, {"jetstream", "compacted/old"}, {"compacted/jetstream", "jetstream"},
		{"compacted/marks/approval.json", "marks/approval.json"},
	}
	for last := range renames {
		dir := copyOf(original)
		w.must(os.CopyFS(string(dir.Compacting()), os.DirFS(string(compacted))))
		w.must(os.RemoveAll(filepath.Join(dir.Compacting().Store(), "COUNTERSIGN/streams", topology.Attempts)))
		w.must(os.WriteFile(filepath.Join(string(dir.Compacting()), "unwanted-files"), nil, 0o600))
		for _, r := range renames[:last+1] {
			w.must(os.Rename(filepath.Join(string(dir), r[0]), filepath.Join(string(dir), r[1])))
		}
		serves(dir, contracts.Gone)
	}

	// The store from before the compaction must not come back, because it lacks whatever followed.
	w.must(os.RemoveAll(compacted.Store()))
	w.must(os.CopyFS(compacted.Store(), os.DirFS(original.Store())))
	w.cfg.Dir = compacted
	w.same(w.check().Whole, false)
}

func TestALostTombstoneIsDamage(t *testing.T) {
	w := newWorld(t)
	w.finish(contracts.OpenInput{Key: "old"})
	w.retireAll()
	w.stop()
	w.lose("KV_countersign_approval_bodies", `"shards"`)
	w.contains(fmt.Sprint(w.salvage().Streams), "forgets their idempotency keys")
	w.readmit()
	w.open(contracts.OpenInput{Key: "new"})
}
