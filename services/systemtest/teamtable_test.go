package systemtest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// fields is the input of an operation.
type fields map[string]any

// exposure says how an operation could show a team's record. Exactly one of its first four fields is set.
type exposure struct {
	record string // the kind of record whose id the operation takes, as in firm.ids
	lists  bool   // it lists, counts or sums up records
	holds  bool   // it lists the records that a restore has put on hold
	none   string // why it shows no record of a team to anybody but its owner and the admins

	input fields
}

func byID(record string, input fields) exposure { return exposure{record: record, input: input} }
func lists(input fields) exposure               { return exposure{lists: true, input: input} }

var (
	aboutPrincipals = exposure{none: "principals and their memberships belong to no team"}
	aboutTerms      = exposure{none: "rule sets, catalogues, policies, budgets, counterparties and keys belong to no team"}
	forAdmins       = exposure{none: "it is for admins, who see every team"}
	makesOwn        = exposure{none: "it makes a record of the caller's own; other tests cover what its answer may mention"}

	withEvidence = fields{"evidence": "seen"}
	withToken    = fields{"token": "t"}
)

// exposures has a row for every operation. A test fails if an operation has none.
var exposures = map[string]exposure{
	"approval.open":             makesOwn,
	"approval.get":              byID("request", nil),
	"approval.list":             lists(nil),
	"approval.queue":            lists(nil),
	"approval.decisions":        lists(nil),
	"approval.resolved":         lists(nil),
	"approval.overview":         lists(nil),
	"approval.decide":           byID("request", fields{"verdict": "reject", "digest": sha("any")}),
	"approval.cancel":           byID("request", nil),
	"approval.resume":           byID("request", fields{"key": "k"}),
	"approval.history":          byID("review", nil),
	"approval.start_run":        makesOwn,
	"approval.get_run":          byID("run", nil),
	"approval.list_runs":        lists(nil),
	"approval.checkpoint_run":   byID("run", fields{"revision": 0, "checkpoint": 1}),
	"approval.finish_run":       byID("run", fields{"outcome": "failed"}),
	"approval.cancel_run":       byID("run", nil),
	"approval.cancel_by_owner":  lists(fields{"owner": "host"}),
	"approval.list_grants":      lists(nil),
	"approval.revoke_grant":     byID("grant", nil),
	"approval.redeem":           {none: "it takes a proof, which the requester hands to a redeemer of the action"},
	"approval.proof_keys":       aboutTerms,
	"approval.rotate_proof_key": forAdmins,
	"approval.put_ruleset":      forAdmins,
	"approval.get_ruleset":      aboutTerms,
	"approval.list_rulesets":    aboutTerms,
	"approval.held":             {holds: true},
	"approval.confirm":          forAdmins,

	"approval.erase":              forAdmins,
	"approval.list_erasures":      forAdmins,
	"approval.add_legal_hold":     forAdmins,
	"approval.list_legal_holds":   forAdmins,
	"approval.release_legal_hold": forAdmins,

	"delivery.file":                makesOwn,
	"delivery.signal":              makesOwn,
	"delivery.upload_part":         makesOwn,
	"delivery.get":                 byID("signal", nil),
	"delivery.list":                lists(nil),
	"delivery.history":             byID("draft", nil),
	"delivery.download_part":       byID("draft", fields{"sha256": sha(secretFile)}),
	"delivery.revoke":              byID("approved", withEvidence),
	"delivery.revoke_by_owner":     lists(fields{"owner": "agent"}),
	"delivery.file_again":          byID("failed", nil),
	"delivery.send_again":          byID("failed", nil),
	"delivery.stop_timer":          byID("draft", nil),
	"delivery.dismiss":             byID("failed", nil),
	"delivery.claim":               byID("approved", fields{"key": "k"}),
	"delivery.begin":               byID("approved", withToken),
	"delivery.cancel_claim":        byID("approved", withToken),
	"delivery.complete":            byID("approved", fields{"token": "t", "coordinate": "1"}),
	"delivery.mark_failed":         byID("approved", fields{"token": "t", "evidence": "seen"}),
	"delivery.mark_unknown":        byID("approved", withToken),
	"delivery.reconcile":           byID("approved", fields{"coordinate": "1", "evidence": "seen"}),
	"delivery.abandon":             byID("approved", withEvidence),
	"delivery.latency":             lists(nil),
	"delivery.list_platforms":      lists(nil),
	"delivery.resume_platform":     lists(fields{"name": "bot"}),
	"delivery.put_counterparty":    aboutTerms,
	"delivery.get_counterparty":    aboutTerms,
	"delivery.list_counterparties": aboutTerms,
	"delivery.held":                {holds: true},
	"delivery.confirm":             forAdmins,

	"replanner.start":          makesOwn,
	"replanner.select":         {none: "it stores nothing, and is calibrated with the reports that replanner.calibration lists"},
	"replanner.calibration":    lists(nil),
	"replanner.get":            byID("lineage", nil),
	"replanner.list":           lists(nil),
	"replanner.history":        byID("lineage", nil),
	"replanner.explain":        byID("lineage", nil),
	"replanner.permit":         byID("lineage", nil),
	"replanner.dispatch":       byID("lineage", fields{"permit": unknownID, "key": "k"}),
	"replanner.report":         byID("lineage", fields{"node": "try-1", "outcome": "success"}),
	"replanner.replan":         byID("lineage", fields{"head": "h", "scope_revision": 0, "trigger": "authority_refused", "proposals": costing("p", "1")}),
	"replanner.reconcile":      byID("blocked", fields{"outcome": "success", "evidence": "seen"}),
	"replanner.cancel":         byID("lineage", nil),
	"replanner.spend":          lists(fields{"name": "team"}),
	"replanner.list_calls":     lists(fields{"name": "team"}),
	"replanner.reconcile_call": byID("call", fields{"name": "team", "cost": "1", "evidence": "seen"}),
	"replanner.put_catalogue":  forAdmins,
	"replanner.get_catalogue":  aboutTerms,
	"replanner.put_policy":     forAdmins,
	"replanner.get_policy":     aboutTerms,
	"replanner.put_budget":     forAdmins,
	"replanner.get_budget":     aboutTerms,
	"replanner.list_budgets":   aboutTerms,
	"replanner.held":           {holds: true},
	"replanner.confirm":        forAdmins,

	"notifier.list_callbacks":   lists(nil),
	"notifier.retry_callback":   byID("callback", nil),
	"notifier.abandon_callback": byID("callback", withEvidence),

	"identity.add":            forAdmins,
	"identity.update":         forAdmins,
	"identity.rotate":         forAdmins,
	"identity.revoke":         forAdmins,
	"identity.confirm":        forAdmins,
	"identity.link":           forAdmins,
	"identity.unlink":         forAdmins,
	"identity.list":           aboutPrincipals,
	"identity.held":           aboutPrincipals,
	"identity.whoami":         aboutPrincipals,
	"identity.delegate":       aboutPrincipals,
	"identity.end_delegation": aboutPrincipals,
	"identity.login_link":     aboutPrincipals,
	"identity.log_in":         aboutPrincipals,
	"identity.log_out":        aboutPrincipals,
	"identity.subscribe":      {none: "the table of events covers what a subscription receives"},
	"identity.unsubscribe":    aboutPrincipals,
}

