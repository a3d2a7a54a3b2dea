package broker

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/topology"
)

// A subscriber's position is a sequence number of the outbox. If the outbox lost events and used their
// numbers again, a subscriber that had seen them would miss the new events with those numbers. The outbox
// therefore moves past every number that may have been seen. The relays append the lost events afterwards,
// so a subscriber may get those twice, with the same ids.

// longestBatch is JetStream's limit on the messages in an atomic batch.
const longestBatch = 1000

// noteUsedSequences records the numbers that the outbox must skip, if it has lost any events. NATS shows
// readers a batch before it has synced it, so they may have seen one batch more than any file shows.
func noteUsedSequences(dir datadir.Dir, in *Inspection, log logrus.FieldLogger) error {
	if !in.RebuildsOutbox() && !in.Outbox.LostAppend() && in.Events.Last <= in.Outbox.Kept() {
		return nil
	}
	log.Warn("the outbox has lost events, which are published again; a subscriber may get them twice")
	return dir.NoteUsedSequences(max(in.Outbox.Last, in.Outbox.Reached, in.Events.Last) + longestBatch)
}

// skipUsedSequences fills the outbox with empty messages up to the number that noteUsedSequences recorded.
func (b *Broker) skipUsedSequences(dir datadir.Dir) error {
	used, err := dir.UsedSequences()
	if err != nil || used == 0 {
		return err
	}
	conn, err := b.connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	if err != nil {
		return err
	}
	outbox, err := topology.EnsureOutbox(context.Background(), js, 1)
	if err != nil {
		return err
	}
	for last := outbox.CachedInfo().State.LastSeq; last < used; last += longestBatch {
		empty := make([]*nats.Msg, longestBatch)
		for i := range empty {
			empty[i] = &nats.Msg{Subject: topology.Skipped}
		}
		if _, err := jetstreamext.PublishMsgBatch(context.Background(), js, empty); err != nil {
			return fmt.Errorf("append to the outbox: %w", err)
		}
	}
	return dir.ForgetUsedSequences()
}
