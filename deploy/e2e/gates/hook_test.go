package gates_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const hookRules = `rules:
  - allow: Bash
    shell: {command: git status *}
  - deny: Bash
    shell: {command: rm}
    reason: Move it to the bin
  - ask: Bash
    shell: {command: terraform}
    role: operations
  - allow: Write
    path: {file_path: src/**}
`

func toolUse(tool, input string) string {
	return fmt.Sprintf(`{"session_id":"s","transcript_path":"/t.jsonl","cwd":"/project","permission_mode":"default",`+
		`"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s,"tool_use_id":%q}`, tool, input, rand.Text())
}

func bash(command string) string { return toolUse("Bash", fmt.Sprintf(`{"command":%q}`, command)) }

func (w *world) hook(input string, flags ...string) *exec.Cmd {
	cmd := w.command(append([]string{"hook", "claude-code", "--rules", rig.File(w.t, "rules.yaml", hookRules)}, flags...)...)
	cmd.Stdin, cmd.Env = strings.NewReader(input), append(cmd.Env, "CLAUDE_PROJECT_DIR=/project")
	return cmd
}

// answers checks the hook's decision, and returns its updatedInput. A denial must
// block, and give its reason, even if standard output goes unread.
func answers(t *testing.T, r rig.Result, decision string, reasons ...string) string {
	t.Helper()
	if decision == "deny" {
		exits(t, r, 2, reasons...)
	} else {
		exits(t, r, 0)
	}
	var answer struct {
		HookSpecificOutput map[string]json.RawMessage
		SystemMessage      string
	}
	rig.Must(t, json.Unmarshal([]byte(r.Stdout), &answer))
	output := answer.HookSpecificOutput
	if decision == "allow" {
		contains(t, answer.SystemMessage, reasons...)
	}
	equal(t, "the event", string(output["hookEventName"]), `"PreToolUse"`)
	equal(t, "the decision", string(output["permissionDecision"]), `"`+decision+`"`)
	contains(t, string(output["permissionDecisionReason"]), reasons...)
	return string(output["updatedInput"])
}

func TestTheHookAnswersAsRulesAndPeopleDecide(t *testing.T) {
	w := newWorld(t)
	for _, input := range []string{bash("git status -s"), toolUse("Write", `{"file_path":"/project/src/a.go"}`)} {
		equal(t, "an allowed call's answer", rig.Run(t, w.hook(input)), rig.Result{Stdout: "{}\n"})
	}
	answers(t, rig.Run(t, w.hook(bash("git status; rm -r src"))), "deny", "`rm -r src`", "Move it to the bin")

	p, r := rig.Start(t, w.hook(bash("git status && make"))), w.next()
	contains(t, string(r.Content), `{"tool":"Bash","arguments":{"command":"git status && make"},"folder":"/project",`)
	equal(t, "the timeout", r.TimeoutMS, (9 * time.Minute).Milliseconds())
	w.Kill()
	w.Start()
	w.approve(r)
	equal(t, "updatedInput", answers(t, p.Wait(), "allow", "reviewer"), "")

	p = rig.Start(t, w.hook(strings.Replace(toolUse("Write", `{"file_path":"src/a.go"}`), "/project", "/usr", 1)))
	w.reject(w.next(), "Stay in the project")
	answers(t, p.Wait(), "deny", "reviewer rejected it", "Stay in the project")
}

func TestTheHookPassesOnAnEditThatTheRulesPermit(t *testing.T) {
	w := newWorld(t)
	p := rig.Start(t, w.hook(toolUse("Bash", `{"command":"make all","timeout":1.50e3}`)))
	w.edit(w.next(), "make all", "make test")
	equal(t, "updatedInput", answers(t, p.Wait(), "allow", "make test"), `{"command":"make test","timeout":1.50e3}`)

	for _, edit := range [][3]string{
		{"make", "make; rm x", "against the rules"}, {"make", "terraform apply", "needs the role operations"},
		{"Bash", "Write", "more than the arguments"}, {"/project", "/", "more than the arguments"},
	} {
		p := rig.Start(t, w.hook(bash("make")))
		w.edit(w.next(), edit[0], edit[1])
		equal(t, "updatedInput", answers(t, p.Wait(), "deny", edit[2]), "")
	}
}

