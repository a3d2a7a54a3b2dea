package systemtest

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/maintenance"
)

func quietly(uint64, uint64) {}

func (w *world) backUp() []byte {
	w.Helper()
	var backup bytes.Buffer
	got(maintenance.Backup(w.ctx, maintenance.Config{Dir: w.cfg.Dir}, &backup, quietly))(w)
	return backup.Bytes()
}

// restore moves the world to a new folder. Afterwards, only an admin is connected.
func (w *world) restore(backup []byte) *maintenance.Restored {
	w.Helper()
	w.stop()
	w.cfg.Dir = datadir.Dir(w.TempDir())
	return w.restoreHere(backup)
}

// restoreHere restores a stopped world into its current folder, and starts it.
func (w *world) restoreHere(backup []byte) *maintenance.Restored {
	w.Helper()
	restored := got(maintenance.Restore(w.ctx, maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock}, bytes.NewReader(backup), quietly))(w)
	w.system, w.tokens[restored.Admin] = w.start(w.cfg), got(w.cfg.Dir.Token(restored.Admin))(w)
	w.admin = w.overNATS(restored.Admin)
	return restored
}

func (w *world) confirm(kind contracts.HoldKind, ids ...string) {
	w.Helper()
	for _, id := range ids {
		got(w.admin.Confirm(w.ctx, kind, id))(w)
	}
}

func (w *world) readmit() {
	w.Helper()
	w.confirm(contracts.HeldPrincipals, "agent", "host", "reviewer")
	w.agent, w.reviewer = w.overNATS("agent"), w.overNATS("reviewer")
}

func (w *world) held(kind contracts.HoldKind) (ids []string) {
	w.Helper()
	for in, more := (contracts.ListHeldInput{Limit: 2}), true; more; more = in.Cursor != "" {
		page := got(w.admin.ListHeld(w.ctx, kind, in))(w)
		for _, hold := range page.Items {
			ids = append(ids, hold.ID)
		}
		in.Cursor = page.Next
	}
	return ids
}

func (w *world) onHold(err error) {
	w.Helper()
	w.contains(w.is(err, client.ErrWrongState).Detail, "on hold")
}

func TestARestoreHoldsEveryTokenButANewOneOfAdmins(t *testing.T) {
	w := newWorld(t)
	link, old := w.link(0), w.tokens["admin"]
	backup := w.backUp()
	got(w.admin.RevokePrincipal(w.ctx, "reviewer"))(w)
	w.restore(backup)
	w.same(w.held(contracts.HeldPrincipals), "[agent host reviewer]")
	w.call("reviewer", "GET /v1/whoami", "").expect(401, "on hold")
	w.visitor().visit("POST /login", "code", link.Code).expect(401)
	for _, token := range []string{w.tokens["reviewer"], old} {
		w.is(failure(client.Connect(w.ctx, w.system.Endpoints.NATS, token)), client.ErrUnauthenticated)
	}

	got(w.admin.RevokePrincipal(w.ctx, "reviewer"))(w)
	w.tokens["host"] = got(w.admin.RotateToken(w.ctx, "host"))(w).Token
	w.confirm(contracts.HeldPrincipals, "agent", "agent", "reviewer")
	w.same(w.held(contracts.HeldPrincipals), "[host]")
	w.call("reviewer", "GET /v1/whoami", "").expect(401)
	w.call("host", "GET /v1/whoami", "").expect(401, "on hold")
	w.call("agent", "POST /v1/held/principals/host/confirm", "").expect(403)

	got(w.add("second", contracts.Admin).RevokePrincipal(w.ctx, "admin"))(w)
	w.contains(w.restore(w.backUp()).Admin, "admin-")
	w.same(w.held(contracts.HeldPrincipals), "[agent host second]")
}

func TestARestoredApprovalIsNotReleasedAgainUntilItIsConfirmed(t *testing.T) {
	w := newWorld(t)
	resume := func(r *contracts.Request) error {
		return failure(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: fmt.Sprint(w.cfg.Dir)}))
	}
	done, approved := w.approve(w.open(contracts.OpenInput{})), w.approve(w.open(contracts.OpenInput{Content: large("a")}))
	w.must(resume(done))
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	pending, due := w.open(contracts.OpenInput{RunID: run.ID, Key: "k"}), w.open(contracts.OpenInput{TimeoutMS: minuteMS})
	before, backup := w.events(), w.backUp()
	w.must(resume(approved))

	w.clock.Advance(time.Minute)
	w.same(len(w.restore(backup).Held[contracts.HeldRequests]), 3)
	w.readmit()
	w.sameJSON(w.events()[:len(before)], before)
	w.same([]any{w.state(due.ID), len(w.held(contracts.HeldRequests))}, "[expired 2]")
	w.same(w.open(contracts.OpenInput{RunID: run.ID, Key: "k"}).ID, pending.ID)
	w.is(resume(done), client.ErrAlreadyResumed)
	w.restart(0)
	w.onHold(resume(approved))
	w.onHold(failure(w.reviewer.Decide(w.ctx, approval(pending))))
	page := w.signedIn("admin").visit("GET /requests/"+pending.ID).expect(200, "On hold", "until an admin ends its hold", `id="reject"`)
	w.lacks(page.body, `id="approve"`)

	w.is(failure(w.admin.Confirm(w.ctx, contracts.HeldRequests, pending.ID)), client.ErrNotFound) // its run is what is held
	w.confirm(contracts.HeldRequests, strings.ToLower(run.ID), approved.ID)
	w.must(resume(w.approve(pending)))
	w.same(string(got(w.agent.Await(w.ctx, approved.ID))(w).Content), string(large("a")))
}

