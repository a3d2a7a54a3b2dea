package broker

import (
	"errors"
	"os"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/blocks"
	"github.com/countersign/countersign/services/internal/topology"
)

// syncLastWrites syncs the end of each private stream. A process that is killed between a write and its sync leaves that
// write readable but not durable. An answer or an export could otherwise show it, and a power cut could then lose it.
func syncLastWrites(dir datadir.Dir) error {
	streams, err := blocks.Streams(dir.Store(), topology.PrivateAccount)
	if err != nil {
		return err
	}
	for _, stream := range streams {
		numbers, err := stream.Blocks()
		if err != nil {
			return err
		}
		for _, block := range numbers[max(len(numbers)-2, 0):] { // An atomic write may span two blocks.
			file, err := os.OpenFile(stream.BlockFile(block), os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			if err := errors.Join(file.Sync(), file.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}
