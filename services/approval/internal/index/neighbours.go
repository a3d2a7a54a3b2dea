package index

import (
	"slices"

	"github.com/countersign/countersign/contracts"
)

// nearest keeps the first requests that one meets when walking through the queue in a direction.
type nearest struct {
	limit     int
	direction int // 1 for the queue's order, and -1 for its reverse

	kept  []Queued // in the order of the walk, after trim
	bound *place   // the place beyond which a request is of no interest, once that is known
	count int
}

func (n *nearest) add(r *Queued) {
	n.count++
	if n.bound != nil && n.direction*r.compare(*n.bound) > 0 {
		return
	}
	n.kept = append(n.kept, *r)
	if len(n.kept) == 8*n.limit {
		n.trim()
	}
}

func (n *nearest) trim() {
	slices.SortFunc(n.kept, func(a, b Queued) int { return n.direction * a.compare(b.place) })
	if len(n.kept) >= n.limit {
		n.kept, n.bound = n.kept[:n.limit], new(n.kept[n.limit-1].place)
	}
}

// neighbours keeps the requests on both sides of a place, so that a page can be cut without sorting the queue.
type neighbours struct {
	start         place
	before, after nearest // a request whose place is start counts as after
}

func (n *neighbours) add(r *Queued) {
	if r.compare(n.start) < 0 {
		n.before.add(r)
	} else {
		n.after.add(r)
	}
}

// page returns the requests of f's page and the one that follows them, and sets the fields of q that locate the page.
func (n *neighbours) page(f QueueFilter, q *contracts.Queue) []Queued {
	n.before.trim()
	n.after.trim()
	before, after := n.before.kept, n.after.kept
	if len(before) > 0 {
		q.BeforeID = before[0].ID()
	}
	if i := slices.IndexFunc(after, func(r Queued) bool { return f.Anchor == nil || r.place != n.start }); i >= 0 {
		q.AfterID = after[i].ID()
	}

	// The page of an anchor starts at a multiple of the limit, so that it stays the same while a person moves within it.
	lead := 0
	if f.Anchor != nil {
		lead = n.before.count % f.Limit
		if lead == 0 && len(after) == 0 {
			lead = min(n.before.count, f.Limit)
		}
	}
	q.Offset = n.before.count - lead
	if q.Offset > f.Limit {
		q.Previous = before[lead+f.Limit].Cursor()
	}
	page := slices.Clone(before[:lead])
	slices.Reverse(page)
	page = append(page, after...)
	return page[:min(len(page), f.Limit+1)]
}
