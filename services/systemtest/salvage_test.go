package systemtest

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/packed"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/maintenance"
)

// editWrites calls edit with each write in the first block of the streams that match the pattern, and
// stores what it changes.
func (w *world) editWrites(streams string, edit func(write []byte)) {
	for _, file := range got(filepath.Glob(filepath.Join(w.cfg.Dir.Store(), "COUNTERSIGN/streams", streams, "msgs/1.blk")))(w) {
		block := got(os.ReadFile(file))(w)
		for rest := block; len(rest) > 0; {
			length := binary.LittleEndian.Uint32(rest) &^ (1 << 31)
			edit(rest[:length])
			rest = rest[length:]
		}
		w.must(os.WriteFile(file, block, 0o600))
	}
}

// lose damages each write of a stream that contains all of the texts.
func (w *world) lose(stream string, texts ...string) {
	w.Helper()
	lost := 0
	w.editWrites(stream, func(write []byte) {
		_, value, _ := bytes.Cut(write[:len(write)-8], []byte("\r\n\r\n")) // It follows the headers, and precedes a checksum.
		unpacked, _ := packed.Unpack(value)
		whole := slices.Concat(write, unpacked)
		if !slices.ContainsFunc(texts, func(text string) bool { return !bytes.Contains(whole, []byte(text)) }) {
			write[len(write)-12] = 0xff
			lost++
		}
	})
	w.same(lost > 0, true)
}

// fingerprint returns a hash of the names and contents of everything in the data folder.
func (w *world) fingerprint() string {
	var all []byte
	w.must(filepath.WalkDir(string(w.cfg.Dir), func(path string, entry fs.DirEntry, err error) error {
		if all = append(all, path...); err == nil && !entry.IsDir() {
			all = append(all, got(os.ReadFile(path))(w)...)
		}
		return err
	}))
	return record.Sum(all)
}

func (w *world) check() *maintenance.Report {
	w.Helper()
	return got(maintenance.Check(w.ctx, w.cfg.Dir))(w)
}

func (w *world) isWhole() {
	w.Helper()
	if report := w.check(); !report.Whole {
		w.Fatalf("the store is not whole: %+v", report)
	}
}

// salvage moves a stopped world to a new folder, and starts it. Afterwards, only an admin is connected.
func (w *world) salvage() *maintenance.Report {
	w.Helper()
	before, to := w.fingerprint(), datadir.Dir(w.TempDir())
	checked := w.check()
	salvaged := got(maintenance.Salvage(w.ctx, w.cfg.Dir, maintenance.Config{Dir: to, Clock: w.clock}, quietly))(w)
	w.sameJSON(salvaged.Found, checked)
	w.same(w.fingerprint(), before)
	w.cfg.Dir = to
	w.isWhole()
	w.system, w.tokens["admin"] = w.start(w.cfg), got(to.Token(salvaged.Restored.Admin))(w)
	w.admin = w.overNATS("admin")
	return checked
}

// history is what a store with every kind of record has released.
type history struct {
	requests, resumed, drafts []string
	proofs                    []string
	filings                   []contracts.FileInput // of the drafts that were sent
	begun                     []contracts.TokenInput
	dispatched                []contracts.DispatchInput
}

