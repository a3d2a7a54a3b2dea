package systemtest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/topology"
)

// ofRecords and ofNoTeam together have every type of event. Those in ofRecords belong to the teams of their record.
var (
	ofRecords = map[string]string{
		"approval": "queued requested edited voted vote_voided approved rejected changes_requested expired cancelled superseded denied " +
			"resumed resume_refused redeemed voided granted grant_revoked run_started run_paused run_checkpointed run_ended confirmed erased",
		"delivery": "signalled filed refiled auto_send_fired auto_send_held approved rejected changes_requested stale deferred claimed " +
			"dispatching sent unknown failed refused closed dismissed erased confirmed",
		"replanner": "started replanned asked granted refused permitted dispatched reported completed cancelled blocked reconciled erased " +
			"call_settled call_unknown call_reconciled top_up_asked top_up_granted top_up_refused confirmed",
		"notifier": "callback_stuck callback_delivered callback_abandoned delivered withheld",
	}
	ofNoTeam = map[string]string{
		"approval":  "ruleset_put proof_key_rotated proofs_voided erasure_recorded legal_hold_added legal_hold_released",
		"delivery":  "platform_changed counterparty_recorded",
		"replanner": "catalogue_put policy_put budget_put total_warned",
		"identity": "added updated rotated revoked token_expiring token_expired overlap_ended role_expired delegated delegation_ended " +
			"subscribed unsubscribed login_offered logged_in logged_out confirmed",
	}
)

func eventsIn(table map[string]string) (events []string) {
	for service, names := range table {
		for name := range strings.FieldsSeq(names) {
			events = append(events, service+"."+name)
		}
	}
	return events
}

func TestEveryEventSaysWhetherItBelongsToTeams(t *testing.T) {
	t.Parallel()
	unused := append(eventsIn(ofRecords), eventsIn(ofNoTeam)...)
	for _, channel := range gjson.Get(contracts.AsyncAPI(), "channels").Map() {
		service, _, _ := strings.Cut(strings.TrimPrefix(channel.Get("address").Str, contracts.EventPrefix), ".")
		for _, name := range channel.Get("parameters.event.enum").Array() {
			if i := slices.Index(unused, service+"."+name.Str); i >= 0 {
				unused = slices.Delete(unused, i, i+1)
			} else {
				t.Errorf("%s.%s has no row; add it to ofRecords and cause it in causeEveryEvent, or add it to ofNoTeam", service, name.Str)
			}
		}
	}
	if len(unused) > 0 {
		t.Errorf("there are no events %v, or they have two rows", unused)
	}
}

// causeEveryEvent causes each event in ofRecords that work does not, apart from those that follow a restore.
func (w *firm) causeEveryEvent() {
	w.Helper()
	w.work()
	w.causeEventsOfRequests()
	w.causeEventsOfDrafts()
	w.causeEventsOfSpending()
	w.open(contracts.OpenInput{TimeoutMS: minuteMS})
	w.passTime()
}

