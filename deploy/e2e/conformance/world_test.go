package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

const driveFlag = "-drive"

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != driveFlag {
		os.Exit(rig.Main(m))
	}
	if err := drive(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// driver is the command that runs a library's driver, without the job.
type driver struct {
	name    string
	command []string
}

var drivers = []driver{{"go", []string{os.Args[0], driveFlag}}}

// world is a server, a relay in front of it, and one library's driver. The platform hook and the callback billing
// lead to one endpoint.
type world struct {
	*testing.T
	driver driver
	server *rig.Server
	relay  *relay
	hook   *standin.Webhook
	admin  *client.Client
}

// forEach runs a scenario for each of some drivers, each in a world of its own.
func forEach(t *testing.T, some []driver, scenario func(*world)) {
	t.Parallel()
	for _, d := range some {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			w := &world{T: t, driver: d, hook: standin.NewWebhook(t, standin.WebhookOptions{})}
			const file = "platforms: {hook: {%s}}\ncallbacks: {billing: {%s, callers: [agent]}}"
			w.server = rig.Serve(t, rig.Config(t, file, w.hook.Platform(), w.hook.Endpoint()))
			w.relay, w.admin = newRelay(t, w.server.HTTP), w.server.Connect(w.server.HTTP, "admin")
			scenario(w)
		})
	}
}

// start starts the driver as a principal, with an environment that has nothing else of this machine's but PATH.
func (w *world) start(principal string, j job) *rig.Process {
	w.Helper()
	cmd := rig.Command(w, w.driver.command[0], append(slices.Clone(w.driver.command[1:]), string(rig.Got(json.Marshal(j))(w)))...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "COUNTERSIGN_URL=" + w.relay.URL, "COUNTERSIGN_TOKEN=" + w.server.Token(principal)}
	return rig.Start(w, cmd)
}

// lines waits for a driver to end, and returns what it printed.
func (w *world) lines(p *rig.Process) []string {
	w.Helper()
	result := p.Wait()
	w.same(result.Status, 0)
	return strings.Split(strings.TrimSpace(result.Stdout), "\n")
}

// prints waits for a driver to end, and checks all that it printed.
func (w *world) prints(p *rig.Process, want ...string) {
	w.Helper()
	w.same(strings.Join(w.lines(p), "\n"), strings.Join(want, "\n"))
}

func (w *world) same(have, want any) {
	w.Helper()
	if fmt.Sprint(have) != fmt.Sprint(want) {
		w.Fatalf("got  %v\nwant %v", have, want)
	}
}

// requests returns the requests in a state, or all of them, newest first.
func (w *world) requests(state contracts.State) []contracts.Request {
	w.Helper()
	return rig.Got(w.admin.List(w.Context(), contracts.ListInput{State: state}))(w).Items
}

// pending waits until one request is pending, and returns it.
func (w *world) pending() *contracts.Request {
	w.Helper()
	rig.Eventually(w, "a request is pending", func() bool { return len(w.requests(contracts.StatePending)) > 0 })
	found := w.requests(contracts.StatePending)
	w.same(len(found), 1)
	return rig.Got(w.admin.Get(w.Context(), found[0].ID))(w)
}

// decide decides the pending request.
func (w *world) decide(in contracts.DecideInput) {
	w.Helper()
	r := w.pending()
	in.ID, in.Digest = r.ID, r.Digest
	rig.Got(w.admin.Decide(w.Context(), in))(w)
}

func (w *world) approve() {
	w.Helper()
	w.decide(contracts.DecideInput{Verdict: contracts.Approve})
}

func (w *world) restart() {
	w.Helper()
	w.server.Kill()
	w.server.Start()
	rig.Eventually(w, "the admin's client has dropped its dead connections", func() bool {
		_, err := w.admin.Whoami(w.Context())
		return err == nil
	})
}

const shopRules = `actions:
  refund:
    title: "Refund {amount} EUR for order {order}"
    schema: {required: [order, amount], additionalProperties: false, properties: {order: {type: integer}, amount: {type: number}}}
    editable: true
    redeemers: [host]
rules:
  - {deny: refund, args: {amount: "<= 0"}, reason: A refund must be positive}
  - {allow: refund, args: {amount: "> 0 <= 50"}}
  - {ask: refund, args: {amount: "> 50"}}
`

// openShop binds the agent to shopRules.
func (w *world) openShop() {
	w.Helper()
	rig.Got(w.admin.PutRuleSet(w.Context(), contracts.PutRuleSetInput{Name: "shop", Source: shopRules}))(w)
	rig.Got(w.admin.UpdatePrincipal(w.Context(), contracts.UpdatePrincipalInput{Name: "agent", RuleSet: new("shop")}))(w)
}

// refund returns the arguments of a refund, with an id that a float cannot hold.
func refund(amount string) string { return `{"order":1234567890123456789,"amount":` + amount + `}` }

// errorCodes returns every error code that the API's description lists.
func errorCodes() (codes []contracts.Code) {
	api, _ := os.ReadFile("../../../contracts/openapi.json") // TestEachErrorCodeHasItsType fails if there are no codes.
	for _, code := range gjson.GetBytes(api, "components.schemas.Problem.properties.code.enum").Array() {
		codes = append(codes, contracts.Code(code.Str))
	}
	return codes
}
