package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// maxProof is the most that the payments service reads of a call's body, in bytes.
const maxProof = 64 << 10

// payments is the service that performs refunds. It has its own token, and it takes nothing from a
// call except the proof in its body.
type payments struct{ countersign *client.Client }

func (p payments) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	proof, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxProof))
	if err != nil || len(proof) == 0 {
		http.Error(w, "a refund needs a proof", http.StatusForbidden)
		return
	}
	refund, err := p.countersign.Redeem(r.Context(), contracts.RedeemInput{Proof: string(proof), Action: "refund", RuleSet: "shop"})
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "paid %s", refund.Content)
}

// servePayments runs the payments service on a loopback port until the script ends, and returns its URL.
func (s *Script) servePayments(countersign *client.Client) (string, error) {
	listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("start the payments service: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("POST /refunds", payments{countersign})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(s.ctx, func() { _ = server.Close() }) // The demo is ending, so a failure changes nothing.
	s.group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return "http://" + listener.Addr().String() + "/refunds", nil
}
