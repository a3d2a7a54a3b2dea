package demo

import (
	"fmt"
	"io"
	"net/http"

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
	routes := http.NewServeMux()
	routes.Handle("POST /refunds", payments{countersign})
	url, err := serve(s.ctx, routes)
	if err != nil {
		return "", fmt.Errorf("start the payments service: %w", err)
	}
	return url + "/refunds", nil
}
