package systemtest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/pkg/client"
)

const aDay = 24 * time.Hour

func (w *world) in(d time.Duration) time.Time { return w.clock.Now().Add(d) }

func (w *world) addWith(in contracts.AddPrincipalInput) *client.Client {
	w.Helper()
	w.tokens[in.Name] = got(w.admin.AddPrincipal(w.ctx, in))(w).Token
	return w.overNATS(in.Name)
}

func (w *world) listed(name string) contracts.Principal {
	w.Helper()
	for _, p := range got(w.admin.ListPrincipals(w.ctx, contracts.ListPrincipalsInput{}))(w).Items {
		if p.Name == name {
			return p
		}
	}
	w.Fatalf("%s is not listed", name)
	return contracts.Principal{}
}

func (w *world) warningsOf(name string) (codes []contracts.PrincipalWarningCode) {
	for _, warning := range w.listed(name).Warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

// exported returns the entries of an audit export whose events are about a subject.
func (w *world) exported(subject string) (entries []audit.Entry) {
	w.Helper()
	lines := w.export()
	got(w.verify(w.cfg.Dir, lines...))(w)
	for _, line := range lines {
		var e audit.Entry
		w.must(json.Unmarshal([]byte(line), &e))
		if e.Event != nil && e.Event.Subject == subject {
			entries = append(entries, e)
		}
	}
	return entries
}

func (w *world) eventsAbout(subject string) string {
	var events []contracts.Event
	for _, e := range w.exported(subject) {
		events = append(events, *e.Event)
	}
	return strings.ReplaceAll(names(events), "identity.", "")
}

// storeUnchecked sets one field of a principal's record, as a version that did not check that field could have.
func (w *world) storeUnchecked(name, field string, value any) {
	w.Helper()
	bucket := got(w.private().KeyValue(w.ctx, "countersign_identity"))(w)
	w.eventually("the record is rewritten", func() bool {
		entry := got(bucket.Get(w.ctx, "rec."+name))(w)
		var envelope map[string]any
		w.must(json.Unmarshal(w.unpacked(entry.Value()), &envelope))
		envelope["state"].(map[string]any)[field] = value
		envelope["op"] = fmt.Sprintf("%026d", entry.Revision())
		delete(envelope, "effects")
		return failure(bucket.Update(w.ctx, entry.Key(), got(json.Marshal(envelope))(w), entry.Revision())) == nil
	})
}

func TestAnExpiredTokenIsRefusedByEveryWayInWithoutATimer(t *testing.T) {
	w := newWorld(t, withoutTimers)
	overNATS := w.addWith(contracts.AddPrincipalInput{Name: "locum", Kind: contracts.Operator, ExpiresAt: w.in(time.Minute)})
	overHTTP, browser, plain := w.overHTTP("locum"), w.signedIn("locum"), w.plainNATS("locum")
	link := got(overHTTP.LoginLink(w.ctx, contracts.LoginLinkInput{}))(w)
	stream := got(http.DefaultClient.Do(w.request("locum", "GET /v1/events", "")))(w) //nolint:bodyclose // it is closed below
	defer stream.Body.Close()
	events := bufio.NewReader(stream.Body)
	got(events.ReadString('\n'))(w)
	r := w.open(contracts.OpenInput{})

	w.clock.Advance(time.Minute - time.Millisecond)
	got(overNATS.Whoami(w.ctx))(w)
	got(overNATS.Get(w.ctx, r.ID))(w)
	browser.visit("GET /").expect(200, "Your access expires")
	w.clock.Advance(time.Millisecond)

	// The patrol may close the connection first, and the call then gets no answer.
	if _, err := plain.Request(contracts.ApprovalDecide.Subject("locum"), got(json.Marshal(approval(r)))(w), time.Minute); err != nil {
		w.same(plain.IsClosed(), true)
	}
	w.contains(w.is(failure(overHTTP.Decide(w.ctx, approval(r))), client.ErrUnauthenticated).Detail, "expired at 2030-01-01T09:01:00Z")
	w.same(w.state(r.ID), contracts.StatePending)
	w.is(failure(client.Connect(w.ctx, w.system.Endpoints.NATS, w.tokens["locum"])), client.ErrUnauthenticated)
	for _, route := range []string{"POST /mcp", "GET /v1/events"} {
		response := got(http.DefaultClient.Do(w.request("locum", route, "")))(w) //nolint:bodyclose // it is closed below
		w.must(response.Body.Close())
		w.same(response.StatusCode, 401)
	}
	browser.visit("GET /").expect(303)
	w.visitor().visit("POST /login", "code", link.Code).expect(401)
	w.is(failure(w.admin.LoginLink(w.ctx, contracts.LoginLinkInput{Name: "locum"})), client.ErrWrongState)
	later := w.open(contracts.OpenInput{})
	w.lacks(string(got(io.ReadAll(events))(w)), later.ID)
	w.eventually("the connection is closed", plain.IsClosed)

	w.same(w.is(failure(w.admin.RotateToken(w.ctx, "locum")), client.ErrInvalid).Field, "expires_at")
	w.tokens["locum"] = got(w.admin.RotateTokenWith(w.ctx, contracts.RotateTokenInput{Name: "locum", ExpiresAt: w.in(aDay)}))(w).Token
	got(w.overHTTP("locum").Decide(w.ctx, approval(r)))(w)
}

func TestATokenWarnsBeforeItExpiresAlsoAcrossARestart(t *testing.T) {
	w := newWorld(t)
	w.addWith(contracts.AddPrincipalInput{Name: "crawler", Kind: contracts.Agent, ExpiresAt: w.in(90 * aDay)}).Close()
	w.same(w.warningsOf("crawler"), "[]")
	w.restart(83 * aDay)
	w.eventually("the warning is recorded", func() bool { return w.eventsAbout("crawler") == "added token_expiring" })
	w.same(w.overHTTP("crawler").Warnings()[0].Code, contracts.WarnTokenExpiring)
	w.clock.Advance(7 * aDay)
	w.eventually("the expiry is recorded", func() bool { return w.eventsAbout("crawler") == "added token_expiring token_expired" })
	w.same(w.warningsOf("crawler"), "[token_expired]")
}

func TestARotationLeavesTheOldTokenValidForItsOverlap(t *testing.T) {
	w := newWorld(t)
	old, before := w.overHTTP("agent"), w.plainNATS("agent")
	rotated := got(w.admin.RotateTokenWith(w.ctx, contracts.RotateTokenInput{Name: "agent", OverlapMS: minuteMS}))(w)
	during := w.plainNATS("agent")
	w.tokens["agent"] = rotated.Token
	renewed := w.plainNATS("agent")
	got(old.Whoami(w.ctx))(w)
	w.must(before.Flush())

	w.clock.Advance(time.Minute)
	w.is(failure(old.Whoami(w.ctx)), client.ErrUnauthenticated)
	w.eventually("the old token's connections are closed", func() bool { return before.IsClosed() && during.IsClosed() })
	w.must(renewed.Flush())
}

func TestTheListHasTheDateOfTheLastUseForOneWriteADay(t *testing.T) {
	w := newWorld(t)
	writes := func() uint64 {
		return got(w.private().Stream(w.ctx, "KV_countersign_identity"))(w).CachedInfo().State.LastSeq
	}
	usedOn := func(name, date string) {
		w.eventually(name+" is used on "+date, func() bool { return w.listed(name).LastUsedOn == date })
	}
	for _, name := range []string{"admin", "agent", "reviewer"} {
		usedOn(name, "2030-01-01")
	}
	w.same(w.listed("host").LastUsedOn, "")
	before := writes()
	for range 24 {
		w.clock.Advance(time.Hour)
		got(w.agent.Whoami(w.ctx))(w)
	}
	usedOn("agent", "2030-01-02")
	usedOn("admin", "2030-01-02")
	w.same(writes()-before, 2)
}

func TestARoleEndsAtItsTimeWithoutATimer(t *testing.T) {
	w := newWorld(t, withoutTimers)
	locum := w.addWith(contracts.AddPrincipalInput{Name: "locum", Kind: contracts.Operator, RolesUntil: map[string]time.Time{"finance": w.in(time.Hour)}})
	early, late := w.open(contracts.OpenInput{Role: "finance"}), w.open(contracts.OpenInput{Role: "finance"})
	w.clock.Advance(time.Hour - time.Millisecond)
	w.same(got(locum.Decide(w.ctx, approval(early)))(w).Decision.Role, "finance")
	w.clock.Advance(time.Millisecond)
	w.is(failure(locum.Decide(w.ctx, approval(late))), client.ErrForbidden)
	w.same(w.listed("locum").Roles, "[]")
	w.same(got(w.admin.Get(w.ctx, late.ID))(w).Warnings[0].Code, contracts.WarnUnheldRole)

	stale := contracts.UpdatePrincipalInput{Name: "locum", Roles: []string{"finance", "legal"}, IfRevision: new(int64(1))}
	w.is(failure(w.admin.UpdatePrincipal(w.ctx, stale)), client.ErrStale)
	stale.IfRevision = new(w.listed("locum").Revision)
	w.same(got(w.admin.UpdatePrincipal(w.ctx, stale))(w).Roles, "[finance legal]")
}

func TestStoredRoleNamesAndSharedSlackIDsAreFlaggedAndBlockNothing(t *testing.T) {
	w := newWorld(t)
	for _, role := range []string{"Finance", "finance; legal", ""} {
		in := contracts.AddPrincipalInput{Name: "clerk", Kind: contracts.Operator, Roles: []string{role}}
		w.contains(w.is(failure(w.admin.AddPrincipal(w.ctx, in)), client.ErrInvalid).Detail, fmt.Sprintf("%q", role), "lower-case")
	}
	w.addWith(contracts.AddPrincipalInput{Name: "clerk", Kind: contracts.Operator, SlackUser: "U0SHARED"})
	w.storeUnchecked("reviewer", "roles", []string{"Finance", "finance; legal"})
	w.storeUnchecked("reviewer", "slack_user", "U0SHARED")
	w.restart(0)
	w.same(w.warningsOf("reviewer"), "[unusable_role unusable_role shared_slack_user]")

	admin := w.signedIn("admin")
	admin.visit("GET /people").expect(200, `No request can name the role "Finance"`)
	admin.visit("POST /people/reviewer/update", "if_revision", "1", "slack_user", "U0SHARED", "email", "r@example.com",
		"shown_roles", "Finance, finance; legal", "roles", "Finance, finance; legal, support").expect(303)
	w.same(fmt.Sprintf("%q", w.listed("reviewer").Roles), `["Finance" "finance; legal" "support"]`)
}

func TestOfRacingClaimsOnASlackIDOneWinsAcrossReplicas(t *testing.T) {
	w := newWorld(t)
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"identity"}
	w.start(cfg)
	for round := range 12 {
		id, results := fmt.Sprint("U0RACE", round), make([]error, 6)
		var calls errgroup.Group
		for i := range results {
			calls.Go(func() error {
				if name := map[int]string{0: "admin", 1: "reviewer"}[i]; name != "" {
					results[i] = failure(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: name, SlackUser: &id}))
				} else {
					in := contracts.AddPrincipalInput{Name: fmt.Sprint("p", round, "-", i), Kind: contracts.Operator, SlackUser: id}
					results[i] = failure(w.admin.AddPrincipal(w.ctx, in))
				}
				return nil
			})
		}
		w.must(calls.Wait())
		refused := 0
		for _, err := range results {
			if errors.Is(err, client.ErrInvalid) {
				refused++
			} else {
				w.must(err)
			}
		}
		w.same(refused, len(results)-1)
	}
}

