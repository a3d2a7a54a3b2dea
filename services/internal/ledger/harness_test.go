package ledger_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const bucketStream = "KV_countersign_test"

// counter is the record of a made-up service.
type counter struct {
	N    int64       `json:"n"`
	Body record.Body `json:"body,omitzero"`
}

func (c counter) Validate() error {
	if c.N < 0 {
		return errors.New("it is negative")
	}
	return nil
}

// site is a real NATS server, on which a test starts replicas.
type site struct {
	*testing.T
	broker *broker.Broker
	keys   datadir.Keys
	log    *logrus.Logger
	js     jetstream.JetStream
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return startSite(t)
}

func startSite(t *testing.T) *site {
	s, dir := &site{T: t, log: logrus.New()}, datadir.Dir(t.TempDir())
	s.log.SetOutput(io.Discard)
	var err error
	s.broker, err = broker.Start(dir, "", nil, s.log, func(err error) { t.Error(err) })
	s.must(err)
	t.Cleanup(func() { s.must(s.broker.Stop()) })
	s.keys, err = dir.Keys()
	s.must(err)
	s.js = s.connect()
	return s
}

func (s *site) connect() jetstream.JetStream {
	conn, err := nats.Connect("", nats.InProcessServer(s.broker), nats.Nkey(s.keys.Services.Public, s.keys.Services.Sign))
	s.must(err)
	s.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	s.must(err)
	return js
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// link is a replica's connection to JetStream. A test can intercept its next single write, fail its
// next read, delay the answer to that read, or answer reads in place of the leader.
type link struct {
	jetstream.JetStream
	next      atomic.Pointer[func(send func() error) error]
	failRead  atomic.Pointer[func(context.Context) error]
	answer    atomic.Pointer[func() *jetstream.RawStreamMsg]
	afterRead atomic.Pointer[func()]
}

func (l *link) PublishMsg(ctx context.Context, msg *nats.Msg, opts ...jetstream.PublishOpt) (ack *jetstream.PubAck, err error) {
	fault := l.next.Swap(nil)
	if fault == nil {
		return l.JetStream.PublishMsg(ctx, msg, opts...)
	}
	return nil, (*fault)(func() error {
		_, err := l.JetStream.PublishMsg(context.WithoutCancel(ctx), msg, opts...)
		return err
	})
}

func (l *link) onNextWrite(fault func(send func() error) error) { l.next.Store(&fault) }

func (l *link) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := l.JetStream.Stream(ctx, name)
	if err != nil || name != bucketStream {
		return stream, err
	}
	return linkedStream{stream, l}, nil
}

type linkedStream struct {
	jetstream.Stream
	link *link
}

func (s linkedStream) GetLastMsgForSubject(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	if fail := s.link.failRead.Swap(nil); fail != nil {
		return nil, (*fail)(ctx)
	}
	if answer := s.link.answer.Load(); answer != nil {
		return (*answer)(), nil
	}
	msg, err := s.Stream.GetLastMsgForSubject(ctx, subject)
	if hold := s.link.afterRead.Swap(nil); hold != nil {
		(*hold)()
	}
	return msg, err
}

type replica struct {
	*ledger.Ledger[counter]
	site   *site
	env    *service.Env
	link   *link
	failed chan error

	mu      sync.Mutex
	applied [][]ledger.Entry[counter]
}

// newReplica has not opened its ledger yet.
func (s *site) newReplica(dir datadir.Dir) *replica {
	r := &replica{site: s, link: &link{JetStream: s.connect()}, failed: make(chan error, 8)}
	r.env = &service.Env{
		Name: "test", Dir: dir, Conn: r.link.Conn(), JS: r.link, Clock: clock.System{}, Log: s.log, Replicas: 1,
		Fail: func(err error) { r.failed <- err },
	}
	s.Cleanup(r.env.Stop)
	return r
}

func (r *replica) apply(entries []ledger.Entry[counter]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.applied = append(r.applied, entries)
}

func (s *site) tryStart(options ...ledger.Option) (r *replica, err error) {
	r = s.newReplica(datadir.Dir(s.TempDir()))
	r.Ledger, err = ledger.Open(s.Context(), r.env, r.apply, options...)
	return r, err
}

func (s *site) start(options ...ledger.Option) *replica {
	s.Helper()
	r, err := s.tryStart(options...)
	s.must(err)
	return r
}

// add adds one to each counter in one change, with an event that holds its new value.
func (r *replica) add(ids ...string) error {
	ctx := r.site.Context()
	return r.Update(ctx, ids[0], func(tx *ledger.Tx[counter]) error {
		for _, id := range ids {
			c, _, err := tx.Get(ctx, id)
			if err != nil {
				return err
			}
			c.N++
			tx.Put(id, c)
			tx.Emit(id, record.Effect{Event: &record.Event{
				Type: "countersign.v1.test.added", Subject: id, Data: contracts.EventData{Owner: "owner", Revision: c.N},
			}})
		}
		return nil
	})
}

func (r *replica) expect(id string, want int64) {
	r.site.Helper()
	var got counter
	r.site.must(r.Update(r.site.Context(), id, func(tx *ledger.Tx[counter]) (err error) {
		got, _, err = tx.Get(r.site.Context(), id)
		return err
	}))
	if got.N != want {
		r.site.Fatalf("counter %s is %d, want %d", id, got.N, want)
	}
}

// published returns every event in the outbox. It makes one more change and reads up to that
// change's event. The relay keeps order, so no earlier event is still on its way.
func (r *replica) published() (events []contracts.Event) {
	s := r.site
	s.Helper()
	s.must(r.add("end"))
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	consumer, err := s.js.OrderedConsumer(ctx, topology.Outbox, jetstream.OrderedConsumerConfig{FilterSubjects: []string{topology.Events}})
	s.must(err)
	messages, err := consumer.Messages()
	s.must(err)
	defer messages.Stop()
	for {
		msg, err := messages.Next(jetstream.NextContext(ctx))
		s.must(err)
		var e contracts.Event
		s.must(json.Unmarshal(msg.Data(), &e))
		if e.Subject == "end" {
			return events
		}
		events = append(events, e)
	}
}

// expectEvents checks that each counter's events count from 1 to its value.
func (r *replica) expectEvents(want map[string]int64) {
	r.site.Helper()
	seen := map[string]int64{}
	for _, e := range r.published() {
		if seen[e.Subject]++; e.Data.Revision != seen[e.Subject] {
			r.site.Fatalf("event %d of counter %s holds %d", seen[e.Subject], e.Subject, e.Data.Revision)
		}
	}
	for id, n := range want {
		if seen[id] != n {
			r.site.Fatalf("counter %s has %d events, want %d", id, seen[id], n)
		}
	}
}