func (w *desk) makeHistory() (h history) {
	resume := func(r *contracts.Request) {
		got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: w.approve(r).ID, Key: "first"}))(w)
		h.resumed = append(h.resumed, r.ID)
	}
	plans := setUpPlanning(w.world)
	total := contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: "10", Catalogue: "models"}
	total.Total.Amount, total.Total.Per = "1000", contracts.PerDay
	got(w.admin.PutBudget(w.ctx, total))(w)
	for n := range 3 {
		name := fmt.Sprint("n", n)
		resume(w.open(contracts.OpenInput{Key: name, Content: large(name)}))
		run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
		resume(w.open(contracts.OpenInput{RunID: run.ID}))
		resume(w.open(contracts.OpenInput{RunID: run.ID}))
		if n == 0 {
			h.requests = append(h.requests, w.open(contracts.OpenInput{RunID: run.ID}).ID)
		} else {
			got(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: run.ID, Outcome: contracts.RunCompleted}))(w)
		}

		in := draft(byHook, strings.Repeat(name+" ", 1+200*n)+"end")
		in.Key = name
		h.filings, h.drafts = append(h.filings, in), append(h.drafts, w.settles(w.release(in), "sent delivered").ID)
		claim := w.claim(w.release(draft(byBot, name)))
		got(w.host.Begin(w.ctx, claim))(w)
		got(w.host.Complete(w.ctx, contracts.CompleteInput{ID: claim.ID, Token: claim.Token, Coordinate: name}))(w)
		h.begun, h.drafts = append(h.begun, claim), append(h.drafts, claim.ID)

		l := plans.begin("task", "1")
		dispatch := plans.dispatching(l)
		got(w.host.Dispatch(w.ctx, dispatch))(w)
		got(w.host.Report(w.ctx, contracts.ReportInput{ID: l.ID, Node: "try-1", Outcome: "success"}))(w)
		h.dispatched = append(h.dispatched, dispatch)
	}
	attached := draft(byMail, "attached")
	attached.Attachments = &attachments{{Name: "a.txt", Data: []byte("a")}}
	h.drafts = append(h.drafts, w.file(attached).ID)

	s := openShop(w.world)
	for range 2 {
		r := s.refund("20")
		proof := s.proofOf(r)
		w.must(s.redeem(proof))
		h.resumed, h.proofs = append(h.resumed, r.ID), append(h.proofs, proof)
	}
	got(w.admin.RevokePrincipal(w.ctx, "treasurer"))(w)
	h.requests = append(h.requests, h.resumed...)
	return h
}

// enter confirms a principal and connects as it. It adds the principal again if its record is lost.
func (w *world) enter(name string, kind contracts.Kind) *client.Client {
	w.Helper()
	if _, err := w.admin.Confirm(w.ctx, contracts.HeldPrincipals, name); errors.Is(err, client.ErrNotFound) {
		return w.add(name, kind)
	}
	w.tokens[name] = got(w.admin.RotateToken(w.ctx, name))(w).Token
	return w.overNATS(name)
}

// declined checks that a call failed because of a rule, and not because the service could not answer.
func (w *world) declined(err error) {
	w.Helper()
	if problem, ok := errors.AsType[*contracts.Problem](err); !ok || problem.Code == contracts.Unavailable {
		w.Fatalf("got %v, want a refusal", err)
	}
}

func (w *desk) releasesNothingAgain(h history) {
	w.call("treasurer", "GET /v1/whoami", "").expect(401)
	w.agent, w.host = w.enter("agent", contracts.Agent), w.enter("host", contracts.Host)
	w.reviewer = w.enter("reviewer", contracts.Operator)
	w.enter("payments", contracts.Agent)
	for _, id := range h.resumed {
		if out, err := w.agent.Resume(w.ctx, contracts.ResumeInput{ID: id, Key: "second"}); err != nil {
			w.declined(err)
		} else if out.Outcome == contracts.StateApproved {
			w.Fatalf("request %s was released again", id)
		}
	}
	for _, proof := range h.proofs {
		w.declined(shop{w.world}.redeem(proof))
	}
	for _, claim := range h.begun {
		w.declined(failure(w.host.Begin(w.ctx, claim)))
		w.declined(failure(w.host.Claim(w.ctx, contracts.ClaimInput{ID: claim.ID, Key: "second"})))
	}
	for _, in := range h.dispatched {
		in.Key = "second"
		w.declined(failure(w.host.Dispatch(w.ctx, in)))
		w.declined(failure(w.host.Permit(w.ctx, in.ID)))
	}
	for _, in := range h.filings {
		if f, err := w.agent.File(w.ctx, in); err != nil {
			w.declined(err)
		} else if f.State == contracts.ObligationDrafted && !f.Held {
			w.same(w.state(f.ApprovalID), contracts.StatePending) // and not approved by the old decision
		}
	}
}

