package maintenance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/blocks"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/retired"
	"github.com/countersign/countersign/services/internal/work"
)

// remains is what is left of one service's buckets, and what a salvage adds to it.
type remains struct {
	storedService
	records, bodies bucketRemains
	report          *Report

	newest   mend.Records
	revision map[string]uint64 // of the newest valid write of each record
	meta     *ledger.Meta      // the newest intact one

	// A salvage stores the writes in before, then what is kept of the records bucket, and then after.
	before, after []ledger.Write
	newBodies     []ledger.Write
}

// bucketRemains says which of a bucket's intact writes a salvage keeps.
type bucketRemains struct {
	name   string
	survey *broker.Bucket // nil if there is no trace of the bucket

	problems []string    // besides those of the survey
	invalid  []Revisions // writes whose checksums match, and that cannot be read

	kept    map[string]uint64 // the number of writes that are kept of each key
	skipped map[uint64]bool   // writes that are not kept, although others of their keys are
}

// newRemains returns nil if the service has never run.
func newRemains(k storedService, in *broker.Inspection, report *Report) *remains {
	records, bodies := ledger.Buckets(k.name)
	open := func(name string) bucketRemains {
		return bucketRemains{name: name, survey: in.Bucket(name), kept: map[string]uint64{}, skipped: map[uint64]bool{}}
	}
	r := &remains{storedService: k, records: open(records), bodies: open(bodies), report: report}
	if r.records.survey == nil && r.bodies.survey == nil {
		return nil
	}
	r.newest, r.revision = k.newRecords(), map[string]uint64{}
	return r
}

// scan calls each for the bucket's intact writes, except those of a last write that a crash interrupted.
func (b *bucketRemains) scan(ctx context.Context, each func(ledger.Write, *blocks.Message) error) error {
	if b.survey == nil {
		return nil
	}
	prefix, damaged := []byte("$KV."+b.name+"."), b.survey.Damaged()
	return b.survey.Stream.Scan(func(m *blocks.Message) error {
		if err := ctx.Err(); err != nil || (!damaged && m.Sequence > b.survey.Whole()) {
			return err
		}
		// A value that cannot be unpacked leaves the write empty, and so invalid.
		w, _ := ledger.Stored(string(bytes.TrimPrefix(m.Subject, prefix)), m.Data)
		return each(w, m)
	})
}

// reject notes a write whose checksum matches, and that cannot be used.
func (b *bucketRemains) reject(revision uint64, cause error) {
	b.skipped[revision], b.invalid = true, append(b.invalid, Revisions{revision, revision})
	b.problems = append(b.problems, fmt.Sprintf("write %d is invalid: %v", revision, cause))
}

func (r *remains) note(id, format string, args ...any) {
	r.report.Records = append(r.report.Records, RecordDamage{r.name, id, fmt.Sprintf(format, args...)})
}

func (r *remains) lostWrites() bool {
	return r.records.survey == nil || r.records.survey.Damaged() || len(r.records.skipped) > 0
}

// read reads both buckets. It adds the id of each resolved request to answered, under the name of the
// service that opened it.
func (r *remains) read(ctx context.Context, answered map[string][]string) error {
	err := r.bodies.scan(ctx, func(w ledger.Write, m *blocks.Message) error {
		if record.Sum(w.Data) != w.Key {
			r.bodies.reject(m.Sequence, errors.New("the body does not match its hash"))
			return nil
		}
		r.bodies.kept[w.Key]++
		r.report.Writes++
		return nil
	})
	if err != nil {
		return err
	}
	lostBody := map[string]string{} // for each record whose newest write refers to one
	err = r.records.scan(ctx, func(w ledger.Write, m *blocks.Message) error {
		revision, bodies, err := r.decode(w)
		if errors.Is(err, ledger.ErrNewerFormat) {
			return fmt.Errorf("%w; use the release that wrote it, or a later one", err)
		} else if err != nil {
			r.records.reject(m.Sequence, err)
			return nil
		}
		r.report.Writes++
		r.noteEarlierLoss(revision.ID, m)
		for _, message := range revision.Work {
			if message.Type == work.TypeAnswer {
				answered[message.To] = append(answered[message.To], revision.ID)
			}
		}
		delete(lostBody, revision.ID)
		if i := slices.IndexFunc(bodies, func(sum string) bool { return r.bodies.kept[sum] == 0 }); i >= 0 {
			lostBody[revision.ID], r.records.skipped[m.Sequence] = bodies[i], true
			r.note(revision.ID, "revision %d refers to the lost body %s, so a salvage leaves it out", m.Sequence, bodies[i])
			return nil
		}
		r.records.kept[w.Key]++
		return nil
	})
	for _, id := range slices.Sorted(maps.Keys(lostBody)) {
		r.leaveOut(id, "its newest revision refers to a lost body, so a salvage leaves the whole record out")
	}
	r.noteDamagedWrites()
	return cmp.Or(err, r.checkRetired(ctx))
}

