package systemtest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/record"
)

// summarize opens and finishes enough requests that all earlier writes are in a file of summaries.
func (w *world) summarize() {
	w.Helper()
	var all errgroup.Group
	all.SetLimit(16)
	for range 2100 {
		all.Go(func() error {
			r, err := w.admin.Open(w.ctx, contracts.OpenInput{Title: "Filler"})
			if err == nil {
				_, err = w.admin.Cancel(w.ctx, contracts.CancelInput{ID: r.ID})
			}
			return err
		})
	}
	w.must(all.Wait())
	w.eventually("the file is saved", func() bool { return w.cfg.Dir.Summaries("approval").Read(0) != nil })
}

func TestAStartFromSummariesKeepsListsCapacityAndDeadlines(t *testing.T) {
	w := newWorld(t)
	host := w.overNATS("host")
	for _, session := range []string{"a", "b"} {
		run := got(host.StartRun(w.ctx, contracts.StartRunInput{Session: session}))(w)
		for _, branch := range []string{"pending", "queued"} {
			got(host.Open(w.ctx, contracts.OpenInput{Title: "In a run", RunID: run.ID, Branch: branch}))(w)
		}
	}
	soon := w.open(contracts.OpenInput{Title: "Soon", TimeoutMS: 60_000})
	w.open(contracts.OpenInput{Title: "Urgent REFUND", Priority: "P0", Key: "refund", Role: "finance"})
	w.approve(w.open(contracts.OpenInput{Title: "Half signed", Quorum: 2}))
	w.approve(w.open(contracts.OpenInput{Title: "Done"}))
	w.summarize()
	answers := func() (all []any) {
		for _, in := range []contracts.QueueInput{{}, {Mine: true}, {Search: "refund"}, {About: "requests"}} {
			all = append(all, got(w.reviewer.Queue(w.ctx, in))(w))
		}
		for _, in := range []contracts.ListInput{{}, {State: contracts.StateQueued}, {State: contracts.StateApproved}, {Key: "refund"}, {Role: "finance"}} {
			all = append(all, got(w.admin.List(w.ctx, in))(w))
		}
		return append(all, got(w.agent.List(w.ctx, contracts.ListInput{}))(w), got(w.admin.ListRuns(w.ctx, contracts.ListRunsInput{}))(w))
	}
	file := filepath.Join(string(w.cfg.Dir.Summaries("approval")), "0")
	before, saved := answers(), got(os.Stat(file))(w)
	w.cfg.MaxPendingApprovals, w.cfg.MaxSessions = 5, 2
	w.restart(0)
	w.sameJSON(answers(), before)
	w.is(failure(w.admin.Open(w.ctx, contracts.OpenInput{Title: "A sixth"})), contracts.CapacityExceeded)

	writes := w.writes()
	w.restart(time.Minute)
	w.same(w.writes(), writes+1) // before any call
	w.same(w.state(soon.ID), contracts.StateExpired)
	w.is(failure(w.admin.StartRun(w.ctx, contracts.StartRunInput{Session: "c"})), contracts.CapacityExceeded)
	got(w.admin.Open(w.ctx, contracts.OpenInput{Title: "A fifth"}))(w)
	w.same(got(os.Stat(file))(w).ModTime(), saved.ModTime()) // a replay would have written it again
}

func TestAResumeThatTheDiskLostUnderItsSummaryIsNotRepeated(t *testing.T) {
	w := newWorld(t)
	r := w.approve(w.open(contracts.OpenInput{}))
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "first"}))(w)
	w.summarize()
	w.stop()
	block := got(filepath.Glob(filepath.Join(w.cfg.Dir.Store(), "*/streams/KV_countersign_approval/msgs/1.blk")))(w)[0]
	data := got(os.ReadFile(block))(w)
	data[bytes.Index(data, []byte(record.Sum([]byte("first"))))] ^= 1
	w.must(os.WriteFile(block, data, 0o600))

	w.contains(fmt.Sprint(failure(services.Start(w.ctx, w.cfg))), "countersign_approval", "countersign restore")
}
