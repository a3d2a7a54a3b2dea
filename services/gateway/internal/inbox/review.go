package inbox

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/record"
)

// maxReviewed limits the bytes of content and diffs on one page of chosen requests.
const maxReviewed = 1 << 20

// shown identifies what a person was shown of a request. It travels in the URL of the review and in its form.
type shown struct {
	id, digest string
	warnings   []string // a short hash of each
}

func shownOf(r requestView) shown {
	s := shown{id: r.ID, digest: r.Digest}
	for _, warning := range r.warnings() {
		s.warnings = append(s.warnings, record.Sum([]byte(warning))[:12])
	}
	return s
}

func (s shown) String() string {
	return strings.Join(append([]string{s.id, s.digest}, s.warnings...), ".")
}

// parseShown parses the chosen requests of a URL or a form.
func parseShown(values []string) (all []shown, _ error) {
	if err := checkChoice(len(values), "requests"); err != nil {
		return nil, err
	}
	for _, value := range values {
		parts := strings.Split(value, ".")
		if len(parts) < 2 || slices.ContainsFunc(all, func(s shown) bool { return s.id == parts[0] }) {
			return nil, contracts.Invalid.Errorf("this list of chosen requests is damaged; choose them again in the queue")
		}
		all = append(all, shown{parts[0], parts[1], parts[2:]})
	}
	return all, nil
}

// warnings returns the texts of the warnings that a request can gain while its digest stays the same.
func (r requestView) warnings() (texts []string) {
	for _, w := range r.Warnings {
		texts = append(texts, w.Detail)
	}
	if r.Obligation != nil {
		for _, w := range r.Obligation.LateWarnings {
			texts = append(texts, w.Detail)
		}
	}
	if r.RulesChange != "" {
		texts = append(texts, r.RulesChange)
	}
	return append(texts, r.Outdated...)
}

// obstacle returns the reason why r must be left out of a verdict on what was shown, or "". Whatever stands in the
// way of a rejection also stands in the way of an approval.
func (s shown) obstacle(r requestView, verdict contracts.Verdict) omission {
	isNew := func(warning string) bool { return !slices.Contains(s.warnings, warning) }
	switch {
	case r.Digest == "":
		return notFound
	case r.Digest != s.digest || !r.Current():
		return wasChanged
	case !r.Open():
		return wasSettled
	case r.Partial:
		return unchecked
	case !r.MayReject():
		return notAllowed
	case r.Voted():
		return alreadyApproved
	case slices.ContainsFunc(shownOf(r).warnings, isNew):
		return gainedWarning
	case verdict == contracts.Approve && r.Barred() != "":
		return notApprovable
	default:
		return ""
	}
}

// chosenRequest is like fullRequest, but returns a view with just the id if the reader can find no such request.
func (v *visit) chosenRequest(id string) (requestView, error) {
	r, err := v.fullRequest(id)
	if errors.Is(err, contracts.NotFound) || errors.Is(err, contracts.Gone) {
		return requestView{Request: contracts.Request{ID: id, Title: "The request " + id}}, nil
	}
	return r, err
}

// reviewView is the page on which a person reads the chosen requests, and decides them together.
type reviewView struct {
	Items []reviewItem
	Queue queueView // has just the filters
}

type reviewItem struct {
	Request  requestView
	Number   int
	Shown    shown
	Obstacle omission // why it can be neither approved nor rejected here
	Dropped  bool     // the person has taken it out
}

