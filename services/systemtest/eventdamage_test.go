package systemtest

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
)

// harms are the kinds of damage to a block. at is an offset in it.
var harms = map[string]func(path string, block []byte, at int) error{
	"a zeroed page": func(path string, block []byte, at int) error {
		clear(block[at&^4095 : at&^4095+4096])
		return os.WriteFile(path, block, 0o600)
	},
	"a flipped bit": func(path string, block []byte, at int) error {
		block[at] ^= 4
		return os.WriteFile(path, block, 0o600)
	},
	"a shortened block": func(path string, _ []byte, at int) error { return os.Truncate(path, int64(at)) },
	"a lost block":      func(path string, _ []byte, _ int) error { return os.Remove(path) },
}

// harmEvent damages the callers' stream where it stores the event with the given id.
func (w *world) harmEvent(harm, id string) {
	w.Helper()
	blocks := filepath.Join(w.cfg.Dir.Store(), topology.CallersAccount, "streams", contracts.EventStream, "msgs", "*.blk")
	for _, path := range got(filepath.Glob(blocks))(w) {
		block := got(os.ReadFile(path))(w)
		if at := max(strings.Index(string(block), `"id":"`+id+`"`), strings.Index(string(block), paddingOf(id)[50_000:50_032])); at >= 0 {
			w.must(harms[harm](path, block, at))
			return
		}
	}
	w.Fatalf("no block has event %s", id)
}

// paddingOf returns 100,000 bytes that depend on an event's id, and that a compressed block has as they are.
func paddingOf(id string) string {
	random := make([]byte, 75_000)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(id))).Read(random)
	return base64.StdEncoding.EncodeToString(random)
}

// appendEvents appends events with the ids 0 to n-1 to the outbox, each followed by a work message that
// nobody reads. They are so large that 40 of them fill a block, which NATS then compresses.
func (w *world) appendEvents(n int) { w.appendPadded(n, paddingOf) }

func (w *world) appendPadded(n int, paddingOf func(id string) string) {
	var last uint64
	js := w.private()
	for i := range n {
		event := fmt.Appendf(nil, `{"specversion":"1.0","id":"%d","type":%q,"padding":"%s"}`, i, contracts.EventExpired, paddingOf(strconv.Itoa(i)))
		last = got(js.Publish(w.ctx, contracts.EventPrefix+"approval.expired.agent", event))(w).Sequence
		got(js.Publish(w.ctx, topology.WorkPrefix+"nobody.nothing", nil))(w)
	}
	w.eventually("the events are copied", func() bool {
		return got(w.steward().Stream(w.ctx, contracts.EventStream))(w).CachedInfo().State.LastSeq >= last
	})
}

// acknowledge takes the next n events of a subscription of the agent, and returns their ids.
func (w *world) acknowledge(s *contracts.Subscription, n int) (ids []string) {
	consumer := got(got(jetstream.New(w.plainNATS("agent")))(w).Consumer(w.ctx, s.Stream, s.Consumer))(w)
	for range n {
		var msg jetstream.Msg
		w.eventually("an event arrives", func() bool { // A rebuild deletes the consumer for a moment.
			msg, _ = consumer.Next(jetstream.FetchMaxWait(time.Minute))
			return msg != nil
		})
		w.must(msg.DoubleAck(w.ctx))
		_, id, _ := strings.Cut(string(msg.Data()), `"id":"`)
		ids = append(ids, id[:strings.IndexByte(id, '"')])
	}
	return ids
}

func (w *world) rebuilds() int { return len(w.logLines("rebuilding it from the outbox")) }

func numbers(from, to int) (ids []string) {
	for i := from; i < to; i++ {
		ids = append(ids, strconv.Itoa(i))
	}
	return ids
}

func (w *world) startAgain() {
	w.system = w.start(w.cfg)
	w.admin, w.agent, w.reviewer = w.overNATS("admin"), w.overNATS("agent"), w.overNATS("reviewer")
}