func (w *firm) causeEventsOfRequests() {
	s, ids := shop{w.world}, w.ids
	refund := func(amount string) (*contracts.Request, error) {
		return w.agent.Open(w.ctx, contracts.OpenInput{Action: "refund", Content: raw(`{"amount":` + amount + `}`)})
	}
	w.open(contracts.OpenInput{RunID: ids["run"]})
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: ids["run"], Checkpoint: raw("1")}))(w)
	w.approve(got(w.agent.Get(w.ctx, ids["branch"]))(w))
	got(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: ids["run"]}))(w)
	got(w.reviewer.RevokeGrant(w.ctx, ids["grant"]))(w)

	unwanted := got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: w.open(contracts.OpenInput{}).ID}))(w)
	got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: unwanted.ID}))(w)

	w.is(failure(refund("0")), client.ErrDenied)
	edit := approval(got(refund("1"))(w))
	edit.EditedContent = raw(`{"amount":2}`)
	w.must(s.redeem(s.proofOf(got(w.reviewer.Decide(w.ctx, edit))(w))))
	outdated := w.approve(got(refund("3"))(w))
	got(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: strings.Replace(firmRules, "<= 0", "<= 5", 1)}))(w)
	w.is(failure(s.resume(outdated)), client.ErrStale)

	got(w.addMember("leaver", contracts.Operator, []string{"finance"}).Decide(w.ctx, approval(w.open(contracts.OpenInput{Quorum: 2}))))(w)
	got(w.admin.RevokePrincipalWith(w.ctx, contracts.RevokePrincipalInput{Name: "leaver", VoidVotes: true}))(w)

	got(w.reviewer.AbandonCallback(w.ctx, contracts.EvidenceInput{ID: ids["callback"], Evidence: "seen"}))(w)
	w.endpoint.AnswerWith(standin.Reply(http.StatusOK, ""))
	w.approve(w.open(contracts.OpenInput{Callback: "billing"}))

	shared := standin.PrivateFlags()
	shared["is_ext_shared"] = true
	w.slack.SetFlags("C0LEGAL", shared)
	got(w.addMember("paralegal", contracts.Agent, []string{"legal", "zone"}).Open(w.ctx, contracts.OpenInput{Title: "Secret"}))(w)
}

func (w *firm) causeEventsOfDrafts() {
	to := func(channel string) contracts.FileInput {
		return secretDraft(channel, contracts.Destination{Platform: "hook", Channel: channel})
	}
	got(w.reviewer.DismissObligation(w.ctx, w.ids["failed"]))(w)
	w.decide(w.file(to("rejected")), contracts.Reject)
	w.decide(w.file(to("changed")), contracts.RequestChanges)
	sent := w.settles(w.release(to("sent")), "sent delivered")
	got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: sent.ID}))(w)
	w.file(to("superseded"))
	got(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: w.file(to("superseded")).ID, Evidence: "seen"}))(w)

	resume := w.pause("delivery-answer")
	w.decide(w.file(to("stale")), contracts.Approve)
	w.file(to("stale"))
	resume()

	claim := w.claim(w.ids["approved"])
	got(w.host.Begin(w.ctx, claim))(w)
	w.is(failure(w.reviewer.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: claim.ID, Evidence: "late"})), client.ErrClaimActive)
	got(w.host.MarkUnknown(w.ctx, contracts.MarkUnknownInput{ID: claim.ID, Token: claim.Token}))(w)

	w.mail.ReplyWith(func(command, _ string) int { return map[string]int{"RCPT": 450}[command] })
	w.release(secretDraft("deferred", byMail))

	timed := to("timed")
	timed.AutoSendAfter = w.clock.Now().Add(minDelay)
	w.file(timed)
	timed.Destination.Channel = "held"
	got(w.addMember("temp", contracts.Agent, []string{"finance"}).File(w.ctx, timed))(w)
	got(w.admin.RevokePrincipal(w.ctx, "temp"))(w)
}

func (w *firm) causeEventsOfSpending() {
	plans, models, ids := w.plans, w.models, w.ids
	w.approve(got(w.reviewer.Get(w.ctx, ids["gate"]))(w))
	l := plans.run(plans.settled(got(w.host.GetLineage(w.ctx, ids["lineage"]))(w)), contracts.OutcomeExecutionFailed, "")
	l = got(w.host.Replan(w.ctx, recovery(l, "5")))(w)
	models.decide(plans.challenge(l), contracts.Reject)
	got(w.host.CancelLineage(w.ctx, contracts.CancelLineageInput{ID: plans.settled(l).ID}))(w)
	got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: plans.run(plans.begin("done", "1"), contracts.OutcomeSuccess, "1").ID}))(w)
	got(w.host.ReconcileLineage(w.ctx, contracts.ReconcileLineageInput{ID: ids["blocked"], Outcome: contracts.OutcomeSuccess, Evidence: "seen"}))(w)

	models.decide(got(w.reviewer.Get(w.ctx, ids["top-up"]))(w), contracts.Approve)
	models.decide(got(w.reviewer.Get(w.ctx, models.call("more", 50).header.Get(contracts.RequestHeader)))(w), contracts.Reject)
	got(w.reviewer.ReconcileCall(w.ctx, contracts.ReconcileCallInput{Name: "team", ID: ids["call"], Cost: "1", Evidence: "seen"}))(w)
	models.stall(1) <- true
	models.status(models.call("settled", 1), http.StatusOK)
	w.ids["held"] = plans.begin("held", "1").ID
}