// reads checks that each record either can be read, or is gone.
func (w *desk) reads(h history) {
	var errs []error
	for _, id := range h.requests {
		errs = append(errs, failure(w.admin.Get(w.ctx, id)))
	}
	listed := w.obligations(contracts.ListObligationsInput{})
	for _, id := range h.drafts {
		_, err := w.admin.GetObligation(w.ctx, id)
		w.same(slices.ContainsFunc(listed, func(o contracts.Obligation) bool { return o.ID == id }), err == nil)
		errs = append(errs, err)
	}
	for _, in := range h.dispatched {
		errs = append(errs, failure(w.admin.Explain(w.ctx, in.ID)))
	}
	for _, err := range errs {
		if err != nil {
			w.is(err, client.ErrNotFound)
		}
	}
	got(w.admin.List(w.ctx, contracts.ListInput{}))(w)
}

// taskIsNotStuck checks that the task is free, or is held by a lineage that an admin can cancel.
func (w *desk) taskIsNotStuck() {
	_, err := w.host.StartLineage(w.ctx, starting("task", costing("again", "1")))
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.WrongState {
		w.same(got(w.admin.GetLineage(w.ctx, problem.RecordID))(w).State, contracts.LineageActive)
	} else if err != nil {
		w.declined(err) // its budget or its catalogue is lost
	}
}

func TestASalvagedStoreWorksAndReleasesNothingAgain(t *testing.T) {
	w := newDesk(t, "")
	h := w.makeHistory()
	w.stop()
	w.isWhole()
	whole, sent := w.cfg.Dir, len(w.hook.Received())

	const approval, delivery, replanner = "KV_countersign_approval", "KV_countersign_delivery", "KV_countersign_replanner"
	damages := []func(){
		func() { // the newest revisions
			w.lose(approval, record.Sum([]byte("first")))
			w.lose(approval, string(contracts.EventRedeemed))
			w.lose(delivery, `"obligation":{`, `"token":"`)
			w.lose(replanner, `"spent":{`)
			w.lose(replanner, `"task":{`, `"account":{"task.`)
			w.lose(replanner, `"page":{`)
			w.lose("KV_countersign_identity", "treasurer", "revoked_at")
		},
		func() { // whole records, and the other half of each batch
			w.lose(approval, `"state":{"run":{`)
			w.lose(delivery, `rec.filing.`)
			w.lose(delivery, h.drafts[0])
			w.lose(replanner, `"lineage":{`, `"state":"completed"`)
		},
		func() { w.lose("KV_*_bodies", "$KV"); w.lose("KV_*", ".meta") },
	}
	for seed := range uint64(salvageSeeds) {
		damages = append(damages, func() {
			random := rand.New(rand.NewPCG(seed, 17))
			w.editWrites("KV_*", func(write []byte) {
				if random.IntN(10) <= int(seed%4) {
					write[random.IntN(len(write))] ^= 1 << random.IntN(8)
				}
			})
		})
	}
	for n, damage := range damages {
		t.Log("damage", n)
		w.cfg.Dir = datadir.Dir(t.TempDir())
		w.must(os.CopyFS(string(w.cfg.Dir), os.DirFS(string(whole))))
		damage()
		w.same(w.salvage().NeedsSalvage(), true)
		w.reads(h)
		w.releasesNothingAgain(h)
		w.taskIsNotStuck()
		fresh := draftFor("New", contracts.Destination{Platform: "hook", Channel: "new"}, "new")
		w.settles(w.release(fresh), "sent delivered") // the worker has looked
		sent++
		w.same(len(w.hook.Received()), sent)
		w.backUp()
		got(w.verify(whole, w.export()...))(w)
		w.host.Close()
		w.stop()
		w.isWhole()
	}
}

const salvageSeeds = 4