var unknownID = record.DeriveID("no record", "has this id")

func nameOf(op contracts.Operation) string { return op.Service + "." + op.Verb }

func TestEveryOperationSaysHowItTreatsTeams(t *testing.T) {
	t.Parallel()
	unused := maps.Clone(exposures)
	for _, op := range contracts.Operations() {
		row, found := exposures[nameOf(op)]
		delete(unused, nameOf(op))
		switch {
		case !found:
			t.Errorf("%s has no row in exposures; decide what it may show of a team's records, and add one", nameOf(op))
		case row.none == forAdmins.none && !slices.Equal(op.Kinds, []contracts.Kind{contracts.Admin}):
			t.Errorf("%s is not just for admins", nameOf(op))
		case row.none != "" && row.none != forAdmins.none && strings.Contains(op.Path, "{id}"):
			t.Errorf("%s takes the id of a record, so its row must name the kind", nameOf(op))
		}
	}
	for name := range unused {
		t.Errorf("there is no operation %s", name)
	}
}

// answersTo calls an operation as a principal, over NATS and then over HTTP, and returns both answers. It returns ""
// if the principal's kind may not make the call.
func (w *firm) answersTo(name string, op contracts.Operation, input fields, id string) string {
	w.Helper()
	if !op.Allows(w.listed(name).Kind) {
		return ""
	}
	in := fields{}
	maps.Copy(in, input)
	if id != "" {
		in["id"] = id
	}
	if conn := w.conns[name]; conn == nil || conn.Flush() != nil {
		w.conns[name] = w.plainNATS(name)
	}
	body := got(json.Marshal(in))(w)
	overNATS := string(got(w.conns[name].RequestWithContext(w.ctx, op.Subject(name), body))(w).Data)

	path, query := op.Path, url.Values{}
	for field, value := range in {
		if place := "{" + field + "}"; strings.Contains(path, place) {
			path = strings.Replace(path, place, fmt.Sprint(value), 1)
		} else {
			query.Set(field, fmt.Sprint(value))
		}
	}
	if op.Method == http.MethodGet {
		path, body = path+"?"+query.Encode(), nil
	}
	overHTTP := w.call(name, op.Method+" "+path, string(body))
	return fmt.Sprint(overNATS, "\n", overHTTP.status, " ", overHTTP.body)
}

