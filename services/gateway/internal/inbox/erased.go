package inbox

import (
	"net/http"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// errErased is the answer to every form and page that needs the content of an erased request.
var errErased = contracts.Gone.Errorf("an admin has erased this request, so it can no longer be read or changed")

// erasedPage shows what is left of an erased request, which is who did what, and when.
func (v *visit) erasedPage(r requestView) error {
	chain, err := requestview.Chain(r.Request, func(id string) (contracts.History, error) {
		return call(v, contracts.ApprovalHistory, contracts.IDInput{ID: id})
	})
	if err != nil {
		return err
	}
	var events []contracts.Event
	for _, history := range chain {
		events = append(events, history.Items...)
	}
	r.Timeline = timeline(events)
	return v.render(http.StatusOK, "erased", "Erased request", r)
}
