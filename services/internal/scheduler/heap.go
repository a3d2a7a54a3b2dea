package scheduler

import "github.com/oklog/ulid/v2"

// entries is a min-heap of scheduled times.
type entries []*entry

type entry struct {
	ms     int64
	target ulid.ULID
	index  int
}

// due adds to targets the target of every entry that is due at ms, in the subtree whose root is at
// index i.
func (e entries) due(i int, ms int64, targets map[ulid.ULID]struct{}) {
	if i < len(e) && e[i].ms <= ms {
		targets[e[i].target] = struct{}{}
		e.due(2*i+1, ms, targets)
		e.due(2*i+2, ms, targets)
	}
}

func (e entries) Len() int           { return len(e) }
func (e entries) Less(i, j int) bool { return e[i].ms < e[j].ms }

func (e entries) Swap(i, j int) {
	e[i], e[j] = e[j], e[i]
	e[i].index, e[j].index = i, j
}

func (e *entries) Push(item any) {
	added := item.(*entry)
	added.index = len(*e)
	*e = append(*e, added)
}

func (e *entries) Pop() any {
	last := len(*e) - 1
	removed := (*e)[last]
	(*e)[last], *e = nil, (*e)[:last]
	return removed
}