func TestCheckNamesWhatIsLostAndSalvageKeepsTheRest(t *testing.T) {
	w := newWorld(t)
	lost, big, later := w.approve(w.open(contracts.OpenInput{})), w.open(contracts.OpenInput{Content: large("a")}), w.open(contracts.OpenInput{Key: "k"})
	resume := contracts.ResumeInput{ID: lost.ID, Key: "first"}
	got(w.agent.Resume(w.ctx, resume))(w)
	w.approve(later)
	w.contains(fmt.Sprint(failure(maintenance.Check(w.ctx, w.cfg.Dir))), "stop it first")
	w.stop()
	w.lose("KV_countersign_approval", record.Sum([]byte("first")))
	w.lose("KV_countersign_approval_bodies", "$KV")

	before := w.fingerprint()
	for _, err := range []error{
		failure(services.Start(w.ctx, w.cfg)),
		failure(maintenance.Backup(w.ctx, maintenance.Config{Dir: w.cfg.Dir}, io.Discard, quietly)),
		failure(maintenance.ExportAudit(w.ctx, maintenance.Config{Dir: w.cfg.Dir}, io.Discard, quietly)),
	} {
		w.contains(fmt.Sprint(err), "write 6 is lost from", "1.blk", "Nothing was changed")
	}
	inside := maintenance.Config{Dir: w.cfg.Dir + "/new"}
	w.contains(fmt.Sprint(failure(maintenance.Salvage(w.ctx, w.cfg.Dir, inside, quietly))), "must be outside")

	interrupted, interrupt := context.WithCancel(w.ctx)
	interrupt()
	unfinished := maintenance.Config{Dir: datadir.Dir(t.TempDir())}
	w.contains(fmt.Sprint(failure(maintenance.Salvage(interrupted, w.cfg.Dir, unfinished, quietly))), "canceled")
	w.contains(fmt.Sprint(failure(maintenance.Check(w.ctx, unfinished.Dir))), "has not finished")
	w.same(w.fingerprint(), before)

	report := w.salvage()
	w.same(report.Streams[0].Lost, "[{6 6}]")
	w.contains(fmt.Sprint(report.Records), lost.ID+" its newest revision", big.ID+" revision 4 refers to the lost body")
	w.readmit()
	w.onHold(failure(w.agent.Resume(w.ctx, resume)))
	w.is(failure(w.agent.Get(w.ctx, big.ID)), client.ErrNotFound)
	repeated := w.open(contracts.OpenInput{Key: "k"})
	w.same([]any{repeated.ID, repeated.State}, []any{later.ID, contracts.StateApproved})
}

func TestADamagedOutboxIsRebuiltFromTheRecords(t *testing.T) {
	w := newWorld(t)
	r := w.approve(w.open(contracts.OpenInput{}))
	before := w.events()
	w.stop()
	w.lose("COUNTERSIGN_OUTBOX", r.ID)
	report := w.check()
	w.same([]bool{report.Whole, report.NeedsSalvage()}, "[false false]")
	w.restart(0)
	w.sameJSON(w.events(), before)
	w.same(len(got(filepath.Glob(string(w.cfg.Dir)+"/set-aside/*/COUNTERSIGN/streams/COUNTERSIGN_OUTBOX"))(w)), 1)
}

func TestAnEarlierPositionMissesNothingOfAnOutboxThatLostEvents(t *testing.T) {
	for name, harm := range map[string]func(w *world, folder, id string){
		"a lost write": func(w *world, _, id string) { w.lose(topology.Outbox, id) },
		"no outbox":    func(w *world, folder, _ string) { w.must(os.RemoveAll(folder)) },
		"no blocks":    func(w *world, folder, _ string) { w.must(os.RemoveAll(filepath.Join(folder, "msgs"))) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			r := w.open(contracts.OpenInput{})
			js := w.private()
			for range 1500 { // which makes the outbox longer than one batch of skipped numbers
				got(js.Publish(w.ctx, topology.WorkPrefix+"nobody.nothing", nil))(w)
			}
			w.appendEvents(1)
			position := got(w.private().Stream(w.ctx, topology.Outbox))(w).CachedInfo().State.LastSeq
			w.stop()
			harm(w, filepath.Join(w.cfg.Dir.Store(), topology.PrivateAccount, "streams", topology.Outbox), r.ID)
			w.restart(0)
			w.approve(r)
			w.eventually("the approval follows the position", func() bool {
				approved := jetstream.WithGetMsgSubject(contracts.EventPrefix + "approval.approved.agent")
				_, err := got(w.private().Stream(w.ctx, topology.Outbox))(w).GetMsg(w.ctx, position+1, approved)
				return err == nil
			})
		})
	}
}

