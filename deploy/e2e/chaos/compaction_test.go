//go:build chaos

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/datadir"
)

// commandLimit bounds a command that reads the whole store. Its purpose is to end a trial that hangs.
const commandLimit = 30 * time.Minute

// compaction is a fault that stops the services, runs the command compact, and starts them again.
type compaction struct {
	window time.Duration // for --older-than, or 0
	moment moment        // when the first attempt is killed, if it has a name
	delay  time.Duration
	losses *rand.Rand // if set, the power is cut with the kill
	repeat bool       // run the command again after the kill, and not the server
}

// moment is a point in a compaction, which has come when a path in the data folder exists.
type moment struct {
	name, path string
	within     time.Duration // the longest delay after it
}

var (
	embeddedMoments = []moment{
		{"while it copies", "compacting/jetstream", 300 * time.Millisecond},
		{"while it commits", "compacting/unwanted-files", 20 * time.Millisecond},
		{"after its commit", "compacted", 2 * time.Millisecond},
		{"while it swaps", "compacted/old", 5 * time.Millisecond},
		{"at its end", "no such file", time.Millisecond},
	}
	clusterMoments = []moment{
		{"while it copies", "compacting/jetstream", 300 * time.Millisecond},
		{"while it commits", "compacting/for-cluster", 100 * time.Millisecond},
		{"after its commit", "compacted", 3 * time.Second},
	}
)

// compactNowAndThen makes the trial's compactions, and returns after the last.
//
// The first half of them retire whatever is finished, so forgetAPerson is the only scenario until then. The embedded
// server's --retention ends with them, and a call of begin follows.
// The others cannot retire a record from after that call, so its history and its events can be checked.
// They come early in the run, because a compaction reads the whole store.
func (tr *trial) compactNowAndThen(operations int, begin func()) {
	random := rand.New(rand.NewPCG(*seed, 1<<63))
	early, gap := tr.earlyCompactions(operations)
	var retiredUntil time.Time
	for i := range tr.compactions {
		c, moments := compaction{repeat: true}, clusterMoments
		if tr.disk != nil {
			moments, c.repeat = embeddedMoments, i == 0 || random.IntN(3) == 0
		}
		if random.IntN(4) > 0 {
			c.moment = pick(random, moments...)
			c.delay = between(random, 0, c.moment.within)
		}
		if tr.disk != nil && (random.IntN(3) > 0 || *onlyPowerCuts) {
			c.losses = rand.New(rand.NewPCG(random.Uint64(), 0))
		}
		if i < early {
			c.window = time.Millisecond
		} else {
			gap = operations >> min(tr.compactions-i+2, 8)
		}
		if !tr.awaitAnswers(gap) {
			return
		}
		tr.withoutOtherFaults(func() {
			if i >= early && random.IntN(2) == 0 {
				c.window = time.Since(retiredUntil) + rig.WaitLimit // The command reads the clock a little later.
			}
			if i == early-1 {
				tr.retention.Store(false)
			}
			tr.whileStopped(func() { tr.compact(c) })
			if i == early-1 {
				retiredUntil = time.Now()
				begin()
			}
		})
	}
}

// earlyCompactions returns the number of compactions that retire whatever is finished, and the operations before each.
func (tr *trial) earlyCompactions(operations int) (n, gap int) {
	return (tr.compactions + 1) / 2, min(max(operations/100, 800), 5000)
}

// whileStopped kills every Countersign process, calls work, and returns when they are ready again. That time does not
// count against any wait.
func (tr *trial) whileStopped(work func()) {
	tr.awaitProcesses()
	began := time.Now()
	tr.stopped.Store(true)
	var undo []func()
	for _, p := range tr.services {
		if start := p.kill(); start != nil {
			undo = append(undo, start)
		}
	}
	for _, p := range tr.services {
		tr.await(p.name+" has ended", p.hasEnded)
	}
	work()
	race(undo...)
	// A service reads its whole bucket after a compaction, which can take longer than other starts.
	for giveUp := time.Now().Add(commandLimit); tr.ctx.Err() == nil && time.Now().Before(giveUp); tr.pass(50 * time.Millisecond) {
		if !slices.ContainsFunc(tr.services, func(p *process) bool { return !p.isReady() }) {
			break
		}
	}
	tr.restarted.Store(new(time.Now()))
	tr.stopped.Store(false)
	tr.awaitProcesses()
	tr.figures.add(stoppedSeconds, "for compactions and exports", int(time.Since(began).Round(time.Second).Seconds()))
}

