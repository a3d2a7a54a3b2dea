// Package retired defines what a store keeps of the records that a compaction has removed: a tombstone for each id, so
// that it is never used again, and the events that say who decided, for the audit trail.
//
// Both are packed into bodies, which no service replays. They therefore cost a start almost nothing, and a backup
// carries them as it does any body. The bucket's metadata refers to the [Index], which refers to the rest.
package retired

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/go-json-experiment/json"
)

// Index lists the bodies that have a service's tombstones and decisions.
type Index struct {
	// Shards has the hashes of the bodies with the tombstones. It is empty, or its length is a power of two. A shard
	// that has no tombstone is "".
	Shards []string `json:"shards,omitempty"`

	Decisions []Page `json:"decisions,omitempty"`
}

// Load returns the bytes of the body that has the given hash. It fails if the body is missing or altered.
type Load func(sum string) ([]byte, error)

// Store stores a body, and returns its hash.
type Store func(data []byte) (sum string, _ error)

// ReadIndex loads the index that has the given hash. The hash "" stands for an empty index.
func ReadIndex(sum string, load Load) (x Index, _ error) {
	if sum == "" {
		return x, nil
	}
	data, err := load(sum)
	if err != nil {
		return x, err
	}
	if json.Unmarshal(data, &x) != nil || bits.OnesCount(uint(len(x.Shards))) > 1 {
		return x, errors.New("the index of the retired records cannot be read")
	}
	return x, nil
}

// Write stores the index, and returns its hash, which is "" if the index is empty.
func (x Index) Write(store Store) (string, error) {
	if len(x.Shards) == 0 && len(x.Decisions) == 0 {
		return "", nil
	}
	data, err := json.Marshal(x)
	if err != nil {
		return "", err
	}
	return store(data)
}

// Without returns the index without the bodies that are lost.
func (x Index) Without(lost func(sum string) bool) Index {
	left := Index{Shards: slices.Clone(x.Shards)}
	for i, shard := range left.Shards {
		if lost(shard) {
			left.Shards[i] = ""
		}
	}
	left.Decisions = slices.DeleteFunc(slices.Clone(x.Decisions), func(p Page) bool { return lost(p.SHA256) })
	return left
}

// Bodies returns the hashes of all bodies that the index refers to.
func (x Index) Bodies() (sums []string) {
	for _, shard := range x.Shards {
		if shard != "" {
			sums = append(sums, shard)
		}
	}
	for _, page := range x.Decisions {
		sums = append(sums, page.SHA256)
	}
	return sums
}
