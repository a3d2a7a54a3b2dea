package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/countersign/countersign/pkg/client"
)

// startCluster runs three NATS nodes with TLS, and two replicas of each service as processes.
func startCluster(ctx context.Context, h *host) peer {
	var made struct {
		Nodes []string `json:"nodes"`
		Data  string   `json:"data"`
		URL   string   `json:"nats_url"`
	}
	port := 10_000 + rand.N(20_000) // This port and the route ports are below the system's ephemeral range.
	nodes := fmt.Sprintf("127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d", port, port+1, port+2)
	check(json.Unmarshal(must(h.command(*countersignPath, "cluster", "init", "--json", filepath.Join(h.dir, "cluster"), "--nodes", nodes).Output()), &made))
	for _, folder := range made.Nodes {
		node := h.command(*natsPath, "--config", "nats.conf", "--log", "nats.log")
		node.Dir = folder
		h.serve(node, os.Kill).await(ctx, logged(filepath.Join(folder, "nats.log"), "Server is ready"))
	}

	c := &countersign{host: h, sink: newSink(h), data: made.Data, url: made.URL}
	var all []server
	for range 2 {
		for _, service := range []string{"identity", "delivery", "replanner", "notifier", "models", "gateway", "approval"} {
			all = append(all, c.serve("--nats-url", c.url, "--only", service))
		}
	}
	for _, s := range all {
		s.await(ctx, logged(s.cmd.Stdout.(*os.File).Name(), "Countersign is ready"))
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(must(os.ReadFile(filepath.Join(c.data, "ca.pem")))) {
		check(errors.New("the cluster's ca.pem holds no certificate"))
	}
	c.connect(ctx, all[0], client.WithTLS(&tls.Config{RootCAs: roots}))
	return c
}

func logged(file, text string) func() error {
	return func() error {
		if log, _ := os.ReadFile(file); !bytes.Contains(log, []byte(text)) {
			return os.ErrNotExist
		}
		return nil
	}
}
