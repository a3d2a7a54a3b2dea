package ledger_test

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/ledger"
)

// twoLeaders is a connection on which a new leader answers for the bucket's info, and a former leader for its messages.
type twoLeaders struct {
	jetstream.JetStream
	formerHas atomic.Uint64 // the former leader's last revision, or 0 if it has stepped down
}

func (l *twoLeaders) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := l.JetStream.Stream(ctx, name)
	if err != nil || name != bucketStream {
		return stream, err
	}
	info := stream.CachedInfo()
	info.Config.Replicas, info.Cluster = 3, &jetstream.ClusterInfo{
		Leader: "new", LeaderSince: new(info.TimeStamp.Add(-time.Second)),
		Replicas: []*jetstream.PeerInfo{{Name: "former", Active: 6 * time.Second}, {Name: "voter", Active: time.Millisecond}},
	}
	return formerLeader{stream, &l.formerHas}, nil
}

type formerLeader struct {
	jetstream.Stream
	has *atomic.Uint64
}

func (f formerLeader) GetMsg(ctx context.Context, revision uint64, opts ...jetstream.GetMsgOpt) (*jetstream.RawStreamMsg, error) {
	msg, err := f.Stream.GetMsg(ctx, revision, opts...)
	if has := f.has.Load(); err == nil && has > 0 && msg.Sequence > has {
		return nil, jetstream.ErrMsgNotFound
	}
	return msg, err
}

func (f formerLeader) GetLastMsgForSubject(ctx context.Context, subject string) (last *jetstream.RawStreamMsg, _ error) {
	for from := uint64(1); ; from = last.Sequence + 1 {
		next, err := f.GetMsg(ctx, from, jetstream.WithGetMsgSubject(subject))
		if err != nil && last != nil {
			return last, nil
		} else if err != nil {
			return nil, err
		}
		last = next
	}
}

func TestAFormerLeadersAnswerIsNotTakenForTheNewest(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	writer, r := s.start(), s.newReplica(datadir.Dir(t.TempDir()))
	conn := &twoLeaders{JetStream: r.link}
	r.env.JS = conn
	var err error
	var stuck atomic.Bool
	release := make(chan struct{})
	r.Ledger, err = ledger.Open(ctx, r.env, func(entries []ledger.Entry[counter]) {
		if len(entries) > 0 && entries[len(entries)-1].ID == "old" && stuck.CompareAndSwap(false, true) {
			<-release
		}
	})
	s.must(err)
	reader := ledger.NewReader[counter](conn, "test")

	s.must(writer.add("old"))
	for !stuck.Load() { // The replica's index now stays behind, and so cannot tell that an answer is old.
		runtime.Gosched()
	}
	has, err := reader.LastRevision(ctx)
	s.must(err)
	conn.formerHas.Store(has)
	s.must(writer.add("old", "new"))

	reads := map[string]func(context.Context, string) (int64, error){
		"Current": func(ctx context.Context, id string) (int64, error) {
			c, _, err := r.Current(ctx, id)
			return c.N, err
		},
		"Events": func(ctx context.Context, id string) (int64, error) {
			events, err := r.Events(ctx, id)
			return int64(len(events)), err
		},
		"a reader's Get": func(ctx context.Context, id string) (int64, error) {
			c, _, err := reader.Get(ctx, id)
			return c.N, err
		},
	}
	newest := map[string]int64{"old": 2, "new": 1}
	for name, read := range reads {
		for id := range newest {
			short, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
			if n, err := read(short, id); err == nil {
				t.Errorf("%s of %s gives %d from the former leader", name, id, n)
			}
			cancel()
		}
	}
	if reader.Since(ctx, has, func(counter) {}) == nil {
		t.Error("the former leader's word is taken that nothing was written since the election")
	}

	close(release)
	conn.formerHas.Store(0)
	for name, read := range reads {
		for id, want := range newest {
			if n, err := read(ctx, id); err != nil || n != want {
				t.Errorf("%s of %s gives %d, %v from the new leader, want %d", name, id, n, err, want)
			}
		}
	}
	var since []int64
	if s.must(reader.Since(ctx, has, func(c counter) { since = append(since, c.N) })); !slices.Equal(since, []int64{2, 1}) {
		t.Errorf("the writes since the election are %v", since)
	}
}
