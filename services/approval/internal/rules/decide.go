package rules

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Decide records one person's verdict. If the person gave no Nonce, the caller must generate one.
type Decide struct {
	By contracts.Principal
	contracts.DecideInput

	// Content is the request's current content. It is required if a service opened the request.
	Content []byte

	// Assessed is the assessment of EditedContent. It is required for an edit of an action.
	Assessed Assessed
}

var verdictStates = map[contracts.Verdict]contracts.State{
	contracts.Approve:        contracts.StateApproved,
	contracts.Reject:         contracts.StateRejected,
	contracts.RequestChanges: contracts.StateChangesRequested,
}

func (c Decide) apply(st *step) error {
	c.Digest = strings.ToLower(c.Digest)
	r, err := st.unerasedRequest(c.By, c.ID)
	if err != nil {
		return err
	}
	c.By = c.By.ForTeams(r.Teams)
	if c.repeats(r) {
		return nil
	}
	if err := c.check(r); err != nil {
		return err
	}
	if problem := c.checkGrant(st, r); problem != nil {
		return problem
	}
	vote := Vote{Vote: contracts.Vote{Verdict: c.Verdict, By: c.By.Name, At: st.now, Comment: c.Comment, Nonce: c.Nonce, Grant: c.Grant}}
	content := c.Content
	if len(c.EditedContent) > 0 {
		if content, err = st.edit(r, c); err != nil {
			return err
		}
		vote.Saw, vote.Edit = c.Digest, record.Sum(c.EditedContent)
	}
	colleague, held := c.By.Holds(r.Role)
	if !held { // The edit has sent the request to another role.
		r.Edits[len(r.Edits)-1].Comment = c.Comment
		return nil
	}
	if c.Verdict == contracts.Approve && slices.Contains(r.signers(), c.By.Name) {
		return nil // a person who has already approved made an edit that changed nothing
	}
	if c.Verdict == contracts.Approve {
		if v, found := r.linkedVote(c.By); found { // An edit that changed the content has removed the earlier votes.
			const detail = "%s has approved this request, and counts as one person with %s " + whyLinked + "; somebody else must approve"
			return refuse(contracts.Forbidden, r, detail, v.Signer(), c.By.Name)
		}
	}
	vote.Role, vote.For, vote.Linked = r.Role, colleague, c.By.Linked
	others := slices.DeleteFunc(slices.Clone(r.Votes), func(v Vote) bool { return v.By == c.By.Name })
	r.Votes, r.VoidedVoters = with(others, vote), without(r.VoidedVoters, c.By.Name)
	st.touch(r)
	for _, name := range vote.People() {
		st.keepDistinct(r, name)
	}

	if c.Verdict == contracts.Approve && len(r.Votes) < r.Quorum {
		data := requestData(r, c.By.Name)
		data.For = vote.For
		st.emit(contracts.EventVoted, r, data)
		return nil
	}
	st.resolve(r, verdictStates[c.Verdict], c.By.Name, content)
	st.giveGrant(r)
	if r.Origin != "" {
		st.endRun(contracts.RunCompleted, r, c.By.Name, "") // a service gets an Answer, and does not resume
	}
	return nil
}

// repeats reports whether the same person has already given this verdict on the same content. Such
// a repeat succeeds without a change, even after the deadline.
func (c Decide) repeats(r *Request) bool {
	if c.repeatsEditWithoutVote(r) {
		return true
	}
	if r.State != contracts.StatePending && r.State != verdictStates[c.Verdict] {
		return false
	}
	return slices.ContainsFunc(r.Votes, func(v Vote) bool {
		if v.By != c.By.Name || v.Verdict != c.Verdict {
			return false
		}
		if len(c.EditedContent) == 0 {
			return c.Digest == r.Digest
		}
		return c.Digest == v.Saw && record.Sum(c.EditedContent) == v.Edit
	})
}

// repeatsEditWithoutVote reports whether the same person has just made this edit, and it sent the
// request to a role that they do not have.
func (c Decide) repeatsEditWithoutVote(r *Request) bool {
	if len(r.Edits) == 0 || r.Action == "" || r.roleHeldBy(c.By) || c.Verdict != contracts.Approve {
		return false
	}
	last := r.Edits[len(r.Edits)-1]
	return last.By == c.By.Name && last.ReplacedDigest == c.Digest && record.Sum(c.EditedContent) == r.Content.Sum()
}

func (r *Request) roleHeldBy(p contracts.Principal) bool {
	_, held := p.Holds(r.Role)
	return held
}

