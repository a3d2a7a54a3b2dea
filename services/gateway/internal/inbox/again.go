package inbox

import (
	"net/http"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
)

// unsentView is a message that can be sent again, with what a person should know before doing so.
type unsentView struct {
	contracts.Obligation
	Other *contracts.Obligation // the one that repeated_by names; nil if there is none, or if it cannot be read

	Barred string // why the reader may not approve the message, or ""
	Quorum int
	Next   string // the page to return to
}

// unsent prepares o for display. The request r tells who may approve a message on o's platform.
func (v *visit) unsent(o contracts.Obligation, r contracts.Request, next string) unsentView {
	asked := requestView{Request: contracts.Request{OnBehalfOf: o.Owner, Role: r.Role}, Me: v.me}
	return unsentView{Obligation: o, Other: v.repetition(o), Barred: asked.Barred(), Quorum: r.Quorum, Next: next}
}

// repetition reads the obligation that repeats o. If that fails, the page still links to it.
func (v *visit) repetition(o contracts.Obligation) *contracts.Obligation {
	if o.RepeatedBy == "" {
		return nil
	}
	other, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: o.RepeatedBy})
	if err != nil {
		return nil
	}
	return &other
}

// Message returns the message that would be sent, in the form that the template "message" takes.
func (u unsentView) Message() requestView {
	return requestView{Request: contracts.Request{ID: u.ApprovalID}, Draft: new(requestview.Message(u.Obligation)), Obligation: &u.Obligation}
}

// Edits returns an approver's edit of the message, if there was one.
func (u unsentView) Edits() []change {
	return editOfFiling(u.Obligation, "Edited by "+u.EditedBy, u.Subject, u.Text)
}

// Dismissible reports whether the message is listed under Needs attention.
func (u unsentView) Dismissible() bool {
	return u.Closure == nil && requestview.Unsent(u.Obligation) && !requestview.NeverApproved(u.Obligation)
}

// editOfFiling returns the diff from the filer's own words to this subject and text. It returns nil if
// nobody has edited o.
func editOfFiling(o contracts.Obligation, heading, subject, text string) []change {
	if o.FiledText == "" {
		return nil
	}
	before, after := o.FiledText, text
	if subject != o.FiledSubject {
		before, after = "Subject: "+o.FiledSubject+"\n\n"+before, "Subject: "+subject+"\n\n"+after
	}
	return []change{{Heading: heading, Diff: markup.Diff(before, after)}}
}

// addRepeats adds to r what concerns sending its message a second time. The argument filed is the first
// version of the request's content.
func (v *visit) addRepeats(r *requestView, filed []byte) {
	if r.Obligation == nil || !r.Current() {
		return
	}
	o := *r.Obligation
	if requestview.Repeatable(o) {
		r.Unsent = new(v.unsent(o, r.Request, r.Path()))
	}
	if o.Repeats != "" && o.Repeats != o.ID { // A draft can repeat an earlier epoch of its own obligation.
		earlier, _ := call(v, contracts.DeliveryGet, contracts.GetInput{ID: o.Repeats}) // The link needs just the id.
		earlier.ID = o.Repeats
		r.Earlier = &earlier
	}
	isCopyOfEdit := slices.ContainsFunc(o.Warnings, func(w contracts.Warning) bool { return w.Code == contracts.WarnCopyOfEdit })
	if first := decode[contracts.DraftContent](filed); first != nil && isCopyOfEdit {
		editor := o.EditedBy
		if first.Text != o.Text || first.Subject != o.Subject { // EditedBy names whoever edited the copy.
			editor = "an approver"
		}
		r.Changes = append(r.Changes, editOfFiling(o, "Edited by "+editor+" before this copy was made", first.Subject, first.Text)...)
	}
}

