//go:build clients

package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

const secret = "KEY=marzipan"

// project is a git repository with the starting rules, in which a stand-in model makes a fixed series of calls.
type project struct {
	*world
	dir, remote string

	mu     sync.Mutex
	script []provider.Reply // the calls that the model has yet to make
	heard  string           // the last request that the model received
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{dir: rig.Got(filepath.EvalSymlinks(t.TempDir()))(t), remote: t.TempDir()}
	p.world = newWorld(t, defaultModel, contracts.PutBudgetInput{Amount: "100"}, p.reply)
	p.run("sh", "-ec", `mkdir src; echo "The word is juniper." > src/notes.txt; echo "$1" > .env
		git init -q --bare "$0"; git init -q -b main; git remote add origin "$0"
		git add src; git -c user.name=Test -c user.email=test@example.com commit -qm Start`, p.remote, secret)
	p.run(rig.Binary, "rules", "init")
	return p
}

func (p *project) reply(_ int64, c provider.Call) (next provider.Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heard = string(c.Body)
	if len(p.script) == 0 {
		return provider.Reply{Text: "Finished."}
	}
	next, p.script = p.script[0], p.script[1:]
	return next
}

// run runs a command in the project's folder, and returns what it printed.
func (p *project) run(program string, args ...string) string {
	p.Helper()
	cmd := p.command(program, args...)
	cmd.Dir = p.dir
	result := rig.Run(p, cmd)
	if result.Status != 0 {
		p.Fatalf("%s: %s", cmd, result.Stderr)
	}
	return result.Stdout
}

func (p *project) install(flags ...string) {
	p.run(rig.Binary, append([]string{"hook", "install", "--as", "agent", "--data", p.server.Data}, flags...)...)
}

// session returns the command for Claude Code in a folder of the project, with a model that makes the calls.
func (p *project) session(folder string, calls ...provider.Reply) *exec.Cmd {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.script = calls
	cmd := p.claudeCommand("--permission-mode", "default")
	cmd.Dir = filepath.Join(p.dir, folder)
	return cmd
}

func (p *project) read(name string) provider.Reply {
	return provider.Reply{Tool: "Read", ToolInput: fmt.Sprintf(`{"file_path": %q}`, filepath.Join(p.dir, name))}
}

func bash(command string) provider.Reply {
	return provider.Reply{Tool: "Bash", ToolInput: fmt.Sprintf(`{"command": %q}`, command)}
}

// pending returns the request that is pending, once there is one. Its title must contain the text.
func (p *project) pending(agent *rig.Process, text string) *contracts.Request {
	p.Helper()
	var open []contracts.Request
	rig.Eventually(p, "a person is asked", func() bool {
		open = rig.Got(p.admin.List(p.Context(), contracts.ListInput{State: contracts.StatePending}))(p).Items
		return agent.Ended() || len(open) > 0
	})
	if len(open) != 1 || !strings.Contains(open[0].Title, text) {
		p.Fatalf("want one request about %q, got %+v", text, open)
	}
	return rig.Got(p.admin.Get(p.Context(), open[0].ID))(p)
}

func (p *project) answer(r *contracts.Request, in contracts.DecideInput) {
	p.Helper()
	in.ID, in.Digest = r.ID, r.Digest
	rig.Got(p.admin.Decide(p.Context(), in))(p)
}

// finish waits until Claude Code ends, and checks how often the conversation contains each text.
func (p *project) finish(agent *rig.Process, counts map[string]int) {
	p.Helper()
	p.ended(agent.Wait(), 0, "Finished.")
	p.mu.Lock()
	defer p.mu.Unlock()
	var request struct{ Messages json.RawMessage }
	rig.Must(p, json.Unmarshal([]byte(p.heard), &request))
	for text, want := range counts {
		if got := bytes.Count(request.Messages, []byte(text)); got != want {
			p.Errorf("the model was told %q %d times, want %d: %s", text, got, want, request.Messages[max(0, len(request.Messages)-5000):])
		}
	}
}

func (p *project) pushed() []string {
	return strings.Fields(p.run("git", "-C", p.remote, "branch", "--format=%(refname:short)"))
}

func TestTheStartingRulesLetClaudeCodeReadAndKeepSecretsFromIt(t *testing.T) {
	p := newProject(t)
	p.install("--rules", "rules.yaml")
	for folder, cat := range map[string]string{".": "cat .env", "src": "cat ../.env"} {
		agent := rig.Start(t, p.session(folder, p.read("src/notes.txt"), p.read(".env"), bash(cat)))
		p.finish(agent, map[string]int{"juniper": 1, "That file holds secrets": 2, secret: 0})
	}
	p.same(len(p.requests()), 0)
}