func TestWhoeverHoldsTheDataFolderGetsBackIn(t *testing.T) {
	w := newWorld(t)
	reset := func() *client.Client { // as one more replica, which is the way on a cluster
		cfg := w.cfg
		cfg.NATSURL, cfg.Only, cfg.ResetAdminToken = w.system.Endpoints.NATS, []string{"identity"}, true
		w.must(w.start(cfg).Stop())
		w.tokens["admin"] = got(w.cfg.Dir.Token("admin"))(w)
		c := w.overHTTP("admin")
		w.same(got(c.Whoami(w.ctx))(w).Kind, contracts.Admin)
		return c
	}
	w.add("boss", contracts.Admin)
	boss := w.overHTTP("boss")
	got(boss.RotateTokenWith(w.ctx, contracts.RotateTokenInput{Name: "admin", ExpiresAt: w.in(time.Hour)}))(w)
	w.clock.Advance(time.Hour)
	w.same(reset().Name(), "admin")

	got(boss.RevokePrincipal(w.ctx, "admin"))(w)
	spare := reset().Name()
	w.same(reset().Name(), spare)
	got(boss.RevokePrincipal(w.ctx, spare))(w)
	w.same(reset().Name() != spare, true)

	w.stop()
	w.cfg.ResetAdminToken = true
	w.system, w.tokens["admin"] = w.start(w.cfg), got(w.cfg.Dir.Token("admin"))(w)
	got(w.overHTTP("admin").RevokePrincipal(w.ctx, "boss"))(w)
}

