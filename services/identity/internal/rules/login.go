package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

const (
	// LinkFor is how long a link lasts by default.
	LinkFor = time.Hour

	// LoginFor is how long a login lasts.
	LoginFor = 7 * 24 * time.Hour

	// maxPasses bounds a person's links, and their logins. One more ends the oldest.
	maxPasses = 16
)

// OfferLink adds a link that by has asked for.
func OfferLink(by contracts.Principal, link contracts.LoginLink, now time.Time) Rule {
	return func(p *record.Principal) (contracts.EventType, error) {
		switch {
		case p.Name != by.Name && by.Kind != contracts.Admin:
			return "", contracts.Forbidden.Errorf("an admin makes links for other people").WithField("name")
		case !contracts.IdentityLogIn.Allows(p.Kind):
			return "", contracts.Invalid.Errorf("name: %s is of kind %s, and the inbox is for operators and admins", p.Name, p.Kind).WithField("name")
		}
		p.Links = with(p.Links, link.Code, link.ExpiresAt, now)
		return contracts.EventLoginOffered, nil
	}
}

// LogIn spends a link on a login.
func LogIn(code string, login contracts.Login, now time.Time) Rule {
	return func(p *record.Principal) (contracts.EventType, error) {
		i := p.Links.Find(code, now)
		if i < 0 {
			return "", contracts.Unauthenticated.Errorf("this link has been used, or has expired; get another")
		}
		p.Links, p.Logins = slices.Delete(slices.Clone(p.Links), i, i+1), with(p.Logins, login.Cookie, login.ExpiresAt, now)
		return contracts.EventLoggedIn, nil
	}
}

// LogOut ends a login, if it has not ended.
func LogOut(cookie string, now time.Time) Rule {
	return func(p *record.Principal) (contracts.EventType, error) {
		i := p.Logins.Find(cookie, now)
		if i < 0 {
			return "", nil
		}
		p.Logins = slices.Delete(slices.Clone(p.Logins), i, i+1)
		return contracts.EventLoggedOut, nil
	}
}

func with(passes record.Credentials, secret string, until, now time.Time) record.Credentials {
	live := slices.DeleteFunc(slices.Clone(passes), func(p record.Credential) bool { return !now.Before(p.ExpiresAt) })
	return append(live[max(len(live)+1-maxPasses, 0):], record.Credential{SHA256: record.Sum([]byte(secret)), ExpiresAt: until})
}