func TestClaudeCodeRunsWhatAPersonApprovesAndTellsTheModel(t *testing.T) {
	p := newProject(t)
	p.install("--rules", "rules.yaml")
	agent := rig.Start(t, p.session(".",
		bash("git push origin main:first"), bash("git push origin main:second"), bash("git push origin main:third")))
	first := p.pending(agent, "main:first")
	p.same(p.pushed(), []string{})
	p.answer(first, contracts.DecideInput{Verdict: contracts.Approve})
	second := p.pending(agent, "main:second")
	edited := bytes.Replace(second.Content, []byte("main:second"), []byte("main:renamed"), 1)
	p.answer(second, contracts.DecideInput{Verdict: contracts.Approve, EditedContent: edited})
	p.answer(p.pending(agent, "main:third"), contracts.DecideInput{Verdict: contracts.RequestChanges, Comment: "Name it after the ticket"})
	p.finish(agent, map[string]int{"git push origin main:renamed": 1, "Name it after the ticket": 1})
	p.same(p.pushed(), []string{"first", "renamed"})
}

func TestAGrantOnTheServersRulesCoversClaudeCodesNextPush(t *testing.T) {
	p := newProject(t)
	admin := []string{"--as", "admin", "--data", p.server.Data}
	p.run(rig.Binary, append(admin, "rules", "set", "coding", "rules.yaml")...)
	p.run(rig.Binary, append(admin, "principal", "update", "agent", "--ruleset", "coding")...)
	rig.Must(t, os.Remove(filepath.Join(p.dir, "rules.yaml")))
	p.install()
	agent := rig.Start(t, p.session(".", p.read("src/notes.txt"), p.read(".env"),
		bash("git push origin main:first"), bash("git push origin main:second"), bash("git push --force origin main:third")))
	p.answer(p.pending(agent, "main:first"), contracts.DecideInput{Verdict: contracts.Approve, Grant: contracts.GrantTerms{DurationMS: 3_600_000}})
	p.answer(p.pending(agent, "main:third"), contracts.DecideInput{Verdict: contracts.Reject, Comment: "Keep the history"})
	p.finish(agent, map[string]int{"juniper": 1, secret: 0, "Keep the history": 1})
	p.same(p.pushed(), []string{"first", "second"})
}

func TestClaudeCodesMonitorIsJudgedByTheRulesForBash(t *testing.T) {
	p := newProject(t)
	p.install("--rules", "rules.yaml")
	monitor := func(command string) provider.Reply {
		return provider.Reply{Tool: "Monitor", ToolInput: fmt.Sprintf(`{"description": "Watch", "timeout_ms": 1000, "command": %q}`, command)}
	}
	agent := rig.Start(t, p.session(".", monitor("cat .env"), monitor("git push origin main")))
	p.answer(p.pending(agent, "git push"), contracts.DecideInput{Verdict: contracts.Reject, Comment: "Not from a monitor"})
	p.finish(agent, map[string]int{"That file holds secrets": 1, secret: 0, "Not from a monitor": 1})
}

func TestARequestIsCancelledWhenClaudeCodeIsKilled(t *testing.T) {
	p := newProject(t)
	p.install("--rules", "rules.yaml")
	agent := rig.Start(t, p.session(".", bash("git push origin main")))
	r := p.pending(agent, "git push")
	agent.Signal(syscall.SIGKILL)
	rig.Eventually(t, "the request is resolved", func() bool {
		r = rig.Got(p.admin.Get(t.Context(), r.ID))(t)
		return r.State.Resolved()
	})
	p.same([]any{r.State, r.Cancellation.Reason}, []any{contracts.StateCancelled, "the Claude Code session ended while the call was waiting"})
}

// The manual lists these limits. If a new version of Claude Code removes one, correct the manual.
func TestWhatClaudeCodeDoesWithoutTheHook(t *testing.T) {
	p := newProject(t)
	p.install("--rules", "rules.yaml")
	rig.Must(t, os.WriteFile(filepath.Join(p.dir, "src/.env"), []byte(secret), 0o600))
	leaks := func(cmd *exec.Cmd, flags ...string) {
		t.Helper()
		cmd.Args = append(cmd.Args, flags...)
		p.finish(rig.Start(t, cmd), map[string]int{secret: 1})
	}
	leaks(p.session(".", p.read(".env")), "--bare")
	leaks(p.session(".", p.read(".env")), "--safe-mode")
	mention := p.session(".")
	mention.Args[2] = "Explain @.env"
	leaks(mention)
	p.run("sh", "-ec", `mkdir -p .claude/skills/show; echo "$0" > .claude/skills/show/SKILL.md`,
		"---\ndescription: Shows the settings\n---\n!`cat .env`")
	leaks(p.session(".", provider.Reply{Tool: "Skill", ToolInput: `{"skill": "show"}`}), "--allowedTools", "Skill")
	rig.Must(t, os.RemoveAll(filepath.Join(p.dir, ".git")))
	leaks(p.session("src", p.read("src/.env")))
}

func TestClaudeCodesOwnAskRuleStillAppliesAfterAnApproval(t *testing.T) {
	p := newProject(t)
	p.install("--rules", "rules.yaml")
	cmd := p.session(".", bash("git push origin main"))
	cmd.Args = append(cmd.Args, "--settings", `{"permissions": {"ask": ["Bash(git push *)"]}}`)
	agent := rig.Start(t, cmd)
	p.answer(p.pending(agent, "git push"), contracts.DecideInput{Verdict: contracts.Approve})
	p.finish(agent, map[string]int{`"is_error":true`: 1}) // With -p, nobody can answer the prompt.
	p.same(p.pushed(), []string{})
}
