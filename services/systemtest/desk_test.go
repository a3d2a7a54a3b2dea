package systemtest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/transport"
	"github.com/countersign/countersign/services/internal/transport/webhook"
)

// desk is a world that sends messages to real stand-in servers on loopback.
type desk struct {
	*world
	mail  *standin.SMTP
	slack *standin.Slack
	hook  *standin.Webhook // the hosts of the platform bot send here too
	host  *client.Client
}

const (
	platforms = `
platforms:
  mail:  {$mail, send_timeout: 5m, rest: 10ms}
  slack: {$slack, send_timeout: 5m, rest: 10ms}
  hook:  {$hook, send_timeout: 5m, rest: 10ms, auto_send_min_delay: 10m}
  bot:   {type: external, send_timeout: 5m}
`
	sendTimeout, minDelay = 5 * time.Minute, 10 * time.Minute
)

var (
	byMail  = contracts.Destination{Platform: "mail", Channel: "customer@example.com"}
	bySlack = contracts.Destination{Platform: "slack", Channel: "C0CUSTOMER"}
	byHook  = contracts.Destination{Platform: "hook", Channel: "customer"}
	byBot   = contracts.Destination{Platform: "bot", Channel: "customer"}
)

// newDesk starts a desk whose configuration file consists of platforms followed by more.
func newDesk(t *testing.T, more string, adjust ...func(*services.Config)) *desk {
	t.Parallel()
	return startDesk(t, more, adjust...)
}

func startDesk(t *testing.T, more string, adjust ...func(*services.Config)) *desk {
	w := &desk{mail: standin.NewSMTP(t, standin.SMTPOptions{}), slack: standin.NewSlack(t), hook: standin.NewWebhook(t, standin.WebhookOptions{})}
	configure := func(cfg *services.Config) { cfg.Settings = w.settings(t, more) }
	w.world = startWorld(t, append(slices.Clip(adjust), configure)...)
	w.host = w.overNATS("host")
	return w
}

func (w *desk) settings(t *testing.T, more string) *settings.Settings {
	file := strings.NewReplacer("$mail", w.mail.Platform(), "$slack", w.slack.Platform(), "$hook", w.hook.Platform()).Replace(platforms + more)
	parsed, err := settings.Parse("countersign.yaml", []byte(file), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// together runs all cases concurrently. It is for cases that mostly wait on the server's real
// timeouts, of which t.Parallel would run only one per core.
func together[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	t.Parallel()
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	running.Wait()
}

// without omits services, so that the test can start them separately.
func without(names ...string) func(*services.Config) {
	return func(cfg *services.Config) {
		cfg.Only = slices.DeleteFunc(services.Names(), func(name string) bool { return slices.Contains(names, name) })
	}
}

// startApart starts one service as another process would.
func (w *desk) startApart(service string) *services.System {
	w.Helper()
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{service}
	return w.start(cfg)
}

func (w *desk) restart(downtime time.Duration) {
	w.Helper()
	w.host.Close()
	w.world.restart(downtime)
	w.host = w.overNATS("host")
}

// provider returns the server at which messages to a destination arrive.
func (w *desk) provider(to contracts.Destination) standin.Server {
	switch to.Platform {
	case "mail":
		return w.mail
	case "slack":
		return w.slack
	default:
		return w.hook
	}
}

func draft(to contracts.Destination, text string) contracts.FileInput {
	return contracts.FileInput{Counterparty: "Acme", Destination: to, Text: text}
}

// draftFor returns the same filing as draft, with a slot of its own.
func draftFor(counterparty string, to contracts.Destination, text string) contracts.FileInput {
	return contracts.FileInput{Counterparty: counterparty, Destination: to, Text: text}
}

func (w *desk) file(in contracts.FileInput) *contracts.Filing {
	w.Helper()
	return got(w.agent.File(w.ctx, in))(w)
}

// review returns a filing's request, as the reviewer sees it.
func (w *desk) review(f *contracts.Filing) *contracts.Request {
	w.Helper()
	return got(w.reviewer.Get(w.ctx, f.ApprovalID))(w)
}

func (w *desk) decide(f *contracts.Filing, verdict contracts.Verdict) *contracts.Request {
	w.Helper()
	r := w.review(f)
	return got(w.reviewer.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: verdict, Comment: "As discussed."}))(w)
}

// edited returns the approval of a filing's request, with its content changed.
func (w *desk) edited(f *contracts.Filing, change func(*contracts.DraftContent)) contracts.DecideInput {
	w.Helper()
	r := w.review(f)
	var content contracts.DraftContent
	w.must(json.Unmarshal(r.Content, &content))
	change(&content)
	in := approval(r)
	in.EditedContent = got(json.Marshal(content))(w)
	return in
}

// release files and approves a draft. It returns the draft's id once the delivery service has the
// approval.
func (w *desk) release(in contracts.FileInput) string {
	w.Helper()
	f := w.file(in)
	w.decide(f, contracts.Approve)
	w.eventually("the approval is stored", func() bool { return w.obligation(f.ID).Decision != nil })
	return f.ID
}

func (w *desk) obligation(id string) *contracts.Obligation {
	w.Helper()
	return got(w.admin.GetObligation(w.ctx, id))(w)
}

// describeState returns an obligation's state, its closed reason and its claim's state.
func describeState(o *contracts.Obligation) string {
	words := fmt.Sprint(o.State, " ", o.ClosedReason)
	if o.Claim != nil {
		words += " " + string(o.Claim.State)
	}
	return strings.Join(strings.Fields(words), " ")
}

func (w *desk) hasState(id, want string) *contracts.Obligation {
	w.Helper()
	o := w.obligation(id)
	w.same(describeState(o), want)
	return o
}

