package eventstream

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newComparison returns an outbox and its mirror, with n events. The odd ones are on e.odd, and the rest on e.even.
func newComparison(t *testing.T, n uint64) (comparison, *nats.Conn) {
	s, err := server.NewServer(&server.Options{JetStream: true, StoreDir: t.TempDir(), DontListen: true, NoSigs: true})
	must(t, err)
	s.Start()
	t.Cleanup(s.Shutdown)
	conn, err := nats.Connect("", nats.InProcessServer(s))
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	must(t, err)
	var c comparison
	c.outbox, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "outbox", Subjects: []string{"e.*"}})
	must(t, err)
	for i := range n {
		_, err := js.Publish(t.Context(), []string{"e.odd", "e.even"}[i%2], nil)
		must(t, err)
	}
	c.stream, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "copy", Mirror: &jetstream.StreamSource{Name: "outbox"}})
	must(t, err)
	for c.state.LastSeq < n {
		info, err := c.stream.Info(t.Context())
		must(t, err)
		c.state = info.State
	}
	return c, conn
}

func TestALongCheckFindsEachMissingEventWithFewCalls(t *testing.T) {
	const events, through = 12_000, 11_001
	c, conn := newComparison(t, events)
	check := func(want uint64) {
		t.Helper()
		before := conn.Stats().OutMsgs
		got, err := c.firstMissing(t.Context(), "e.odd", 0, through)
		if calls := conn.Stats().OutMsgs - before; got != want || err != nil || calls > 3*skimAfter {
			t.Errorf("found %d, not %d, in %d calls: %v", got, want, calls, err)
		}
	}
	check(0)
	for _, unseen := range []uint64{through + 4, 6000} { // after the consumer's next event, and outside its filter
		must(t, c.stream.DeleteMsg(t.Context(), unseen))
		check(0)
	}
	const firstSkimmed, nextBatch = 2*skimAfter - 1, 2*(skimAfter+skimBatch) - 1
	for _, lost := range []uint64{through + 2, through, 7001, nextBatch, nextBatch - 2, firstSkimmed, firstSkimmed - 2, 1} {
		must(t, c.stream.DeleteMsg(t.Context(), lost))
		check(lost)
	}
	for _, stream := range []jetstream.Stream{c.outbox, c.stream} {
		if info, err := stream.Info(t.Context()); err != nil || info.State.Consumers > 0 {
			t.Errorf("a consumer is left: %+v, %v", info, err)
		}
	}
}
