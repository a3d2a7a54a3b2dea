package natsconn

import (
	"io"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"
)

func TestAStartIsRepeatedWhenItLosesItsNode(t *testing.T) {
	node, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	node.Start()
	defer node.Shutdown()
	if !node.ReadyForConnections(time.Minute) {
		t.Fatal("the node does not start")
	}
	conn, err := nats.Connect(node.ClientURL(), nats.MaxReconnects(-1), nats.ReconnectBufSize(-1))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	lost := conn.StatusChanged(nats.RECONNECTING)
	node.Shutdown()
	<-lost

	js, _ := jetstream.New(conn)
	s, attempts := &Server{cfg: Config{Log: &logrus.Logger{Out: io.Discard}}}, 0
	err = s.Retry(t.Context(), func() (err error) {
		if attempts++; attempts == 1 {
			_, err = js.Stream(t.Context(), "any")
		}
		return err
	})
	if err != nil || attempts != 2 {
		t.Errorf("got %v after %d attempts", err, attempts)
	}
}
