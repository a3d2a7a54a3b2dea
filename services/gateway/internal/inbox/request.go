package inbox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/record"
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

	Refusals work.Refusals // why the server would refuse the reader's decision
	Outdated []string      // why the current plan of the lineage cannot be dispatched

	Editors     []string // including those from before an escalation
	Changes     []change
	Drafts      earlierDrafts
	FormerVotes []formerVote
	Timeline    []moment
}

// request reads the request that the URL names.
func (v *visit) request() (requestView, error) { return v.readRequest(v.id()) }

// readRequest reads a request, and checks that its digest matches its fields. The digest in a form is
// then that of what the page shows. It returns an erased request together with errErased.
func (v *visit) readRequest(id string) (r requestView, err error) {
	r.Me, r.Now = v.me, v.env.Clock.Now()
	if r.Request, err = call(v, contracts.ApprovalGet, contracts.GetInput{ID: id}); err != nil {
		return r, err
	}
	if !r.ErasedAt.IsZero() {
		return r, errErased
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
	if r.State == contracts.StatePending {
		r.Refusals = fetch(v, &err, work.TryVerdicts, contracts.IDInput{ID: id})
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
	if !r.ErasedAt.IsZero() {
		return v.erasedPage(r)
	}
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
	if err != nil {
		return r, err
	}
	chain, err := requestview.Chain(r.Request, func(id string) (contracts.History, error) {
		return call(v, contracts.ApprovalHistory, contracts.IDInput{ID: id})
	})
	if err == nil {
		r.FormerVotes = v.formerVotes(chain, &err)
	}
	if err != nil {
		return r, err
	}
	r.Queue.Filter = v.filter()
	var events []contracts.Event
	for _, history := range chain {
		events = append(events, history.Items...)
	}
	var failed error
	switch {
	case r.Draft != nil:
		events = append(events, v.addObligation(&r, requestview.Versions(chain), &failed)...)
	case r.Gate != nil:
		v.addLineage(&r, &failed)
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
	v.addLostAccess(&r.Request)
	r.addEdits(chain)
	r.Partial, r.Timeline = failed != nil, timeline(events, r.FormerVotes...)
	return r, nil
}

// addObligation adds a draft's obligation to r, with what concerns its earlier drafts and its copies. versions are
// those of the request's content. It returns the obligation's events.
func (v *visit) addObligation(r *requestView, versions []contracts.Version, err *error) []contracts.Event {
	filed := r.Content
	if len(versions) > 0 {
		filed = versions[0].Content
	}
	o := fetch(v, err, contracts.DeliveryGet, contracts.GetInput{ID: r.Draft.ObligationID})
	if *err == nil {
		r.Obligation = &o
	}
	events := fetch(v, err, contracts.DeliveryHistory, contracts.IDInput{ID: o.ID}).Items
	r.Drafts = v.earlierDrafts(*r, filed, events, err)
	v.addRepeats(r, filed)
	return events
}

// addLostAccess adds a warning to each request whose owner has been revoked or has expired. The approval service gives
// that warning only while a request waits, and may be a second behind.
func (v *visit) addLostAccess(requests ...*contracts.Request) {
	roster, err := v.directory.Roster(v.ctx)
	if err != nil {
		return // The approval service's warning stands.
	}
	for _, r := range requests {
		if warning, lost := roster.LostAccess(requestview.Owner(*r)); lost && !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// Owner returns the principal whose call led to the request.
func (r requestView) Owner() string { return requestview.Owner(r.Request) }

// OwnerLostAccess reports whether the request's owner has been revoked, or its token has expired.
func (r requestView) OwnerLostAccess() bool { return lostAccess(r.Request) != "" }

// lostAccess returns the label for a request whose owner has been revoked or has expired, or "".
func lostAccess(r contracts.Request) string {
	for _, w := range r.Warnings {
		switch w.Code {
		case contracts.WarnOwnerRevoked:
			return "asker revoked"
		case contracts.WarnOwnerExpired:
			return "asker's access expired"
		default:
		}
	}
	return ""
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
	switch {
	case r.Obligation != nil:
		return requestview.DraftStatus(r.Request, *r.Obligation, r.Now)
	case r.Lineage != nil && r.State == contracts.StateApproved:
		return r.planStatus()
	case r.Grant != nil && !r.Grant.Open && r.Grant.Amount == "":
		return requestview.StatusStale
	default:
		return requestview.Status(r.Request, r.Now)
	}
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

// Barred returns the reason why the reader's approval would be refused or would release nothing, or "".
func (r requestView) Barred() string {
	switch {
	case r.ID == "":
		return r.barredFromCopy()
	case r.Refusals.Approve != "":
		return sentence(r.Refusals.Approve)
	case r.Obligation != nil && record.Reached(r.Obligation.SendBy, r.Now):
		return "The time for sending this message has passed, so an approval would not send it."
	default:
		return ""
	}
}

// MayReject reports whether the reader's rejection would be accepted. It may be, even if the reader is barred.
func (r requestView) MayReject() bool {
	return r.State == contracts.StatePending && r.Refusals.Reject == ""
}

// barredFromCopy is like Barred, for the copy of a message. The approval service cannot be asked about a copy,
// because its request does not exist until it is filed.
func (r requestView) barredFromCopy() string {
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

// TooLittle reports whether the top-up is less than the next call needs in its worst case.
func (r requestView) TooLittle() bool { return requestview.TooLittle(*r.TopUp) }

// Path returns the path of the request's page, with the queue's filters.
func (r requestView) Path() string { return "/requests/" + r.ID + filterQuery(r.Queue.Filter) }
