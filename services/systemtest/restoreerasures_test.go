package systemtest

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/maintenance"
)

// restoreErased moves the world to a new folder, with its file of erasures, and checks that no file there has any of
// the given texts before a server has started. Afterwards, every principal is confirmed.
func (w *world) restoreErased(backup []byte, erasedTexts ...string) *maintenance.Restored {
	w.Helper()
	erasures := got(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))(w).Items
	w.stop()
	cfg := maintenance.Config{Dir: datadir.Dir(w.TempDir()), Clock: w.clock, Erasures: w.cfg.Dir.Erasures()}
	w.cfg.Dir = cfg.Dir
	w.clock.Advance(time.Second)
	restored := got(maintenance.Restore(w.ctx, cfg, bytes.NewReader(backup), quietly))(w)
	for _, text := range erasedTexts {
		w.same([]any{text, w.filesWith(text)}, []any{text, []string{}})
		w.lacks(fmt.Sprint(restored.Held), text)
	}
	w.isWhole()
	w.same(string(got(os.ReadFile(cfg.Dir.Erasures()))(w)), string(got(os.ReadFile(cfg.Erasures))(w)))

	w.system, w.tokens["admin"] = w.start(w.cfg), got(w.cfg.Dir.Token("admin"))(w)
	w.admin = w.overNATS("admin")
	w.confirm(contracts.HeldPrincipals, w.held(contracts.HeldPrincipals)...)
	w.agent, w.reviewer = w.overNATS("agent"), w.overNATS("reviewer")
	w.sameJSON(got(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))(w).Items, erasures)
	return restored
}

func TestARestoreErasesAgainWhetherItsBackupHasTheRecordsOrNot(t *testing.T) {
	for _, taken := range []string{"before the work", "after the work", "after the erasure"} {
		t.Run(taken, func(t *testing.T) {
			w, backups := newPeople(t), map[string][]byte{}
			backups["before the work"] = w.backUp()
			m := w.doMarkedWork()
			backups["after the work"] = w.backUp()
			e := got(w.admin.Erase(w.ctx, about(markedPerson)))(w)
			backups["after the erasure"] = w.backUp()

			w.same(*w.restoreErased(backups[taken], w.needles()...).Erased, maintenance.Erased{Erasures: 1})
			recorded := fmt.Sprintf(`erasure_recorded","subject":%q,"time":%q`, e.ID, e.At.Format(time.RFC3339Nano))
			w.same(strings.Count(strings.Join(w.export(), ""), recorded), 1)
			if taken == "before the work" {
				m.neighbour = m.erased[0] // The restore has lost that request, which was not erased.
				w.is(failure(w.admin.Get(w.ctx, m.erased[0])), client.ErrGone)
			} else {
				w.lacksMarks("an answer", w.everythingShown(m))
				w.same(string(got(w.agent.Get(w.ctx, m.neighbour))(w).Content), `"Bob's order"`)
			}
			w.is(failure(w.overNATS("payments").Redeem(w.ctx, m.redeem)), client.ErrInvalid) // A restore voids every proof.
			m.redeem.Proof = ""
			w.staysGone(m)
		})
	}
}

