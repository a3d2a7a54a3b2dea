package inbox

import (
	"net/http"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/work"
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
	r.Timeline, r.Obligation = timeline(events), v.erasedMessage(r.Request)
	return v.render(http.StatusOK, "erased", "Erased request", r)
}

// erasedMessage returns the obligation of an erased request, whose content named it. It returns nil if the request
// is not a draft's, or if the obligation cannot be read.
func (v *visit) erasedMessage(r contracts.Request) *contracts.Obligation {
	if r.Origin != contracts.DraftOrigin {
		return nil
	}
	found, _ := call(v, work.DeliverySearch, work.Search{Subject: forget.Record(r.ID)}) // The page can do without it.
	i := slices.IndexFunc(found.Items, func(m work.Match) bool { return slices.Contains(m.Requests, r.ID) })
	if i < 0 {
		return nil
	}
	o, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: found.Items[i].ID})
	if err != nil {
		return nil
	}
	return &o
}
