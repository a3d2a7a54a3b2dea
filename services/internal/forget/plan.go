package forget

import (
	"slices"
	"time"
)

// Plan decides what becomes of each write of a store. Call [Plan.Add] for every write in the order of its bucket,
// then [Plan.Decide], and then [Plan.Next] for the same writes in the same order.
//
// A record stays if it is Lasting, has been written within the retention window, or is under a legal hold, and so
// does every record that such a record needs. The rest is removed.
type Plan struct {
	now, before time.Time
	records     map[Ref]*entry
}

// NewPlan returns a plan whose retention window starts at before. With the zero time, nothing is too old.
func NewPlan(now, before time.Time) *Plan {
	return &Plan{now: now, before: before, records: map[Ref]*entry{}}
}

// Write describes one revision of a record.
type Write struct {
	Ref
	Facts
	At time.Time

	// Unpublished means that the write has effects that its relay has not published. It then counts as recent.
	Unpublished bool

	// Compacted means that an earlier compaction has copied the write, and has carried out any erasure that it records.
	Compacted bool

	// Aged means that the write was older than the window of an earlier compaction.
	Aged bool
}

// entry is what a plan knows of one record. It numbers the record's writes from 1.
type entry struct {
	life    Life
	history History

	writes  int // the number that were added
	old     int // the writes up to this one are older than the window
	erased  int // the writes up to this one are erased
	trimmed int // the writes before this one are trimmed
	passed  int // the number that Next has passed

	compacted, aged int // the last writes that are Compacted and Aged

	erasedAt    time.Time
	cleared     bool // the erased writes are those of a Replaceable record, and so are removed
	erasedFirst bool
	young       bool // the newest write is within the window
	recent      bool // it is young, or counts as such
	stays       bool

	*links // nil if there are none
}

// links has the parts of an entry that most records lack.
type links struct {
	needs, with, about []Ref
	subjects, exempts  []Subject
	traces             []string

	bodies, sent []mention
}

// mention is a body or a message that a record names, with the first and the last write that do so.
type mention struct {
	name        string
	first, last int
}

func mentioned(list []mention, names []string, write int) []mention {
	for _, name := range names {
		// A name is most likely to be among the newest, and a repeated mention does no harm.
		from := max(len(list)-64, 0)
		if i := slices.IndexFunc(list[from:], func(m mention) bool { return m.name == name }); i >= 0 {
			list[from+i].last = write
		} else {
			list = append(list, mention{name, write, write})
		}
	}
	return list
}

// Add adds the next write of a record.
func (p *Plan) Add(w Write) {
	e := p.records[w.Ref]
	if e == nil {
		e = &entry{}
		p.records[w.Ref] = e
	}
	e.writes++
	e.life, e.history, e.erasedFirst = w.Life, w.History, w.ErasedFirst
	if p.now.Before(w.Until) {
		e.life = Lasting
	}
	if w.Trimmed {
		e.trimmed = e.writes
	}
	if w.Compacted {
		e.compacted = e.writes
	}
	if w.Aged {
		e.aged = e.writes
	}
	e.young = !w.At.Before(p.before)
	if !e.young && !w.Unpublished && e.old == e.writes-1 {
		e.old = e.writes
	}
	e.recent = e.old < e.writes
	if !w.ErasedAt.IsZero() {
		e.erased, e.erasedAt, e.cleared = e.writes, w.ErasedAt, w.Life == Replaceable
		// If this is the newest write, it is that of the erasure, which does not give a record a new window.
		e.recent = e.old < max(e.writes-1, 1) || w.Unpublished
	}
	l := links{needs: w.Needs, with: w.With, about: w.About, subjects: w.Subjects, exempts: w.Exempts, traces: w.Traces}
	if e.links != nil {
		l.bodies, l.sent = e.bodies, e.sent
	}
	l.bodies, l.sent = mentioned(l.bodies, w.Bodies, e.writes), mentioned(l.sent, w.Sent, e.writes)
	e.links = nil
	if len(l.needs)+len(l.with)+len(l.about)+len(l.subjects)+len(l.exempts)+len(l.traces)+len(l.bodies)+len(l.sent) > 0 {
		e.links = new(l)
	}
}

func (e *entry) isErased() bool { return e.erased == e.writes }

// Decide works out which records stay.
func (p *Plan) Decide() {
	exempt := map[Subject]bool{}
	neededBy := map[*entry][]*entry{} // the reverse of with and about
	for _, e := range p.records {
		if e.links == nil {
			continue
		}
		for _, subject := range e.exempts {
			exempt[subject] = true
		}
		for _, ref := range slices.Concat(e.with, e.about) {
			if other := p.records[ref]; other != nil {
				neededBy[other] = append(neededBy[other], e)
			}
		}
		p.inheritErasure(e)
	}
	var reached []*entry
	keep := func(e *entry) {
		if e != nil && !e.stays && (!e.cleared || !e.isErased()) {
			e.stays, reached = true, append(reached, e)
		}
	}
	for ref, e := range p.records {
		held := exempt[Record(ref.ID)] || e.links != nil && slices.ContainsFunc(e.subjects, func(s Subject) bool { return exempt[s] })
		if held {
			e.old = 0
		}
		if e.life == Lasting || e.recent || held {
			keep(e)
		}
	}
	for len(reached) > 0 {
		e := reached[len(reached)-1]
		reached = reached[:len(reached)-1]
		for _, other := range neededBy[e] {
			keep(other)
		}
		if e.links != nil {
			p.postponeClearing(e)
			for _, ref := range slices.Concat(e.needs, e.with, e.about) {
				keep(p.records[ref])
			}
		}
	}
}