func TestAPartOfABatchWithoutItsStagedCopyNeverCounts(t *testing.T) {
	w := newWorld(t)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
	w.stop()
	crashed := datadir.Dir(t.TempDir())
	w.must(os.CopyFS(string(crashed), os.DirFS(string(w.cfg.Dir))))
	w.restart(0)
	r := w.open(contracts.OpenInput{RunID: run.ID})
	w.stop()

	// The earlier store gets the request's write, and not that of its run, which ends the batch.
	var writes [][]byte
	w.editWrites("KV_countersign_approval", func(write []byte) { writes = append(writes, write) })
	part := slices.Concat(writes[:len(writes)-1]...)
	w.contains(string(part), r.ID)
	w.cfg.Dir = crashed
	w.must(os.WriteFile(filepath.Join(crashed.Store(), "COUNTERSIGN/streams/KV_countersign_approval/msgs/1.blk"), part, 0o600))

	w.isWhole()
	w.backUp()
	w.restart(0)
	w.is(failure(w.agent.Get(w.ctx, r.ID)), client.ErrNotFound)
	w.approve(w.open(contracts.OpenInput{RunID: run.ID}))
}

func TestTheSequenceNumbersOfALostAppendAreNotUsedAgain(t *testing.T) {
	w := newWorld(t)
	first := w.open(contracts.OpenInput{})
	lastEvent := func() (msg *jetstream.RawStreamMsg) {
		w.eventually("the event is published", func() bool {
			outbox := got(w.private().Stream(w.ctx, topology.Outbox))(w)
			msg, _ = outbox.GetLastMsgForSubject(w.ctx, contracts.EventPrefix+"approval.requested.agent")
			return msg != nil && strings.Contains(string(msg.Data), first.ID)
		})
		return msg
	}
	seen := lastEvent()
	w.stop()

	// The relay's position, which ends the last append, had not reached the disk, and nor had the index.
	var writes [][]byte
	w.editWrites(topology.Outbox, func(write []byte) { writes = append(writes, write) })
	folder := filepath.Join(w.cfg.Dir.Store(), "COUNTERSIGN/streams", topology.Outbox, "msgs")
	w.must(os.WriteFile(filepath.Join(folder, "1.blk"), slices.Concat(writes[:seen.Sequence]...), 0o600))
	w.must(os.Remove(filepath.Join(folder, "index.db")))

	w.restart(0)
	again := lastEvent()
	w.same([]any{again.Sequence > uint64(len(writes)), string(again.Data)}, []any{true, string(seen.Data)})
	w.eventually("the mirror has it too", func() bool {
		msg, err := got(w.steward().Stream(w.ctx, contracts.EventStream))(w).GetMsg(w.ctx, again.Sequence)
		return err == nil && string(msg.Data) == string(seen.Data)
	})
}

func TestAnExportFromARunningServerFailsIfItFallsShortOfTheMarks(t *testing.T) {
	w := newWorld(t)
	elsewhere := maintenance.Config{Dir: datadir.Dir(t.TempDir()), NATSURL: w.system.Endpoints.NATS}
	w.must(os.WriteFile(elsewhere.Dir.KeysFile(), got(os.ReadFile(w.cfg.Dir.KeysFile()))(w), 0o600))
	w.must(elsewhere.Dir.SaveMark("approval", datadir.Mark{Records: 2}))
	w.contains(fmt.Sprint(failure(maintenance.Backup(w.ctx, elsewhere, io.Discard, quietly))), "fallen back in time")
	w.contains(fmt.Sprint(failure(maintenance.ExportAudit(w.ctx, elsewhere, io.Discard, quietly))), "fallen back in time")
	w.open(contracts.OpenInput{})
	got(maintenance.Backup(w.ctx, elsewhere, io.Discard, quietly))(w)
}