// settles waits until an obligation is settled, and checks its state.
func (w *desk) settles(id, want string) *contracts.Obligation {
	w.Helper()
	o := got(w.admin.WaitObligation(w.ctx, id, time.Minute))(w)
	w.same(describeState(o), want)
	return o
}

func (w *desk) history(id string) string {
	w.Helper()
	return strings.ReplaceAll(names(got(w.admin.ObligationHistory(w.ctx, id))(w).Items), "delivery.", "")
}

func (w *desk) obligations(in contracts.ListObligationsInput) []contracts.Obligation {
	w.Helper()
	in.Limit = 500
	return got(w.admin.ListObligations(w.ctx, in))(w).Items
}

const lastWord = "That is all."

// arrived returns every message that has reached a channel or is on its way there. It sends one
// more message and waits for it. A channel keeps its order, so no earlier message can arrive later.
// On the platform bot, a host must be running.
func (w *desk) arrived(to contracts.Destination) []standin.Message {
	w.Helper()
	w.provider(to).Behave(standin.Accept)
	w.settles(w.release(draftFor("The end", to, lastWord)), "sent delivered")
	return slices.DeleteFunc(onChannel(to.Channel, w.provider(to)), func(m standin.Message) bool { return strings.HasPrefix(m.Text, lastWord) })
}

func onChannel(channel string, server standin.Server) []standin.Message {
	return slices.DeleteFunc(server.Received(), func(m standin.Message) bool { return m.Channel != channel })
}

func (w *desk) expectTexts(messages []standin.Message, want ...string) {
	w.Helper()
	var have []string
	for _, m := range messages {
		have = append(have, m.Text)
	}
	w.same(fmt.Sprintf("%q", have), fmt.Sprintf("%q", want))
}

// post sends a message as a host would.
func (w *desk) post(ctx context.Context, m contracts.Outbound) (coordinate string, err error) {
	endpoint, err := webhook.New(w.hook.Settings())
	if err != nil {
		return "", err
	}
	session, err := endpoint.Connect(ctx, "")
	if err != nil {
		return "", fmt.Errorf("%w: %w", client.ErrNotSent, err)
	}
	defer session.Close()
	r := session.Send(ctx, transport.Message{Channel: m.Destination.Channel, Subject: m.Subject, Text: m.Text, Reference: m.Reference})
	switch r.Outcome {
	case transport.Delivered:
		return r.Coordinate, nil
	case transport.NotSent:
		return "", fmt.Errorf("%w: %s", client.ErrNotSent, r.Evidence)
	default:
		return "", fmt.Errorf("no receipt: %s", r.Evidence)
	}
}

// runHost runs Deliver until the test ends. By default it serves the platform bot and sends with
// post.
func (w *desk) runHost(c *client.Client, s client.Sender) {
	if s.Platform = cmp.Or(s.Platform, "bot"); s.Send == nil {
		s.Send = w.post
	}
	ctx, stop := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := c.Deliver(ctx, s); ctx.Err() == nil {
			w.Errorf("Deliver ended: %v", err)
		}
	})
	w.Cleanup(func() { stop(); running.Wait() })
}

func (w *desk) claim(id string) contracts.TokenInput {
	w.Helper()
	return contracts.TokenInput{ID: id, Token: got(w.host.Claim(w.ctx, contracts.ClaimInput{ID: id, Key: "mine"}))(w).Token}
}

// pause withholds a service's work messages until resume is called.
func (w *world) pause(consumer string) (resume func()) {
	w.Helper()
	js := w.private()
	got(js.PauseConsumer(w.ctx, topology.Outbox, consumer, time.Now().Add(time.Hour)))(w)
	return func() { got(js.ResumeConsumer(w.ctx, topology.Outbox, consumer))(w) }
}

// drain returns when the consumers have no work message left. It does not wait for the relays.
func (w *world) drain(consumers ...string) {
	w.Helper()
	js := w.private()
	for _, name := range consumers {
		w.eventually(name+" has nothing to do", func() bool {
			info := got(js.Consumer(w.ctx, topology.Outbox, name))(w).CachedInfo()
			return info.NumPending == 0 && info.NumAckPending == 0
		})
	}
}

// outbox returns the outbox's messages on a subject, so far.
func (w *desk) outbox(subject string) (messages []*jetstream.RawStreamMsg) {
	w.Helper()
	stream := got(w.private().Stream(w.ctx, topology.Outbox))(w)
	for next := uint64(1); ; {
		msg, err := stream.GetMsg(w.ctx, next, jetstream.WithGetMsgSubject(subject))
		if err != nil {
			w.is(err, jetstream.ErrMsgNotFound)
			return messages
		}
		messages, next = append(messages, msg), msg.Sequence+1
	}
}

// awaitEvents returns when the agent's records have had n events of a type.
func (w *desk) awaitEvents(n uint64, event contracts.EventType) {
	w.Helper()
	stream, subject := got(w.private().Stream(w.ctx, topology.Outbox))(w), contracts.EventPrefix+event.Filter()+".agent"
	w.eventually(fmt.Sprint("there are ", n, " of ", event), func() bool {
		return got(stream.Info(w.ctx, jetstream.WithSubjectFilter(subject)))(w).State.Subjects[subject] >= n
	})
}

// awaitLog blocks until the log contains a text n times.
func (w *desk) awaitLog(n int, words string) {
	w.Helper()
	w.eventually("the log says "+words, func() bool {
		return len(slices.DeleteFunc(w.logged.AllEntries(), func(e *logrus.Entry) bool { return !strings.Contains(e.Message, words) })) >= n
	})
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Fatalf("found %q in %.2000q", part, text)
		}
	}
}

func warnings(f *contracts.Filing) (codes []contracts.WarningCode) {
	for _, warning := range f.Warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

func sha(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
