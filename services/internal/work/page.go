package work

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
)

// Window selects one page of a private operation's list.
type Window struct {
	Limit  int    `json:"limit,omitzero"`  // 0 asks for the total alone
	Cursor string `json:"cursor,omitzero"` // the previous page's Next, or "" for the first page
}

// Counted is one page of a list, with the length of the whole list.
type Counted[T any] struct {
	contracts.Page[T]
	Total int `json:"total"`
}

// PageOf sorts items by their keys, which must differ, and returns the page that w selects. The cursor is a
// key, so it stays valid when items are added or removed.
func PageOf[T any](items []T, w Window, key func(T) string) Counted[T] {
	page := Counted[T]{Total: len(items)}
	if w.Limit <= 0 {
		return page
	}
	items = slices.DeleteFunc(items, func(item T) bool { return key(item) <= w.Cursor })
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	page.Items = items[:min(len(items), w.Limit)]
	if len(items) > w.Limit {
		page.Next = key(items[w.Limit-1])
	}
	return page
}
