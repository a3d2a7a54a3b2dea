package maintenance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/erasurefile"
	"github.com/countersign/countersign/services/approval"
	"github.com/countersign/countersign/services/delivery"
	"github.com/countersign/countersign/services/internal/compaction"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/restoring"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/replanner"
)

// A restore with a file of erasures first fills a temporary store in the data folder. There the services erase their
// records as they do for an admin, and a compaction copies the result into the real store, which thus never gets an
// erased byte. The real store is marked as being restored until the temporary one is gone.

// Erased reports what a restore did with a file of erasures.
type Erased struct {
	Erasures int `json:"erasures"` // the number that hold in the restored store

	// Unlisted is the number of erased records that no erasure lists, such as those that were retired before it.
	Unlisted int `json:"unlisted"`

	// Ended has the ids of the runs, standalone requests, obligations and lineages that were unfinished in the backup.
	Ended []string `json:"ended"`

	// Foreign is the number of erasures that were left out because another server made them.
	Foreign int `json:"foreign"`

	// TornLine is the number of the file's last line if that was left out because it is incomplete.
	TornLine int `json:"torn_line,omitzero"`
}

// erasures is a file of erasures, with what a restore must know about the backup to apply it.
type erasures struct {
	path        string
	lines       []erasurefile.Line // oldest first
	ofThisStore bool               // the file is known to belong to the store, even if damage has taken its secret
	report      Erased

	subjects map[forget.Subject]bool // those of every record of the backup, including that of its id
}

// readErasures reads and checks a file of erasures. It returns nil for the path "".
func readErasures(path string) (*erasures, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the erasures: %w", err)
	}
	defer file.Close()
	contents, err := erasurefile.Read(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("read the erasures in %s: %w", path, err)
	}
	slices.SortStableFunc(contents.Lines, func(a, b erasurefile.Line) int { return a.At.Compare(b.At) })
	return &erasures{path: path, lines: contents.Lines, report: Erased{TornLine: contents.Torn}, subjects: map[forget.Subject]bool{}}, nil
}

func (e *erasures) noteSubjects(rules forget.Rules, r ledger.Revision) error {
	facts, err := rules.FactsOf(r.ID, r.State)
	e.subjects[forget.Record(r.ID)] = true
	for _, subject := range facts.Subjects {
		e.subjects[subject] = true
	}
	return err
}

// selectErasures leaves out the erasures of other servers, and fails if the file has no others. A salvage may have given
// the store a new secret, so an erasure also counts as the store's own if the backup has one of its records.
func (r *restore) selectErasures() error {
	e := r.erasures
	if e == nil || e.ofThisStore {
		return nil
	}
	if len(e.lines) == 0 {
		return fmt.Errorf("%s has no whole erasure, so it may be a failed copy; if nothing was ever erased, leave out --erasures", e.path)
	}
	var own string
	if records, _ := ledger.Buckets("approval"); r.scans[records].meta != nil {
		own = approval.StoreHash(r.scans[records].meta.Keyed)
	}
	isInBackup := func(rec contracts.ErasureRecord) bool { return e.subjects[forget.Record(rec.ID)] }
	all := len(e.lines)
	e.lines = slices.DeleteFunc(e.lines, func(l erasurefile.Line) bool { return l.Store != own && !slices.ContainsFunc(l.Records, isInBackup) })
	e.report.Foreign = all - len(e.lines)
	if len(e.lines) == 0 {
		const foreign = "the erasures in %s were made on another server, so none of them matches anything here; " +
			"use the erasures.jsonl of the server whose data you are restoring"
		return fmt.Errorf(foreign, e.path)
	}
	return nil
}

