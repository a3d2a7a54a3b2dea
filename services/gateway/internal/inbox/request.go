package inbox

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/gateway/internal/markup"
	"github.com/countersign/countersign/services/internal/work"
)

// requestView is a request prepared for display. Everything that a decision covers comes from the
// request itself. The obligation, the lineage and the grants only add context.
type requestView struct {
	contracts.Request
	Me    contracts.Principal
	Now   time.Time
	Queue queueView

	Draft      *contracts.DraftContent
	Obligation *contracts.Obligation
	Earlier    *contracts.Obligation // the other obligation that the draft repeats, if any
	Unsent     *unsentView           // set if the message can be sent again
	Gate       *contracts.GateContent
	Lineage    *contracts.Lineage
	TopUp      *contracts.TopUpContent
	Grant      *work.Grant
	Call       *contracts.ToolCall
	CallGrant  *contracts.Grant // the grant that GrantID names, while it is in force
	Partial    bool             // a service that has context for the request did not answer

	// These fields are set for an action.
	RulesChange string
	LastEdit    *editEffect

	Withheld bool // the requester resumed the approval, and got nothing
	Changes  []change
	Timeline []moment
}

// change is a diff that the reader should see.
type change struct {
	Heading string
	Diff    template.HTML
	Effect  *editEffect // set for an edit of an action, unless it is the last
}

// request reads the request that the URL names.
func (v *visit) request() (requestView, error) { return v.readRequest(v.id()) }

// readRequest reads a request, and checks that its digest matches its fields. The digest in a form is
// then that of what the page shows.
func (v *visit) readRequest(id string) (r requestView, err error) {
	r.Me, r.Now = v.me, v.env.Clock.Now()
	if r.Request, err = call(v, contracts.ApprovalGet, contracts.GetInput{ID: id}); err != nil {
		return r, err
	}
	switch r.Origin {
	case "":
		r.Call = requestview.ToolCall(r.Request)
	case contracts.DraftOrigin:
		r.Draft = decode[contracts.DraftContent](r.Content)
	case contracts.TopUpOrigin:
		r.TopUp = decode[contracts.TopUpContent](r.Content)
	default:
		r.Gate = decode[contracts.GateContent](r.Content)
	}
	if r.ComputeDigest() != r.Digest {
		err = fmt.Errorf("request %s does not match its digest", r.ID)
	}
	return r, err
}

// decode decodes content into a T. It returns nil if a T cannot represent all of the content, and
// the page then shows it as JSON.
func decode[T any](content []byte) *T {
	var v T
	if json.Unmarshal(content, &v, json.RejectUnknownMembers(true)) != nil {
		return nil
	}
	return &v
}

func (v *visit) requestPage() error {
	r, err := v.fullRequest(v.id())
	queue := v.queue(&err)
	if err != nil {
		return err
	}
	r.Queue = queue
	return v.render(http.StatusOK, "request", kind(r.Request), r)
}

// fullRequest reads a request with all the context that the template "request-body" shows. The view's queue has
// just its filters.
func (v *visit) fullRequest(id string) (requestView, error) {
	r, err := v.readRequest(id)
	history := fetch(v, &err, contracts.ApprovalHistory, contracts.IDInput{ID: id})
	if err != nil {
		return r, err
	}
	r.Queue.Filter = v.filter()
	var failed error
	switch {
	case r.Draft != nil:
		filed := r.Content
		if len(history.Versions) > 0 {
			filed = history.Versions[0].Content
		}
		history.Items = append(history.Items, v.addObligation(&r, filed, &failed)...)
		v.addRepeats(&r, filed)
	case r.Gate != nil:
		if l := fetch(v, &failed, contracts.ReplannerGet, contracts.GetInput{ID: r.Gate.LineageID}); failed == nil {
			r.Lineage = &l
		}
	case r.TopUp != nil && r.State == contracts.StateApproved:
		if g := fetch(v, &failed, work.GetGrant, work.GrantInput{Budget: r.TopUp.Budget, RequestID: r.ID}); failed == nil {
			r.Grant = &g
		}
	case r.Action != "":
		r.RulesChange = v.rulesChange(r.Request)
	}
	if r.GrantID != "" {
		r.CallGrant = v.grantInForce(r.Request, &failed)
	}
	r.addEdits(history)
	r.Withheld = slices.ContainsFunc(history.Items, withheld)
	r.Partial, r.Timeline = failed != nil, timeline(history.Items)
	return r, nil
}

// addEdits adds the diff of each edit to r, and for an action also the effect of each edit.
func (r *requestView) addEdits(history contracts.History) {
	effects := editEffects(history)
	for i := 1; i < len(history.Versions); i++ {
		before, after := history.Versions[i-1], history.Versions[i]
		edit := change{Heading: "Edited by " + after.By, Diff: markup.Diff(r.comparable(before.Content), r.comparable(after.Content))}
		if i < len(effects) {
			edit.Effect = &effects[i-1]
		} else if i == len(effects) {
			r.LastEdit = &effects[i-1]
		}
		r.Changes = append(r.Changes, edit)
	}
}

