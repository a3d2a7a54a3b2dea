package inbox

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
)

// peopleView is a page of principals.
type peopleView struct {
	contracts.Page[contracts.Principal]
	Path string // of this page, to which its forms return
}

func (v *visit) peoplePage() (err error) {
	after, view := v.r.FormValue("after"), peopleView{Path: "/people"}
	if after != "" {
		view.Path += "?after=" + url.QueryEscape(after)
	}
	view.Page, err = call(v, contracts.IdentityList, contracts.ListPrincipalsInput{Limit: 200, Cursor: after})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "people", "People and programs", view)
}

// backToPeople returns to the page of People that had the form if err is nil, and otherwise returns err.
func (v *visit) backToPeople(err error) error {
	if next := v.next(); next != "/" {
		return v.redirect(next, err)
	}
	return v.redirect("/people", err)
}

// secretView has a token or a link, which is shown only once.
type secretView struct {
	Name, Token, Link                 string
	LinkEnds, TokenEnds, OldTokenEnds time.Time
	Saved                             bool // the form also had changes to the person
}

func (v *visit) addPerson() (err error) {
	if v.r.PostForm.Has("subject") {
		in := contracts.LinkInput{Name: strings.ToLower(v.trimmed("person")), Subject: v.trimmed("subject"), Create: true}
		_, err = call(v, contracts.IdentityLink, in)
		return v.backToPeople(err)
	}
	in := contracts.AddPrincipalInput{
		Name: strings.ToLower(v.trimmed("name")), Kind: contracts.Kind(v.field("kind")), Roles: v.names("roles"), Teams: v.namesOrNone("teams", "none"),
		Email: v.trimmed("email"), SlackUser: strings.ToUpper(v.trimmed("slack_user")), RuleSet: strings.ToLower(v.trimmed("ruleset")),
		MayDelegate: v.field("may_delegate") != "",
	}
	if !settings.IsNever(v.field("expires_at")) {
		in.ExpiresAt = v.timeField(&err, "expires_at", "the token's expiry")
	}
	in.RolesUntil, _ = v.roleEnds(&err)
	added := fetch(v, &err, contracts.IdentityAdd, in)
	if err != nil {
		return err
	}
	view := secretView{Name: added.Name, Token: added.Token, TokenEnds: added.ExpiresAt}
	if contracts.IdentityLogIn.Allows(in.Kind) {
		_ = v.addLink(&view) // show the token even if this fails; it can also sign them in
	}
	return v.render(http.StatusOK, "secret", "Added", view)
}

func (v *visit) addLink(view *secretView) error {
	const day = 24 * time.Hour // long enough for the link to reach the person
	link, err := call(v, contracts.IdentityLoginLink, contracts.LoginLinkInput{Name: view.Name, TTLMS: day.Milliseconds()})
	view.Link, view.LinkEnds = link.URL, link.ExpiresAt
	if strings.HasPrefix(link.URL, "/") {
		view.Link = map[bool]string{false: "http://", true: "https://"}[v.cookie().Secure] + v.r.Host + link.URL
	}
	return err
}