func TestReplacingATokenInTheInboxRenewsItsFile(t *testing.T) {
	w := newWorld(t)
	admin := w.signedIn("admin")
	for _, name := range []string{"reviewer", "agent", "admin"} {
		page := admin.visit("POST /people/" + name + "/rotate").expect(200)
		token, err := w.cfg.Dir.Token(name)
		if name == "reviewer" { // a token that was not in the folder is not put there
			w.same(err != nil, true)
			continue
		}
		w.contains(page.body, `value="`+token+`"`)
	}
}

func TestTheFormsUnderPeopleSetEndsAndDelegations(t *testing.T) {
	w := newWorld(t)
	admin := w.signedIn("admin")
	form := []string{"name", "locum", "kind", "admin", "roles_until", "legal=2030-02-01, audit=2d", "may_delegate", "on", "expires_at"}
	admin.visit("POST /people", append(form, "soon")...).expect(400, "such as 90d")
	admin.visit("POST /people", append(form, "90d")...).expect(200, "The token expires")
	p := w.listed("locum")
	w.same([]any{p.ExpiresAt, p.RolesUntil["audit"]}, []any{w.in(90 * aDay), w.in(2 * aDay)})

	admin.visit("POST /people/locum/delegate", "to", "nobody", "until", "14d").expect(400, "no principal named nobody")
	admin.visit("POST /people/locum/delegate", "to", "reviewer", "until", "14d").expect(303)
	reviewer := w.signedIn("reviewer")
	reviewer.visit("GET /people").expect(200, "for locum", "End the delegation")
	reviewer.visit("POST /people/locum/end-delegation").expect(303)
	w.same(w.listed("reviewer").DelegatedRoles, "[]")

	const ends = "audit=2030-01-03T09:00:00Z, legal=2030-02-01"
	admin.visit("GET /people").expect(200, ends)
	admin.visit("POST /people/locum/update", "if_revision", "1", "shown_roles", "audit, legal", "roles", "audit, legal",
		"shown_roles_until", ends, "roles_until", "legal=2030-02-01").expect(303)
	w.same(w.listed("locum").RolesUntil, "map[legal:2030-02-01 00:00:00 +0000 UTC]")
}

