//go:build browser

package inbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// tab is a browser of its own. An exception in a script, or a breach of the content
// policy, fails the test.
type tab struct {
	*testing.T
	ctx  context.Context
	base string
}

func newTab(t *testing.T, base string) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium")), chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(rig.WaitLimit), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, _ = chromedp.NewContext(ctx) // it ends with its allocator
	rig.Must(t, chromedp.Do(ctx))
	var listening sync.WaitGroup
	heard, deaf := context.WithCancel(ctx)
	messages := chromedp.Console(heard)
	listening.Go(func() {
		for m, err := range messages {
			if err == nil && (m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy")) {
				t.Errorf("the browser says: %s", m.Text)
			}
		}
	})
	t.Cleanup(func() {
		deaf()
		listening.Wait()
	})
	return &tab{t, ctx, base}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, rig.WaitLimit)
	defer cancel()
	rig.Must(b, chromedp.Do(ctx, steps...))
}

// eval returns an expression's value as text, or the error: the page may be on its way.
func (b *tab) eval(format string, args ...any) string {
	ctx, cancel := context.WithTimeout(b.ctx, rig.WaitLimit)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	if err != nil {
		return err.Error()
	}
	return value
}

// until returns when an expression is true on a page that has loaded.
func (b *tab) until(format string, args ...any) {
	b.Helper()
	poll := time.NewTicker(25 * time.Millisecond)
	defer poll.Stop()
	for giveUp := time.After(rig.WaitLimit); b.eval("document.readyState === 'complete' && !!("+format+")", args...) != "true"; {
		select {
		case <-poll.C:
		case <-giveUp:
			b.Fatalf("gave up on %s, at %s:\n%.3000s", fmt.Sprintf(format, args...), b.eval("location"), b.eval("document.body.innerText"))
		}
	}
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

// sees returns when an element that matches the selector shows each of the texts.
func (b *tab) sees(selector string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until("[...document.querySelectorAll(%s)].some(e => e.checkVisibility() && e.innerText.includes(%s))", quote(selector), quote(text))
	}
}

func (b *tab) lacks(selector string) {
	b.Helper()
	b.until("!document.querySelector(%s)", quote(selector))
}

func (b *tab) open(path string) {
	b.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// atRest is true when nothing on the page ignores clicks. The browser need not advance an animation in a closed fold.
const atRest = "!document.getAnimations().some(a => a.effect.target.checkVisibility())"

// click uses the mouse on the element of that selector and text, once that takes clicks.
func (b *tab) click(selector, text string) {
	b.Helper()
	b.sees(selector, text)
	b.until(atRest)
	b.clickAtOnce(selector, text)
}

func (b *tab) clickAtOnce(selector, text string) {
	b.Helper()
	var x, y float64
	_, err := fmt.Sscanf(b.eval(`(e => { e.scrollIntoView({block: "center"}); const r = e.getClientRects()[0]; return [r.x + r.width/2, r.y + r.height/2] })`+
		`([...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.innerText.includes(%s)))`, quote(selector), quote(text)), "%f,%f", &x, &y)
	rig.Must(b, err)
	b.do(chromedp.MouseClickXY(x, y))
}

func (b *tab) press(label string) {
	b.Helper()
	b.click("button, .button, summary", label)
}

// fill types over what a field holds.
func (b *tab) fill(selector, text string) {
	b.Helper()
	b.until("(e => e && (e.focus(), e.select(), true))([...document.querySelectorAll(%s)].find(e => e.checkVisibility()))", quote(selector))
	rig.Got(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))(b)
}

func (b *tab) keys(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) signIn(link string) {
	b.Helper()
	b.do(chromedp.Navigate(link))
	b.press("Sign in")
	b.sees("nav", "Queue")
}

// office is a server whose platforms and whose callback billing are a real endpoint, and admin at its
// inbox. The platform hook rests briefly and allows timed approval. The platform pair needs two people with
// the role support, and the platform bot is external.
type office struct {
	*tab
	server             *rig.Server
	hook               *standin.Webhook
	admin, agent, host *client.Client
}

// newOffice starts an office. Any arguments are further lines of its configuration file.
func newOffice(t *testing.T, more ...string) *office {
	t.Parallel()
	o := &office{hook: standin.NewWebhook(t, standin.WebhookOptions{})}
	callback := strings.TrimPrefix(o.hook.Platform(), "type: webhook, ")
	const file = "platforms: {hook: {%[1]s, rest: 50ms, auto_send_min_delay: 1m}, pair: {%[1]s, role: support, quorum: 2}, bot: {type: external}}\n" +
		"callbacks: {billing: {%[2]s, callers: [agent]}}\n%[3]s"
	o.server = rig.Serve(t, rig.Config(t, file, o.hook.Platform(), callback, strings.Join(more, "\n")))
	o.admin, o.agent, o.host = o.as("admin"), o.as("agent"), o.as("host")
	o.tab = newTab(t, o.server.HTTP)
	o.signIn(strings.TrimSpace(rig.Run(t, o.server.As("admin", "login-link")).Stdout))
	return o
}

func (o *office) as(name string) *client.Client { return o.server.Connect(o.server.HTTP, name) }

func (o *office) ask(in contracts.OpenInput) *contracts.Request {
	o.Helper()
	in.Title = cmp.Or(in.Title, "Go ahead?")
	return rig.Got(o.agent.Open(o.Context(), in))(o)
}

func (o *office) file(counterparty, text string) *contracts.Filing {
	o.Helper()
	to := contracts.Destination{Platform: "hook", Channel: counterparty}
	return rig.Got(o.agent.File(o.Context(), contracts.FileInput{Counterparty: counterparty, Destination: to, Subject: "Your order", Text: text}))(o)
}

func (o *office) show(id string) {
	o.Helper()
	o.open("/requests/" + id)
}

func (o *office) request(id string) *contracts.Request {
	o.Helper()
	return rig.Got(o.admin.Get(o.Context(), id))(o)
}

func (b *tab) same(have, want any) {
	b.Helper()
	if fmt.Sprint(have) != fmt.Sprint(want) {
		b.Fatalf("got  %v\nwant %v", have, want)
	}
}