// postponeClearing leaves to a later plan each record that e needs and that an interrupted erasure has reached before e.
func (p *Plan) postponeClearing(e *entry) {
	for _, ref := range e.needs {
		if other := p.records[ref]; other != nil && other.erasedFirst && other.isErased() && !e.isErased() {
			other.erased, other.cleared = 0, false
		}
	}
}

func (p *Plan) inheritErasure(e *entry) {
	for _, ref := range e.about {
		if other := p.records[ref]; other != nil && other.isErased() && !e.isErased() {
			e.erased, e.erasedAt, e.cleared = e.writes, other.erasedAt, e.life == Replaceable
		}
	}
}

// Step says what becomes of one write.
type Step struct {
	Action Action

	// ErasedAt is set if the write is erased, whatever the action.
	ErasedAt time.Time

	// Cleared means that the write is removed because it is an erased write of a Replaceable record.
	Cleared bool

	// Trimmed means that the write loses what it has copied from an erased record.
	Trimmed bool
}

// Hides reports whether the step takes content out of its write.
func (s Step) Hides() bool { return s.Trimmed || !s.ErasedAt.IsZero() }

// Action is what a compaction does with a write.
type Action int

// These are the actions.
const (
	Keep    Action = iota // copy it, without what an erasure has removed
	Remove                // leave it out
	AddUp                 // add it to the record's sum
	AddLast               // add it to the record's sum, and write the sum in its place
)

// Next returns the step for the next write of a record. It keeps a write that was not added.
func (p *Plan) Next(ref Ref) Step {
	e := p.records[ref]
	if e == nil || e.passed == e.writes {
		return Step{}
	}
	e.passed++
	return e.step(e.passed)
}

func (e *entry) step(write int) (s Step) {
	if write <= e.erased {
		s.ErasedAt, s.Cleared = e.erasedAt, e.cleared
	}
	s.Trimmed = write > e.erased && write < e.trimmed
	switch {
	case !e.stays, s.Cleared, e.history == Rolling && write <= min(e.old, e.writes-1):
		s.Action = Remove
	case e.history == Summed && write < e.old:
		s.Action = AddUp
	case e.history == Summed && write == e.old:
		s.Action = AddLast
	}
	return s
}

// Removes reports whether the plan removes a record, and if so, whether it is retired and so gets a tombstone.
func (p *Plan) Removes(ref Ref) (removed, retired bool) {
	e := p.records[ref]
	removed = e != nil && !e.stays
	return removed, removed && e.life == Finished
}

// Pending says what a plan would take off the disk.
type Pending struct {
	Erased bool // content that has been erased since the last compaction
	Old    bool // records or revisions that have left the retention window
}

// Pending returns what the plan would take off the disk.
func (p *Plan) Pending() (pending Pending) {
	for _, e := range p.records {
		pending.Erased = pending.Erased || max(e.erased, e.trimmed) > e.compacted
		rolls := e.history == Rolling && min(e.old, e.writes-1) > 0
		sums := e.history == Summed && e.old > e.aged
		pending.Old = pending.Old || !e.stays || rolls || sums
	}
	return pending
}

// Counts has the numbers of records that a plan keeps and retires.
type Counts struct {
	Kept, Retired int

	// Overdue counts the kept records that name a person or a counterparty, have their content, and are older than the window.
	Overdue int
}

// Counts counts the records of every service.
func (p *Plan) Counts() (c Counts) {
	for _, e := range p.records {
		if e.stays {
			c.Kept++
		} else if e.life == Finished {
			c.Retired++
		}
		if e.stays && !e.young && !e.isErased() && e.links != nil && len(e.subjects) > 0 {
			c.Overdue++
		}
	}
	return c
}

// Outcome is what a plan means for one service.
type Outcome struct {
	Tombstones []string        // the ids that get one
	Bodies     map[string]bool // the hashes of the bodies that are kept
	Files      []string        // the references of the messages whose files are removed
}

// Outcome returns what the plan means for the named service.
func (p *Plan) Outcome(service string) Outcome {
	o := Outcome{Bodies: map[string]bool{}}
	for ref, e := range p.records {
		if ref.Service != service {
			continue
		}
		if !e.stays && e.life == Finished {
			o.Tombstones = append(o.Tombstones, ref.ID)
		}
		if e.links == nil {
			continue
		}
		if !e.stays {
			o.Tombstones = append(o.Tombstones, e.traces...)
		}
		for _, body := range e.bodies {
			if s := e.step(body.last); s.Action != Remove && !s.Hides() {
				o.Bodies[body.name] = true
			}
		}
		for _, message := range e.sent {
			if !e.stays || message.first <= e.erased {
				o.Files = append(o.Files, message.name)
			}
		}
	}
	return o
}
