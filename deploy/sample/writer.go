package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/pkg/client"
)

// configuration is the server's configuration file. A test that opens a sample uses the same names.
const configuration = `
platforms:
  hook:    {type: webhook, url: "$url/accept", secret: $secret, send_timeout: 5m, auto_send_min_delay: 10m}
  notices: {type: webhook, url: "$url/accept", secret: $secret}
  bot:     {type: external, send_timeout: 5m}
internal: {platform: notices, channel: ops, verified: true}
callbacks:
  billing: {url: "$url/accept", secret: $secret, callers: [agent]}
  broken:  {url: "$url/refuse", secret: $secret, callers: [agent]}
`

// A writer drives one server through its HTTP API.
type writer struct {
	manifest
	ctx      context.Context
	binary   string
	dir      string           // the server's working folder
	endpoint *httptest.Server // receives messages, notices and callbacks
	server   *exec.Cmd
	url      string

	admin, agent, host, reviewer *client.Client
}

func newWriter(ctx context.Context, binary string) *writer {
	w := &writer{ctx: ctx, binary: binary, dir: got(os.MkdirTemp("", "countersign-sample-"))}
	w.Tokens, w.IDs, w.Answers = map[string]string{}, map[string]string{}, map[string]any{}
	w.endpoint = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refuse" {
			out.WriteHeader(http.StatusInternalServerError)
		}
	}))
	file := strings.NewReplacer("$url", w.endpoint.URL, "$secret", strings.Repeat("c2FtcGxl", 6)).Replace(configuration)
	must(os.WriteFile(filepath.Join(w.dir, "config.yaml"), []byte(file), 0o600))
	return w
}

func (w *writer) close() {
	if w.server != nil {
		_ = w.server.Process.Kill() // a step failed, and its error is the one to report
		_ = w.server.Wait()
	}
	w.endpoint.Close()
	os.RemoveAll(w.dir)
}

// command prepares the binary to run with no environment and with relative paths, so that it stores nothing about this machine.
func (w *writer) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.ctx, w.binary, append(args, "--data", "data")...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.dir, []string{}, os.Stderr
	return cmd
}

func (w *writer) serve(flags ...string) {
	server := w.command(append([]string{
		"serve", "--json", "--config", "config.yaml", "--log-level", "error",
		"--http", "127.0.0.1:0", "--nats", "127.0.0.1:0", "--public-url", "https://approvals.example.com",
	}, flags...)...)
	stdout := got(server.StdoutPipe())
	must(server.Start())
	w.server = server
	var endpoints struct{ HTTP string }
	must(json.NewDecoder(stdout).Decode(&endpoints))
	w.url = endpoints.HTTP
	for _, name := range []string{"admin", "agent", "host"} {
		w.Tokens[name] = strings.TrimSpace(string(got(os.ReadFile(filepath.Join(w.dir, "data", name+".token")))))
	}
	w.admin, w.agent, w.host = w.connect("admin"), w.connect("agent"), w.connect("host")
}

func (w *writer) stop() {
	must(w.server.Process.Signal(os.Interrupt))
	must(w.server.Wait())
	w.server = nil
}

func (w *writer) connect(name string) *client.Client {
	return got(client.Connect(w.ctx, w.url, w.Tokens[name]))
}

// await returns when condition holds. Each call in a condition fails once the writer's time is up.
func await(condition func() bool) {
	for !condition() {
		time.Sleep(20 * time.Millisecond)
	}
}

// call makes an HTTP request as a principal, and returns the answer with every field that the server sent.
func (w *writer) call(name, route, body string) (answer map[string]any) {
	method, path, _ := strings.Cut(route, " ")
	request := got(http.NewRequestWithContext(w.ctx, method, w.url+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+w.Tokens[name])
	response, err := http.DefaultClient.Do(request)
	must(err)
	defer response.Body.Close()
	data := got(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		panic(fmt.Sprintf("%s: %s", route, data))
	}
	must(json.Unmarshal(data, &answer))
	return answer
}

// noteAnswers keeps what the API says about every record that is not in Changing.
func (w *writer) noteAnswers() {
	note := func(route string) map[string]any {
		answer := w.call("admin", route, "")
		w.Answers[route] = answer
		return answer
	}
	for list, views := range map[string][]string{
		"approvals": {"", "/history"}, "runs": {""}, "obligations": {"", "/history"}, "lineages": {"", "/explain", "/history"},
		"counterparties": {""}, "budgets": {""}, "principals": nil, "callbacks": nil,
		"rulesets": {""}, "erasures": nil, "legal-holds": nil,
	} {
		page := note("GET /v1/" + list + "?limit=500")
		var kept []any
		for _, item := range page["items"].([]any) {
			id, hasID := item.(map[string]any)["id"].(string)
			if !hasID {
				id = item.(map[string]any)["name"].(string)
			}
			if slices.Contains(w.Changing, id) {
				continue
			}
			kept = append(kept, item)
			for _, view := range views {
				note("GET /v1/" + list + "/" + url.PathEscape(id) + view)
			}
		}
		page["items"] = kept
	}
	for _, path := range []string{"catalogues/models", "policies/careful", "calibration", "reports/latency"} {
		note("GET /v1/" + path)
	}
}