// stored returns every event in the outbox, once it has each of the named types.
func (w *firm) stored(types []string) (events []contracts.Event) {
	w.Helper()
	var missing []string
	defer func() {
		if len(missing) > 0 {
			w.Logf("nothing has caused %v", missing)
		}
	}()
	w.eventually("each type of event has occurred", func() bool {
		events, missing = nil, slices.Clone(types)
		for _, msg := range w.outbox(topology.Events) {
			e := w.decodeEvent(msg.Data)
			events, missing = append(events, e), slices.DeleteFunc(missing, func(name string) bool { return name == e.Type.Filter() })
		}
		return len(missing) == 0
	})
	return events
}

func (w *world) decodeEvent(data []byte) (e contracts.Event) {
	w.must(json.Unmarshal(data, &e))
	return e
}

// mark publishes an event of no team with the given owner, which every reader of that owner's events receives.
func (w *world) mark(owner string) (id string) {
	w.Helper()
	return got(w.overHTTP(owner).StartRun(w.ctx, contracts.StartRunInput{}))(w).ID
}

// A receiver returns the events that a principal has received, up to the first one about the record with the given id.
type receiver func(until string) []contracts.Event

func upTo(id string, next func() contracts.Event) (events []contracts.Event) {
	for e := next(); e.Subject != id; e = next() {
		events = append(events, e)
	}
	return events
}

func (w *world) openStream(name, filter, lastID string) *bufio.Scanner {
	w.Helper()
	request := w.request(name, "GET /v1/events?filter="+filter, "")
	if lastID != "" {
		request.Header.Set("Last-Event-ID", lastID)
	}
	response := got(http.DefaultClient.Do(request))(w) //nolint:bodyclose // the cleanup closes it
	w.Cleanup(func() { _ = response.Body.Close() })
	return bufio.NewScanner(response.Body)
}

func (w *world) overStream(name, filter, lastID string) receiver {
	lines := w.openStream(name, filter, lastID)
	return func(until string) []contracts.Event {
		return upTo(until, func() contracts.Event {
			for lines.Scan() {
				if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
					return w.decodeEvent([]byte(data))
				}
			}
			w.Fatalf("the stream of %s has ended: %v", name, lines.Err())
			return contracts.Event{}
		})
	}
}

func (w *world) overSubscription(name, filter string) receiver {
	subscription := got(w.overHTTP(name).Subscribe(w.ctx, "all", filter))(w)
	return func(until string) (events []contracts.Event) {
		ctx, stop := context.WithCancel(w.ctx)
		defer stop()
		err := w.overNATS(name).Consume(ctx, subscription, func(e contracts.Event) error {
			if e.Subject == until {
				stop()
			} else {
				events = append(events, e)
			}
			return nil
		})
		w.is(errors.Join(err, w.ctx.Err()), context.Canceled)
		return events
	}
}

// overSubjects listens on core NATS subjects, whether or not the principal is allowed to.
func (w *world) overSubjects(name string, subjects ...string) receiver {
	conn, msgs := w.plainNATS(name), make(chan *nats.Msg, 10_000)
	for _, subject := range subjects {
		got(conn.ChanSubscribe(subject, msgs))(w)
	}
	w.must(conn.Flush())
	return func(until string) []contracts.Event {
		return upTo(until, func() contracts.Event {
			select {
			case msg := <-msgs:
				return w.decodeEvent(msg.Data)
			case <-time.After(time.Minute):
				w.Fatalf("%s has not heard of %s", name, until)
				return contracts.Event{}
			}
		})
	}
}

