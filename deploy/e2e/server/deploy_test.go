package server

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

func TestServicesRunAsSeparateProcesses(t *testing.T) {
	t.Parallel()
	data, url := t.TempDir(), rig.Address(t)
	rig.StartNode(t, data, url, natsConfig(t, data))
	d := newDeployment(t, data, "nats://"+url)
	d.startServices()
	d.approveOne()
	d.sendOne("before")
	d.recoverOne(reserveSix(t, d.as, "before"))
	across := reserveSix(t, d.as, "across")

	crew := startCrew(t, d.connectWorker)
	crew.awaitProgress()
	for _, service := range replicated {
		d.processes[service][0].Kill()
	}
	crew.awaitProgress()
	crew.finish()

	d.approveOne()
	d.sendOne("after")
	d.recoverOne(across)
	d.meterOne()
	d.check(crew)
}

func TestServicesRunOnAThreeNodeCluster(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCluster(t)
	cluster.Start()
	d := newDeployment(t, cluster.Data, cluster.URL)
	d.startServices()
	d.approveOne()
	d.sendOne("before")
	d.recoverOne(reserveSix(t, d.as, "before"))
	across := reserveSix(t, d.as, "across")
	rig.Eventually(t, "each node holds every stream", func() bool {
		first := streamsIn(t, cluster.Folders[0])
		return len(first) > 0 && slices.Equal(first, streamsIn(t, cluster.Folders[1])) && slices.Equal(first, streamsIn(t, cluster.Folders[2]))
	})

	crew := startCrew(t, d.connectWorker)
	crew.awaitProgress()
	cluster.Nodes[0].Kill()
	crew.awaitProgress()
	crew.finish()

	d.approveOne()
	d.sendOne("after")
	d.recoverOne(across)
	d.meterOne()
	d.check(crew)
}

// streamsIn lists the streams of which a node's store has a copy.
func streamsIn(t *testing.T, node string) []string {
	return rig.Got(fs.Glob(os.DirFS(node), "store/jetstream/COUNTERSIGN*/streams/*"))(t)
}

// services returns the names of the services, as the binary offers them for --only.
func services(t *testing.T) []string {
	offered, _, _ := strings.Cut(succeed(t, rig.Command(t, rig.Binary, "__complete", "serve", "--only", "")), "\n:")
	return strings.Fields(offered)
}

// replicated are the services that run in two processes.
var replicated = []string{"approval", "delivery", "replanner"}

// deployment is a process for each service, on stock NATS servers.
type deployment struct {
	t                *testing.T
	data, nats, http string
	models           string                    // the URL of the models service
	processes        map[string][]*rig.Process // by service
	sink             *standin.Webhook          // the platform named hook
	sent             []string
}

func newDeployment(t *testing.T, data, nats string) *deployment {
	return &deployment{t: t, data: data, nats: nats, processes: map[string][]*rig.Process{}, sink: standin.NewWebhook(t, standin.WebhookOptions{})}
}

func natsConfig(t *testing.T, data string) string {
	return succeed(t, rig.Command(t, rig.Binary, "nats-config", "--data", data))
}

func (d *deployment) command(args ...string) *exec.Cmd {
	return rig.Command(d.t, rig.Binary, append([]string{"--data", d.data}, args...)...)
}