// listings returns what each of the named principals gets from each operation that lists records.
func (w *firm) listings(names ...string) map[string]string {
	w.Helper()
	answers := map[string]string{}
	for _, op := range contracts.Operations() {
		for i := 0; i < len(names) && exposures[nameOf(op)].lists; i++ {
			answers[names[i]+" "+nameOf(op)] = w.answersTo(names[i], op, exposures[nameOf(op)].input, "")
		}
	}
	return answers
}

// showsOutsidersNothing checks that each outsider gets the same answers as if the team's records did not exist.
// blank has their listings from before those records were made.
func (w *firm) showsOutsidersNothing(blank map[string]string) {
	w.Helper()
	for call, answer := range w.listings(outsiders...) {
		w.same(call+": "+answer, call+": "+blank[call])
	}
	for _, op := range contracts.Operations() {
		row, asked := exposures[nameOf(op)], false
		for i := 0; i < len(outsiders) && (row.record != "" || row.holds); i++ {
			answer := w.answersTo(outsiders[i], op, row.input, w.ids[row.record])
			asked = asked || answer != ""
			if row.holds {
				w.hidesAll(answer)
			} else if answer != "" {
				w.same(nameOf(op)+" "+gjson.Get(answer, "error.code").Str, nameOf(op)+" not_found")
				w.same(strings.ReplaceAll(answer, w.ids[row.record], unknownID), w.answersTo(outsiders[i], op, row.input, unknownID))
			}
		}
		if (row.record != "" || row.holds) && !asked {
			w.Fatalf("no outsider may call %s, so its row proves nothing", nameOf(op))
		}
	}
}

func TestNoOperationShowsATeamsRecordsToOutsiders(t *testing.T) {
	w := newFirm(t)
	blank := w.listings(outsiders...)
	w.work()
	w.showsOutsidersNothing(blank)
	w.restart(0)
	w.showsOutsidersNothing(blank)

	// The same calls do reach the records for a member, so the answers above are not those of bad input.
	changed := w.listings("reviewer")
	for call, answer := range changed {
		if answer == blank["clerk "+strings.TrimPrefix(call, "reviewer ")] {
			w.Errorf("%s shows a member nothing either, so its row proves nothing: %s", call, answer)
		}
	}
	for _, op := range contracts.Operations() {
		if row := exposures[nameOf(op)]; row.record != "" {
			member := map[bool]string{true: "reviewer", false: "host"}[op.Allows(contracts.Operator)]
			code := gjson.Get(w.answersTo(member, op, row.input, w.ids[row.record]), "error.code").Str
			w.lacks(nameOf(op)+" "+code, "not_found", "invalid")
		}
	}
}

