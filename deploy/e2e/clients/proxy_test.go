//go:build clients

package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

// servedFolder is the folder that server-filesystem serves. Its rules allow docs and deny secret.
type servedFolder struct{ root, rules string }

func newServedFolder(t *testing.T) servedFolder {
	root := rig.Got(filepath.EvalSymlinks(t.TempDir()))(t)
	for _, folder := range []string{"docs", "secret"} {
		rig.Must(t, os.Mkdir(filepath.Join(root, folder), 0o700))
		rig.Must(t, os.WriteFile(filepath.Join(root, folder, "k.txt"), []byte("the text in "+folder), 0o600))
	}
	return servedFolder{root, rig.File(t, "rules.yaml", fmt.Sprintf(`rules:
  - {allow: "*", path: {path: "%[1]s/docs/**"}}
  - {deny: "*", path: {path: "%[1]s/secret/**"}}`, root))}
}

func (f servedFolder) read(t *testing.T, name string) string {
	return string(rig.Got(os.ReadFile(filepath.Join(f.root, name)))(t))
}

// proxyArgs returns the arguments of a proxy in front of server-filesystem.
func (w *world) proxyArgs(f servedFolder, flags ...string) []string {
	return slices.Concat(
		[]string{"mcp-proxy", "--url", w.server.HTTP, "--token", w.server.Token("agent"), "--name", "fs", "--rules", f.rules}, flags,
		[]string{"--", "node", w.examples("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"), f.root})
}

// officialClient makes the calls, which are a JSON list, through a proxy that it starts in the folder docs.
func (w *world) officialClient(f servedFolder, calls string, flags ...string) *rig.Process {
	args := []string{"--import", "tsx", "test/mcpcalls.ts", calls, filepath.Join(f.root, "docs"), rig.Binary}
	cmd := w.command("node", append(args, w.proxyArgs(f, flags...)...)...)
	cmd.Dir = w.examples(".")
	return rig.Start(w, cmd)
}

// approveEdited approves the first request, with one piece of its content replaced.
func (w *world) approveEdited(agent *rig.Process, old, replacement string) {
	r := rig.Got(w.admin.Get(w.Context(), w.question(agent).ID))(w)
	rig.Got(w.admin.Decide(w.Context(), contracts.DecideInput{
		ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve, EditedContent: bytes.Replace(r.Content, []byte(old), []byte(replacement), 1),
	}))(w)
}

func TestARelativePathDoesNotGetPastTheRulesOfServerFilesystem(t *testing.T) {
	t.Parallel()
	for _, rooted := range []bool{false, true} {
		w, f := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "1"}, hello), newServedFolder(t)
		flags, allowed := []string{}, filepath.Join(f.root, "docs/k.txt")
		if rooted {
			flags, allowed = []string{"--root", f.root}, "docs/k.txt"
		}
		agent := w.officialClient(f, fmt.Sprintf(`[
			{"name": "read_text_file", "arguments": {"path": "secret/k.txt"}},
			{"name": "write_file", "arguments": {"path": "secret/k.txt", "content": "overwritten"}},
			{"name": "read_text_file", "arguments": {"path": %q}},
			{"name": "write_file", "arguments": {"path": "k.txt"}},
			{"name": "write_file", "arguments": {"path": "k.txt", "content": "outside docs"}}]`, allowed), flags...)
		question := w.question(agent)
		agent.Await("Countersign is waiting for a person to approve this call. To decide: " + w.server.HTTP + "/requests/" + question.ID)
		w.decide(question, contracts.Reject)
		result := agent.Wait()
		w.ended(result, 0, "the text in docs", "do not fit the tool's input schema", "admin rejected it")
		w.same([]any{strings.Count(result.Stdout, "denies it"), len(w.requests())}, []any{2, 1})
		w.same(strings.Contains(result.Stdout, "the text in secret"), false)
		w.same(f.read(t, "secret/k.txt"), "the text in secret")
	}
}

func TestTheOfficialClientAcceptsAStructuredResultThatTellsOfAnEdit(t *testing.T) {
	t.Parallel()
	w, f := newWorld(t, dollarModel, contracts.PutBudgetInput{Amount: "1"}, hello), newServedFolder(t)
	agent := w.officialClient(f, `[{"name": "write_file", "arguments": {"path": "refund.txt", "content": "five hundred"}}]`, "--root", f.root)
	w.approveEdited(agent, "five hundred", "just fifty")
	w.ended(agent.Wait(), 0, `"structuredContent":{"content":"Successfully wrote`, "with the arguments changed to", "just fifty")
	w.same(f.read(t, "refund.txt"), "just fifty")
}

func TestClaudeCodeTellsTheModelOfAnEditDespiteAStructuredResult(t *testing.T) {
	t.Parallel()
	// Claude Code makes its own folder the server's root, so the rule that allows docs must not apply to this call.
	f := newServedFolder(t)
	w := newWorld(t, defaultModel, contracts.PutBudgetInput{Amount: "100"}, func(n int64, c provider.Call) provider.Reply {
		switch {
		case n == 1:
			return provider.Reply{Tool: "mcp__fs__write_file", ToolInput: `{"path": "docs", "content": "five hundred"}`}
		case bytes.Contains(c.Body, []byte("just fifty")) && bytes.Contains(c.Body, []byte("Successfully wrote")):
			return provider.Reply{Text: "The edit is known."}
		}
		return provider.Reply{Text: "The model was not told."}
	})
	server := map[string]any{"command": rig.Binary, "args": w.proxyArgs(f, "--root", f.root)}
	config := rig.Got(json.Marshal(map[string]any{"mcpServers": map[string]any{"fs": server}}))(t)
	agent := w.claude("--mcp-config", rig.File(t, "mcp.json", string(config)), "--allowedTools", "mcp__fs__write_file")
	w.approveEdited(agent, "five hundred", "just fifty")
	w.ended(agent.Wait(), 0, "The edit is known.")
}
