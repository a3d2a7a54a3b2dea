package broker

import (
	"errors"
	"io"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/sirupsen/logrus"
	"github.com/sirupsen/logrus/hooks/test"

	"github.com/countersign/countersign/internal/datadir"
)

func TestTheServerSyncsEveryWriteAndDoesNotListenYet(t *testing.T) {
	log := logrus.New()
	log.SetOutput(io.Discard)
	b, err := Start(datadir.Dir(t.TempDir()), "127.0.0.1:0", nil, log, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	if !b.server.JetStreamConfig().SyncAlways || b.server.Addr() != nil {
		t.Errorf("sync always is %t, and it listens on %v", b.server.JetStreamConfig().SyncAlways, b.server.Addr())
	}
	if err := b.Stop(); err != nil {
		t.Error(err)
	}
}

func TestACallerThatIsTurnedAwayIsNotToldThatItsTokenIsWrong(t *testing.T) {
	log, logged := test.NewNullLogger()
	b, err := Start(datadir.Dir(t.TempDir()), "127.0.0.1:0", nil, log, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	address, err := b.Listen("127.0.0.1:0")
	if err := errors.Join(err, b.TurnAwayLogins()); err != nil {
		t.Fatal(err)
	}
	for range 20 {
		_, err := nats.Connect(address, nats.UserInfo("agent", "token"), nats.Timeout(time.Minute))
		if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
			t.Fatalf("the login ended with %v", err)
		}
	}
	if err := b.Stop(); err != nil {
		t.Error(err)
	}
	for _, entry := range logged.AllEntries() { // NATS would warn of a login that it has waited for.
		t.Errorf("%s: %v", entry.Message, entry.Data)
	}
}
