// Package maintenance works on a store from outside its services: it backs the store
// up, restores it, checks and salvages it, and exports its history for an audit. It reaches the buckets with
// the data folder's keys, and starts no service.
//
// It is meant for the countersign command. Programs use pkg/client and pkg/embedded.
package maintenance

import (
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
)

// Config says where a store is.
type Config struct {
	// Dir is the data folder. It has the keys, and also the store unless NATSURL is set.
	Dir datadir.Dir

	// NATSURL names the external NATS server or cluster that has the store.
	NATSURL string

	// TLSCA is a PEM file that verifies that server. It defaults to Dir's ca.pem, and
	// then to the system's roots.
	TLSCA string

	// Replicas is the number of replicas of each stream that a restore creates. It
	// defaults to 3 on a cluster, and to 1 otherwise.
	Replicas int

	// Erasures names a copy of the file erasures.jsonl, whose erasures a restore or a salvage applies again. A salvage
	// defaults to that of the old data folder.
	Erasures string

	// Clock defaults to the machine's clock.
	Clock clock.Clock

	// Log defaults to a logger that discards everything.
	Log logrus.FieldLogger
}

// Progress is called with the number of writes that are done, and their total.
type Progress func(done, total uint64)
