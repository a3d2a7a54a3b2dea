package toolrules

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const shellRules = `
rules:
  - allow: Bash
    shell: {command: ["git status *", "git log *", "ls", "cat src/*", "grep *", "npm run test:*"]}
  - deny: Bash
    shell: {command: ["rm", "git push --force*"]}`

func expectLines(t *testing.T, file string, want Ruling, lines ...string) {
	t.Helper()
	for _, line := range lines {
		expect(t, parse(t, file), want, "Bash "+with("command", line))
	}
}

func TestPlainCommandsAreAllowed(t *testing.T) {
	expectLines(t, shellRules, Allow,
		"git status", "  git\tstatus  -s\n", "git status && ls; git log HEAD~2 --format='%h $(x)' | grep \"a b\" || ls",
		`'git' "st"at\us`, "cat src/a/b.go", "ls 2>&1", "ls >/dev/null 2> /dev/null", "grep rm notes", "npm run test:unit", `grep a\;b é`)
}

// Each line is tried with a command that no rule knows, and with one that is denied.
func TestACommandCannotRideOnAnAllowedPrefix(t *testing.T) {
	for _, line := range []string{
		"git status; %s x", "git status && %s x", "git status || %s x", "git status | %s x", "git status |& %s x", "git status & %s x",
		"git status\n%s x", "%s x; git status", "git status $(%s x)", "git status `%s x`", `git status "$(%s x)"`, "git status \"`%s x`\"",
		"git status <(%s x)", "git status >(%s x)", "git status ${a:-$(%s x)}", "git status $(($(%s x)))", "A=$(%s x) git status",
		"git status <<E\n$(%s x)\nE", "git status <<< $(%s x)", "git status > $(%s x)", "(%s x)", "{ git status; %s x; }", "! %s x", "time %s x",
		"if git status; then %s x; fi", "git() { %s x; }; git status", "for a in b; do %s x; done", "export A=$(%s x)", "[[ $(%s x) ]]",
		`git status \'; %s x; ls \'`, `git status '\'; %s x`, `git status "\\"; %s x`, `git status $'\''; %s x`, "git status # a\n%s x",
		"git status \"a\"#; %s x", "sudo -u root %s x", "env A=b %s x", "ls | xargs %s", `find . -exec %s {} \;`, "bash -c 'ls; %s x'",
		`eval "%s x"`, `sudo sh -c "sh -c '%s x'"`, "/bin/%s x", `\%s x`, `"%s" x`, "%s$none x",
		`env -S "%s x"`, `sudo env -iS'%s' x`, `env --split-string="A=b %s x"`, `trap "%s x" EXIT`, "flock lock %s x", `flock lock -c "%s x"`,
	} {
		expectLines(t, shellRules, Ask, fmt.Sprintf(line, "mv"))
		expectLines(t, shellRules, Deny, fmt.Sprintf(line, "rm"))
	}
}

func TestNothingDynamicIsAllowed(t *testing.T) {
	lines := []string{
		"git status > x", "git status >> x", "git status < x", "git status &> x", "git status >& x", "git status 2>/dev/null/../x", "> x",
		"git status {a}>/dev/null", "PAGER=x git log", "PATH=.; git status", "git status $A", `git status "${A}"`, "git status $(ls)", "$A x",
		"git status *", "git status ?", "git status [a]", "git status {a,b}", "git status ~", "git status a=~", "git status =ls", "git status !!",
		"git status @(a)", `git status $'a'`, `git status $"a"`, "git status &", "git status \\\r\nmv x", "git status\rmv x", "git status #\\\nmv x",
		"git status \x00", "git status \\\n-s", "git\u00a0status", "sh -c '$A'", "sh -c 'if ('",
	}
	expectLines(t, shellRules, Ask, lines...)
	expectLines(t, "rules: [{allow: Bash}, {deny: Bash, shell: {command: rm}}]", Ask, lines...)
}

func TestAnAllowedCommandMatchesWordForWord(t *testing.T) {
	expectLines(t, shellRules, Ask, "", "git", "git statusx", "git -c a=b status", "'git status'", "./git status", "GIT status", "ls -l",
		"cat src/a /etc/passwd", "cat src/../x", `cat src/.""./x`, "cat src/..", "git push")
	expect(t, parse(t, shellRules), Ask, `Bash {}`, `Bash {"command": ["ls"]}`, `Bash {"command": 1}`, `Bash {"command": {"a": "ls"}}`, `Bash {"Command": "ls"}`)
}