func TestASubscriberKeepsItsPlaceInAStreamThatWasDamagedBeforeTheStart(t *testing.T) {
	t.Parallel()
	const events, acknowledged = 100, 40
	for harm := range harms {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t)
			w.appendEvents(events)
			// The damage is before the subscriber's position, after it, and in the last block. Each new
			// subscriber also shows that the events before the last one's position are back.
			for round, damaged := range []string{"5", "60", "90"} {
				s := got(w.agent.Subscribe(w.ctx, fmt.Sprint("round", round), "approval.expired"))(w)
				w.same(w.acknowledge(s, acknowledged), numbers(0, acknowledged))
				w.stop()
				w.harmEvent(harm, damaged)
				w.startAgain()
				w.same(w.acknowledge(s, events-acknowledged), numbers(acknowledged, events))
				w.must(w.agent.Unsubscribe(w.ctx, s.Name))
			}
			rebuilds := w.rebuilds()
			w.same(rebuilds >= 2, true) // A mirror that has lost just its end copies that again by itself.
			w.restart(0)
			w.same(w.rebuilds(), rebuilds)
		})
	}
}

func TestASubscriberMissesNothingOfAStreamThatIsDamagedWhileItRuns(t *testing.T) {
	t.Parallel()
	const events, acknowledged = 180, 40
	for harm := range harms {
		t.Run(harm, func(t *testing.T) {
			w := newWorld(t)
			w.appendEvents(events)
			s := got(w.agent.Subscribe(w.ctx, "expiries", "approval.expired"))(w)
			w.acknowledge(s, acknowledged)
			w.restart(0) // so that NATS does not have the later blocks in memory
			w.harmEvent(harm, "120")

			seen := map[string]bool{}
			ctx, done := context.WithCancel(w.ctx)
			defer done()
			err := w.agent.Consume(ctx, s, func(e contracts.Event) error {
				seen[e.ID] = true
				if len(seen) == events-acknowledged {
					done()
				}
				return nil
			})
			w.is(err, context.Canceled)
			for _, id := range numbers(acknowledged, events) {
				w.same(seen[id], true)
			}
			w.same(w.rebuilds(), 1)
		})
	}
}

func TestExpiriesReachASubscriberAndAnHTTPStreamAfterAPageIsZeroed(t *testing.T) {
	w := newWorld(t)
	s := got(w.agent.Subscribe(w.ctx, "expiries", "approval.expired"))(w)
	for range 21 {
		w.open(contracts.OpenInput{TimeoutMS: minuteMS})
	}
	w.restart(time.Minute)
	var expiries []string
	all := w.events()
	for _, e := range all {
		if e.Type == contracts.EventExpired {
			expiries = append(expiries, e.ID)
		}
	}
	w.same(len(expiries), 21)
	w.stop()
	w.harmEvent("a zeroed page", all[10].ID)
	w.startAgain()
	w.same(w.acknowledge(s, 21), expiries)
	w.same(slices.ContainsFunc(w.logged.AllEntries(), func(e *logrus.Entry) bool {
		return strings.Contains(e.Message, "the event stream is damaged")
	}), true)

	request := got(http.NewRequestWithContext(w.ctx, http.MethodGet, w.system.Endpoints.HTTP+"/v1/events?filter=approval.expired", nil))(w)
	request.Header.Set("Authorization", "Bearer "+w.tokens["agent"])
	request.Header.Set("Last-Event-ID", "1")
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); len(expiries) > 0 && lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "data:") {
			w.contains(lines.Text(), expiries[0])
			expiries = expiries[1:]
		}
	}
	w.same(len(expiries), 0)
}

func TestConsumingEndsWhenTheSubscriptionDoes(t *testing.T) {
	w := newWorld(t)
	s := got(w.agent.Subscribe(w.ctx, "mine", "approval.requested"))(w)
	ended := make(chan error, 1)
	go func() { ended <- w.agent.Consume(w.ctx, s, func(contracts.Event) error { return nil }) }()
	steward := w.steward()
	w.eventually("the subscriber waits", func() bool { return got(steward.Consumer(w.ctx, s.Stream, s.Consumer))(w).CachedInfo().NumWaiting > 0 })
	w.must(w.agent.Unsubscribe(w.ctx, s.Name))
	w.is(<-ended, jetstream.ErrConsumerDeleted)
}

