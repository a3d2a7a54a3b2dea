package services

import (
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/broker"
	"github.com/countersign/countersign/services/internal/cluster"
)

// ClusterLayout describes the folders that InitCluster wrote.
type ClusterLayout = cluster.Layout

// InitCluster writes the configuration and the credentials of a NATS cluster into a new folder.
func InitCluster(out string, nodes []string) (*ClusterLayout, error) { return cluster.Init(out, nodes) }

// NATSConfig returns the configuration that an external NATS server needs in order to admit
// services that use the keys in dir. It creates the keys if there are none.
func NATSConfig(dir datadir.Dir) (string, error) {
	if err := dir.Create(); err != nil {
		return "", err
	}
	keys, err := dir.EnsureKeys()
	if err != nil {
		return "", err
	}
	return broker.Config(keys)
}
