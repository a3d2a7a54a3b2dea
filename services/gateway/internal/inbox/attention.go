package inbox

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/work"
)

// attentionView has the problems that need a person.
type attentionView struct {
	Lists  []problemList // those that have problems, in the order of problemKinds
	Silent []string      // the services that did not answer
	Only   string        // the name of the one list whose cards are shown, or "" for the first page of each
	Path   string        // the path of this page

	queue contracts.Queue // has the number of pending requests, and the newest
}

// Count returns the number of problems for the menu, or "" if there are none. A plus sign means that there
// may be more, because a list was not counted to its end or a service did not answer.
func (a attentionView) Count() string {
	total := problemList{Uncounted: len(a.Silent) > 0}
	for _, l := range a.Lists {
		total.Total += l.Total
		total.Uncounted = total.Uncounted || l.Uncounted
	}
	return total.Count()
}

// HasCards reports whether the page shows any problem.
func (a attentionView) HasCards() bool {
	return slices.ContainsFunc(a.Lists, func(l problemList) bool { return len(l.Cards) > 0 })
}

// Count returns the length of the list for display, or "" if it is empty.
func (l problemList) Count() string {
	switch {
	case l.Total == 0 && l.Uncounted:
		return "?"
	case l.Total == 0:
		return ""
	case l.Uncounted:
		return strconv.Itoa(l.Total) + "+"
	default:
		return strconv.Itoa(l.Total)
	}
}

// MaySend reports whether the reader may approve any of the list's unsent messages.
func (l problemList) MaySend() bool {
	return slices.ContainsFunc(l.Cards, func(c card) bool {
		u, is := c.Problem.(unsentView)
		return is && u.Barred == ""
	})
}

// attention reads all the lists at the same time, so that a service that is down does not use up the time of
// the others. The function window selects the page of each list.
func (v *visit) attention(window func(list string) work.Window) (a attentionView) {
	lists, failures := make([]problemList, len(problemKinds)), make([]error, len(problemKinds))
	var reading sync.WaitGroup
	for i, kind := range problemKinds {
		reading.Go(func() { lists[i], failures[i] = kind.read(v, window(kind.Name)) })
	}
	reading.Wait()
	for i, l := range lists {
		l.problemKind = problemKinds[i]
		if failures[i] != nil && !slices.Contains(a.Silent, l.service) {
			a.Silent = append(a.Silent, l.service)
		}
		if l.Count() != "" {
			a.Lists = append(a.Lists, l)
		}
		if l.queue != nil {
			a.queue = *l.queue
		}
	}
	return a
}

// countProblems is like attention, but reads no cards.
func (v *visit) countProblems() attentionView {
	return v.attention(func(string) work.Window { return work.Window{} })
}

// attentionPage shows the first page of every list, or any page of the one list that the URL names.
func (v *visit) attentionPage() error {
	only, cursor := v.r.URL.Query().Get("list"), v.r.URL.Query().Get("after")
	if only != "" && !slices.ContainsFunc(problemKinds, func(k problemKind) bool { return k.Name == only }) {
		return contracts.NotFound.Errorf("there is no such list under Needs attention")
	}
	a := v.attention(func(list string) work.Window {
		switch only {
		case "":
			return work.Window{Limit: maxChosen}
		case list:
			return work.Window{Limit: maxChosen, Cursor: cursor}
		default:
			return work.Window{}
		}
	})
	a.Only, a.Path = only, v.attentionPath()
	return v.render(http.StatusOK, "attention", "Needs attention", a)
}

// attentionPath returns the path of the page of Needs attention that is being visited.
func (v *visit) attentionPath() string {
	query := v.r.URL.Query()
	if query.Get("list") == "" {
		return "/attention"
	}
	return "/attention?" + url.Values{"list": {query.Get("list")}, "after": {query.Get("after")}}.Encode()
}

func (v *visit) resumePlatform() error {
	_, err := call(v, contracts.DeliveryResumePlatform, contracts.PlatformInput{Name: v.r.PathValue("name")})
	return v.redirect(v.next(), err)
}

// obligationPage redirects to the request of the obligation's current draft, whose page shows the
// whole obligation. An erased obligation has a page of its own.
func (v *visit) obligationPage() error {
	o, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: v.id()})
	if err == nil && o.ApprovalID == "" {
		return contracts.NotFound.Errorf("that is an inbound item, and has no draft")
	}
	if !o.ErasedAt.IsZero() {
		return v.render(http.StatusOK, "erasedmessage", "An erased message", o)
	}
	return v.redirect("/requests/"+o.ApprovalID, err)
}

func (v *visit) actOnObligation() (err error) {
	id, evidence := v.id(), v.trimmed("evidence")
	switch v.r.PathValue("action") {
	case "reconcile":
		_, err = call(v, contracts.DeliveryReconcile, v.reconciliation(id))
	case "abandon":
		_, err = call(v, contracts.DeliveryAbandon, contracts.EvidenceInput{ID: id, Evidence: evidence})
	case "revoke":
		_, err = call(v, contracts.DeliveryRevoke, contracts.EvidenceInput{ID: id, Evidence: evidence})
	case "dismiss":
		_, err = call(v, contracts.DeliveryDismiss, contracts.IDInput{ID: id})
	case "send-again":
		return v.sendAgain()
	case "file-again":
		filing, err := call(v, contracts.DeliveryFileAgain, contracts.IDInput{ID: id})
		return v.redirect("/requests/"+filing.ApprovalID, err)
	default:
		err = errNoAction
	}
	return v.redirect(v.next(), err)
}

// unknownCoordinate stands in a receipt for the provider's id, if the person who found the message has none.
const unknownCoordinate = "(not known)"

// reconciliation returns the form's evidence that a message arrived.
func (v *visit) reconciliation(id string) contracts.ReconcileInput {
	return contracts.ReconcileInput{ID: id, Coordinate: cmp.Or(v.trimmed("coordinate"), unknownCoordinate), Evidence: v.trimmed("evidence")}
}

func (v *visit) actOnCallback() (err error) {
	switch v.r.PathValue("action") {
	case "retry":
		_, err = call(v, contracts.NotifierRetryCallback, contracts.IDInput{ID: v.id()})
	case "abandon":
		_, err = call(v, contracts.NotifierAbandonCallback, contracts.EvidenceInput{ID: v.id(), Evidence: v.trimmed("evidence")})
	default:
		err = errNoAction
	}
	return v.redirect(v.next(), err)
}