// whyLinked tells a person why two principals count as one person.
const whyLinked = "because of a delegation or a shared single sign-on account"

// linkedVote returns another person's vote with which p counts as one, because of a delegation that is in force
// or that was in force when the vote was given.
func (r *Request) linkedVote(p contracts.Principal) (_ Vote, found bool) {
	for _, v := range r.Votes {
		if v.By != p.Name && slices.ContainsFunc(v.People(), p.CountsAs) {
			return v, true
		}
	}
	return Vote{}, false
}

func (c Decide) check(r *Request) error {
	name := c.By.Name
	barred := append([]string{r.Requester, r.OnBehalfOf}, r.Barred...)
	linked := slices.IndexFunc(barred, c.By.CountsAs)
	switch {
	case r.State.Resolved():
		return alreadyResolved(r)
	case r.State == contracts.StateQueued:
		return refuse(contracts.WrongState, r, "request %s is queued behind another request of its run; decide it when it becomes pending", r.ID)

	case !MayManageAnyRequest(c.By):
		return refuse(contracts.Forbidden, r, "%s is not an operator, and cannot decide", name)
	case name == r.Requester || name == r.OnBehalfOf:
		return refuse(contracts.Forbidden, r, "this request was made by or for %s, so somebody else must decide it", name)
	case !r.roleHeldBy(c.By):
		return refuse(contracts.Forbidden, r, "this request needs the role %s, which %s does not hold; an admin can grant it", r.Role, name)
	case slices.Contains(r.Barred, name):
		return refuse(contracts.Forbidden, r, "%s approved the adjacent request of this run, and the two need different people", name)
	case linked >= 0:
		const detail = "%s may not decide this request, and counts as one person with %s " + whyLinked + "; somebody else must decide it"
		return refuse(contracts.Forbidden, r, detail, barred[linked], name)

	case c.Digest != r.Digest:
		const detail = "the digest is not the current digest of request %s; read the request again, and decide on what it says now"
		return refuse(contracts.Stale, r, detail, r.ID).WithField("digest")
	case c.Verdict == contracts.RequestChanges && r.Kind != contracts.KindReview:
		return refuse(contracts.Invalid, r, "verdict: request_changes is for a review; approve or reject this request").WithField("verdict")
	}
	return nil
}

// alreadyResolved returns the error for a call that came after the resolution. The error says how
// the request was resolved.
func alreadyResolved(r *Request) error {
	switch {
	case r.State == contracts.StateExpired && r.EscalatedTo != "":
		return refuse(contracts.Expired, r, "request %s expired, and was escalated to request %s", r.ID, r.EscalatedTo)
	case r.State == contracts.StateExpired:
		return refuse(contracts.Expired, r, "request %s expired; the requester must ask again", r.ID)
	case r.State == contracts.StateSuperseded:
		return refuse(contracts.Stale, r, "request %s was superseded, because what it asked about has been closed or filed again; read that record for its current state", r.ID)
	case r.decided():
		return refuse(contracts.AlreadyResolved, r, "request %s is already %s, by %s, and that is final", r.ID, r.State, r.decision().By)
	default:
		return refuse(contracts.AlreadyResolved, r, "request %s is already %s, and that is final", r.ID, r.State)
	}
}

// keepDistinct enforces distinct_from_previous, by barring a signer of r from the adjacent request
// in the run. It works in both directions, because if the run presents all its requests at once,
// the later one may be signed first.
func (st *step) keepDistinct(r *Request, signer string) {
	if r.Ordinal == st.run.Opened && !st.run.Standalone && !slices.Contains(st.run.LastSigners, signer) {
		st.run.LastSigners = with(st.run.LastSigners, signer)
	}
	for _, other := range st.open {
		paired := (other.Ordinal == r.Ordinal+1 && other.Distinct) || (other.Ordinal == r.Ordinal-1 && r.Distinct)
		if paired && !other.State.Resolved() && !slices.Contains(other.Barred, signer) {
			other.Barred = with(other.Barred, signer)
			st.touch(other)
		}
	}
}

// resolve gives r its final state. content is r's content, which is needed if a service opened r
// and it was approved.
func (st *step) resolve(r *Request, state contracts.State, by string, content []byte) {
	r.State, r.ResolvedAt = state, st.now
	st.touch(r)
	data := requestData(r, by)
	if decision := r.decision(); decision != nil {
		data.For = decision.For
	}
	st.emit(resolutionEvents[state], r, data)
	if r.Origin != "" {
		st.answer(r, content)
	}
	if r.Callback != "" {
		st.callBack(r, by)
	}
}
