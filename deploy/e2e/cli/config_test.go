package cli_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
)

// serve returns a server's command that opens none of the default ports.
func serve(t *testing.T, args ...string) *exec.Cmd {
	return rig.Command(t, rig.Binary, append([]string{"serve", "--http", "127.0.0.1:0", "--nats", "127.0.0.1:0"}, args...)...)
}

// refused runs a server that must not start.
func refused(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	p := start(t, cmd)
	rig.Eventually(t, "the server ends or starts", func() bool { return p.Ended() || p.Stdout.String() != "" })
	if banner := p.Stdout.String(); banner != "" {
		t.Fatalf("the server started:\n%s", banner)
	}
	return p.wait().exits(1)
}

func TestEveryMistakeIsReportedAtTheStartWithItsLine(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-hunter2"
	const file = `# The desk
platforms:
  mail:
    type: smtp
    host: 127.0.0.1
    port: ` + secret + `
    from: desk@example.com
    role: #finance
    pasword: ` + secret + `
  hook: {type: webhook, url: "http://127.0.0.1/in", secret: "${UNSET_FOR_THIS_TEST}"}
internal: {platform: mail, channel: ops@example.com}`
	for name, saved := range savedForms(file) {
		t.Run(name, func(t *testing.T) {
			path, data := rig.File(t, "countersign.yaml", saved), filepath.Join(t.TempDir(), "data")
			r := refused(t, serve(t, "--config", path, "--data", data)).says(
				path+":6: platforms.mail.port: the value is not a whole number", path+":8: platforms.mail.role: the value is blank",
				path+":9: platforms.mail.pasword: unknown key", path+":10: platforms.hook.secret: the variable UNSET_FOR_THIS_TEST is not set",
				path+":11: internal.verified: only Slack can be asked")
			equal(t, "lines", strings.Count(r.Stderr, "\n"), 5)
			equal(t, "copies of the secret", strings.Count(r.Stderr, secret), 0)
			equal(t, "what platform check says", run(t, bare(t, "platform", "check", "--config", path)).exits(1).Stderr, r.Stderr)
			if _, err := os.Stat(data); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the data folder: got %v, want that it was not made", err)
			}
		})
	}
}

func TestAMistakeThatIsFoundLaterHasItsLineToo(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"max_open_drafts: 0":                  "--max-open-drafts must be from 1",
		"storage_limit: 1GiB":                 "storage_limit: not a whole number",
		"log_level: loud":                     "--log-level: choose",
		"only: [approval, mailer]":            "--only: there is no service",
		"data: ~/countersign":                 "data: ~ is not expanded in this file",
		"reset_admin_token: true":             "reset_admin_token: unknown key",
		"nats_url: nats://" + rig.Address(t):  "--nats-url embeds no server",
		"platforms: {s: {token: ${A}, b: c}}": "the text is not YAML",
		"platforms: {m: {type: smtp, host: 127.0.0.1, from: desk@example.com, ca_file: absent.pem}}":                                  "platforms.m: ca_file: open absent.pem",
		"{platforms: {m: {type: smtp, host: 127.0.0.1, from: a@example.com}}, internal: {platform: m, channel: ops, verified: true}}": "internal.channel: give one plain address",
	} {
		cmd := serve(t, rig.Config(t, "# The desk\n\n%s\n", line))
		cmd.Dir = t.TempDir()
		refused(t, cmd).says("countersign.yaml:3: " + want)
	}
	refused(t, serve(t, "--config", "absent.yaml")).says("--config", "no such file")
	refused(t, serve(t, "--config", "")).says("--config is empty")
	refused(t, serve(t, rig.Config(t, "\r\n"))).says("is empty")

	// The flag's value is the one in use, so the file is not to blame.
	r := refused(t, serve(t, rig.Config(t, "max_sessions: 5"), "--max-sessions", "0"))
	equal(t, "the error", r.Stderr, "countersign: --max-sessions must be from 1 to 1,000,000\n")
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	t.Parallel()
	const variable = "COUNTERSIGN_MAX_OPEN_DRAFTS=2"
	for want, c := range map[int]struct{ env, args []string }{
		1: {},
		2: {env: []string{variable}},
		3: {env: []string{variable}, args: []string{"--max-open-drafts", "3"}},
	} {
		t.Run(fmt.Sprint(want), func(t *testing.T) {
			t.Parallel()
			config := "COUNTERSIGN_CONFIG=" + rig.File(t, "countersign.yaml", "max_open_drafts: 1\n")
			w := around(t, rig.ServeWith(t, append(c.env, config), c.args...))
			var last *contracts.Obligation
			for i := range want {
				last = w.file(fmt.Sprint("channel", i), "--text", "Hello")
			}
			w.run("agent", filing("another", "--text", "Hello")...).exits(1).says("capacity_exceeded", "--max-open-drafts")
			w.send(last) // a draft counts until it is decided
			w.file("another", "--text", "Hello")
		})
	}
}

func TestAConfigurationSavedOnWindowsServes(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"BOM and CRLF", "UTF-16LE"} {
		t.Run(form, func(t *testing.T) {
			sink, dir, http := standin.NewWebhook(t, standin.WebhookOptions{TLS: true}), t.TempDir(), rig.Address(t)
			// The file is elsewhere, so these paths are the working directory's.
			rig.Must(t, os.Rename(sink.Settings().CAFile, filepath.Join(dir, "hook.pem")))
			file := fmt.Sprintf("# Équipe\ndata: data\nhttp: %s\nplatforms:\n  hook: {%s}\n  local:\n    blocked_channels:\n      - société*",
				http, strings.Replace(sink.Platform(), sink.Settings().CAFile, "hook.pem", 1))
			cmd := rig.Command(t, rig.Binary, "serve", "--config", rig.File(t, "countersign.yaml", savedForms(file)[form]), "--nats", "127.0.0.1:0")
			cmd.Dir = dir
			server := start(t, cmd)
			server.Await("Countersign is ready")
			contains(t, server.Stdout.String(), "http://"+http, "Platforms   hook, local", "--data data")

			as := func(name string, args ...string) *exec.Cmd {
				return rig.Command(t, rig.Binary, append([]string{"--data", filepath.Join(dir, "data"), "--as", name}, args...)...)
			}
			run(t, as("agent", filing("Société Acme", "--text", "Hello")...)).exits(1).says("blocked_channels")
			id := strings.TrimSpace(run(t, as("agent", filing("orders", "--platform", "hook", "--text", "Hello")...)).exits(0).Stdout)
			rig.Eventually(t, "the request is open", func() bool { return run(t, as("admin", "show", id)).Status == 0 })
			run(t, withInput(as("admin", "approve", id), "y\n")).exits(0)
			sink.Await(1)
			same(t, "messages", texts(sink), "Hello")
		})
	}
}