func TestOneUseOfAToolIsAllowedOnce(t *testing.T) {
	w := newWorld(t)
	input, rules := bash("make"), "--rules="+rig.File(t, "rules.yaml", hookRules)
	p := rig.Start(t, w.hook(input, rules))
	w.approve(w.next())
	answers(t, p.Wait(), "allow")
	exits(t, rig.Run(t, w.hook(input, rules)), 2, "already_resumed")
}

func TestTheHookDeniesAndCancelsWhenItsWaitEnds(t *testing.T) {
	w := newWorld(t)
	rig.Eventually(t, "a hook gets as far as asking", func() bool {
		r := rig.Run(t, w.hook(bash("make"), "--wait", "1s"))
		if r.Stdout != "" {
			answers(t, r, "deny", "nobody decided")
		}
		return r.Stdout != ""
	})
	equal(t, "the request is resolved", w.requests()[0].State.Resolved(), true)
}

func TestInEveryFailureTheHookBlocks(t *testing.T) {
	w := newWorld(t)
	blocks := func(r rig.Result, says string) {
		t.Helper()
		exits(t, r, 2, says)
		equal(t, "standard output", r.Stdout, "")
	}
	never, open, err := os.Pipe()
	rig.Must(t, err)
	defer open.Close()
	stuck := w.hook("", "--wait", "1ms")
	stuck.Stdin = never
	hanging := rig.Start(t, stuck)

	allowed := bash("git status")
	for _, c := range [][2]string{
		{"", "not what Claude Code sends"},
		{"null", "lacks tool_name"},
		{allowed[:len(allowed)-1], "not what Claude Code sends"},
		{allowed + allowed, "not what Claude Code sends"},
		{strings.Replace(allowed, "PreToolUse", "Stop", 1), "is for PreToolUse"},
		{strings.Replace(allowed, "tool_name", "Tool_Name", 1), "lacks tool_name"},
		{toolUse("Bash", `{"command":"rm x","command":"git status"}`), "duplicate"},
		{allowed + strings.Repeat(" ", 16<<20), "over 16 MiB"},
		{toolUse("Write", `{"content":"`+strings.Repeat("a", 300<<10)+`"}`), "too_large"},
	} {
		blocks(rig.Run(t, w.hook(c[0])), c[1])
	}
	answers(t, rig.Run(t, w.hook(toolUse("Bash", `"git status"`))), "deny", "not a JSON object")
	blocks(rig.Run(t, w.hook(allowed, "--rules", rig.File(t, "bad.yaml", "rules:\n  - alow: Bash"))), "bad.yaml:2:")
	blocks(rig.Run(t, w.hook(allowed, "--rules", "absent.yaml")), "no such file")
	blocks(rig.Run(t, w.hook(allowed, "--rule")), "unknown flag")
	blocks(rig.Run(t, w.command("hook", "claude")), "unknown command")
	exits(t, rig.Run(t, w.hook(allowed, "--help")), 2)
	blocks(rig.Run(t, w.hook(bash("make"), "--token", wrongToken)), "unauthenticated")

	rig.Eventually(t, "an interrupted hook cancels its request", func() bool { // unless it had yet to learn of it
		p, r := rig.Start(t, w.hook(bash("make"))), w.next()
		p.Signal(syscall.SIGTERM)
		blocks(p.Wait(), "interrupted")
		return w.get(r.ID).State == contracts.StateCancelled
	})
	silent := rig.Got(net.Listen("tcp", "127.0.0.1:0"))(t) // it takes connections, and says nothing
	defer silent.Close()
	blocks(rig.Run(t, w.hook(bash("make"), "--url", "http://"+silent.Addr().String(), "--wait", "1s")), "did not answer in time")
	w.Kill()
	blocks(rig.Run(t, w.hook(bash("make"))), "check that it is running")
	blocks(hanging.Wait(), "did not answer in time")
}