func (v *visit) actOnPerson() (err error) {
	name := v.r.PathValue("name")
	view := secretView{Name: name}
	switch v.r.PathValue("action") {
	case "update":
		_, err = v.savePerson(name)
		return v.backToPeople(err)
	case "delegate":
		return v.backToPeople(v.delegate(name))
	case "end-delegation":
		_, err = call(v, contracts.IdentityEndDelegation, contracts.NameInput{Name: name})
		return v.backToPeople(err)
	case "link-account":
		_, err = call(v, contracts.IdentityLink, contracts.LinkInput{Name: name, Subject: v.trimmed("subject")})
		return v.backToPeople(err)
	case "unlink-account":
		_, err = call(v, contracts.IdentityUnlink, contracts.NameInput{Name: name})
		return v.backToPeople(err)
	case "revoke":
		if strings.ToLower(v.trimmed("confirm")) != name {
			return contracts.Invalid.Errorf("to revoke %s for good, type that name", name)
		}
		_, err = call(v, contracts.IdentityRevokeWith, contracts.RevokePrincipalInput{
			Name: name, CancelOpen: v.field("cancel_open") != "", VoidVotes: v.field("void_votes") != "",
		})
		return v.backToPeople(err)
	case "rotate":
		var rotated contracts.Credential
		rotated, err = v.rotateToken(name)
		view.Token, view.TokenEnds, view.OldTokenEnds = rotated.Token, rotated.ExpiresAt, rotated.OldTokenExpiresAt
	case "link":
		if v.r.PostForm.Has("if_revision") { // The button is in the form that changes the person.
			view.Saved, err = v.savePerson(name)
		}
		if err == nil {
			err = v.addLink(&view)
		}
		if err != nil && view.Saved {
			return v.explain(v.problem(err).Status, problemView{Heading: "Your changes were saved, but no link was made", Detail: plainDetail(v.problem(err))})
		}
	default:
		err = errNoAction
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "secret", "Shown once", view)
}

// personFields are the fields of the form that changes a principal. Each comes with the value that the page showed.
var personFields = []string{"roles", "roles_until", "teams", "platforms", "email", "slack_user", "may_delegate"}

func (v *visit) edited(field string) bool {
	if !v.r.PostForm.Has("shown_" + field) {
		return v.r.PostForm.Has(field)
	}
	return v.field(field) != v.field("shown_"+field)
}

// savePerson stores just the fields that the admin has edited, and reports whether there were any. It names the revision
// that the page showed, so a page that is out of date cannot undo somebody else's change, such as the removal of a role.
func (v *visit) savePerson(name string) (saved bool, err error) {
	if !slices.ContainsFunc(personFields, v.edited) {
		return false, nil
	}
	in := contracts.UpdatePrincipalInput{Name: name}
	revision, _ := strconv.ParseInt(v.field("if_revision"), 10, 64) // a page without one counts as the oldest
	in.IfRevision, in.MayDelegate = &revision, new(v.field("may_delegate") != "")
	in.RolesUntil, in.PermanentRoles = v.roleEnds(&err)
	if v.edited("roles") {
		in.Roles = v.roles()
	}
	if v.edited("teams") {
		in.Teams = v.namesOrNone("teams", "none")
	}
	if v.edited("platforms") {
		in.Platforms = v.platforms(&err)
	}
	if v.edited("email") {
		in.Email = new(v.trimmed("email"))
	}
	if v.edited("slack_user") {
		in.SlackUser = new(strings.ToUpper(v.trimmed("slack_user")))
	}
	fetch(v, &err, contracts.IdentityUpdate, in)
	if errors.Is(err, contracts.Stale) {
		const detail = "nothing was saved, because %s was changed after you opened the form; " +
			"load the current values, and what you typed will be offered with them"
		err = contracts.Stale.Errorf(detail, name)
	}
	return err == nil, err
}

// namesOrNone is like names, but returns no name if the field has just the word that says what an empty list means.
func (v *visit) namesOrNone(field, word string) []string {
	if names := v.names(field); !slices.Equal(names, []string{word}) {
		return names
	}
	return []string{}
}

// platforms reads the field platforms. A name that is not a platform would keep the principal from the one that was
// meant, so it is refused unless the page showed it. An empty list allows every platform.
func (v *visit) platforms(err *error) []string {
	var known []string
	for _, p := range fetch(v, err, contracts.DeliveryListPlatforms, contracts.ListPlatformsInput{}).Items {
		known = append(known, p.Name)
	}
	names := v.names("platforms")
	if !slices.Contains(known, "all") {
		names = v.namesOrNone("platforms", "all")
	}
	for _, name := range names {
		if *err == nil && !slices.Contains(known, name) && !slices.Contains(v.names("shown_platforms"), name) {
			const detail = "platforms: none is named %.64q; write some of [%s], or leave the field empty to allow all"
			*err = contracts.Invalid.Errorf(detail, name, strings.Join(known, ", "))
		}
	}
	return names
}