// The table has one input for each operation. These inputs take other paths through the services.
func TestNoFilterEditOrWaitShowsATeamsRecordToAnOutsider(t *testing.T) {
	w := newFirm(t)
	w.work()
	w.ids["action"] = got(w.agent.Open(w.ctx, contracts.OpenInput{Action: "refund", Content: raw(`{"amount":5}`)}))(w).ID
	approving := func(kind, edit string) fields {
		digest := got(w.admin.Get(w.ctx, w.ids[kind]))(w).Digest
		return fields{"id": w.ids[kind], "verdict": "approve", "digest": digest, "edited_content": json.RawMessage(edit)}
	}
	for _, c := range []struct {
		op    contracts.Operation
		input fields
		other fields // replaces the fields that find the record with ones that find nothing
	}{
		{contracts.ApprovalList.Operation, fields{"key": "secret", "owner": "agent"}, fields{"key": "unused"}},
		{contracts.ApprovalList.Operation, fields{"run_id": w.ids["run"]}, fields{"run_id": unknownID}},
		{contracts.ApprovalList.Operation, fields{"role": "audit", "limit": 1}, fields{"role": "unused"}},
		{contracts.ApprovalList.Operation, fields{"owner": "agent", "limit": 1}, fields{"owner": "payments"}},
		{contracts.ApprovalListRuns.Operation, fields{"owner": "agent"}, fields{"owner": "payments"}},
		{contracts.ApprovalListGrants.Operation, fields{"principal": "agent"}, fields{"principal": "payments"}},
		{contracts.ApprovalQueue.Operation, fields{"search": w.ids["request"]}, fields{"search": unknownID}},
		{contracts.ApprovalQueue.Operation, fields{"search": "plan", "attention": true}, fields{"search": "unused"}},
		{contracts.ApprovalGet.Operation, fields{"id": w.ids["request"], "wait_ms": 1}, fields{"id": unknownID}},
		{contracts.ApprovalOpen.Operation, fields{"title": "Mine", "run_id": w.ids["run"]}, fields{"run_id": unknownID}},
		{contracts.ApprovalDecide.Operation, approving("action", `{"amount":"five"}`), fields{"id": unknownID}},
		{contracts.ApprovalDecide.Operation, approving("action", `{"amount":0}`), fields{"id": unknownID}},
		{contracts.ApprovalDecide.Operation, approving("review", `{"text":""}`), fields{"id": unknownID}},
		{contracts.DeliveryList.Operation, fields{"owner": "agent", "attention": true}, fields{"owner": "payments"}},
		{contracts.DeliveryGet.Operation, fields{"id": w.ids["draft"], "wait_ms": 1}, fields{"id": unknownID}},
		{contracts.ReplannerGet.Operation, fields{"id": w.ids["lineage"], "wait_ms": 1}, fields{"id": unknownID}},
	} {
		missing := maps.Clone(c.input)
		maps.Copy(missing, c.other)
		answer := func(name string, input fields) string {
			text := w.answersTo(name, c.op, input, "")
			for _, field := range []string{"id", "run_id"} {
				if id, ok := input[field].(string); ok {
					text = strings.ReplaceAll(text, id, unknownID)
				}
			}
			return nameOf(c.op) + " " + text
		}
		for _, name := range outsiders {
			w.same(answer(name, c.input), answer(name, missing))
		}
		if answer("reviewer", c.input) == answer("reviewer", missing) {
			w.Errorf("%s with %v shows a member nothing either, so the case proves nothing", nameOf(c.op), c.input)
		}
	}
}