// reviewPage shows the chosen requests in full. The queue names them by their ids, and the page first redirects to
// an address that also names their digests and warnings. Reloading that address therefore leaves out a request
// that has changed, and does not include its new content unnoticed.
func (v *visit) reviewPage() error {
	query := v.r.URL.Query()
	if !query.Has("request") {
		return v.beginReview(query["id"])
	}
	chosen, err := parseShown(query["request"])
	if err != nil {
		return err
	}
	view, size := reviewView{Queue: queueView{Filter: v.filter()}}, 0
	for i, s := range chosen {
		r, err := v.chosenRequest(s.id)
		if err != nil {
			return err
		}
		item := reviewItem{Request: r, Number: i + 1, Shown: s, Dropped: slices.Contains(query["drop"], s.id)}
		item.Obstacle = s.obstacle(r, contracts.Reject)
		if item.Obstacle == "" {
			size += r.size()
		}
		if size > maxReviewed {
			const detail = "the chosen requests have more than %s of content, which is too much for one page; " +
				"choose fewer, or open the large ones alone"
			return contracts.Invalid.Errorf(detail, requestview.Size(maxReviewed))
		}
		view.Items = append(view.Items, item)
	}
	return v.render(http.StatusOK, "review", "The chosen requests", view)
}

// beginReview redirects to the review of the requests as they are now. It puts the oldest first, so that the
// messages of a channel are approved in the order in which they were filed.
func (v *visit) beginReview(ids []string) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	err := checkChoice(len(ids), "requests")
	chosen := make([]requestView, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		chosen[i], err = v.chosenRequest(ids[i])
	}
	if err != nil {
		return err
	}
	slices.SortStableFunc(chosen, func(a, b requestView) int { return a.CreatedAt.Compare(b.CreatedAt) })
	query := url.Values{}
	for _, r := range chosen {
		query.Add("request", shownOf(r).String())
	}
	return v.redirect(withFilters("/review", query, v.filter()), nil)
}

// size returns about how many bytes of other people's text the page of r shows.
func (r requestView) size() int {
	size := len(r.Content) + len(r.Continuation) + len(r.OnExpired)
	for _, c := range slices.Concat(r.Changes, r.Drafts.Changes) {
		size += len(c.Diff)
	}
	return size
}

// decideChosen gives one verdict on each request that the form includes, in the order of the page.
func (v *visit) decideChosen() error {
	chosen, err := parseShown(v.r.PostForm["request"])
	included := v.r.PostForm["include"]
	if err := cmp.Or(err, checkChoice(len(included), "requests")); err != nil {
		return err
	}
	in := contracts.DecideInput{Verdict: contracts.Verdict(v.field("verdict"))}
	if in.Verdict == contracts.Reject {
		in.Comment = v.trimmed("comment")
		if in.Comment == "" {
			return contracts.Invalid.Errorf("give a reason, so that the askers know what to do next")
		}
	} else if in.Verdict != contracts.Approve {
		return errNoAction
	}
	var done tally
	for _, s := range chosen {
		done.try(s.id, func() (string, omission) { return s.id, v.decideShown(s, in, slices.Contains(included, s.id)) })
	}
	return v.redirect(withFilters("/review/results", done.query(), v.filter()), nil)
}

// decideShown decides one request, unless something stands in the way. It sends the digest that was in the form,
// so the approval service refuses a change that comes after the check here.
func (v *visit) decideShown(s shown, in contracts.DecideInput, included bool) omission {
	r, err := v.chosenRequest(s.id)
	if err != nil {
		return unchecked
	}
	if included && r.Digest == s.digest && r.OwnVerdict() == in.Verdict { // The form has arrived twice.
		return ""
	}
	if why := s.obstacle(r, in.Verdict); why != "" {
		return why
	}
	if !included {
		return notIncluded
	}
	in.ID, in.Digest = s.id, s.digest
	_, err = call(v, contracts.ApprovalDecide, in)
	return v.omission(err)
}

// OwnVerdict returns the reader's latest verdict on the current content, or "".
func (r requestView) OwnVerdict() (verdict contracts.Verdict) {
	for _, vote := range r.Votes {
		if vote.By == r.Me.Name {
			verdict = vote.Verdict
		}
	}
	return verdict
}

// decidedView says what has become of the requests that were decided together.
type decidedView struct {
	results[requestView]
	Queue queueView // has just the filters
}

// decidedPage shows the current state of the requests that the URL names. It takes each verdict from the
// request's own votes, and not from the URL.
func (v *visit) decidedPage() error {
	found, err := readResults(v, "requests", v.chosenRequest)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "decided", "What was decided", decidedView{found, queueView{Filter: v.filter()}})
}
