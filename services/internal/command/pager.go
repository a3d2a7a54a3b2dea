package command

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

const (
	defaultPageItems = 50
	pageBytes        = 1 << 20
)

// Pager fills one page of a list, and limits both its number of items and its size.
type Pager[T any] struct {
	Page  contracts.Page[T]
	Limit int

	passed int
	cursor string
	bytes  int
}

// NewPager starts a page of limit items at most, or of the default number if limit is 0.
func NewPager[T any](limit int) *Pager[T] {
	return &Pager[T]{Page: contracts.Page[T]{Items: []T{}}, Limit: cmp.Or(limit, defaultPageItems)}
}

// Full reports whether the page is full. Call it only when there is another record to consider,
// because it sets Page.Next when it returns true.
func (p *Pager[T]) Full() bool {
	if p.passed < p.Limit && p.bytes < pageBytes {
		return false
	}
	p.Page.Next = p.cursor
	return true
}

// Pass counts a record that was considered, whether or not it is added to the page. The next page
// would start after cursor.
func (p *Pager[T]) Pass(cursor string) { p.passed, p.cursor = p.passed+1, cursor }

// Add puts an item on the page.
func (p *Pager[T]) Add(item T) {
	encoded, _ := json.Marshal(item) // a failure shows when the reply is encoded
	p.Page.Items, p.bytes = append(p.Page.Items, item), p.bytes+len(encoded)
}
