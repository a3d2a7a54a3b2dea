package server

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
)

// leaderOf returns the node that was last elected to lead a bucket, according to the nodes' logs.
func leaderOf(cluster *rig.Cluster, bucket string) (leader int) {
	var latest string
	for i, node := range cluster.Nodes {
		for line := range strings.Lines(node.Stderr.String()) {
			_, dated, _ := strings.Cut(line, " ")
			if strings.Contains(line, "new stream leader") && strings.Contains(line, "KV_"+bucket+"'") && dated > latest {
				leader, latest = i, dated
			}
		}
	}
	return leader
}

// A leader that has lost its peers goes on answering reads for ten seconds or more, although they may elect another after four.
func TestALeaderThatMayHaveBeenReplacedIsNotBelieved(t *testing.T) {
	t.Parallel()
	const earliestElection = 4 * time.Second
	cluster := rig.NewCluster(t)
	cluster.Start()
	serve := func(url, http string) *rig.Process {
		p := rig.Start(t, rig.Command(t, rig.Binary, "serve", "--data", cluster.Data, "--nats-url", url, "--http", http))
		p.Await("Countersign is ready")
		return p
	}
	serve(cluster.URL, rig.Address(t)).Kill()
	leader, api := leaderOf(cluster, "countersign_approval"), rig.Address(t)
	serve(strings.Split(cluster.URL, ",")[leader], api)
	agent := rig.Got(client.Connect(t.Context(), "http://"+api, rig.Got(datadir.Dir(cluster.Data).Token("agent"))(t)))(t)
	defer agent.Close()
	var opened *contracts.Request
	rig.Eventually(t, "a request is opened", func() bool {
		var err error
		opened, err = agent.Open(t.Context(), contracts.OpenInput{Title: "Refund?", Key: "refund"})
		return err == nil
	})
	signalPeers := func(signal syscall.Signal) {
		for i, node := range cluster.Nodes {
			if i != leader {
				node.Signal(signal)
			}
		}
	}

	signalPeers(syscall.SIGSTOP)
	time.Sleep(earliestElection)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	answers := make(chan error)
	for _, id := range []string{opened.ID, "01ARZ3NDEKTSV4RRFFQ69G5FAV"} { // A new leader could have either.
		go func() {
			_, err := agent.Get(ctx, id)
			answers <- err
		}()
	}
	for range 2 {
		if err := <-answers; !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, client.ErrUnavailable) {
			t.Errorf("a read from a leader without peers was answered, with the error %v", err)
		}
	}

	signalPeers(syscall.SIGCONT)
	rig.Eventually(t, "reads are answered again", func() bool {
		_, err := agent.Get(t.Context(), opened.ID)
		return err == nil
	})
}