func TestARestoredDraftIsNotSentAgainUntilItIsConfirmed(t *testing.T) {
	w := newDesk(t, "")
	w.settles(w.release(draftFor("Sent", byHook, "sent")), "sent delivered")
	w.mail.Down()
	left := w.release(draft(byMail, "left after the backup"))
	timed, waiting := w.file(w.timed("Timed", "timed", minDelay)), w.file(draft(bySlack, "waiting"))
	claim := w.claim(w.release(draft(byBot, "claimed")))
	backup := w.backUp()
	w.mail.Up()
	w.mail.Await(1)

	w.same(len(w.restore(backup).Held[contracts.HeldDrafts]), 4)
	w.readmit()
	w.decide(waiting, contracts.Approve)
	w.onHold(failure(w.overNATS("host").Begin(w.ctx, claim)))
	w.clock.Advance(2 * minDelay)
	for _, to := range []contracts.Destination{{Platform: "mail", Channel: "other@example.com"}, {Platform: "slack", Channel: "C0OTHER"}} {
		w.settles(w.release(draftFor("Other", to, "new")), "sent delivered") // the workers have looked
	}
	w.expectTexts(w.mail.Received(), "left after the backup", "new")
	w.expectTexts(w.slack.Received(), "new")
	w.same([]any{w.obligation(timed.ID).State, w.obligation(timed.ID).Held, w.state(timed.ApprovalID)}, "[drafted true pending]")

	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: left, Evidence: "it has left"}))(w)
	w.confirm(contracts.HeldDrafts, w.held(contracts.HeldDrafts)...)
	w.expectTexts(w.slack.Await(2), "new", "waiting")
	w.expectTexts(w.hook.Await(2), "sent", "timed")
	w.same(len(w.mail.Received()), 2)
}

func TestARestoredDraftIsNeverSaidNotToHaveLeft(t *testing.T) {
	w := newDesk(t, "")
	w.mail.Down()
	in := draft(byMail, "left after the backup")
	in.SendBy = w.clock.Now().Add(time.Minute)
	late, again := w.release(in), w.timed("Timed", "timed", 2*minDelay)
	withdrawn, revoked := w.file(again), w.release(draft(byBot, "claimed after the backup"))
	backup := w.backUp()
	w.mail.Up()
	w.mail.Await(1)

	w.clock.Advance(time.Minute)
	w.restore(backup)
	w.readmit()
	w.hasState(late, "approved") // closed, it would leave the list of holds, and the inbox would offer to file it again
	w.same(len(w.held(contracts.HeldDrafts)), 3)
	w.confirm(contracts.HeldDrafts, late)
	w.settles(late, "closed send_by_passed")
	w.same(len(w.mail.Received()), 1)

	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: revoked, Evidence: "it has left"}))(w)
	w.same(warnings(w.file(draft(byBot, "claimed after the backup"))), "[unknown_delivery]")

	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: withdrawn.ApprovalID}))(w)
	w.settles(withdrawn.ID, "closed cancelled")
	w.contains(w.file(w.timed("Timed", "timed", 2*minDelay)).AutoSendHeld, "warning")
}

func TestARestoredLineageDispatchesNothingUntilItIsConfirmed(t *testing.T) {
	w := newPlanning(t)
	l := w.run(w.begin("task", "2", "3"), "execution_failed", "2")
	in := w.dispatching(l)
	reported := w.run(w.begin("other", "1", "1"), "execution_failed", "1")
	w.restore(w.backUp())
	w.readmit()
	w.host = w.overNATS("host")
	w.onHold(failure(w.host.Dispatch(w.ctx, in)))
	w.confirm(contracts.HeldLineages, l.ID, reported.ID)
	w.same(got(w.host.Dispatch(w.ctx, in))(w).Committed, "5")
	w.must(got(w.host.Explain(w.ctx, l.ID))(w).Verify())
	w.same(got(w.host.Calibration(w.ctx, contracts.CalibrationInput{}))(w).Items[0].Samples, 2)
}