// checkRetired looks for the bodies that have the tombstones and the decisions of the retired records. If any is lost,
// it prepares the writes that make the store do without it.
func (r *remains) checkRetired(ctx context.Context) error {
	if r.meta == nil || r.meta.Compaction.Retired == "" {
		return nil
	}
	var stored []byte
	err := r.bodies.scan(ctx, func(w ledger.Write, m *blocks.Message) error {
		if w.Key == r.meta.Compaction.Retired && !r.bodies.skipped[m.Sequence] {
			stored = bytes.Clone(w.Data)
		}
		return nil
	})
	index, unreadable := retired.ReadIndex(r.meta.Compaction.Retired, func(string) ([]byte, error) { return stored, nil })
	left := index.Without(func(sum string) bool { return r.bodies.kept[sum] == 0 })
	if err != nil || (unreadable == nil && len(left.Bodies()) == len(index.Bodies())) {
		return err
	}
	const lost = "some of what was kept of the retired records is lost, so a salvage forgets their idempotency keys or their decisions"
	r.bodies.problems = append(r.bodies.problems, lost)
	r.meta.Compaction.Retired, err = left.Write(func(data []byte) (string, error) {
		r.newBodies = append(r.newBodies, ledger.Write{Key: record.Sum(data), Data: data})
		return record.Sum(data), nil
	})
	r.after = append(r.after, r.meta.Write())
	return err
}

// decode validates a write to the records bucket, and returns the hashes of the bodies that it refers to.
func (r *remains) decode(w ledger.Write) (revision ledger.Revision, bodies []string, err error) {
	if revision, err = w.Read(r.name); err != nil {
		return revision, nil, err
	}
	if revision.ID == "" {
		r.meta = &revision.Meta
		return revision, nil, nil
	}
	if bodies, err = r.newest.Put(revision.ID, revision.State); err != nil {
		return revision, nil, fmt.Errorf("record %s: %w", revision.ID, err)
	}
	return revision, bodies, nil
}

// noteEarlierLoss reports a record if the revision that m replaced, which m's header names, is lost.
func (r *remains) noteEarlierLoss(id string, m *blocks.Message) {
	replaced, _ := strconv.ParseUint(string(m.Header(jetstream.ExpectedLastSubjSeqHeader)), 10, 64)
	if id != "" && replaced > r.revision[id] {
		r.note(id, "revision %d is lost, and a later one is intact", replaced)
	}
	r.revision[id] = m.Sequence
}

// plausibleID matches what a record's id consists of. A damaged subject may contain anything.
var plausibleID = regexp.MustCompile(`^[\w./=-]{1,200}$`)

// noteDamagedWrites reports the records whose names can still be read in the damaged parts of the blocks.
func (r *remains) noteDamagedWrites() {
	if r.records.survey == nil || !r.records.survey.Damaged() {
		return
	}
	for _, fault := range r.records.survey.Faults {
		id, isRecord := strings.CutPrefix(fault.Subject, "$KV."+r.records.name+"."+ledger.RecordKey(""))
		if isRecord && plausibleID.MatchString(id) && r.revision[id] <= fault.After {
			r.note(id, "its newest revision seems to be among the lost writes")
		}
	}
}

func (r *remains) leaveOut(id, reason string) {
	r.newest.Remove(id)
	delete(r.records.kept, ledger.RecordKey(id))
	r.note(id, "%s", reason)
}

// mend prepares the writes that make the remains usable.
func (r *remains) mend(facts mend.Facts) error {
	if r.meta == nil && (len(r.revision) > 0 || r.lostWrites()) {
		const lost = "the secret from which ids are derived is lost, so a salvage forgets the service's idempotency keys"
		r.records.problems = append(r.records.problems, lost)
	}
	if r.meta == nil || r.lostWrites() { // a bucket must begin with its metadata
		first := ledger.NewMeta()
		if r.meta != nil {
			first.Secret = r.meta.Secret
		}
		r.before = append(r.before, first.Write())
	}
	for _, fix := range r.newest.Fixes(facts) {
		if fix.State == nil {
			r.leaveOut(fix.ID, fix.Reason)
			continue
		}
		w, err := ledger.NewChange(fix.ID, fix.State, facts.Now, fix.Effects)
		if err != nil {
			return err
		}
		r.after = append(r.after, w)
		r.note(fix.ID, "%s", fix.Reason)
	}
	r.newest, r.revision = nil, nil // they are large
	return nil
}
