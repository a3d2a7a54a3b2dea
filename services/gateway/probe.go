package gateway

import (
	"errors"
	"io"
	"net/http"

	"github.com/countersign/countersign/contracts"
)

// Probe returns a handler like that of /readyz. It answers with the problem that check returns, or
// with 200. A nil check always passes.
func Probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		setHeaders(w)
		if problem, ok := errors.AsType[*contracts.Problem](probe(check)(w, r)); ok {
			writeProblem(w, problem)
		}
	}
}

func probe(check func() error) handler {
	return func(w http.ResponseWriter, _ *http.Request) error {
		if check != nil {
			if err := check(); err != nil {
				return err
			}
		}
		_, _ = io.WriteString(w, `{"status":"ok"}`+"\n") // the client may have gone
		return nil
	}
}
