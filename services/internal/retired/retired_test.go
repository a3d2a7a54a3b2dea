package retired_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/retired"
)

type bodies map[string][]byte

func (b bodies) store(data []byte) (string, error) {
	b[record.Sum(data)] = data
	return record.Sum(data), nil
}

func (b bodies) load(sum string) ([]byte, error) {
	if b[sum] == nil {
		return nil, errors.New("there is no such body")
	}
	return b[sum], nil
}

func TestEveryTombstoneIsFoundAsTheShardsSplit(t *testing.T) {
	secret, stored := []byte("a secret"), bodies{}
	var index retired.Index
	count := 0
	for _, size := range []int{1, 256, 257, 5000} {
		all, err := index.Tombstones(stored.load)
		for ; count < size; count++ {
			all = append(all, retired.TombstoneOf(secret, strconv.Itoa(count)), retired.TombstoneOf(secret, "0"))
		}
		shards, errShards := retired.WriteShards(all, stored.store)
		sum, errWrite := retired.Index{Shards: shards}.Write(stored.store)
		var errRead error
		index, errRead = retired.ReadIndex(sum, stored.load)
		if err := errors.Join(err, errShards, errWrite, errRead); err != nil {
			t.Fatal(err)
		}
		for id := range 2 * size {
			tombstone := retired.TombstoneOf(secret, strconv.Itoa(id))
			if found := tombstone.In(stored[index.ShardOf(tombstone)]); found != (id < size) {
				t.Fatalf("among %d tombstones, that of id %d is found: %v", size, id, found)
			}
		}
	}
	if len(index.Shards) != 32 {
		t.Errorf("5,000 tombstones are in %d shards, want 32", len(index.Shards))
	}
}

func TestPagesGiveBackTheirEventsInOrder(t *testing.T) {
	stored := bodies{}
	w := retired.PageWriter{Store: stored.store}
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range 30 {
		if err := w.Add(contracts.Event{ID: strconv.Itoa(i), Subject: strings.Repeat("x", 100_000), Time: start.Add(-time.Duration(i))}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil || len(w.Pages) != 3 {
		t.Fatalf("got %d pages and %v", len(w.Pages), err)
	}
	next := 0
	for _, page := range w.Pages {
		events, err := page.Read(stored.load)
		if err != nil || len(events) != page.Events || !page.From.Equal(events[len(events)-1].Time) {
			t.Fatalf("page %+v has %d events: %v", page, len(events), err)
		}
		for _, e := range events {
			if e.ID != strconv.Itoa(next) {
				t.Fatalf("got event %s, want %d", e.ID, next)
			}
			next++
		}
	}
	if next != 30 {
		t.Errorf("got %d events, want 30", next)
	}
}
