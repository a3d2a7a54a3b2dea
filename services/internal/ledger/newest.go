package ledger

// newest collects the newest value of each record, in the order in which the records
// first appeared. The zero value is empty and ready to use.
type newest[T any] struct {
	values []T
	index  map[string]int // each record's position in values
}

// put adds v as the value of a record. If the record has a value already, it is
// replaced in place by what merge makes of the two.
func (n *newest[T]) put(id string, v T, merge func(older, newer T) T) {
	if i, ok := n.index[id]; ok {
		n.values[i] = merge(n.values[i], v)
		return
	}
	if n.index == nil {
		n.index = map[string]int{}
	}
	n.index[id] = len(n.values)
	n.values = append(n.values, v)
}