func TestTheInstalledCommandWorksFromAnyFolderAndBlocksIfItCannot(t *testing.T) {
	w := newWorld(t)
	odd := filepath.Join(w.dir, `it's a "$(folder)"`)
	program, settings := odd+"/countersign", odd+"/.claude/settings.local.json"
	rig.Must(t, os.Mkdir(odd, 0o700))
	rig.Must(t, os.Link(rig.Binary, program))
	rig.Must(t, os.WriteFile(odd+"/rules.yaml", []byte(hookRules), 0o600))
	install := func(flags ...string) rig.Result {
		cmd := w.command(append([]string{"hook", "install", "--rules", "rules.yaml"}, flags...)...)
		cmd.Path, cmd.Dir = program, odd
		return rig.Run(t, cmd)
	}
	exits(t, install("--rules", "absent.yaml"), 1, "no such file")
	exits(t, install("--url", "nats://"+w.Token("agent")+"@127.0.0.1:1"), 1, "a secret")
	exits(t, install(), 0, "COUNTERSIGN_TOKEN")
	equal(t, "the token is in the file", strings.Contains(string(rig.Got(os.ReadFile(settings))(t)), "cs_"), false)
	contains(t, install("--as", "agent", "--data", w.Data, "--wait", "2m").Stdout, "Wrote")
	contains(t, install("--as", "agent", "--data", w.Data, "--wait", "2m").Stdout, "already")

	var file struct {
		Hooks map[string][]struct {
			Hooks []struct {
				Command string
				Timeout int
			}
		}
	}
	rig.Must(t, json.Unmarshal(rig.Got(os.ReadFile(settings))(t), &file))
	equal(t, "entries", len(file.Hooks["PreToolUse"]), 1)
	entry := file.Hooks["PreToolUse"][0].Hooks[0]
	equal(t, "the timeout", entry.Timeout, 180)
	use := func(command string) *rig.Process {
		cmd := rig.Command(t, "sh", "-c", entry.Command)
		cmd.Stdin = strings.NewReader(bash(command))
		return rig.Start(t, cmd)
	}
	answers(t, use("rm x").Wait(), "deny")
	p := use("make")
	w.approve(w.next())
	answers(t, p.Wait(), "allow")
	rig.Must(t, os.Remove(program))
	exits(t, use("git status").Wait(), 2)
}

func TestTheManualsRulesGiveWhatItShows(t *testing.T) {
	t.Parallel()
	blocks := strings.Split(string(rig.Got(os.ReadFile("../../../docs/tool-rules.md"))(t)), "```")
	line, want, _ := strings.Cut(strings.TrimPrefix(blocks[3], "console\n$ countersign"), "\n")
	cmd := rig.Command(t, "sh", "-c", `"$0"`+line, rig.Binary)
	cmd.Dir = filepath.Dir(rig.File(t, "rules.yaml", strings.TrimPrefix(blocks[1], "yaml\n")))
	equal(t, "the example", rig.Run(t, cmd), rig.Result{Stdout: want})
}

func TestRulesTestShowsWhichRuleAndWhy(t *testing.T) {
	t.Parallel()
	test := func(args ...string) rig.Result {
		return rig.Run(t, rig.Command(t, rig.Binary, append([]string{"rules", "test", "--rules", rig.File(t, "r.yaml", hookRules)}, args...)...))
	}
	equal(t, "the output", test("Bash", `{"command": "git status; terraform apply > \u001b"}`).Stdout, `ask: role operations, quorum 1, timeout 1h0m0s

LINE  ACTION  COMMAND          NOTE
2     allow   git status       -
7     ask     terraform apply  -
-     ask     -                no rule can allow a command line with a control character or a continued line
`)
	equal(t, "the JSON", test("--json", "Write", `{"file_path": "src/a"}`).Stdout, `{"action":"allow","findings":[{"action":"allow","line":10}]}`+"\n")
	contains(t, test("Other").Stdout, "ask: role any", "no rule matches")
	exits(t, test("Bash", "git status"), 2, "not JSON")
	exits(t, test("Bash", "--rules", rig.File(t, "bad.yaml", "rules:\n  - allow: Bash\n    role: x\n  - deny:")), 1, "bad.yaml:3: rules.role", "bad.yaml:4: rules.deny")
}