func TestABackupUnderLoadHasAllThatWasAcknowledgedBeforeIt(t *testing.T) {
	w := newWorld(t, bounded(100_000, 1))
	ctx, stop := context.WithCancel(w.ctx)
	var writers sync.WaitGroup
	var acknowledged sync.Map
	for range 16 {
		writers.Go(func() {
			for ctx.Err() == nil { // each change writes a run and a request together
				if run, err := w.agent.StartRun(ctx, contracts.StartRunInput{}); err == nil {
					if r, err := w.agent.Open(ctx, contracts.OpenInput{Title: "?", RunID: run.ID, Content: large(run.ID[20:])}); err == nil {
						acknowledged.Store(r.ID, r.Digest)
					}
				}
			}
		})
	}
	digests := map[any]any{}
	w.eventually("some are stored", func() bool {
		acknowledged.Range(func(id, digest any) bool { digests[id] = digest; return true })
		return len(digests) >= 50
	})
	backup := w.backUp()
	stop()
	writers.Wait()
	w.restore(backup)
	for _, listed := range got(w.admin.List(w.ctx, contracts.ListInput{Limit: 500}))(w).Items {
		w.same(got(w.admin.Get(w.ctx, listed.ID))(w).ComputeDigest(), listed.Digest)
	}
	for id, digest := range digests {
		w.same(got(w.admin.Get(w.ctx, id.(string)))(w).ComputeDigest(), digest)
	}
}

func TestADamagedBackupOrAnUnfinishedRestoreServesNothing(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{})
	w.stop()
	backup := w.backUp() // of a server that does not run
	lines := strings.SplitAfter(string(got(io.ReadAll(got(gzip.NewReader(bytes.NewReader(backup)))(w)))(w)), "\n")
	zipped := func(lines ...string) []byte {
		var out bytes.Buffer
		z := gzip.NewWriter(&out)
		got(io.WriteString(z, strings.Join(lines, "")))(w)
		w.must(z.Close())
		return out.Bytes()
	}
	flipped := bytes.Clone(backup)
	flipped[len(flipped)-6] ^= 1
	target := maintenance.Config{Dir: datadir.Dir(t.TempDir())}
	restore := func(ctx context.Context, cfg maintenance.Config, file []byte, progress maintenance.Progress) string {
		return fmt.Sprint(failure(maintenance.Restore(ctx, cfg, bytes.NewReader(file), progress)))
	}
	for cause, files := range map[string][][]byte{
		"not a backup": {nil, []byte("text"), zipped("{}\n")},
		"damaged":      {backup[:len(backup)-4], backup[:len(backup)/2], flipped, zipped(lines[:len(lines)-2]...), zipped(append(lines, lines[1])...)},
		"newer format": {zipped(strings.Replace(lines[0], `backup":1`, `backup":2`, 1))},
	} {
		for _, file := range files {
			w.contains(restore(w.ctx, target, file, quietly), cause)
		}
	}
	w.same(len(got(os.ReadDir(string(target.Dir)))(w)), 0)
	w.contains(restore(w.ctx, maintenance.Config{Dir: w.cfg.Dir}, backup, quietly), "not empty")

	ctx, interrupt := context.WithCancel(w.ctx)
	w.contains(restore(ctx, target, backup, func(done, total uint64) {
		if done == total {
			interrupt()
		}
	}), "canceled")
	interrupt()
	w.cfg.Dir = target.Dir
	w.contains(fmt.Sprint(failure(services.Start(w.ctx, w.cfg))), "has not finished")
	w.same(restore(w.ctx, target, backup, quietly), "<nil>")
	w.system, w.tokens["admin"] = w.start(w.cfg), got(target.Dir.Token("admin"))(w)
	w.same(got(w.overNATS("admin").Get(w.ctx, r.ID))(w).State, "pending")
}

func TestAStoreThatIsMissingOrHasFallenBackRefusesToStart(t *testing.T) {
	w := newWorld(t)
	store, earlier := w.cfg.Dir.Store(), t.TempDir()
	w.stop()
	w.must(os.CopyFS(earlier, os.DirFS(store)))
	backup := w.backUp()
	w.restart(0)
	w.open(contracts.OpenInput{})
	w.stop()
	refused := func(cause string) {
		w.Helper()
		w.contains(fmt.Sprint(failure(services.Start(w.ctx, w.cfg))), cause, "countersign restore", "countersign salvage")
	}
	putBack := func() {
		w.must(os.RemoveAll(store))
		w.must(os.CopyFS(store, os.DirFS(earlier)))
	}
	putBack()
	refused("countersign_approval is damaged: write 2 is lost, so the stream has fallen back in time")
	w.must(os.RemoveAll(store))
	refused("countersign_identity is missing")
	refused("To start afresh on an empty store, remove " + w.cfg.Dir.Marks())

	w.clock.Advance(time.Hour)
	got(maintenance.Restore(w.ctx, maintenance.Config{Dir: w.cfg.Dir, Clock: w.clock}, bytes.NewReader(backup), quietly))(w)
	w.must(w.start(w.cfg).Stop())
	putBack()
	refused("from before the restore")
}