func TestARestoreEndsTheErasedRequestsThatItsBackupHasUnfinished(t *testing.T) {
	w := newPeople(t)
	pending, approved := w.open(w.markedInput()), w.approve(w.open(w.markedInput()))
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Present: contracts.PresentAll}))(w).ID
	in := w.markedInput()
	in.RunID = run
	inRun, neighbour := w.open(in), w.open(contracts.OpenInput{Title: "About Bob", RunID: run})
	other := w.open(contracts.OpenInput{Title: "Other work"})
	deploy := bash("make deploy")
	asked := asking(deploy)
	asked.DataSubject = markedPerson
	granting := got(w.vote("reviewer", got(w.agent.Open(w.ctx, asked))(w), contracts.GrantTerms{DurationMS: 10 * minuteMS}))(w)
	got(w.resume(granting))(w)
	hold := got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{DataSubject: markedPerson, Reason: marker}))(w)
	backup := w.backUp()

	got(w.resume(w.approve(pending)))(w)
	got(w.resume(approved))(w)
	got(w.admin.CancelRun(w.ctx, contracts.CancelInput{ID: run}))(w)
	got(w.admin.RevokeGrant(w.ctx, granting.ID))(w)
	got(w.admin.ReleaseLegalHold(w.ctx, hold.ID))(w)
	got(w.admin.Erase(w.ctx, about(markedPerson)))(w)

	restored := w.restoreErased(backup, w.needles()...)
	w.same(restored.Erased.Ended, inOrder(pending.ID, approved.ID, run))
	w.same([]any{w.held(contracts.HeldRequests), len(restored.Held[contracts.HeldRequests])}, []any{[]string{other.ID}, 1})
	for _, r := range []*contracts.Request{pending, approved, inRun} {
		w.is(failure(w.resume(r)), client.ErrGone)
	}
	w.is(failure(w.reviewer.Decide(w.ctx, approval(pending))), client.ErrGone)
	w.same(got(w.agent.Get(w.ctx, neighbour.ID))(w).Title, "About Bob")
	w.same(got(w.resume(neighbour))(w).Outcome, contracts.StateCancelled)
	w.same(w.granted(deploy), false)
	w.lacks(strings.Join(w.export(), ""), `approval.cancelled","subject"`, `approval.voided","subject"`)
	w.lacksMarks("an answer", w.everythingShown(markedWork{run: run}))
	w.confirm(contracts.HeldRequests, other.ID)
	w.same(got(w.resume(w.approve(other)))(w).Outcome, contracts.StateApproved)
}

func TestARestoreErasesWhatWasRetiredBeforeTheErasure(t *testing.T) {
	w := newDesk(t, "")
	retired, held, ofBob := w.cancelledAbout(markedPerson), w.cancelledAbout(markedPerson), w.cancelledAbout("bob")
	w.cancelledAbout("cy " + private)
	unfinished := w.open(contracts.OpenInput{Title: private, DataSubject: markedPerson})
	in := privateDraft("bot", "retired")
	in.DataSubject = markedPerson
	filed := w.file(in)
	backup := w.backUp()

	w.decide(filed, contracts.Reject)
	w.settles(filed.ID, "rejected")
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: unfinished.ID}))(w)
	got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{ID: held, Reason: "Case 7"}))(w)
	w.host.Close()
	w.retireAll()
	listed := w.cancelledAbout(markedPerson)
	w.same(idsOfErased(got(w.admin.Erase(w.ctx, about(markedPerson)))(w).Records), []string{listed})
	w.same(got(w.admin.Erase(w.ctx, about("cy "+private)))(w).Records, "[]")

	w.same(w.restoreErased(backup, private).Erased.Unlisted, 5)
	for id, erased := range map[string]bool{retired: true, unfinished.ID: true, filed.ApprovalID: true, held: false, ofBob: false} {
		w.same([]any{id, !got(w.admin.Get(w.ctx, id))(w).ErasedAt.IsZero()}, []any{id, erased})
	}
}

func TestARestoreLeavesWhatWasCreatedAfterAnErasure(t *testing.T) {
	w := newWorld(t)
	first, backup, file := w.cancelledAbout("ann"), w.backUp(), w.cfg.Dir.Erasures()
	w.clock.Advance(time.Second)
	got(w.admin.Erase(w.ctx, about("ann")))(w)
	w.restore(backup) // Somebody forgets the file, and the server goes on.
	w.readmit()
	w.clock.Advance(time.Second)
	later := w.cancelledAbout("ann")
	backup = w.backUp()
	w.stop()

	w.cfg.Dir = datadir.Dir(w.TempDir())
	got(maintenance.Restore(w.ctx, maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock, Erasures: file}, bytes.NewReader(backup), quietly))(w)
	w.system, w.tokens["admin"] = w.start(w.cfg), got(w.cfg.Dir.Token("admin"))(w)
	w.admin = w.overNATS("admin")
	w.same([]string{got(w.admin.Get(w.ctx, first))(w).DataSubject, got(w.admin.Get(w.ctx, later))(w).DataSubject}, []string{"", "ann"})
}

