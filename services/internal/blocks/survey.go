package blocks

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Gap is a range of sequence numbers that have no intact message.
type Gap struct {
	First, Last uint64

	// FirstBlock and LastBlock are the blocks of the intact messages before and after the gap. The lost
	// messages were in those blocks or between them.
	FirstBlock, LastBlock int
}

// Survey is what a reading of a whole stream found. The stream must be one from which no message is
// ever removed, or else its gaps mean nothing. Its settings may give it another first number than 1.
type Survey struct {
	Stream Stream
	Faults []Fault
	Last   uint64 // the last intact message

	// Reached is the last message that is known to have been on disk. It comes from the stream's index,
	// and a caller that knows of a later one raises it.
	Reached uint64

	// BadSettings means that NATS would not open the stream. Survey sets it only if the stream has messages.
	BadSettings bool

	gaps      []Gap
	lastBlock int // the block of Last

	// whole is the end of the last write before any fault or gap. A write is one message, or one
	// atomic batch. unbroken is the end of the last message before any fault or gap.
	whole, unbroken point

	broken    bool   // there was a fault or a gap
	batch     string // the id of the batch that follows whole
	committed bool   // that batch's last message is intact
	continued bool   // another write follows that one
	staged    uint64 // the last message of that batch, if NATS can complete it from its staged copy
}

type point struct {
	sequence uint64
	Position
}

// Survey reads the whole stream, and passes each intact message to each.
func (s Stream) Survey(each func(*Message)) (*Survey, error) {
	v := &Survey{Stream: s, Reached: s.indexedLast(), lastBlock: 1}
	v.Last = max(s.firstSequence(), 1) - 1
	v.whole.sequence, v.unbroken.sequence = v.Last, v.Last
	err := s.scan(func(m *Message) error {
		v.add(m)
		each(m)
		return nil
	}, func(f Fault) {
		v.Faults, v.broken = append(v.Faults, f), true
		v.continued = v.continued || v.committed
	})
	if err != nil {
		return nil, err
	}
	v.BadSettings = v.Last > 0 && !s.SettingsIntact()
	if v.unbroken.sequence > v.whole.sequence {
		if length := s.stagedLength(v.batch); length > 0 {
			v.staged = v.whole.sequence + length
		}
	}
	return v, nil
}

func (v *Survey) add(m *Message) {
	if m.Sequence > v.Last+1 {
		v.gaps, v.broken = append(v.gaps, Gap{v.Last + 1, m.Sequence - 1, v.lastBlock, m.end.Block}), true
	}
	v.Last, v.lastBlock = m.Sequence, m.end.Block
	if v.broken {
		v.continued = v.continued || m.writeStart() != v.whole.sequence+1
		v.committed = m.endsWrite()
		return
	}
	v.unbroken = point{m.Sequence, m.end}
	if m.endsWrite() {
		v.whole = v.unbroken
	} else if m.Sequence == v.whole.sequence+1 {
		v.batch = string(m.batchID())
	}
}

// stagedLength returns the number of messages in the staged copy of a batch, or 0 unless all of them
// are intact.
func (s Stream) stagedLength(batch string) uint64 {
	copies, _ := readDir(s.StagingFolder()) // a copy that cannot be read is of no use
	for _, c := range copies {
		var count uint64
		var committed bool
		faultless := true
		err := Stream(filepath.Join(s.StagingFolder(), c.Name())).scan(func(m *Message) error {
			count++
			faultless, committed = faultless && m.Sequence == count && string(m.batchID()) == batch, m.endsWrite()
			return nil
		}, func(Fault) { faultless = false })
		if err == nil && faultless && committed {
			return count
		}
	}
	return 0
}

// Damaged reports whether the stream has lost something that a crash does not explain. NATS syncs each
// write before it begins the next, so a crash can harm only the last write, and only if that write is
// not known to have been on disk.
func (v *Survey) Damaged() bool {
	altered := v.staged == 0 && slices.ContainsFunc(v.Faults, func(f Fault) bool { return f.altered })
	return v.BadSettings || v.continued || altered || v.Reached > max(v.whole.sequence, v.staged)
}

// Torn reports whether a stream that is not damaged ends in a write that a crash interrupted, and that
// NATS cannot complete as it is. It returns the position at which the stream must then be cut.
func (v *Survey) Torn() (cut Position, torn bool) {
	if v.staged > 0 {
		return v.unbroken.Position, v.broken
	}
	return v.whole.Position, v.broken || v.Last > v.whole.sequence
}

// LostAppend reports whether a stream that is not damaged may have lost a write that had begun, and that NATS
// will not complete.
func (v *Survey) LostAppend() bool {
	_, torn := v.Torn()
	staged, _ := readDir(v.Stream.StagingFolder())
	return v.staged == 0 && (torn || len(staged) > 0)
}

// Kept returns the last message of a stream that is not damaged, after it is cut and NATS has opened it.
func (v *Survey) Kept() uint64 { return max(v.whole.sequence, v.staged) }

// Whole returns the last message of the last write that precedes every fault and gap.
func (v *Survey) Whole() uint64 { return v.whole.sequence }

// Sound reports whether a block has no fault, and does not come after the last intact message.
func (v *Survey) Sound(block int) bool {
	return block <= v.lastBlock && !slices.ContainsFunc(v.Faults, func(f Fault) bool { return f.Block == block })
}

// Gaps returns the messages that a damaged stream is known to have lost.
func (v *Survey) Gaps() []Gap {
	last := v.Reached
	if n := len(v.Faults); n > 0 && v.Faults[n-1].altered && v.Faults[n-1].After == v.Last {
		last = max(last, v.Last+1)
	}
	if last > v.Last {
		return append(slices.Clip(v.gaps), Gap{v.Last + 1, last, v.lastBlock, v.lastBlock})
	}
	return v.gaps
}

// Problems describes the damage, in one phrase for each place.
func (v *Survey) Problems() (problems []string) {
	if v.BadSettings {
		problems = append(problems, v.Stream.SettingsFile()+" is missing, or does not match its checksum")
	}
	for _, f := range v.Faults {
		problems = append(problems, fmt.Sprintf("%s has %d damaged bytes at offset %d", v.Stream.BlockFile(f.Block), f.Length, f.Offset))
	}
	for _, g := range v.Gaps() {
		writes, file := fmt.Sprintf("writes %d to %d are lost", g.First, g.Last), v.Stream.BlockFile(g.FirstBlock)
		if g.First == g.Last {
			writes = fmt.Sprintf("write %d is lost", g.First)
		}
		switch {
		case g.Last > v.Last:
			const short = "%s, so the stream has fallen back in time: it ends at write %d, in %s"
			problems = append(problems, fmt.Sprintf(short, writes, v.Last, file))
		case g.FirstBlock == g.LastBlock:
			problems = append(problems, writes+" from "+file)
		default:
			problems = append(problems, fmt.Sprintf("%s between %s and %d.blk", writes, file, g.LastBlock))
		}
	}
	if len(problems) == 0 {
		problems = append(problems, "the last atomic batch in "+v.Stream.BlockFile(v.lastBlock)+" has lost its end")
	}
	return problems
}
