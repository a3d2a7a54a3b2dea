// Package rows implements the in-memory table from which a service serves its lists. The table has
// one small row for each record, with the fields that a list can filter on.
package rows

import (
	"iter"
	"math"
	"sort"
	"strconv"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
)

// Interned is an interned string, which takes 8 bytes. It suits a field with few distinct values,
// such as a state or a principal's name.
type Interned = unique.Handle[string]

// Intern returns the interned form of s.
func Intern[S ~string](s S) Interned { return unique.Make(string(s)) }

var matchAll = Intern("")

// Matches reports whether a row's value matches a filter. An empty filter matches every value.
func Matches(have, want Interned) bool { return want == matchAll || have == want }

// Table holds rows in the order in which their records were made. The zero Table
// is empty. It is not safe for concurrent use.
type Table[R any] struct {
	rows []row[R]
	live map[ulid.ULID]int // the index of each row that can still change

	// tagged has the index plus one of the newest row with each tag. Each such row names the one before it.
	tagged map[uint32]uint32
}

type row[R any] struct {
	id       ulid.ULID
	revision uint64 // the revision that created the record, which is also its cursor
	earlier  uint32 // the index plus one of the previous row with the same tag, or 0
	fields   R
}

// Add appends the row of a new record. Call Set to fill in its fields.
func (t *Table[R]) Add(id ulid.ULID, revision uint64) {
	if t.live == nil {
		t.live = map[ulid.ULID]int{}
	}
	if _, known := t.live[id]; !known {
		t.live[id] = len(t.rows)
		t.rows = append(t.rows, row[R]{id: id, revision: revision})
	}
}

// AddTagged is like Add, but lets Find look the row up by a tag, unless that is 0.
func (t *Table[R]) AddTagged(id ulid.ULID, revision uint64, tag uint32) {
	before := len(t.rows)
	t.Add(id, revision)
	if tag == 0 || len(t.rows) == before {
		return
	}
	if t.tagged == nil {
		t.tagged = map[uint32]uint32{}
	}
	t.rows[before].earlier, t.tagged[tag] = t.tagged[tag], uint32(before+1) //nolint:gosec // memory runs out long before
}

// Set replaces a row's fields, unless an earlier call said that they were final.
func (t *Table[R]) Set(id ulid.ULID, fields R, final bool) {
	if i, live := t.live[id]; live {
		t.rows[i].fields = fields
		if final {
			delete(t.live, id)
		}
	}
}

// Born returns the revision that created a record, or 0 if its row is final or missing.
func (t *Table[R]) Born(id ulid.ULID) (revision uint64) {
	if i, live := t.live[id]; live {
		revision = t.rows[i].revision
	}
	return revision
}

// Created is like Born, but also finds a final row, for which it searches the table from its newest row.
func (t *Table[R]) Created(id ulid.ULID) (revision uint64) {
	revision = t.Born(id)
	for i := len(t.rows) - 1; i >= 0 && revision == 0; i-- {
		if t.rows[i].id == id {
			revision = t.rows[i].revision
		}
	}
	return revision
}

// Live returns the rows that are not final, in no order.
func (t *Table[R]) Live() iter.Seq2[ulid.ULID, R] {
	return func(yield func(ulid.ULID, R) bool) {
		for id, i := range t.live {
			if !yield(id, t.rows[i].fields) {
				return
			}
		}
	}
}

// Window is the part of a table that a page may come from.
type Window struct {
	Before uint64 // a Match's Cursor, or 0 to start at the newest
	Limit  int
}

// Everything is the window of a whole table.
var Everything = Window{Limit: math.MaxInt}

// Match is a record that matched a filter.
type Match struct {
	ID     string
	Cursor uint64
}

// Find returns the newest rows in w that match.
func (t *Table[R]) Find(w Window, match func(*R) bool) (matches []Match) {
	end := len(t.rows)
	if w.Before > 0 {
		end = sort.Search(end, func(i int) bool { return t.rows[i].revision >= w.Before })
	}
	for i := end - 1; i >= 0 && len(matches) < w.Limit; i-- {
		if r := &t.rows[i]; match(&r.fields) {
			matches = append(matches, Match{ID: r.id.String(), Cursor: r.revision})
		}
	}
	return matches
}

// FindTagged is like Find, but looks at just the rows that have a tag.
func (t *Table[R]) FindTagged(tag uint32, w Window, match func(*R) bool) (matches []Match) {
	for next := t.tagged[tag]; next > 0 && len(matches) < w.Limit; next = t.rows[next-1].earlier {
		if r := &t.rows[next-1]; (w.Before == 0 || r.revision < w.Before) && match(&r.fields) {
			matches = append(matches, Match{ID: r.id.String(), Cursor: r.revision})
		}
	}
	return matches
}

// ParseCursor returns the Before of the Window for a caller's cursor, which may be empty.
func ParseCursor(cursor string) (before uint64, _ error) {
	before, err := strconv.ParseUint(cursor, 10, 64)
	if err != nil && cursor != "" {
		return 0, contracts.Invalid.Errorf("cursor: pass the previous page's next field, unchanged").WithField("cursor")
	}
	return before, nil
}

// Page returns one page of a list. It calls find to select records from the index, and read to load
// each one. read also reports whether the record still matches, because it may have changed in
// between.
func Page[T any](limit int, cursor string, find func(Window) []Match, read func(id string) (T, bool, error)) (contracts.Page[T], error) {
	pager := command.NewPager[T](limit)
	before, err := ParseCursor(cursor)
	if err != nil {
		return pager.Page, err
	}
	for _, match := range find(Window{Before: before, Limit: pager.Limit + 1}) {
		if pager.Full() {
			break
		}
		item, matches, err := read(match.ID)
		if err != nil {
			return pager.Page, err
		}
		pager.Pass(strconv.FormatUint(match.Cursor, 10))
		if matches {
			pager.Add(item)
		}
	}
	return pager.Page, nil
}