func TestTheExportShowsEachGrantAndRemovalAndTheGrantBehindEachVote(t *testing.T) {
	w := newWorld(t)
	treasurer := w.addDelegator("treasurer", "finance", "legal")
	w.delegate("treasurer", "reviewer")
	r := w.approve(w.open(contracts.OpenInput{Role: "finance"}))
	update := contracts.UpdatePrincipalInput{Name: "treasurer", Roles: []string{"legal"}, RolesUntil: map[string]time.Time{"audit": w.in(time.Hour)}}
	got(w.admin.UpdatePrincipal(w.ctx, update))(w)
	w.clock.Advance(2 * time.Hour)
	treasurer.Close()
	got(w.admin.RevokePrincipal(w.ctx, "treasurer"))(w)

	var changes []string
	entries := w.exported("treasurer")
	for _, e := range entries {
		if e.Roles != nil {
			changes = append(changes, fmt.Sprint(e.Event.Type.Filter(), e.Roles.Granted, e.Roles.Removed))
			w.same([]any{e.Event.Data.RolesGranted, e.Event.Data.RolesRemoved}, []any{e.Roles.Granted, e.Roles.Removed})
		}
	}
	w.same(changes, "[identity.added[finance legal] [] identity.updated[audit] [finance] identity.role_expired[] [audit] identity.revoked[] [legal]]")
	var tenures []audit.Tenure
	for _, e := range w.exported(r.ID) {
		if e.Tenure != nil {
			tenures = append(tenures, *e.Tenure)
		}
	}
	w.same(tenures, []audit.Tenure{{Role: "finance", Holder: "treasurer", GrantedBy: "admin", GrantedAt: entries[0].Event.Time, Entry: entries[0].N}})
}