// startServices starts them all at once, as a supervisor would: they race to
// create the streams, and a cluster may not have a leader yet.
func (d *deployment) startServices() {
	addresses := map[string]string{"gateway": rig.Address(d.t), "models": rig.Address(d.t)}
	d.http, d.models = "http://"+addresses["gateway"], "http://"+addresses["models"]
	config := rig.Config(d.t, "platforms: {hook: {%s}}\n%s", d.sink.Platform(), standInProvider(d.t))
	for _, service := range append(services(d.t), replicated...) {
		address := cmp.Or(addresses[service], addresses["gateway"]) // The other services must not listen on it.
		args := []string{"serve", config, "--nats-url", d.nats, "--only", service, "--http", address}
		d.processes[service] = append(d.processes[service], rig.Start(d.t, d.command(append(args, highLimits...)...)))
	}
	for _, processes := range d.processes {
		for _, p := range processes {
			p.Await("Countersign is ready")
		}
	}
	rig.Eventually(d.t, "/readyz answers 200", func() bool {
		response, err := http.Get(d.http + "/readyz")
		rig.Must(d.t, err)
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

func (d *deployment) token(name string) string {
	return strings.TrimSpace(string(rig.Got(os.ReadFile(filepath.Join(d.data, name+".token")))(d.t)))
}

func (d *deployment) connect(url, name string) *client.Client {
	c := rig.Got(client.Connect(d.t.Context(), url, d.token(name), rig.Trusting(d.t, d.data)))(d.t)
	d.t.Cleanup(c.Close)
	return c
}

func (d *deployment) connectWorker(i int, name string) *client.Client {
	return d.connect([]string{d.nats, d.http}[i%2], name)
}

// approveOne has an agent ask over NATS, and a person approve through the gateway.
// It acts as host, which keeps its events apart from a crew's.
func (d *deployment) approveOne() {
	ask := rig.Start(d.t, d.command("ask", "--as", "host", "--url", d.nats, "Deploy?"))
	approveAtThePrompt(d.t, d.command("approve", "--as", "admin", "--url", d.http, waitingOn(ask)))
	mustEndApproved(d.t, ask)
}

// sendOne has a draft filed over NATS and approved through the gateway, and checks
// that the sink has had each draft once. It acts as host, as approveOne does.
func (d *deployment) sendOne(text string) {
	t, ctx, host := d.t, boundedContext(d.t), d.connect(d.nats, "host")
	id := rig.Got(fileAndDecide(ctx, host, d.connect(d.http, "admin"), draft("hook", "orders", text), contracts.Approve))(t)
	if o := rig.Got(host.AwaitObligation(ctx, id))(t); o.State != contracts.ObligationSent {
		t.Fatalf("an approved draft ended as %s", printable(o))
	}
	d.sent = append(d.sent, text)
	mustHaveReceived(t, d.sink, d.sent...)
}

// as is a shell in which a host goes over NATS, and a person through the gateway.
func (d *deployment) as(name string, args ...string) *exec.Cmd {
	url := map[string]string{"host": d.nats, "admin": d.http}[name]
	return d.command(append([]string{"--as", name, "--url", url}, args...)...)
}

// recoverOne fails a lineage's node, and completes it on a plan that a person tops up.
func (d *deployment) recoverOne(id string) {
	// A command is one attempt, so wait for leaders. This is large enough to need both of the replanner's buckets.
	probe := contracts.PutCatalogueInput{Name: strings.ToLower(id), Currency: "USD"}
	for i := range 100 {
		probe.Candidates = append(probe.Candidates, contracts.Candidate{ID: fmt.Sprint(id, i)})
	}
	rig.Got(answered(boundedContext(d.t), d.connect(d.http, "admin").PutCatalogue, probe))(d.t)
	grantAndFinish(d.t, d.as, id, askForOneMore(d.t, d.as, id))
}

// check checks what the crew was told, and its events.
func (d *deployment) check(crew *crew) {
	t, agent := d.t, d.connect(d.nats, "agent")
	crew.checkRecords(agent)
	end := markTheEnd(t, agent)
	events := replayed(t, d.http, d.token("agent"), end)
	crew.checkEvents(agent, events)
	subscribe := func(ctx context.Context, name string) (*contracts.Subscription, error) {
		return agent.Subscribe(ctx, name, "approval")
	}
	subscription := rig.Got(answered(boundedContext(t), subscribe, "audit"))(t)
	mustBeTheSameEvents(t, "the durable subscription", consumed(t, agent, subscription, end), events)
}