func TestTeamsSurviveARestoreAndASalvageAndAreInTheExport(t *testing.T) {
	w := newFirm(t)
	blank := w.listings(outsiders...)
	w.work()
	check := func() {
		w.confirm(contracts.HeldPrincipals, w.held(contracts.HeldPrincipals)...)
		w.agent, w.reviewer = w.overNATS("agent"), w.overNATS("reviewer")
		for call, answer := range w.listings(outsiders...) {
			if strings.HasSuffix(call, "replanner.spend") { // The hold on the budget's accounts is shown to all.
				w.hidesAll(answer)
				blank[call] = answer
			}
		}
		w.showsOutsidersNothing(blank)
		for kind, record := range map[contracts.HoldKind]string{
			contracts.HeldRequests: "request", contracts.HeldDrafts: "draft", contracts.HeldLineages: "lineage",
		} {
			w.contains(fmt.Sprint(got(w.reviewer.ListHeld(w.ctx, kind, contracts.ListHeldInput{}))(w)), w.ids[record])
		}
	}
	w.restore(w.backUp())
	check()
	w.stop()
	w.salvage()
	check()

	var events, requests int
	for _, line := range w.export() {
		if gjson.Get(line, "event.subject").Str == w.ids["request"] {
			events++
			w.same(gjson.Get(line, "event.data.teams"), `["finance"]`)
			requests += len(gjson.Get(line, "request.teams").Array())
		}
	}
	w.same([]any{events > 0, requests}, []any{true, 1})
	w.contains(strings.Join(w.export(), ""), `"teams_granted":["finance"]`)
}

func TestTheInboxAndMCPShowOutsidersNothing(t *testing.T) {
	w := newFirm(t)
	engineer, member := w.signedIn("engineer"), w.signedIn("reviewer")
	pages := []string{
		"/", "/?q=secret", "/history", "/history?q=secret", "/history?by=reviewer", "/attention", "/grants", "/owners/agent",
		"/budgets", "/budgets/team", "/runs", "/runs?all=1", "/overview?period=all",
	}
	blank := map[string]string{}
	for _, page := range pages {
		blank[page] = engineer.visit("GET " + page).expect(200).body
	}
	w.work()
	for _, page := range pages {
		w.same(engineer.visit("GET "+page).body, blank[page])
	}
	w.same(engineer.visit("GET /?at="+w.ids["request"]).body, engineer.visit("GET /?at="+unknownID).body)
	member.visit("GET /attention").expect(200, "Secret plan", "No member of finance has the role audit", "Secret Initech", "Secret-other")
	member.visit("GET /history").expect(200, "· in finance")
	member.visit("GET /requests/"+w.ids["request"]).expect(200, "belongs to finance")
	for route, kind := range map[string]string{
		"GET /requests/%s": "request", "GET /requests/%s/edit": "review", "GET /requests/%s/attachments/0": "review",
		"GET /requests/%s/cancel":  "request",
		"POST /requests/%s/cancel": "request", "GET /obligations/%s": "draft", "POST /obligations/%s/dismiss": "failed",
		"POST /requests/%s/decide": "request", "POST /requests/%s/preview": "review", "GET /runs/%s": "run", "POST /runs/%s/cancel": "run",
		"POST /lineages/%s/cancel": "lineage", "GET /lineages/%s": "lineage", "POST /grants/%s/revoke": "grant", "POST /callbacks/%s/retry": "callback",
	} {
		form := []string{"verdict", "reject", "comment", "No", "reason", "No", "evidence", "No", "evidence", "No", "digest", sha("any")}
		hidden := engineer.visit(fmt.Sprintf(route, w.ids[kind]), form...).expect(404)
		missing := engineer.visit(fmt.Sprintf(route, unknownID), form...)
		w.same(strings.ReplaceAll(hidden.body, w.ids[kind], unknownID), missing.body)
	}

	tool := func(name, tool, id string) string {
		const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"id":%q}}}`
		request := w.request(name, "POST /mcp", fmt.Sprintf(call, tool, id))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
		response, err := http.DefaultClient.Do(request)
		w.must(err)
		defer response.Body.Close()
		return strings.ReplaceAll(string(got(io.ReadAll(response.Body))(w)), id, unknownID)
	}
	w.ids["asked"] = w.approve(w.open(contracts.OpenInput{Key: "mcp-tool:asked"})).ID // The tool ask_approval gives its keys this prefix.
	for name, kind := range map[string]string{"wait_for_approval": "asked", "check_draft": "failed"} {
		w.same(tool("engineer", name, w.ids[kind]), tool("engineer", name, unknownID))
		w.lacks(tool("agent", name, w.ids[kind]), `"isError":true`)
	}
}