// NATS syncs none of these files, so a power cut may leave any of them full of zeros.
func TestASubscriberMissesNothingWhenTheStreamsSmallFilesAreZeroed(t *testing.T) {
	w := newWorld(t)
	const events, acknowledged = 6, 3
	w.appendEvents(events)
	stream := filepath.Join(w.cfg.Dir.Store(), topology.CallersAccount, "streams", contracts.EventStream)
	for i, c := range []struct {
		files      string
		keepsPlace bool
	}{
		{"obs/*/o.dat", true}, {"obs/*/meta.sum", true}, {"meta.sum", true}, {"meta.inf", true}, {"msgs/index.db", true},
		{"obs/*/*", false}, {"meta.inf obs/*/o.dat", false}, {"obs/*/meta.inf", false},
	} {
		w.Log(c.files)
		s := got(w.agent.Subscribe(w.ctx, fmt.Sprint("s", i), "approval.expired"))(w)
		w.acknowledge(s, acknowledged)
		w.stop()
		for pattern := range strings.FieldsSeq(c.files) {
			files := got(filepath.Glob(filepath.Join(stream, pattern)))(w)
			w.same(len(files) > 0, true)
			for _, file := range files {
				w.must(os.WriteFile(file, make([]byte, got(os.Stat(file))(w).Size()), 0o600))
			}
		}
		w.startAgain()
		rest := w.acknowledge(s, 1)
		first := got(strconv.Atoi(rest[0]))(w)
		w.same(first == acknowledged || (first < acknowledged && !c.keepsPlace), true)
		w.same(append(rest, w.acknowledge(s, events-first-1)...), numbers(first, events))

		w.logged.Reset()
		w.restart(0)
		for _, e := range w.logged.AllEntries() {
			if e.Level <= logrus.WarnLevel {
				w.Fatalf("the damage has outlasted a start: %s %v", e.Message, e.Data)
			}
		}
		w.must(w.agent.Unsubscribe(w.ctx, s.Name))
	}
}

// A power cut can lose a new block, or any of its pages, after NATS has compressed the one before it.
func TestAStreamGoesOnAfterABlockThatIsCompressed(t *testing.T) {
	for name, remains := range map[string]func(block []byte) []byte{
		"the next is lost":           nil,
		"the next is empty":          func([]byte) []byte { return nil },
		"the next is all zeros":      func(block []byte) []byte { return make([]byte, len(block)) },
		"the next begins with zeros": func(block []byte) []byte { clear(block[:4096]); return block },
		"the next has half an event": func(block []byte) []byte { return block[:4096] },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.appendPadded(44, func(string) string { return strings.Repeat(".", 100_000) }) // A compressed block then seems to have room.
			folders := []string{
				filepath.Join(w.cfg.Dir.Store(), topology.PrivateAccount, "streams", topology.Outbox, "msgs"),
				filepath.Join(w.cfg.Dir.Store(), topology.CallersAccount, "streams", contracts.EventStream, "msgs"),
			}
			for _, folder := range folders {
				w.eventually("the first block is compressed", func() bool {
					return strings.HasPrefix(string(got(os.ReadFile(filepath.Join(folder, "1.blk")))(w)), "cmp")
				})
			}
			w.stop()
			if remains != nil {
				folders = folders[1:] // The outbox is synced.
			}
			for _, folder := range folders {
				if next := filepath.Join(folder, "2.blk"); remains == nil {
					w.must(os.Remove(next))
				} else {
					w.must(os.WriteFile(next, remains(got(os.ReadFile(next))(w)), 0o600))
				}
				w.must(os.Remove(filepath.Join(folder, "index.db")))
			}
			w.startAgain()
			w.finish(contracts.OpenInput{})
			w.relaysCaughtUp()
			w.appendEvents(1) // This waits until the lost events have been copied again.
			repairs := len(w.logLines("the event stream is damaged"))
			w.restart(0)
			w.same(len(w.logLines("the event stream is damaged")), repairs)
			s := got(w.agent.Subscribe(w.ctx, "all", "approval"))(w)
			w.same(w.acknowledge(s, 45)[:40], numbers(0, 40))
			w.stop()
			w.isWhole()
			w.same(w.rebuilds(), 0)
		})
	}
}