// ofTeams returns the ids of the events that belong to a team, in order.
func ofTeams(events []contracts.Event, keep func(contracts.Event) bool) (ids []string) {
	for _, e := range events {
		if len(e.Data.Teams) > 0 && keep(e) {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func anyEvent(contracts.Event) bool { return true }

func TestEveryEventOfATeamReachesItsMembersAndNobodyElse(t *testing.T) {
	w := newFirm(t)
	guessed := []string{
		contracts.EventPrefix + ">", contracts.EventPrefix + "approval.requested.>", contracts.EventPrefix + "*.*.agent.>", topology.TeamEvents,
		contracts.TeamEventPrefix + ">", contracts.TeamEventPrefix + "*.>", contracts.TeamEventPrefix + "finance.>",
		contracts.TeamEventPrefix + "*.*.*.agent", contracts.TeamEventPrefix + "*.*.*.>", contracts.HostEventPrefix + ">",
		contracts.HostEventPrefix + "bot.*.*.*", topology.LivePrefix + ">",
	}
	outside := map[string]receiver{}
	for _, name := range outsiders[:3] {
		outside[name+" on subjects"], outside[name+" on a stream"] = w.overSubjects(name, guessed...), w.overStream(name, "", "")
		outside[name+" on a subscription"] = w.overSubscription(name, "")
	}
	inside := map[string]receiver{"a stream": w.overStream("reviewer", "", ""), "a subscription": w.overSubscription("reviewer", "")}
	live, own := w.overSubjects("reviewer", contracts.TeamEventPrefix+"finance.>"), w.overStream("agent", "", "")
	ownLive := w.overSubjects("agent", contracts.TeamEventPrefix+"*.*.*.agent")

	w.causeEveryEvent()
	afterRestore := func(name string) bool { return strings.HasSuffix(name, ".confirmed") }
	w.stored(slices.DeleteFunc(eventsIn(ofRecords), afterRestore))
	teamMark := w.mark("agent")
	upToMark := func(events []contracts.Event) []contracts.Event {
		return events[:slices.IndexFunc(events, func(e contracts.Event) bool { return e.Subject == teamMark })]
	}
	heard := live(teamMark) // The live copies of the earlier events have now been published, so an outsider would have them.
	mark, all := w.mark("admin"), upToMark(w.stored(nil))

	finance := func(e contracts.Event) bool { return slices.Contains(e.Data.Teams, "finance") }
	agents := func(e contracts.Event) bool { return e.Data.Owner == "agent" }
	inside["a stream that catches up"] = w.overStream("reviewer", "", "0")
	for way, receive := range inside {
		w.same([]any{way, ofTeams(receive(teamMark), anyEvent)}, []any{way, ofTeams(all, finance)})
	}
	w.same(ofTeams(heard, anyEvent), ofTeams(all, finance))
	w.same(ofTeams(w.overStream("admin", "", "0")(teamMark), anyEvent), ofTeams(all, anyEvent))
	for _, receive := range []receiver{own, ownLive, w.overStream("agent", "", "0")} {
		w.same(ofTeams(receive(teamMark), anyEvent), ofTeams(all, agents))
	}
	outside["engineer on a stream that catches up"] = w.overStream("engineer", "", "0")
	for way, receive := range outside {
		w.same([]any{way, ofTeams(receive(mark), anyEvent)}, []any{way, []string{}})
	}
	w.hidesAll(fmt.Sprint(onChannel("ops", w.hook)))
	w.contains(fmt.Sprint(onChannel("finance", w.hook)), "Secret plan", w.ids["review"])

	w.restore(w.backUp())
	w.confirm(contracts.HeldRequests, w.ids["request"])
	w.confirm(contracts.HeldDrafts, w.ids["draft"])
	w.confirm(contracts.HeldLineages, w.ids["held"])
	belongs := map[string]bool{}
	for _, e := range w.stored(eventsIn(ofRecords)) {
		if name := e.Type.Filter(); e.Data.Owner != "admin" || afterRestore(name) {
			belongs[fmt.Sprint(name, " ", len(e.Data.Teams) > 0)] = true
		}
	}
	for _, name := range eventsIn(ofRecords) {
		w.lacks(fmt.Sprint(slices.Collect(maps.Keys(belongs))), name+" false")
	}
	for _, name := range eventsIn(ofNoTeam) {
		w.lacks(fmt.Sprint(slices.Collect(maps.Keys(belongs))), name+" true")
	}
}

func TestAChangeOfTeamsClosesConnectionsAndRefiltersSubscriptions(t *testing.T) {
	w := newWorld(t)
	subjects := func(events []contracts.Event) (ids []string) {
		for _, e := range events {
			ids = append(ids, e.Subject)
		}
		return ids
	}
	durable := w.overSubscription("reviewer", "approval.run_started")
	consumer := func() jetstream.ConsumerConfig {
		return got(w.steward().Consumer(w.ctx, contracts.EventStream, "reviewer~all"))(w).CachedInfo().Config
	}
	w.same([]any{consumer().FilterSubject, consumer().FilterSubjects}, "[countersign.v1.events.approval.run_started.* []]")
	bystander, conn, stream := w.plainNATS("host"), w.plainNATS("reviewer"), w.openStream("reviewer", "", "")
	watched, early := make(chan contracts.Event, 100), w.overNATS("reviewer")
	events := got(early.Watch(w.ctx, "approval.run_started"))(w)
	go func() {
		for e, err := range events {
			if err != nil {
				return
			}
			watched <- e
		}
	}()

	w.join([]string{"finance", "legal"}, "agent", "reviewer")
	w.eventually("the connection is closed", conn.IsClosed)
	for stream.Scan() {
		w.lacks(stream.Text(), "teams_granted")
	}
	w.must(errors.Join(stream.Err(), bystander.Flush()))
	var shown []string
	w.eventually("a watch follows the new teams", func() bool {
		shown = append(shown, w.mark("agent"))
		w.same(subjects(durable(w.mark("admin"))), shown[len(shown)-1:])
		for len(watched) > 0 {
			if e := <-watched; len(e.Data.Teams) > 0 {
				return true
			}
		}
		return false
	})
	once, last := w.mark("agent"), w.mark("agent")
	w.same(strings.Count(fmt.Sprint(subjects(upTo(last, func() contracts.Event { return <-watched }))), once), 1)

	// These two have been delivered and not acknowledged, which NATS would deliver again whatever the filters say.
	reader := got(got(jetstream.New(w.plainNATS("reviewer")))(w).Consumer(w.ctx, contracts.EventStream, "reviewer~all"))(w)
	for range got(reader.Fetch(2))(w).Messages() {
	}
	r := w.open(contracts.OpenInput{})
	open := w.mark("admin")
	w.join(nil, "reviewer")
	w.is(failure(w.reviewer.Get(w.ctx, r.ID)), client.ErrNotFound)
	w.mark("agent")
	info := got(w.steward().Consumer(w.ctx, contracts.EventStream, "reviewer~all"))(w).CachedInfo()
	w.same([]any{info.NumAckPending, subjects(durable(w.mark("admin")))}, []any{0, []string{open}})
}

// NATS starts to filter a connection's messages only when one of its subscriptions overlaps a denied subject, so each
// wildcard gets a connection of its own.
func TestNoSingleWildcardOrQueueGroupHearsAnotherTeam(t *testing.T) {
	w := newWorld(t)
	w.join(finance, "agent")
	w.addMember("engineer", contracts.Operator, engineering)
	w.addMember("treasurer", contracts.Operator, finance)
	stored := topology.Address{Event: "approval.run_started", Owner: "agent", Teams: finance}.Subject()
	subjects := []string{">", "countersign.>", stored, contracts.TeamEventPrefix + "*.approval.run_started.agent", contracts.TeamEventPrefix + "*.*.*.*"}
	for _, rest := range []string{">", "*.>", "approval.>", "approval.run_started.>", "*.*.agent.>", "*.*.*.*.*.*.*", "*.*.*.*.*.finance.>"} {
		subjects = append(subjects, contracts.EventPrefix+rest)
	}
	var conns []*nats.Conn
	heard := make(chan *nats.Msg, 1000)
	for i, subject := range subjects {
		for _, queue := range []string{"", fmt.Sprint("group", i)} {
			conn := w.plainNATS("engineer")
			got(conn.ChanQueueSubscribe(subject, queue, heard))(w)
			w.must(conn.Flush())
			conns = append(conns, conn)
		}
	}
	member := w.overSubjects("treasurer", contracts.TeamEventPrefix+"finance.>")
	w.mark("agent")
	member(w.mark("agent"))
	open := w.overSubjects("engineer", topology.Events)
	open(w.mark("admin"))
	for _, conn := range conns {
		w.must(conn.Flush())
	}
	w.same(len(heard) > 0, true)
	for len(heard) > 0 {
		w.lacks(string((<-heard).Data), `"teams":`)
	}
}

// A live subject that ends in ">" would make NATS withhold the team's events from the pull too.
func TestAMemberCanListenAndPullOnOneConnection(t *testing.T) {
	w := newWorld(t)
	w.join(finance, "agent", "reviewer")
	s := got(w.reviewer.Subscribe(w.ctx, "runs", "approval.run_started"))(w)
	conn := w.plainNATS("reviewer")
	got(conn.SubscribeSync(contracts.EventPrefix + "*.*.*"))(w)
	got(conn.SubscribeSync(contracts.TeamEventPrefix + "finance.>"))(w)
	id := w.mark("agent")
	consumer := got(got(jetstream.New(conn))(w).Consumer(w.ctx, s.Stream, s.Consumer))(w)
	w.contains(string(got(consumer.Next(jetstream.FetchMaxWait(10*time.Second)))(w).Data()), id)
}

func TestARebuiltStreamKeepsEachSubscriptionToItsTeams(t *testing.T) {
	w := newWorld(t)
	w.join(finance, "agent", "reviewer")
	w.addMember("engineer", contracts.Operator, engineering)
	const filter = "approval.run_started"
	inside, outside := w.overSubscription("reviewer", filter), w.overSubscription("engineer", filter)
	w.mark("agent")
	w.mark("agent")
	last := w.mark("admin")
	w.events()
	w.must(w.steward().DeleteStream(w.ctx, contracts.EventStream))
	w.restart(0)
	w.same([]int{len(inside(last)), len(outside(last))}, "[2 0]")
}

// Each replica of the identity service publishes some of the live events, and any of them may handle the update.
func TestTeamsApplyOnEveryReplica(t *testing.T) {
	w := newWorld(t)
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"identity", "approval"}
	w.start(cfg)
	durable := w.overSubscription("reviewer", "approval.run_started")
	w.join(finance, "agent", "reviewer")
	live, ids := w.overSubjects("reviewer", contracts.TeamEventPrefix+"finance.>"), map[string]bool{}
	for range 10 {
		id := w.mark("agent")
		w.same(len(live(id)), 0) // A second copy of the previous event would come first.
		ids[id] = true
	}
	w.same(len(durable(w.mark("admin"))), len(ids))
	w.join(nil, "reviewer")
	for id := range ids {
		w.is(failure(w.reviewer.GetRun(w.ctx, id)), client.ErrNotFound)
	}
	w.mark("agent")
	w.same(ofTeams(durable(w.mark("admin")), anyEvent), "[]")
}

func TestLeavingATeamEndsAWaitAndTheInboxsUpdates(t *testing.T) {
	w := newWorld(t)
	w.join(finance, "agent", "reviewer")
	r, updates := w.open(contracts.OpenInput{}), w.signedIn("reviewer").openUpdates()
	conn := w.plainNATS("reviewer")
	inside := w.private().Conn() // The server does not close this connection, so the answer can arrive.
	waiting := got(inside.SubscribeSync(nats.NewInbox()))(w)
	input := fmt.Appendf(nil, `{"id":%q,"wait_ms":60000}`, r.ID)
	w.must(inside.PublishRequest(contracts.ApprovalGet.Subject("reviewer"), waiting.Subject, input))
	got(w.reviewer.Wait(w.ctx, r.ID, 100*time.Millisecond))(w) // The first wait has begun by the end of this one.

	w.join(nil, "reviewer")
	w.contains(string(got(waiting.NextMsgWithContext(w.ctx))(w).Data), "the access of reviewer changed")
	w.same(w.state(r.ID), contracts.StatePending)
	w.eventually("the connection is closed", conn.IsClosed)
	got(io.ReadAll(updates))(w)
}

func TestTheInboxsUpdatesSkipAnotherTeamsEvents(t *testing.T) {
	const change, heartbeatEvery = "data: changed", 15 * time.Second
	w := newWorld(t)
	w.addMember("engineer", contracts.Operator, engineering)
	w.join(finance, "agent", "reviewer")
	logins := w.overSubjects("admin", contracts.EventPrefix+contracts.EventLoggedIn.Filter()+".*")
	engineer, member := w.signedIn("engineer"), w.signedIn("reviewer")
	logins("reviewer") // This is the last event that the engineer may see.

	began := time.Now()
	outside, inside := engineer.openUpdates(), bufio.NewScanner(member.openUpdates())
	for range 6 { // Each request waits for one update, so that their updates cannot merge into one.
		w.open(contracts.OpenInput{})
		for inside.Scan() && inside.Text() != change {
			continue
		}
		w.same(inside.Text(), change)
	}
	w.restart(0)

	// A stream has an update at its start, at its end and at each heartbeat.
	expected := 2 + int(time.Since(began)/heartbeatEvery)
	if n := strings.Count(string(got(io.ReadAll(outside))(w)), change); n == 0 || n > expected {
		t.Errorf("the outsider got %d updates, want 1 to %d", n, expected)
	}
}

// openUpdates opens the stream that tells the inbox's pages that something has changed.
func (v *visitor) openUpdates() io.Reader {
	request := v.request("", "GET /live", "")
	request.AddCookie(v.cookie)
	response := got(http.DefaultClient.Do(request))(v) //nolint:bodyclose // the cleanup closes it
	v.Cleanup(func() { _ = response.Body.Close() })
	v.same(response.StatusCode, http.StatusOK)
	return response.Body
}

func TestASubscriptionGetsTheFirstEventThatAPlatformSendsToATeam(t *testing.T) {
	w := newDesk(t, "  payroll: {type: external, team: finance}")
	durable := w.overSubscription("agent", "delivery.filed")
	first := w.file(draft(contracts.Destination{Platform: "payroll", Channel: "staff"}, "Hello"))
	w.same(first.Teams, "[finance]")
	durable(w.file(draft(byHook, "Hello")).ID) // No principal has a team, so the consumer may pass the first event.
	w.eventually("the consumer has filters for teams", func() bool {
		consumer, err := w.steward().Consumer(w.ctx, contracts.EventStream, "agent~all")
		return err == nil && len(consumer.CachedInfo().Config.FilterSubjects) > 0 && consumer.CachedInfo().NumPending > 0
	})
	durable(first.ID)
}

func TestASignInAppliesAChangeOfTeams(t *testing.T) {
	w := newFederation(t)
	r := got(w.addMember("bot", contracts.Agent, []string{"money"}).Open(w.ctx, contracts.OpenInput{Title: "Pay?"}))(w)
	ada := w.logIn(employee("ada", "staff", "Finance"))
	conn := w.plainNATS("ada")
	got(ada.Get(w.ctx, r.ID))(w)
	w.signIn(employee("ada", "staff"))
	w.is(failure(w.overHTTP("ada").Get(w.ctx, r.ID)), client.ErrNotFound)
	w.same(conn.Flush() != nil, true)
}
