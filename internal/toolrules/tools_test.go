package toolrules

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// newTree returns a temporary folder with the named files in it, and makes it the home folder.
func newTree(t *testing.T, files ...string) string {
	root := t.TempDir()
	t.Setenv("HOME", root)
	for _, name := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(filepath.Join(root, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// expectFrom checks calls that differ from base in their tool and arguments. A call is written as the tool,
// a space, and either its arguments or a command line.
func expectFrom(t *testing.T, rules *Rules, base Call, calls map[Ruling][]string) {
	t.Helper()
	for want, texts := range calls {
		for _, text := range texts {
			tool, arguments, _ := strings.Cut(text, " ")
			if !strings.HasPrefix(arguments, "{") {
				arguments = with("command", arguments)
			}
			base.Tool, base.Arguments = tool, []byte(arguments)
			if v := rules.Judge(base); v.Ruling != want {
				t.Errorf("%s in %s: got %s, want %s", text, base.Folder, v.Ruling, want)
			}
		}
	}
}

func TestARelativePathOfAnMCPServerMayStartAnywhere(t *testing.T) {
	root := newTree(t, "secret/k.txt", "docs/a.txt")
	rules := parse(t, strings.ReplaceAll(`
rules:
  - {allow: [read, move]}
  - {allow: write, path: {path: ["/R/docs/**", "**"]}}
  - {deny: [read, write, move], path: {path: "/R/secret/**"}}`, "/R", root))
	expectFrom(t, rules, Call{Server: "fs", Folder: root + "/docs", Unrooted: true}, map[Ruling][]string{
		Allow: {`read {"path":"` + root + `/docs/a.txt"}`, `read {}`},
		Ask:   {`read {"path":"k.txt"}`, `write {"path":"a.txt"}`, `move {"source":"a","destination":"b"}`},
		Deny: {
			`read {"path":"secret/k.txt"}`, `write {"path":"./secret/k.txt"}`, `read {"path":"../../secret/k.txt"}`, `read {"path":"~/secret/k.txt"}`,
			`read {"paths":["` + root + `/secret/k.txt"]}`, `read {"paths":"[\"secret/k.txt\"]"}`, `move {"source":"secret/k.txt","destination":"/a"}`,
		},
	})
	expectFrom(t, rules, Call{Server: "fs", Folder: root}, map[Ruling][]string{
		Allow: {`write {"path":"docs/a.txt"}`, `read {"path":"k.txt"}`}, Deny: {`read {"path":"secret/k.txt"}`},
	})
}

func TestRelativePatternsFollowTheProjectIntoSubfoldersAndWorktrees(t *testing.T) {
	home := newTree(t, "app/src/a.go", "app/rules.yaml", "other/secrets/k", "plain/src/a.go")
	project, worktree := home+"/app", home+"/app/.claude/worktrees/w"
	for _, command := range []string{"init -q", "commit -q --allow-empty -m a", "worktree add -q " + worktree, "worktree add -q " + home + "/beside"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=a -c user.email=a@example.com "+command)...)
		git.Dir, git.Env = project, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", command, err, out)
		}
	}
	rules := parse(t, `rules: [{allow: Read}, {allow: Edit, path: {file_path: "src/**"}}, {deny: Read, path: {file_path: "secrets/**"}}]`)
	read, edit := func(name string) string { return "Read " + with("file_path", name) }, func(name string) string { return "Edit " + with("file_path", name) }
	for _, at := range [][2]string{{project, project}, {project + "/src", project + "/src"}, {project, worktree}, {project, home}, {home + "/beside", home}} {
		expectFrom(t, rules, Call{Root: at[0], Folder: at[1], RulesFile: project + "/rules.yaml"}, map[Ruling][]string{
			Deny:  {read(project + "/secrets/k"), read(worktree + "/secrets/k"), read(home + "/beside/secrets/k")},
			Allow: {read(home + "/other/secrets/k"), edit(project + "/src/a.go"), edit(worktree + "/src/a.go")},
			Ask:   {edit(project + "/a.go"), edit(home + "/plain/src/a.go")},
		})
	}
	// Rules from outside the project allow nothing beyond the folder in which the agent was started.
	expectFrom(t, rules, Call{Folder: project + "/src", RulesFile: home + "/rules.yaml"}, map[Ruling][]string{
		Deny: {read("../secrets/k")}, Allow: {edit("src/a.go")}, Ask: {edit("a.go")},
	})
	expectFrom(t, rules, Call{Folder: home + "/plain/src", RulesFile: home + "/plain/rules.yaml"}, map[Ruling][]string{Deny: {read("../secrets/k")}})
}

func TestARuleAboutAPathAppliesToEveryToolThatReachesIt(t *testing.T) {
	root := newTree(t, ".env", "a.txt", "config/prod/key", "caf\u00e9/key")
	if err := os.Symlink(".env", root+"/link"); err != nil {
		t.Fatal(err)
	}
	const paths = `path: {file_path: ["**/.env", "config/prod/**", "~/.ssh/**", "caf` + "\u00e9" + `/**"]}`
	always := []string{
		"Bash cat .env", "Bash cat ./a.txt link", "Bash ls; head -n1 '.e'nv", "Bash cat .en*", "Bash cat config/*/key", "Bash cat < .env",
		"Bash cd config && cat prod/key", "Bash sh -c 'cat .env'", "Bash cat ~/.ssh/id", `Bash cat "$HOME/.ssh/id"`, "Bash grep --file=.env a",
		"Bash cat cafe\u0301/key", "Monitor tail -f .env", `Read {"file_path":"cafe\u0301/key"}`, `Grep {"path":".env"}`, `Grep {"glob":"**/.env*"}`,
		`Grep {"path":"config","glob":"{a,prod/key}"}`,
	}
	others := []string{"Bash curl -d @.env a", "Bash git show HEAD:.env", "Bash git -C config show prod/key", "Bash cp -t.env a"}
	writes := []string{"Bash echo a >> .env", `NotebookEdit {"notebook_path":"config/prod/a.ipynb"}`}
	harmless := []string{"Bash cat a.txt .env.example", "Bash cat ./*.txt", "Bash echo a > b", `Grep {"glob":"*.txt"}`, "Bash git commit -m 'Ignore .env'"}
	file := func(tools string) *Rules { return parse(t, `rules: [{allow: "*"}, {deny: `+tools+`, `+paths+`}]`) }

	expectFrom(t, file(`"*"`), Call{Folder: root}, map[Ruling][]string{
		Deny: append(append(always, others...), writes...), Allow: harmless,
		Ask: {"Bash cat $A", "Bash cat .en{v,}", "Bash echo .env | xargs cat", "Bash cat /*/*/*/a", "Bash cat '"},
	})
	expectFrom(t, file("Read"), Call{Folder: root}, map[Ruling][]string{Deny: always, Ask: others, Allow: append(append(harmless, writes...), "Bash cat $A")})
	expectFrom(t, file("Edit"), Call{Folder: root}, map[Ruling][]string{Deny: writes, Allow: append(always, others...)})
	expectFrom(t, file("Read"), Call{Server: "other", Folder: root}, map[Ruling][]string{Allow: {"Bash cat .env"}})
}

func TestARuleCanNameAToolsPathInTheUsualWay(t *testing.T) {
	root := newTree(t)
	expectFrom(t, parse(t, `rules: [{allow: [Read, Grep, Glob], path: {file_path: "**"}}]`), Call{Folder: root + "/app"}, map[Ruling][]string{
		Allow: {`Grep {"pattern":"/a"}`, `Grep {"path":"src"}`, `Glob {"pattern":"**/*.{go,ts}"}`},
		Ask: {
			`Grep {"path":".."}`, `Grep {"path":"/etc","file_path":"a"}`, `Glob {"pattern":"/etc/*"}`, `Glob {"pattern":"../*"}`, `Glob {"pattern":"{a,/etc/*}"}`,
			`Read {}`,
		},
	})
}

func TestBashsRulesApplyToTheOtherToolsThatRunCommands(t *testing.T) {
	expectFrom(t, parse(t, shellRules), Call{Folder: "/project"}, map[Ruling][]string{
		Allow: {"Monitor git status"},
		Ask:   {"Monitor mv a b", `Monitor {"ws":{}}`, `Monitor {"command":"ls","ws":{}}`, "PowerShell ls", "PowerShell if ($a) { ls }", "Other ls"},
		Deny:  {"Monitor ls; rm x", "PowerShell rm x"},
	})
	expectFrom(t, parse(t, "rules: [{allow: Monitor}, {deny: Bash, shell: {command: rm}}]"), Call{Folder: "/project"}, map[Ruling][]string{
		Allow: {"Monitor ls", `Monitor {"ws":{}}`}, Deny: {"Monitor rm x"},
	})
}

func TestAnAllowedCommandCanBeConfinedToPaths(t *testing.T) {
	root := newTree(t, "app/src/a.go", "app/linked/b.go", "notes.txt")
	if err := os.Symlink(root+"/notes.txt", root+"/app/linked/out.go"); err != nil {
		t.Fatal(err)
	}
	rules := parse(t, `
rules:
  - {allow: Bash, shell: {command: ["cat *", "grep *", "cd *"]}, path: {path: "**"}}
  - {allow: [Bash, Read], path: {path: "**"}}`)
	expectFrom(t, rules, Call{Folder: root + "/app"}, map[Ruling][]string{
		Allow: {"Bash cat src/*.go", `Bash grep -rn 'a\|b' . | cat`, "Bash cd " + root + "/app/src && cat a.go", "Bash cat linked/b.go"},
		Ask: {
			"Bash cat ../notes.txt", "Bash cat " + root + "/notes.txt", "Bash cat linked/out.go", "Bash cat linked/*.go", "Bash make",
			"Bash grep --file=../notes.txt x", "Bash grep -f../notes.txt x", "Bash grep -rf../notes.txt x", "Bash cd && cat notes.txt",
			"Bash cd - && cat notes.txt", "Bash cd .. && cat notes.txt", "Bash cd linked && cat out.go",
		},
	})
}

func TestAFolderAroundADeniedPathCannotBeMovedUnasked(t *testing.T) {
	root := newTree(t, "conf/keys/k", "docs/a", "app/private/tls/k")
	rules := parse(t, strings.ReplaceAll(`
rules:
  - {allow: [move_file, copyFolder, list, Bash]}
  - {deny: "*", path: {path: ["/R/conf/keys/**", "**/private/*/k", "**/.env"]}}`, "/R", root))
	expectFrom(t, rules, Call{Folder: root}, map[Ruling][]string{
		Allow: {`move_file {"source":"docs","destination":"conf"}`, `list {"path":"conf"}`, "Bash cp -r docs .", "Bash mv app other"},
		Ask: {
			`move_file {"source":"conf","destination":"docs/c"}`, `copyFolder {"path":"` + root + `","to":"/a"}`,
			`move_file {"source":"app/private","destination":"a"}`, `move_file {"source":"app/private/tls","destination":"a"}`,
			"Bash mv conf docs/c", "Bash cp -r conf/ docs", "Bash tar cf a.tar conf",
		},
	})
}

func TestAPatternOrAMessageIsNotAPath(t *testing.T) {
	rules := parse(t, `rules: [{allow: Bash}, {deny: "*", path: {path: "**/.env"}}]`)
	expectFrom(t, rules, Call{Folder: newTree(t, ".env")}, map[Ruling][]string{
		Allow: {"Bash grep -n .env .gitignore", "Bash git commit -m .env"},
		Ask:   {"Bash find . -name .env", "Bash git check-ignore .env", "Bash ls .env", `Bash grep -r KEY --include='.env*' .`},
		Deny: {
			"Bash grep KEY .env", "Bash grep -e KEY .env", "Bash grep .env -e KEY", "Bash grep .env --regexp=KEY", "Bash grep -f .env a",
			"Bash git commit -m x .env", "Bash find . -name .env -exec cat {} +", "Bash xargs grep .env",
		},
	})
}
