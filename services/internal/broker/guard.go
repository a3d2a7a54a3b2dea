package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/blocks"
)

// maxProblems limits how many damaged places of one bucket a refusal names.
const maxProblems = 4

// guard prepares a store for NATS, which would cut a block at its first damaged write. It refuses a
// store with a damaged bucket, and then changes nothing. Otherwise it sets aside each write that a crash
// interrupted, and each damaged stream that the services can rebuild.
//
// It reads every block after a clean stop too, because NATS also cuts a block when it loads it later.
func guard(dir datadir.Dir, log logrus.FieldLogger) error {
	in, err := Inspect(dir)
	if err != nil || in.empty { // an empty store may be about to be restored into
		return err
	}
	if err := refuseDamage(dir, in.Buckets); err != nil {
		return err
	}
	r := repair{aside: dir.NewAside(), log: log}
	for _, b := range in.Buckets {
		if err := r.cut(b.Survey); err != nil {
			return err
		}
	}
	if in.RebuildsAttempts() {
		if err := r.discard(in.Attempts.Stream); err != nil {
			return err
		}
	}
	if err := noteUsedSequences(dir, in, log); err != nil {
		return err
	}
	if !in.RebuildsOutbox() {
		return errors.Join(r.cut(in.Outbox), prepareEvents(in.Events, log), expandLastBlocks(in.Outbox), expandLastBlocks(in.Events))
	}
	// The events have the outbox's sequence numbers, so they must not outlive it, even after a crash here.
	if err := r.discard(in.Events.Stream); err != nil {
		return err
	}
	return r.discard(in.Outbox.Stream)
}

func refuseDamage(dir datadir.Dir, buckets []*Bucket) error {
	var found []string
	for _, b := range buckets {
		if !b.Damaged() {
			continue
		}
		problems := b.Problems()
		if more := len(problems) - maxProblems; more > 0 {
			problems = append(problems[:maxProblems], fmt.Sprintf("and %d more", more))
		}
		found = append(found, fmt.Sprintf("bucket %s is damaged: %s", b.Name(), strings.Join(problems, "; ")))
	}
	if len(found) == 0 {
		return nil
	}
	return fmt.Errorf("%s. Nothing was changed. %s", strings.Join(found, ". Also, "), dir.DamageAdvice())
}

// repair changes a store, and keeps every byte that it takes out of it.
type repair struct {
	aside datadir.Aside
	log   logrus.FieldLogger
}

// cut removes the torn end of a stream, if it has one. It works from the end backwards, so a crash in
// between leaves an end that is still torn.
func (r repair) cut(v *blocks.Survey) error {
	cut, torn := v.Torn()
	if !torn {
		return nil
	}
	r.log.WithFields(logrus.Fields{"stream": v.Stream.Name(), "last_write": v.Kept(), "folder": r.aside.Path()}).
		Warn("setting aside the end of a stream, which is a write that a crash interrupted")
	numbers, err := v.Stream.Blocks()
	if err == nil {
		err = r.aside.Move(v.Stream.IndexFile()) // it may count what is cut
	}
	for i := len(numbers) - 1; i >= 0 && numbers[i] >= cut.Block && err == nil; i-- {
		if file := v.Stream.BlockFile(numbers[i]); numbers[i] > cut.Block {
			err = r.aside.Move(file)
		} else {
			err = r.cutBlock(v.Stream, cut)
		}
	}
	if err == nil && v.Kept() == v.Whole() {
		err = r.aside.Move(v.Stream.StagingFolder())
	}
	if err != nil {
		return fmt.Errorf("set aside the torn end of %s: %w", v.Stream.Name(), err)
	}
	return nil
}

// cutBlock shortens a block. A batch can begin in a block that has become full, and has been compressed.
func (r repair) cutBlock(stream blocks.Stream, at blocks.Position) error {
	if err := expand(stream, at.Block); err != nil {
		return err
	}
	return r.aside.Cut(stream.BlockFile(at.Block), int64(at.Offset))
}

// expandLastBlocks undoes the compression of each block that NATS may take for the last one, because a crash has lost
// or damaged its successors. NATS would append to it as it is, and could then read none of it.
func expandLastBlocks(v *blocks.Survey) error {
	numbers, err := v.Stream.Blocks()
	if err != nil {
		return err
	}
	for _, block := range slices.Backward(numbers) {
		file, err := os.Stat(v.Stream.BlockFile(block))
		if err == nil {
			err = expand(v.Stream, block)
		}
		if err != nil || (file.Size() > 0 && v.Sound(block)) { // It may have been cut to nothing since the survey.
			return err
		}
	}
	return nil
}

// expand replaces a block with its original, if it is compressed.
func expand(stream blocks.Stream, block int) error {
	original, err := stream.Expanded(block)
	if err != nil || original == nil {
		return err
	}
	if err := os.Remove(stream.IndexFile()); err != nil && !errors.Is(err, fs.ErrNotExist) { // It has the block's size.
		return err
	}
	return datadir.WriteSecret(stream.BlockFile(block), original)
}

// discard removes a stream that the services then rebuild.
func (r repair) discard(stream blocks.Stream) error {
	if _, err := os.Stat(string(stream)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	r.log.WithFields(logrus.Fields{"stream": stream.Name(), "folder": r.aside.Path()}).
		Warn("setting aside a stream because of damage; it is rebuilt from the records")
	if err := r.aside.Move(string(stream)); err != nil {
		return fmt.Errorf("set aside %s: %w", stream.Name(), err)
	}
	return nil
}
