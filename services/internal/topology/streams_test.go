package topology_test

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/topology"
)

func TestStreamsAreCompressedOnTheEmbeddedServerAlone(t *testing.T) {
	for _, want := range []jetstream.StoreCompression{jetstream.S2Compression, jetstream.NoCompression} {
		s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
		if err != nil {
			t.Fatal(err)
		}
		s.Start()
		t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
		if !s.ReadyForConnections(time.Minute) {
			t.Fatal("the server does not start")
		}
		var options []nats.Option
		if want == jetstream.S2Compression {
			options = append(options, nats.InProcessServer(s))
		}
		conn, err := nats.Connect(s.ClientURL(), options...)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(conn.Close)
		js, _ := jetstream.New(conn)
		outbox, err := topology.EnsureOutbox(t.Context(), js, 1)
		if err != nil {
			t.Fatal(err)
		}
		events, err := topology.EnsureEvents(t.Context(), js, js, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, stream := range []jetstream.Stream{outbox, events} {
			if cfg := stream.CachedInfo().Config; cfg.Compression != want {
				t.Errorf("%s has the compression %v, want %v", cfg.Name, cfg.Compression, want)
			}
		}
	}
}
