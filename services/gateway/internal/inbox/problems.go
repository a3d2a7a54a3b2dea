package inbox

import (
	"errors"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/share"
	"github.com/countersign/countersign/services/internal/work"
)

// problemKind is one of the lists under Needs attention.
type problemKind struct {
	Name, Heading string
	service       string

	// read returns one page of the list. With a limit of 0 it just counts, which every page does for its menu.
	read func(*visit, work.Window) (problemList, error)
}

// problemKinds has the lists in the order in which they are shown. Unknown deliveries come first, because each
// of them holds up the later messages on its channel.
var problemKinds = []problemKind{
	{"unknown", "Unknown deliveries", "delivery", (*visit).unknownDeliveries},
	{"platform", "Platforms", "delivery", (*visit).troubledPlatforms},
	{"runs", "Room for requests", "approval", crowded(work.ApprovalCrowded)},
	{"drafts", "Room for drafts", "delivery", crowded(work.DeliveryCrowded)},
	{"request", "Stuck requests", "approval", (*visit).stuckRequests},
	{"plan", "Blocked plans", "replanner", (*visit).blockedPlans},
	{"hold", "Budgets on hold", "replanner", (*visit).heldBudgets},
	{"calls", "Unknown costs", "replanner", (*visit).unknownCosts},
	{"callback", "Stuck callbacks", "notifier", (*visit).stuckCallbacks},
	{"unsent", "Unsent messages", "delivery", (*visit).unsentMessages},
}

// problemList is one page of the problems of one kind.
type problemList struct {
	problemKind
	Cards     []card
	Next      string // the cursor of the next page, or ""
	Total     int    // the number of problems on all pages
	Uncounted bool   // there are more than Total

	queue *contracts.Queue // set in the list of stuck requests, whose reply also describes the whole queue
}

// card is one problem. Its ID is unique in its list.
type card struct {
	ID      string
	Problem any
}

// listOf returns a page as a list, which has no cards if w asks for the total alone.
func listOf[T any](page work.Counted[T], w work.Window, id func(T) string) problemList {
	l := problemList{Total: page.Total}
	if w.Limit == 0 {
		return l
	}
	l.Next = page.Next
	for _, item := range page.Items {
		l.Cards = append(l.Cards, card{id(item), item})
	}
	return l
}

// uncountedList is like listOf, for a list whose service reports no total. It counts just the first page, because
// the service reads a record for each item.
func uncountedList[T any](w work.Window, read func(cursor string) (contracts.Page[T], error), id func(T) string) (problemList, error) {
	first, err := read("")
	page := first
	if err == nil && w.Cursor != "" {
		page, err = read(w.Cursor)
	}
	l := listOf(work.Counted[T]{Page: page, Total: len(first.Items)}, w, id)
	l.Uncounted = first.Next != ""
	return l, err
}

func (v *visit) unknownDeliveries(w work.Window) (problemList, error) {
	isUnknown := func(o contracts.Obligation) bool { return o.Claim != nil && o.Claim.State == contracts.ClaimUnknown }
	return v.messages(work.AttentionInput{Window: w, Unknown: true}, isUnknown)
}

func (v *visit) unsentMessages(w work.Window) (problemList, error) {
	return v.messages(work.AttentionInput{Window: w}, requestview.Unsent)
}

// messages lists messages with their texts. It leaves out one that no longer belongs when it is read.
func (v *visit) messages(in work.AttentionInput, belongs func(contracts.Obligation) bool) (problemList, error) {
	page, err := call(v, work.DeliveryAttention, in)
	l := problemList{Total: page.Total, Next: page.Next}
	// A platform's requests have the same role and quorum, so one request is read for each platform.
	requests := map[string]contracts.Request{}
	for _, id := range page.Items {
		o, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: id})
		if err != nil && !errors.Is(err, contracts.NotFound) {
			return l, err
		}
		if !belongs(o) || o.Closure != nil || !o.ErasedAt.IsZero() {
			continue
		}
		platform := o.Destination.Platform
		if _, read := requests[platform]; !read {
			// Without the request, the page offers a button that the server may refuse.
			requests[platform], _ = call(v, contracts.ApprovalGet, contracts.GetInput{ID: o.ApprovalID})
		}
		l.Cards = append(l.Cards, card{o.ID, v.unsent(o, requests[platform], v.attentionPath())})
	}
	return l, err
}

func (v *visit) troubledPlatforms(w work.Window) (problemList, error) {
	name := func(p contracts.PlatformStatus) string { return p.Name }
	page, err := call(v, contracts.DeliveryListPlatforms, contracts.ListPlatformsInput{Attention: true})
	return listOf(work.PageOf(page.Items, w, name), w, name), err
}

func crowded(op contracts.Op[struct{}, contracts.Page[share.Usage]]) func(*visit, work.Window) (problemList, error) {
	flag := func(u share.Usage) string { return strings.TrimPrefix(u.Flag, "--") }
	return func(v *visit, w work.Window) (problemList, error) {
		page, err := call(v, op, struct{}{})
		return listOf(work.PageOf(page.Items, w, flag), w, flag), err
	}
}

// stuckRequests lists the requests that too few people may approve.
func (v *visit) stuckRequests(w work.Window) (problemList, error) {
	q, err := call(v, contracts.ApprovalQueue, contracts.QueueInput{Attention: true, Limit: max(w.Limit, 1), Cursor: w.Cursor})
	l := listOf(work.Counted[contracts.Request]{Page: q.Page, Total: q.Matching}, w, func(r contracts.Request) string { return r.ID })
	l.queue = &q
	return l, err
}

func (v *visit) blockedPlans(w work.Window) (problemList, error) {
	return uncountedList(w, func(cursor string) (contracts.Page[contracts.Lineage], error) {
		return call(v, contracts.ReplannerList, contracts.ListLineagesInput{Unreconciled: true, Limit: maxChosen, Cursor: cursor})
	}, func(l contracts.Lineage) string { return l.ID })
}

func (v *visit) heldBudgets(w work.Window) (problemList, error) {
	page, err := call(v, work.ListHeldBudgets, w)
	return listOf(page, w, func(h work.HeldBudget) string { return h.Budget }), err
}

func (v *visit) unknownCosts(w work.Window) (problemList, error) {
	page, err := call(v, work.ListUnknown, w)
	return listOf(page, w, func(u work.UnknownCalls) string { return u.Budget }), err
}

func (v *visit) stuckCallbacks(w work.Window) (problemList, error) {
	return uncountedList(w, func(cursor string) (contracts.Page[contracts.Callback], error) {
		return call(v, contracts.NotifierListCallbacks, contracts.ListCallbacksInput{Stuck: true, Limit: maxChosen, Cursor: cursor})
	}, func(c contracts.Callback) string { return c.ID })
}