// addObligation adds a draft's obligation to r, with the changes since the previous epoch. It
// returns the obligation's events.
func (v *visit) addObligation(r *requestView, filed []byte, err *error) []contracts.Event {
	o := fetch(v, err, contracts.DeliveryGet, contracts.GetInput{ID: r.Draft.ObligationID})
	if *err == nil {
		r.Obligation = &o
	}
	if o.ApprovalID == r.ID && o.Replaces != "" {
		if earlier := fetch(v, err, contracts.ApprovalGet, contracts.GetInput{ID: o.Replaces}); len(earlier.Content) > 0 {
			heading := fmt.Sprintf("Changes since draft %d", o.Epoch-1)
			r.Changes = append(r.Changes, change{Heading: heading, Diff: markup.Diff(r.comparable(earlier.Content), r.comparable(filed))})
		}
	}
	return fetch(v, err, contracts.DeliveryHistory, contracts.IDInput{ID: o.ID}).Items
}

// comparable returns a version of the request's content as text, for a diff.
func (r requestView) comparable(content []byte) string {
	if d := decode[contracts.DraftContent](content); d != nil && r.Draft != nil {
		fields := [][2]string{
			{"Cc", strings.Join(d.CC, ", ")}, {"Bcc", strings.Join(d.BCC, ", ")}, {"Replies to", d.ReplyTo},
			{"Thread", d.Destination.Thread}, {"Subject", d.Subject}, {"Format", string(d.Format)},
		}
		for _, a := range d.Attachments {
			fields = append(fields, [2]string{"Attachment", fmt.Sprintf("%s (%s, sha256 %.16s)", a.Name, a.ContentType, a.SHA256)})
		}
		var heading string
		for _, field := range fields {
			if field[1] != "" {
				heading += field[0] + ": " + field[1] + "\n\n"
			}
		}
		return heading + d.Text
	}
	if t := decode[contracts.TopUpContent](content); t != nil && r.TopUp != nil {
		return fmt.Sprintf("Allow %s %s more", t.TopUp, t.Currency)
	}
	if c := decode[contracts.ToolCall](content); c != nil && r.Action == contracts.ToolCallAction {
		return markup.Indent(c.Arguments) // The server refuses an edit of anything else.
	}
	if text := decode[string](content); text != nil && r.IsText() {
		return *text
	}
	return markup.Indent(content)
}

// IsText reports whether the content is a string.
func (r requestView) IsText() bool { return len(r.Content) > 0 && r.Content[0] == '"' }

// HasProof reports whether an approval of the request comes with a proof.
func (r requestView) HasProof() bool { return r.Action != "" && r.Action != contracts.ToolCallAction }

// ByRule reports whether a rule allowed or denied the request.
func (r requestView) ByRule() bool { return requestview.SettledByRule(r.Action, r.Quorum) }

// Current reports whether the request is its obligation's current one, as far as is known.
func (r requestView) Current() bool { return r.Obligation == nil || r.Obligation.ApprovalID == r.ID }

// Status returns the label of the request. It takes into account what another service did with an approval.
func (r requestView) Status() string {
	if r.Obligation != nil {
		return requestview.DraftStatus(r.Request, *r.Obligation, r.Now)
	}
	return requestview.Status(r.Request, r.Now)
}

// Open reports whether the request waits for a decision that would count.
func (r requestView) Open() bool {
	withdrawn := r.Obligation != nil && r.Obligation.State != contracts.ObligationDrafted
	return r.State == contracts.StatePending && r.Current() && !withdrawn
}

// Successor returns the id of the request that has replaced this one, or its own id.
func (r requestView) Successor() string {
	if !r.Current() {
		return r.Obligation.ApprovalID
	}
	return cmp.Or(r.EscalatedTo, r.ID)
}

// Barred returns the reason why the reader's decision would be refused, or "".
func (r requestView) Barred() string {
	switch _, held := r.Me.ForTeams(r.Teams).Holds(r.Role); {
	case r.Me.Name == r.Requester || r.Me.Name == r.OnBehalfOf:
		return "This was asked by you or for you, so somebody else must decide it."
	case r.Me.CountsAs(r.Requester) || r.Me.CountsAs(r.OnBehalfOf):
		return "This was asked by or for somebody with whom you count as one person, because of a delegation " +
			"or a shared single sign-on account. Somebody else must decide it."
	case !held:
		return "This needs the role " + r.Role + ", which you do not hold."
	default:
		return ""
	}
}

// Voted reports whether the reader has approved the current content, or counts as one with somebody who has.
func (r requestView) Voted() bool {
	return slices.ContainsFunc(r.Votes, func(v contracts.Vote) bool { return r.Me.CountsAs(v.By) || r.Me.CountsAs(v.For) })
}

// Completes reports whether the reader's approval would meet the quorum.
func (r requestView) Completes() bool { return len(r.Votes)+1 >= r.Quorum }

// Granted returns the state of the request's gate in the replanner, or "" if that is not known.
func (r requestView) Granted() contracts.State {
	if r.Lineage != nil {
		for _, a := range r.Lineage.Attempts {
			if i := slices.IndexFunc(a.Gates, func(g contracts.Gate) bool { return g.ApprovalID == r.ID }); i >= 0 {
				return a.Gates[i].State
			}
		}
	}
	return ""
}

// TooLittle reports whether the top-up is less than the next call needs in its worst case.
func (r requestView) TooLittle() bool { return requestview.TooLittle(*r.TopUp) }

// Path returns the path of the request's page, with the queue's filters.
func (r requestView) Path() string { return "/requests/" + r.ID + filterQuery(r.Queue.Filter) }
