package ledger

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestALeaseCountsFromTheLastWordOfAMajority(t *testing.T) {
	const s = time.Second
	answer := func(leader string, silences ...time.Duration) *jetstream.StreamInfo {
		info := &jetstream.StreamInfo{Config: jetstream.StreamConfig{Replicas: len(silences) + 1}, Cluster: &jetstream.ClusterInfo{Leader: leader}}
		for i, silence := range silences {
			info.Cluster.Replicas = append(info.Cluster.Replicas, &jetstream.PeerInfo{Name: string(rune('b' + i)), Active: silence})
		}
		return info
	}
	for name, c := range map[string]struct {
		info *jetstream.StreamInfo
		want time.Duration
	}{
		"both peers answer":      {answer("a", 2*s, s), 2 * s},
		"one peer is lost":       {answer("a", time.Hour, s), 2 * s},
		"one was never heard of": {answer("a", 0, 2*s), s},
		"both are lost":          {answer("a", 3*s, 9*s), 0},
		"neither was heard of":   {answer("a", 0, 0), 0},
		"two of four answer":     {answer("a", s, time.Hour, 2*s, 0), s},
		"one of four answers":    {answer("a", s, time.Hour, 5*s, 0), 0},
		"there is no leader":     {answer("", s, s), 0},
		"a follower answers":     {answer("c", s, s), 0},
	} {
		if got := max(leaseLeft(c.info), 0); got != c.want {
			t.Errorf("when %s, the lease has %v left, want %v", name, got, c.want)
		}
	}
	for _, single := range []*jetstream.StreamInfo{{}, answer("a")} {
		if now := time.Now(); !now.Add(leaseLeft(single)).After(now.AddDate(100, 0, 0)) {
			t.Errorf("a bucket without replicas has a lease of %v", leaseLeft(single))
		}
	}
}

func TestANewLeaderIsContestedUntilEachPeerKnowsOfIt(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		age, silence time.Duration
		want         bool
	}{
		"a peer is silent since before the election": {2 * s, 7 * s, true},
		"a peer was never heard of":                  {2 * s, 0, true},
		"a peer fell silent after the election":      {9 * s, 7 * s, false},
		"a former leader must have given up":         {contestTerm, time.Hour, false},
	} {
		now := time.Now()
		info := &jetstream.StreamInfo{TimeStamp: now, Cluster: &jetstream.ClusterInfo{
			LeaderSince: new(now.Add(-c.age)), Replicas: []*jetstream.PeerInfo{{Active: time.Millisecond}, {Active: c.silence}},
		}}
		if got := isContested(info); got != c.want {
			t.Errorf("when %s, contested is %v", name, got)
		}
	}
}
