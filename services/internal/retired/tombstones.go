package retired

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sort"
)

const (
	// tombstoneSize makes a mistaken match as good as impossible. With a billion tombstones, its chance is
	// less than one in 10^15 for each new id, and its result would be a refusal.
	tombstoneSize = 10

	// Shards are split until they have shardSize tombstones on average, or there are maxShards of them.
	shardSize, maxShards = 256, 1 << 14
)

// Tombstone is a keyed hash of an id.
type Tombstone [tombstoneSize]byte

// TombstoneOf returns the tombstone of an id in the bucket that has the given secret.
func TombstoneOf(secret []byte, id string) Tombstone {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("tombstone " + id))
	return Tombstone(mac.Sum(nil))
}

func (t Tombstone) shardAmong(shards int) int {
	return int(binary.BigEndian.Uint16(t[:])) * shards >> 16
}

// ShardOf returns the hash of the shard that would have t, or "" if no shard can have it.
func (x Index) ShardOf(t Tombstone) string {
	if len(x.Shards) == 0 {
		return ""
	}
	return x.Shards[t.shardAmong(len(x.Shards))]
}

// In reports whether a shard, which is a sorted run of tombstones, has t.
func (t Tombstone) In(shard []byte) bool {
	_, found := sort.Find(len(shard)/tombstoneSize, func(i int) int {
		return bytes.Compare(t[:], shard[i*tombstoneSize:][:tombstoneSize])
	})
	return found
}

// Tombstones loads every tombstone of the index.
func (x Index) Tombstones(load Load) (all []Tombstone, _ error) {
	for _, sum := range x.Shards {
		if sum == "" {
			continue
		}
		shard, err := load(sum)
		if err != nil {
			return nil, err
		}
		for ; len(shard) >= tombstoneSize; shard = shard[tombstoneSize:] {
			all = append(all, Tombstone(shard))
		}
	}
	return all, nil
}

// WriteShards sorts the tombstones, stores them, and returns the Shards of their index.
func WriteShards(all []Tombstone, store Store) (shards []string, err error) {
	if len(all) == 0 {
		return nil, nil
	}
	slices.SortFunc(all, func(a, b Tombstone) int { return bytes.Compare(a[:], b[:]) })
	all = slices.Compact(all)
	count := 1
	for count*shardSize < len(all) && count < maxShards {
		count *= 2
	}
	shards = make([]string, count)
	for len(all) > 0 && err == nil {
		var shard []byte
		n := all[0].shardAmong(count)
		for ; len(all) > 0 && all[0].shardAmong(count) == n; all = all[1:] {
			shard = append(shard, all[0][:]...)
		}
		shards[n], err = store(shard)
	}
	return shards, err
}
