package broker

import (
	"fmt"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/blocks"
	"github.com/countersign/countersign/services/internal/topology"
)

// FinishCompaction puts the store of a committed compaction in place, or removes that of one that was not
// committed. The caller must have locked dir.
func FinishCompaction(dir datadir.Dir) error {
	committed, exists := dir.Compacted()
	if !exists {
		return dir.DiscardCompaction()
	} else if committed.ClusterCompaction() != "" {
		return fmt.Errorf("%s has the new store of a cluster; finish that compaction with countersign compact --nats-url", dir)
	}
	// The counts of the callbacks' attempts have no content and no history, so a compaction does not copy them.
	if err := dir.SwapStore(string(blocks.StreamIn("", topology.PrivateAccount, topology.Attempts))); err != nil {
		return err
	}
	return dir.EndCompaction()
}