// fillAndErase fills the store with what fill writes, after the erasures have been applied to that.
func (r *restore) fillAndErase(ctx context.Context, fill func(*store) error, out *Restored) error {
	staged, err := openStore(ctx, Config{Dir: r.cfg.Dir.Compacting(), Clock: r.cfg.Clock, Log: r.cfg.Log})
	if err != nil {
		return err
	}
	err = fill(staged)
	if err == nil {
		err = r.eraseAndCopy(ctx, staged, out)
	}
	if err := errors.Join(err, staged.close(), r.cfg.Dir.DiscardCompaction()); err != nil {
		return err
	}
	return erasurefile.At(r.cfg.Dir.Erasures()).Extend(ctx, func(has map[string]bool, _ *erasurefile.LineError) ([]erasurefile.Line, error) {
		return slices.DeleteFunc(r.erasures.lines, func(line erasurefile.Line) bool { return has[line.ID] }), nil
	})
}

func (r *restore) eraseAndCopy(ctx context.Context, staged *store, out *Restored) error {
	done, err := staged.eraseAgain(ctx, r.erasures)
	if err != nil {
		return fmt.Errorf("apply the erasures: %w", err)
	}
	out.Erased = &r.erasures.report
	out.Erased.Erasures, out.Erased.Unlisted, out.Erased.Ended = len(r.erasures.lines), done.Unlisted, slices.Sorted(slices.Values(done.Ended))
	if err := staged.dropFinished(ctx, out.Held); err != nil {
		return err
	}
	// The services publish every event anew when they start, as after any restore.
	if err := deleteStream(ctx, staged.js, topology.Outbox); err != nil {
		return err
	}
	opts := compaction.Options{Now: clock.Stamp(r.cfg.Clock), Tombstones: done.Tombstones, Progress: func(uint64, uint64) {}}
	copied, err := compaction.Survey(ctx, staged.accounts(), staged.sources, opts)
	if err == nil {
		err = copied.Begin(ctx, r.accounts())
	}
	if err == nil {
		err = copied.Finish(ctx)
	}
	if err != nil {
		return fmt.Errorf("store the records without their erased content: %w", err)
	}
	return r.cfg.Dir.RemoveErased(copied.Files)
}

// eraseAgain applies the erasures to the store. Their content is still on its disk afterwards.
func (s *store) eraseAgain(ctx context.Context, e *erasures) (done approval.ErasedAgain, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var opened service.Env // It stops the others.
	defer opened.Stop()
	envOf := func(name string) *service.Env {
		env := &service.Env{
			Name: name, Conn: s.js.Conn(), JS: s.js, Dir: s.cfg.Dir, Clock: s.cfg.Clock, Log: s.cfg.Log, Replicas: s.env.Replicas,
			Fail: fail,
		}
		opened.OnStop(env.Stop)
		return env
	}
	others := map[string]restoring.Eraser{}
	if others["delivery"], err = delivery.OpenEraser(ctx, envOf("delivery")); err == nil {
		others["replanner"], err = replanner.OpenEraser(ctx, envOf("replanner"))
	}
	if err == nil {
		done, err = approval.EraseAgain(ctx, envOf("approval"), e.lines, maps.Keys(e.subjects), others)
	}
	if cause := context.Cause(ctx); cause != nil {
		return done, cause
	}
	return done, err
}

// dropFinished takes the records that the erasures have ended off the lists of what is on hold. A hold has a summary of
// its record's content.
func (s *store) dropFinished(ctx context.Context, held map[contracts.HoldKind][]contracts.Hold) error {
	exports, _, err := s.export(ctx)
	for i := 0; i < len(exports) && err == nil; i++ {
		e, unfinished := exports[i], map[string]bool{}
		if len(held[e.holdKind]) == 0 {
			continue
		}
		for _, hold := range held[e.holdKind] {
			unfinished[hold.ID] = true
		}
		err = e.records.Each(ctx, func(batch []ledger.Write) error {
			for _, w := range batch {
				if _, wasHeld := unfinished[w.RecordID()]; !wasHeld {
					continue
				}
				revision, err := w.Read(e.name)
				if err == nil {
					_, unfinished[revision.ID], err = e.check(revision.State)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		held[e.holdKind] = slices.DeleteFunc(held[e.holdKind], func(hold contracts.Hold) bool { return !unfinished[hold.ID] })
	}
	return err
}