// compact runs the command, and compares the audit exports around it. The services must be stopped.
func (tr *trial) compact(c compaction) {
	args := []string{"compact"}
	if c.window > 0 {
		args = append(args, fmt.Sprintf("--older-than=%dms", c.window.Milliseconds()))
	}
	if c.window == time.Millisecond { // Otherwise the previous export will do, because the checks read every later record.
		tr.export()
	}
	tr.note("%s", strings.Join(args, " "))
	if c.moment.name != "" {
		tr.interrupt(c, args)
		if !c.repeat {
			return
		}
	}
	var report struct{ Retired, Erased int }
	if tr.command(&report, noSurprise, args...) {
		tr.figures.add(compactionsMade, "completed", 1)
		tr.figures.add(recordsCompacted, "retired", report.Retired)
		tr.figures.add(recordsCompacted, "erased", report.Erased)
		tr.export()
	}
}

// interrupt runs the command, and kills it at the compaction's moment.
func (tr *trial) interrupt(c compaction, args []string) {
	ctx, kill := context.WithTimeout(tr.ctx, commandLimit)
	defer kill()
	go func() {
		defer kill()
		path := filepath.Join(tr.data, c.moment.path)
		for _, err := os.Stat(path); err != nil && ctx.Err() == nil; _, err = os.Stat(path) {
			time.Sleep(200 * time.Microsecond)
		}
		time.Sleep(c.delay)
	}()
	if _, complaint, err := tr.execute(ctx, args); err != nil && ctx.Err() == nil {
		tr.breach(noSurprise, "%s ended by itself (%v): %s", args, err, complaint)
	}
	what := "killed " + c.moment.name
	if c.losses != nil {
		what = "power cut " + c.moment.name
		tr.cutPower(tr.services[0], c.losses)
	}
	tr.note("compact: %s", what)
	tr.figures.add(compactionsMade, what, 1)
}

// execute runs a command on the trial's store. It kills the command when ctx ends.
func (tr *trial) execute(ctx context.Context, args []string) (stdout []byte, stderr string, err error) {
	cmd := rig.Command(tr.t, tr.binary, append(args, "--json", "--data", tr.data)...)
	var out, complaint bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, tr.env...), &out, &complaint
	if err = cmd.Start(); err == nil {
		defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })() // It may have ended.
		err = cmd.Wait()
	}
	return out.Bytes(), complaint.String(), err
}

// command runs a command to its end, and decodes its result. If it fails, the promise is broken and the trial is abandoned.
func (tr *trial) command(result any, p promise, args ...string) (ok bool) {
	ctx, cancel := context.WithTimeout(tr.ctx, commandLimit)
	defer cancel()
	out, complaint, err := tr.execute(ctx, args)
	if err == nil {
		err = json.Unmarshal(out, result)
	}
	if err != nil {
		tr.breach(p, "%s failed (%v): %.3000s", args, err, complaint)
		tr.abandon()
	}
	tr.note("%s: %.300s", args[0], bytes.Join(bytes.Fields(out), nil))
	return err == nil
}

// export writes an audit export, and compares it with the previous one.
func (tr *trial) export() {
	earlier, later := filepath.Join(tr.exports, "earlier.jsonl"), filepath.Join(tr.exports, "later.jsonl")
	first := os.Rename(later, earlier) != nil
	var c struct{ Same, Erased, Retired int }
	if !tr.command(&struct{}{}, auditAgrees, "audit", "export", "--out", later) || first {
		return
	}
	tr.command(&c, auditAgrees, "audit", "compare", earlier, later, "--key", datadir.Dir(tr.data).AuditPublicKeyFile())
	tr.figures.add(eventsCompared, "unchanged", c.Same)
	tr.figures.add(eventsCompared, "erased", c.Erased)
	tr.figures.add(eventsCompared, "retired", c.Retired)
}

// compactAtLast compacts the store once more, searches its files, and verifies the people's records in the new store.
// It follows the other checks, because a restart could get work going that was stuck.
func (tr *trial) compactAtLast() {
	tr.figures.add(compactionsMade, "by the server itself", int(tr.services[0].compactions.Load()))
	tr.releaseLateHolds()
	tr.whileStopped(func() {
		tr.compact(compaction{})
		tr.checkFiles()
		if tr.disk != nil {
			rig.Must(tr.t, tr.disk.settle())
			clear(tr.disk.sizes)
		}
	})
	if tr.disk != nil {
		tr.checkSyncedAtStart()
	}
	tr.verifyPeople()
}
