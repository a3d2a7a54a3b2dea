// Package rows is what a service keeps in memory in order to list its records: a
// small row for each, with the fields that a list filters on.
package rows

import (
	"iter"
	"sort"
	"strconv"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
)

// Interned is a field with few values, such as a state or a principal, in 8 bytes.
type Interned = unique.Handle[string]

// Intern returns s as a Word.
func Intern[S ~string](s S) Interned { return unique.Make(string(s)) }

var matchAll = Intern("")

// Matches reports whether a row's word passes a filter's. An empty filter passes any.
func Matches(have, want Interned) bool { return want == matchAll || have == want }

// Table holds rows in the order in which their records were made. The zero Table
// is empty. It is not safe for concurrent use.
type Table[R any] struct {
	rows []row[R]
	live map[ulid.ULID]int // the places of those that can still change
}

type row[R any] struct {
	id       ulid.ULID
	revision uint64 // of the record's first write: its order, and its cursor
	fields   R
}

// Add appends the row of a new record. Its fields come with Set.
func (t *Table[R]) Add(id ulid.ULID, revision uint64) {
	if t.live == nil {
		t.live = map[ulid.ULID]int{}
	}
	if _, known := t.live[id]; !known {
		t.live[id] = len(t.rows)
		t.rows = append(t.rows, row[R]{id: id, revision: revision})
	}
}

// Set replaces a row's fields, unless an earlier call said that they were final.
func (t *Table[R]) Set(id ulid.ULID, fields R, final bool) {
	if i, live := t.live[id]; live {
		if t.rows[i].fields = fields; final {
			delete(t.live, id)
		}
	}
}

// Born returns the revision that made a record whose row is not final.
func (t *Table[R]) Born(id ulid.ULID) (revision uint64) {
	if i, live := t.live[id]; live {
		revision = t.rows[i].revision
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

// Match is a record that a filter selected.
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

// Page finds records in an index and reads them. read reports whether one still
// matches, since it may have changed in between.
func Page[T any](limit int, cursor string, find func(Window) []Match, read func(id string) (T, bool, error)) (contracts.Page[T], error) {
	pager := command.NewPager[T](limit)
	w := Window{Limit: pager.Limit + 1}
	if cursor != "" {
		var err error
		if w.Before, err = strconv.ParseUint(cursor, 10, 64); err != nil {
			return pager.Page, contracts.Invalid.Errorf("cursor: pass the next of the page before, unchanged").WithField("cursor")
		}
	}
	for _, match := range find(w) {
		if pager.Full() {
			break
		}
		item, matches, err := read(match.ID)
		if err != nil {
			return pager.Page, err
		}
		if pager.Pass(strconv.FormatUint(match.Cursor, 10)); matches {
			pager.Add(item)
		}
	}
	return pager.Page, nil
}
