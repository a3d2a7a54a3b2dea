package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/services/internal/blocks"
)

// consumerStateMagic is the first byte of the file in which NATS keeps what a consumer has delivered.
const consumerStateMagic = 22

// prepareEvents deals with damage in the files of the callers' event stream, none of which NATS syncs.
// It removes files so that the damage takes a form that package eventstream can repair:
//
//   - NATS trusts the stream's index, and would notice a damaged block only when a subscriber reaches
//     it. Without the index, NATS drops the damaged events at once, so that a count shows the loss.
//   - NATS cannot open a stream that has a compressed block with damage. Without that block, a count shows the loss.
//   - NATS never replaces damaged settings, and would fail to recover the stream at every start.
//   - NATS neither recovers nor creates a consumer whose state it cannot read. Without that file it
//     recovers the consumer's settings, which include its position.
func prepareEvents(survey *blocks.Survey, log logrus.FieldLogger) error {
	stream := survey.Stream
	var obstacles []string
	if len(survey.Faults) > 0 {
		obstacles = append(obstacles, stream.IndexFile())
	}
	for _, fault := range survey.Faults {
		if original, err := stream.Expanded(fault.Block); err != nil || original != nil {
			obstacles = append(obstacles, stream.BlockFile(fault.Block))
		}
	}
	if survey.BadSettings {
		obstacles = append(obstacles, stream.SettingsFile())
	}
	consumers, _ := os.ReadDir(stream.ConsumersFolder()) // A new store has none.
	for _, consumer := range consumers {
		file := filepath.Join(stream.ConsumersFolder(), consumer.Name(), "o.dat")
		if state, _ := os.ReadFile(file); len(state) > 0 && state[0] != consumerStateMagic {
			obstacles = append(obstacles, file)
		}
	}
	if len(obstacles) > 0 {
		log.WithField("stream", stream.Name()).Warn("the event stream is damaged; whatever it has lost will be copied from the outbox again")
	}
	for _, file := range obstacles {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("repair stream %s: %w", stream.Name(), err)
		}
	}
	return nil
}
