//go:build clients

package clients

import (
	"bytes"
	"cmp"
	"fmt"
	"os/exec"
	"runtime"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

func perMillion(amount contracts.Decimal) contracts.Price {
	return contracts.Price{Amount: amount, Per: 1_000_000}
}

// defaultModel is the model that the pinned version of Claude Code uses by default, at made-up prices.
var defaultModel = contracts.Candidate{ID: "claude-opus-5-6", Prices: contracts.Prices{
	InputToken: perMillion("4"), OutputToken: perMillion("20"),
	CachedInputToken: perMillion("0.2"), CacheWriteToken: perMillion("5"), CacheWrite1hToken: perMillion("8"),
}}

// claude starts Claude Code in an empty folder.
func (w *world) claude(args ...string) *rig.Process { return rig.Start(w, w.claudeCommand(args...)) }

// claudeCommand returns the command that claude starts. It runs the native program itself, because the package's
// launcher needs an install script, and those are turned off.
func (w *world) claudeCommand(args ...string) *exec.Cmd {
	platform := runtime.GOOS + "-" + cmp.Or(map[string]string{"amd64": "x64"}[runtime.GOARCH], runtime.GOARCH)
	cmd := w.command(w.examples("node_modules/@anthropic-ai/claude-code-"+platform+"/claude"), append([]string{"-p", "Read the notes."}, args...)...)
	cmd.Dir, cmd.Env = w.TempDir(), append(cmd.Env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	return cmd
}

// startReading starts Claude Code on a task of four turns, which cost 1 USD each. The first three read a file.
// A deposit is about 3 USD, so the fourth turn does not fit under the cap of 5.50.
func startReading(t *testing.T) (*world, *rig.Process) {
	t.Parallel()
	notes := rig.File(t, "notes.txt", "The word is juniper.")
	w := newWorld(t, defaultModel, contracts.PutBudgetInput{Amount: "5.5"}, func(n int64, c provider.Call) provider.Reply {
		reply := provider.Reply{Text: "The notes were not read.", Input: 50_000, Output: 40_000}
		if n <= 3 {
			reply.Tool, reply.ToolInput = "Read", fmt.Sprintf(`{"file_path": %q}`, notes)
		} else if bytes.Contains(c.Body, []byte("juniper")) {
			reply.Text = "The notes say juniper."
		}
		return reply
	})
	return w, w.claude("--allowedTools", "Read")
}

func TestClaudeCodeStopsAtTheCapAndFinishesAfterAGrant(t *testing.T) {
	w, agent := startReading(t)
	question := w.question(agent)
	w.counts("3", "0", 3)
	w.decide(question, contracts.Approve)
	w.ended(agent.Wait(), 0, "The notes say juniper.")
	w.counts("4", "0", 4)
	s := w.spend()
	const uuidLength = 36 // The task is Claude Code's session.
	w.same([]any{len(w.requests()), s.Tasks, len(s.ByTask[0].Task), s.ByTask[0].Cap}, []any{1, 1, uuidLength, 11})
}

func TestClaudeCodeShowsARejectionAndAsksOnce(t *testing.T) {
	w, agent := startReading(t)
	question := w.question(agent)
	w.decide(question, contracts.Reject)
	w.ended(agent.Wait(), 1, "Countersign: 3 of 5.5 USD spent.", "A person refused", w.server.HTTP+"/requests/"+question.ID)
	w.counts("3", "0", 3)
	w.same(len(w.requests()), 1)
}