func TestARestoreErasesEveryKindOfDraftAgain(t *testing.T) {
	for _, taken := range []string{"before the drafts", "after the drafts", "after the erasure"} {
		t.Run(taken, func(t *testing.T) {
			w, backups := newDesk(t, erasablePlatforms), map[string][]byte{}
			backups["before the drafts"] = w.backUp()
			w.privateHistory()
			backups["after the drafts"] = w.backUp()
			w.eraseAll(contracts.EraseInput{Counterparty: erasableName})
			backups["after the erasure"] = w.backUp()

			w.host.Close()
			if taken == "after the erasure" { // Such a backup needs no file.
				w.restore(backups[taken])
				w.same(w.filesWith(private), []string{})
				w.readmit()
			}
			w.restoreErased(backups[taken], private)
			w.host = w.overNATS("host")
			if taken != "before the drafts" {
				w.showsNoPrivateDraft()
			}
			for _, key := range []string{"first", "second", "rejected"} {
				w.is(failure(w.agent.File(w.ctx, privateDraft("files", key))), client.ErrGone)
			}
			w.is(failure(w.agent.Signal(w.ctx, privateSignal())), client.ErrGone)
			w.is(failure(w.host.GetCounterparty(w.ctx, erasableName)), client.ErrNotFound)
		})
	}
}

func TestARestoreAbandonsTheErasedDraftsThatItsBackupHasUnfinished(t *testing.T) {
	w := newDesk(t, "")
	on := func(channel string) contracts.FileInput {
		in := privateDraft("bot", channel)
		in.Destination.Channel = channel + private
		return in
	}
	signal := privateSignal()
	signal.Destination.Platform = "bot"
	revocable := []string{
		got(w.agent.Signal(w.ctx, signal))(w).ID, w.file(on("drafted")).ID, w.release(on("approved")), w.claim(w.release(on("claimed"))).ID,
	}
	sending, other := w.begun(on("sending")), w.release(draft(byBot, "Other work"))
	backup := w.backUp()
	for _, id := range revocable {
		w.revoke(id, "Asked to be forgotten.")
	}
	got(w.host.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: sending.ID, Token: sending.Token, Evidence: "Refused."}))(w)
	w.eventually("the withdrawal has arrived", func() bool { return w.state(w.obligation(revocable[1]).ApprovalID).Resolved() })
	w.eraseAll(contracts.EraseInput{Counterparty: erasableName})

	w.host.Close()
	w.same(w.restoreErased(backup, private).Erased.Ended, inOrder(append(revocable, sending.ID)...))
	w.host = w.overNATS("host")
	w.same(w.held(contracts.HeldDrafts), []string{other})
	for _, id := range append(revocable[1:], sending.ID) {
		w.same(w.obligation(id).ClosedReason, contracts.ClosedAbandoned)
		w.is(failure(w.host.Claim(w.ctx, contracts.ClaimInput{ID: id, Key: "mine"})), client.ErrGone)
	}
	w.same(got(w.reviewer.Queue(w.ctx, contracts.QueueInput{}))(w).Items, "[]")
	next := on("approved")
	next.Key = "next"
	w.same(warnings(w.file(next)), "[unknown_delivery]")
	w.confirm(contracts.HeldDrafts, other)
	w.claim(other)
}

func TestARestoreEndsAnErasedLineageAndFreesItsTask(t *testing.T) {
	for _, state := range []string{"absent", "waiting", "blocked"} {
		t.Run(state, func(t *testing.T) {
			w, backups := newPlanning(t), map[string][]byte{}
			backups["absent"] = w.backUp()
			got(w.host.StartLineage(w.ctx, markedStart()))(w)
			backups["waiting"] = w.backUp()
			l, _, spent := w.blockedMarkedLineage()
			backups["blocked"] = w.backUp()
			w.reconcileMarked(l)
			got(w.admin.Erase(w.ctx, about("marked person")))(w)

			w.host.Close()
			w.restoreErased(backups[state], "marked")
			w.host = w.overNATS("host")
			w.is(failure(w.host.StartLineage(w.ctx, markedStart())), client.ErrGone)
			w.is(failure(w.host.Dispatch(w.ctx, spent)), client.ErrGone)
			w.same(got(w.reviewer.Queue(w.ctx, contracts.QueueInput{}))(w).Items, "[]")
			w.same(w.begin("marked-task", "1").Authority.Committed, map[string]string{"absent": "0", "waiting": "0", "blocked": "11"}[state])
		})
	}
}

