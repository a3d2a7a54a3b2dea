package maintenance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/blocks"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/mend"
)

// Report says what is damaged in a store.
type Report struct {
	Whole  bool   `json:"whole"`
	Writes uint64 `json:"writes"` // the number of intact writes in the buckets

	Streams []StreamDamage `json:"streams"`
	Records []RecordDamage `json:"records"` // as far as they are known

	// Notes describes what a crash has left, which is no damage, and keys that cannot be read.
	Notes []string `json:"notes"`
}

// StreamDamage describes the damage to a bucket, or to another stream.
type StreamDamage struct {
	Name     string      `json:"name"`
	Problems []string    `json:"problems"` // with the names of the files
	Lost     []Revisions `json:"lost,omitempty"`

	// Rebuilt means that the next start rebuilds the stream from the buckets.
	Rebuilt bool `json:"rebuilt,omitzero"`
}

// Revisions is a range of a bucket's writes.
type Revisions struct {
	First uint64 `json:"first"`
	Last  uint64 `json:"last"`
}

// RecordDamage describes what has happened to a record, or what a salvage does about it.
type RecordDamage struct {
	Service string `json:"service"`
	ID      string `json:"id"`
	Problem string `json:"problem"`
}

// NeedsSalvage reports whether a bucket is damaged.
func (r *Report) NeedsSalvage() bool {
	return len(r.Records) > 0 || slices.ContainsFunc(r.Streams, func(s StreamDamage) bool { return !s.Rebuilt })
}

// Check reads the embedded store in dir, and changes nothing. It fails if a server is using the store.
func Check(ctx context.Context, dir datadir.Dir) (_ *Report, err error) {
	unlock, err := lockToRead(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	e, err := examine(ctx, dir, clock.Stamp(clock.System{}))
	if err != nil {
		return nil, err
	}
	return &e.Report, nil
}

func lockToRead(dir datadir.Dir) (unlock func() error, err error) {
	if hasCommitted(dir) {
		return nil, fmt.Errorf("a compaction of %s was interrupted during its swap; start the server or run countersign compact, which finishes it", dir)
	}
	if _, err := os.Stat(dir.Store()); err != nil && len(dir.MarkedServices()) == 0 && dir.CheckNotRestoring() == nil {
		return nil, fmt.Errorf("%s holds no store; name the folder of an embedded server with --data", dir)
	}
	unlock, err = dir.LockToRead()
	if errors.Is(err, datadir.ErrInUse) {
		return nil, fmt.Errorf("data folder %s is %w; stop it first, because its files change while it runs", dir, datadir.ErrInUse)
	}
	return unlock, err
}

// examination is what a reading of a whole store has found.
type examination struct {
	Report
	services []*remains
}

func examine(ctx context.Context, dir datadir.Dir, now time.Time) (*examination, error) {
	in, err := broker.Inspect(dir)
	if err != nil {
		return nil, err
	}
	if in.Restoring || dir.CheckNotRestoring() != nil {
		return nil, fmt.Errorf("a restore or a salvage into %s has not finished; run it again", dir)
	}
	e := &examination{}
	answered := map[string][]string{}
	for _, k := range slices.Backward(storedServices) { // the approval service precedes those that it answers
		r := newRemains(k, in, &e.Report)
		if r == nil {
			continue
		}
		mark, err := dir.Mark(k.name)
		if err != nil {
			r.records.problems = append(r.records.problems, err.Error())
		}
		if err := r.read(ctx, answered); err != nil {
			return nil, err
		}
		if r.meta != nil && r.meta.Compaction.Number < mark.Compactions && !r.meta.RestoredAt.After(mark.RestoredAt) {
			const lost = "it lacks the write that ended its last compaction, so a salvage forgets the keys and the decisions of retired records"
			r.records.problems = append(r.records.problems, lost)
		}
		facts := mend.Facts{Now: now}
		if r.lostWrites() {
			facts.Answered = answered[k.name]
		}
		if err := r.mend(facts); err != nil {
			return nil, err
		}
		e.addBucket(&r.records)
		e.addBucket(&r.bodies)
		e.services = append(e.services, r)
	}
	if len(e.services) == 0 {
		return nil, fmt.Errorf("%s holds no records; name the folder of an embedded server with --data", dir)
	}
	e.addRebuilt(in)
	for _, problem := range dir.KeyProblems() {
		e.Notes = append(e.Notes, fmt.Sprintf("The server cannot start, because %v.", problem))
	}
	e.Whole = len(e.Streams) == 0 && len(e.Records) == 0
	return e, nil
}

func (e *examination) addBucket(b *bucketRemains) {
	damage := StreamDamage{Name: b.name, Problems: b.problems, Lost: b.invalid}
	switch {
	case b.survey != nil && b.survey.Damaged():
		damage.Problems = append(b.survey.Problems(), b.problems...)
		for _, gap := range b.survey.Gaps() {
			damage.Lost = append(damage.Lost, Revisions{gap.First, gap.Last})
		}
	case b.survey != nil:
		e.noteTorn(b.survey.Survey)
	}
	if len(damage.Problems) > 0 {
		e.Streams = append(e.Streams, damage)
	}
}

func (e *examination) addRebuilt(in *broker.Inspection) {
	if in.Outbox.Damaged() {
		e.Streams = append(e.Streams, StreamDamage{Name: in.Outbox.Stream.Name(), Problems: in.Outbox.Problems(), Rebuilt: true})
	} else {
		e.noteTorn(in.Outbox)
	}
	if in.RebuildsAttempts() {
		problem := string(in.Attempts.Stream) + " has a damaged file"
		e.Streams = append(e.Streams, StreamDamage{Name: in.Attempts.Stream.Name(), Problems: []string{problem}, Rebuilt: true})
	}
}

func (e *examination) noteTorn(v *blocks.Survey) {
	if _, torn := v.Torn(); torn || v.Kept() > v.Whole() {
		const note = "%s has a write after number %d that a crash interrupted. The next start completes it or sets it aside."
		e.Notes = append(e.Notes, fmt.Sprintf(note, v.Stream.Name(), v.Whole()))
	}
}