func TestADenialSeesThroughSpelling(t *testing.T) {
	expectLines(t, shellRules, Deny, "rm", "RM x", `r""m x`, `r\m x`, `$'\x72m' x`, "r\\\nm x", "A=b rm x", "git -C a push origin --force-with-lease")
	expect(t, parse(t, shellRules), Deny, `Bash {"COMMAND": "rm x"}`, `Bash {"command": ["git", "push", "--force"]}`, `Bash {"command": ["sh", "-c", "rm x"]}`)
}

func TestAVariableDoesNotGetALesserApprover(t *testing.T) {
	rules := parse(t, "rules: [{ask: Bash, shell: {command: terraform apply}, role: ops}]")
	for line, want := range map[string]string{
		"A=apply; terraform $A": "ops", `"$A" apply`: "ops", "terraform {apply,}": "ops", "sudo $A": "ops", "/bin/terra* apply": "ops",
		"env -S 'terraform -no-color' apply": "ops", "env -S 'terraform plan'": "", "env echo 'terraform apply'": "",
		"terraform plan '$A'": "", "echo $A": "", "[ -f a ]": "", "~/bin/tool": "",
	} {
		if v := rules.Judge(call("Bash", with("command", line))); v.Ruling != Ask || v.Terms.Role != want {
			t.Errorf("%s: got %+v, want the role %q", line, v, want)
		}
	}
}

func TestALineThatCannotBeReadIsDenied(t *testing.T) {
	expectLines(t, shellRules, Deny, "ls\n)", "git status '", "grep "+strings.Repeat("a", maxLine), strings.Repeat("ls;", maxParts+1), strings.Repeat("$(", maxLine/2))
}

// The shell in this test cannot find any program. The commands a and b are functions that print their
// words.
func TestAShellRunsWhatTheRulesSaw(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Fatal(err)
	}
	const prelude = `a() { printf '[%s]' a "$@" >&3; echo >&3; }; b() { printf '[%s]' b "$@" >&3; echo >&3; }; exec 3>&1` + "\n"
	pieces := []string{" ", " ", " ", "a", "b", "; a ", " && a ", "\na ", ";b", "'", "'", `"`, `"`, `\`, `\`, "#", "$", "`", "(", ")", "{", "}", "\n", "\r", "~", "=", "*", "!", "^", "@", "?", ",", "2>&1", ">"}
	rules, random, dir := parse(t, `rules: [{allow: Bash, shell: {command: "a *"}}]`), rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for allowed := 0; allowed < 300; {
		line := "a "
		for range 4 + random.IntN(8) {
			line += pieces[random.IntN(len(pieces))]
		}
		if rules.Judge(call("Bash", with("command", line))).Ruling != Allow {
			continue
		}
		allowed++
		parts, _ := split(&Call{Folder: dir}, newArguments(map[string]any{"command": line}), []string{"command"})
		var want string
		for _, p := range parts {
			for _, w := range p.words {
				want += "[" + w.text + "]"
			}
			want += "\n"
		}
		cmd := exec.CommandContext(t.Context(), shell, "-c", prelude+line)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir}
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%q ran as %q (%v), and was judged as %q", line, got, err, want)
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("an allowed line wrote %v", files)
	}
}

func FuzzAnAllowedLineHasAllowedCommandsAlone(f *testing.F) {
	for _, line := range []string{"ls; git status 'a' | grep \"b\"", "ls `a \\`b\\`` $(c) <<E\n$d\nE", `sh -c "$'\x61' b"`} {
		f.Add(line)
	}
	rules := parse(f, shellRules)
	f.Fuzz(func(t *testing.T, line string) {
		if rules.Judge(call("Bash", with("command", line))).Ruling != Allow {
			return
		}
		parts, _ := split(&Call{}, newArguments(map[string]any{"command": strings.ToValidUTF8(line, "\uFFFD")}), []string{"command"})
		for _, p := range parts {
			if !slices.Contains([]string{"git", "ls", "cat", "grep", "npm"}, p.words[0].text) {
				t.Errorf("%q runs %q", line, p.text)
			}
		}
	})
}