// ShowsUnsent reports whether the request's content is the message that would be sent again. It is not
// if the approval was of an edit that the delivery service did not accept.
func (r requestView) ShowsUnsent() bool {
	return r.Draft.Text == r.Unsent.Text && r.Draft.Subject == r.Unsent.Subject
}

// messageResult is a chosen message, or the copy of one that was sent again.
type messageResult struct {
	contracts.Obligation
	Request contracts.Request // set while the message is a draft
}

// resultsPage shows the current state of the messages that the URL names.
func (v *visit) resultsPage() error {
	view, err := readResults(v, "messages", func(id string) (messageResult, error) {
		o, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: id})
		m := messageResult{Obligation: o}
		if o.State == contracts.ObligationDrafted {
			m.Request, _ = call(v, contracts.ApprovalGet, contracts.GetInput{ID: o.ApprovalID}) // The page can do without the votes.
		}
		return m, err
	})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "results", "The chosen messages", view)
}

// messageAction returns the call that the form makes for each chosen message. Each call is idempotent, so a form
// that arrives twice changes nothing twice. None sets allow_repeat, which takes a decision on a single message.
func (v *visit) messageAction() (func(id string) (contracts.Obligation, error), error) {
	action, evidence := v.r.PathValue("action"), v.trimmed("evidence")
	if evidence == "" && (action == "reconcile" || action == "abandon") {
		return nil, contracts.Invalid.Errorf("say where you looked for these messages")
	}
	switch action {
	case "send-again":
		return func(id string) (contracts.Obligation, error) {
			filing, err := call(v, contracts.DeliverySendAgain, contracts.SendAgainInput{ID: id})
			return filing.Obligation, err
		}, nil
	case "dismiss":
		return func(id string) (contracts.Obligation, error) {
			return call(v, contracts.DeliveryDismiss, contracts.IDInput{ID: id})
		}, nil
	case "reconcile":
		return func(id string) (contracts.Obligation, error) {
			return call(v, contracts.DeliveryReconcile, v.reconciliation(id))
		}, nil
	case "abandon":
		return func(id string) (contracts.Obligation, error) {
			return call(v, contracts.DeliveryAbandon, contracts.EvidenceInput{ID: id, Evidence: evidence})
		}, nil
	default:
		return nil, errNoAction
	}
}

// actOnChosen acts on the messages that the form names, in the order in which they were approved.
func (v *visit) actOnChosen() error {
	act, err := v.messageAction()
	if err != nil {
		return err
	}
	chosen, err := v.chosenMessages()
	if err != nil {
		return err
	}
	var done tally
	busy := map[contracts.Destination]bool{}
	for _, o := range chosen {
		done.try(o.ID, func() (string, omission) {
			if busy[o.Destination] {
				return "", wouldOvertake
			}
			after, err := act(o.ID)
			why := v.omission(err)
			busy[o.Destination] = why == channelBusy
			return after.ID, why
		})
	}
	return v.redirect("/obligations?"+done.query().Encode(), nil)
}

// chosenMessages reads the messages that the form names, in the order in which they were approved.
func (v *visit) chosenMessages() (chosen []contracts.Obligation, _ error) {
	ids := slices.Compact(slices.Sorted(slices.Values(v.r.PostForm["id"])))
	if err := checkChoice(len(ids), "messages"); err != nil {
		return nil, err
	}
	for _, id := range ids {
		o, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: id})
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, o)
	}
	requestview.SortByApproval(chosen)
	return chosen, nil
}

// sendAgain sends one message again, and shows its copy.
func (v *visit) sendAgain() error {
	in := contracts.SendAgainInput{ID: v.id(), AllowRepeat: v.field("anyway") != ""}
	filing, err := call(v, contracts.DeliverySendAgain, in)
	if v.omission(err) == repeatsText { // The problem's own detail names a field of the API, which a page does not have.
		problem := *v.problem(err)
		problem.Detail = repeatsText.Reason()
		return &problem
	}
	return v.redirect("/requests/"+filing.ApprovalID, err)
}