func TestABudgetDoesNotWaitForATopUpThatARestoreHasErased(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", WaitMS: noWait})
	w.status(w.call("a", 7), http.StatusPaymentRequired)
	r, backup := w.question(), w.backUp()
	w.decide(r, contracts.Approve)
	got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: r.ID}))(w)
	w.restoreErased(backup)
	w.same(w.preview(contracts.EraseInput{ID: r.ID}).Unfinished, "[]")
}

func TestARestoreRefusesAWrongFileOfErasuresAndSurvivesAnInterruption(t *testing.T) {
	w, stranger := newWorld(t), startWorld(t)
	var backup []byte
	var lines []string
	for _, w := range []*world{stranger, w} {
		w.cancelledAbout(markedPerson)
		backup = w.backUp()
		got(w.admin.Erase(w.ctx, about(markedPerson)))(w)
		lines = append(lines, string(got(os.ReadFile(w.cfg.Dir.Erasures()))(w)))
	}
	w.stop()
	foreign, own := lines[0], lines[1]
	w.cfg.Dir = datadir.Dir(filepath.Join(t.TempDir(), "new"))
	restore := func(ctx context.Context, text string, progress maintenance.Progress) (*maintenance.Restored, error) {
		cfg := maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock, Erasures: filepath.Join(t.TempDir(), "copy")}
		w.must(os.WriteFile(cfg.Erasures, []byte(text), 0o600))
		return maintenance.Restore(ctx, cfg, bytes.NewReader(backup), progress)
	}
	for text, problem := range map[string]string{"": "no whole erasure", foreign: "another server", own + "{}\n": "line 2 is not an erasure"} {
		w.contains(fmt.Sprint(failure(restore(w.ctx, text, quietly))), problem)
		w.is(failure(os.Stat(string(w.cfg.Dir))), os.ErrNotExist)
	}

	ctx, interrupt := context.WithCancel(w.ctx)
	defer interrupt()
	w.is(failure(restore(ctx, own, func(done, total uint64) {
		if done > total*3/4 {
			interrupt()
		}
	})), context.Canceled)
	w.contains(fmt.Sprint(failure(services.Start(w.ctx, w.cfg))), "restore again")
	w.must(os.MkdirAll(string(w.cfg.Dir.Compacting()), 0o700)) // A kill would leave the temporary store.
	w.must(os.WriteFile(filepath.Join(string(w.cfg.Dir.Compacting()), "left"), []byte(marker), 0o600))

	joined := "\ufeff" + strings.ReplaceAll(own+"\n"+foreign+own, "\n", "\r\n") + own[:40]
	w.same(*got(restore(w.ctx, joined, quietly))(w).Erased, maintenance.Erased{Erasures: 1, Foreign: 1, TornLine: 5})
	w.same(w.filesWith(marker), []string{})
	w.same(string(got(os.ReadFile(w.cfg.Dir.Erasures()))(w)), own)
}

func TestASalvageErasesAgainWhatALostWriteHadErased(t *testing.T) {
	w := newWorld(t)
	id := w.cancelledAbout(markedPerson)
	e := got(w.admin.Erase(w.ctx, about(markedPerson)))(w)
	w.relaysCaughtUp()
	w.stop()
	w.lose("KV_*approval", e.ID)
	w.salvage()
	w.same(w.filesWith(marker), []string{})
	w.same(got(w.admin.Get(w.ctx, id))(w).ErasedAt, e.At)
	w.sameJSON(got(w.admin.ListErasures(w.ctx, contracts.ListErasuresInput{}))(w).Items, []any{e})
}

func TestOneUnfinishedRecordAmongSeveralPagesStopsAnErasure(t *testing.T) {
	w := newPeople(t)
	oldest := w.open(contracts.OpenInput{DataSubject: "ann"})
	w.denyMany(work.MatchesAtOnce + 10)
	w.same(w.is(failure(w.admin.Erase(w.ctx, about("ann"))), client.ErrWrongState).RecordID, oldest.ID)
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: oldest.ID}))(w)
	backup := w.backUp()
	w.clock.Advance(time.Second)
	w.same(got(w.admin.Erase(w.ctx, about("ann")))(w).Remaining, 111)

	w.restoreErased(backup) // The erasure was not finished, and the restore does not finish it.
	left := idsOfErased(w.preview(about("ann")).Records)
	w.same([]any{len(left), slices.Contains(left, oldest.ID)}, "[111 true]")
}
