package toolrules

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnOptionIsFoundInEverySpelling(t *testing.T) {
	for pattern, lines := range map[string]map[Ruling][]string{
		"git push -f": {
			Deny: {
				"git push -uf", "git push -fu origin", "git push --force", "git push --forc", "git push origin +main", "git -C x push -f",
				"git --no-pager -c a=b push -f", "git --unknown x push -f", "git -c alias.p=push p -f", `git -c 'alias.p=push -f' p`,
				"git submodule foreach 'git push -f'", `find . -exec git status \; -exec git push -f \;`, "sudo -u git git push -f",
			},
			Ask:   {"git p", "echo -f | xargs git push", "git push *.go"},
			Allow: {"git push -u origin feature", "git push --follow-tags", "git push -ofast", "git fetch -f", "git stash push -f", "git push refs/a*"},
		},
		"git push": {
			Deny:  {"git -C x push", "git PUSH", "git subtree push", "git -C push push"},
			Allow: {"git stash push", "git commit -m push", "git -C push status", "git log --grep push", "git rebase main", "git --version"},
		},
		"git push main":          {Deny: {"git push origin HEAD:main", "git push origin +refs/heads/main"}, Allow: {"git push origin main-2"}},
		"git branch -D":          {Deny: {"git branch -D a", "git branch -df a", "git branch --delete -f a", "git branch -rD a"}, Allow: {"git branch -d a"}},
		"git commit --no-verify": {Deny: {"git commit -anm x", "git commit --no-ver"}, Allow: {"git commit -mnew", "git commit --no-edit"}},
		"rm -rf":                 {Deny: {"rm -fr a", "rm -R -f a", "rm --recursive --force a", "rm -vrf a"}, Allow: {"rm -r a", "rm -f rf"}},
		"kubectl --context prod": {Deny: {"kubectl --context=prod get pods", "kubectl get --context prod"}, Allow: {"kubectl --context=dev get"}},
		"kubectl --namespace=prod": {
			Deny: {"kubectl -n prod get", "kubectl -nprod get", "kubectl -n=prod get", "kubectl --namespace prod get"}, Allow: {"kubectl -n dev get"},
		},
		"kubectl delete":          {Deny: {"kubectl -n a delete b", "kubectl exec a -- kubectl delete b"}, Allow: {"kubectl auth can-i delete a"}},
		"terraform -auto-approve": {Deny: {"terraform apply --auto-approve", "terraform apply -auto-approve=true"}, Allow: {"terraform apply"}},
		"find -delete":            {Deny: {"find . -delete"}, Allow: {"find . -depth -name let -type d"}},

		// The options of these programs are not known, so nothing narrows the rule.
		"tool -k":         {Deny: {"tool -sk", "tool -K", "tool -k=1"}, Allow: {"tool --keep"}},
		"tool --insecure": {Deny: {"tool --insecure=1", "tool -insecure"}, Ask: {"tool --insec"}},
		"tool -e prod":    {Deny: {"tool -eprod", "tool -e=prod"}, Allow: {"tool -e dev"}},
		"tool push":       {Deny: {"tool image push"}},
	} {
		for want, lines := range lines {
			expectLines(t, fmt.Sprintf("rules: [{allow: Bash}, {deny: Bash, shell: {command: %s}}]", pattern), want, lines...)
		}
	}
}

const twoRoles = `
rules:
  - {allow: Bash, shell: {command: ["git add *", "git commit *", "git log *", "ls *", "git show *", "cat *", "echo *", "sh *", "cd *"]}}
  - {ask: Bash, shell: {command: [git push, npm publish, terraform apply, docker push]}, role: ops}
  - {ask: Bash, shell: {command: [git tag, npm deprecate]}, role: release}
  - {deny: Bash, shell: {command: rm}}`

func commit(message string) string { return "git commit -m \"$(cat <<'EOF'\n" + message + "\nEOF\n)\"" }

func expectRoles(t *testing.T, roles map[string][]string) {
	t.Helper()
	for want, lines := range roles {
		for _, line := range lines {
			if v := parse(t, twoRoles).Judge(call("Bash", with("command", line))); v.Ruling != Ask || v.Terms.Role != want {
				t.Errorf("%s: got %s for the role %q (%s), want the role %q", line, v.Ruling, v.Terms.Role, v.Reason, want)
			}
		}
	}
}

func TestALiteralSubcommandRulesTheOthersOut(t *testing.T) {
	expectRoles(t, map[string][]string{
		"": {
			`git commit -m "$A"`, "git add *", "git -C x add $A", "npm install $A", "git stash push", "ls | xargs git add",
			"sudo -u root timeout 5 git add $A", "bash build.sh $A",
		},
		"ops":     {"git push $A", "git push origin tag v1", "docker image $A", "terraform -chdir=a $A", "git pus?"},
		"release": {"git tag -m push $A", "npm deprecate $A"},
	})
	expectLines(t, twoRoles, Deny, "git $A", "git -C $A add", "npm $A", "sudo -u root $A", "env A=b $C", `find . -exec $A \;`, "ssh host $A", `sh -c "$A"`)
}

func TestOrdinarySyntaxIsAllowedWhereItIsSafe(t *testing.T) {
	expectLines(t, twoRoles, Allow,
		"git log HEAD^", "git log HEAD^^..HEAD~2^2", "git show stash@{0} @{u} HEAD^{tree}", "ls src/*.ts", "ls ./*", "git add *.go", "ls a?.txt",
		"ls --hide=*.o",
		commit("Fix the push (again)\n\nDon't `rm` it, or $(rm x) \"here\".\n1) one\n2) two"), "git add a && "+commit("tag"))
	expectLines(t, twoRoles, Ask,
		"ls *", "ls -*", "ls --h*=a", "ls ?a", "ls src/**/a", "ls ^a", "ls a@{b,c}", "ls a@{1..3}", "l? a", "ls src/[ab]", "cd a && ls *.go",
		commit("a) \"; ls x; \""), commit("EOF)\"; ls x; \""), strings.Replace(commit("a"), "'EOF'", "EOF", 1),
		strings.Replace(commit("a"), "cat", "cat x", 1), strings.Replace(commit("a"), "\n)", "\nls\n)", 1), strings.ReplaceAll(commit("a"), `"`, ""))
	expectLines(t, twoRoles, Deny, "sh -c \"$(cat <<'EOF'\nrm x\nEOF\n)\"", strings.Replace(commit("$(rm x)"), "'EOF'", "EOF", 1))
	expectLines(t, `rules: [{allow: Bash, shell: {command: "cat src/*"}}]`, Ask, "cat src/*.ts") // it allows one word, and this may be many
	const production = `rules: [{allow: Bash, shell: {command: "tool *"}}, {ask: Bash, shell: {command: "tool --context prod"}}]`
	expectLines(t, production, Ask, "tool --context=pr*")

	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "--output=a.go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if v := parse(t, twoRoles).Judge(Call{Tool: "Bash", Arguments: []byte(with("command", "git log *.go")), Folder: folder}); v.Ruling != Ask {
		t.Errorf("a wildcard that expands to an option got %s", v.Ruling)
	}
}

func TestAScriptIsJudgedHoweverItReachesAShell(t *testing.T) {
	for _, line := range []string{
		"sh <<< '%s'", "bash <<'E'\nls\n%s\nE", "sudo bash -s <<-E\n\t%s\n\tE", "ssh host <<E\n%s\nE", "echo '%s' | sh", "echo -n %s | tee a | bash",
		`printf 'ls\n%s\n' | sh`, `printf '%%s\n' ls '%s' | sh`, "cat <<E | sh\n%s\nE", "{ echo ls; echo '%s'; } | sh", "(sh) <<< '%s'",
		"source /dev/stdin <<< '%s'", "sh < <(echo '%s')", "echo '%s' > >(sh)", "sudo -i <<< '%s'",
		"cat > a.sh <<'E'\n%s\nE\nsh a.sh", "echo '%s' > ./a && ./a", "sh <<E\nsh <<< '%s'\nE",
	} {
		expectLines(t, twoRoles, Deny, fmt.Sprintf(line, "rm x"))
		expectRoles(t, map[string][]string{"ops": {fmt.Sprintf(line, "terraform apply")}})
	}
	expectRoles(t, map[string][]string{
		"":    {"cat a | sh", "cat > notes <<E\nrm x\nE", "cat <<E\nrm x\nE\nsh build.sh"},
		"ops": {"sh <<E\nterraform $A\nE", `sh -c "terraform $A"`},
	})
	expectLines(t, shellRules, Deny, "bash <(echo 'rm x')", `eval "$(echo 'rm x')"`)
	expectLines(t, twoRoles, Allow, "echo 'rm x'; sh build.sh", "sh build.sh | cat")
}

func TestALineWithTooManyWordsIsDenied(t *testing.T) {
	expectLines(t, twoRoles, Deny, "ls "+strings.Repeat("a ", maxWords))
	expectLines(t, twoRoles, Allow, "ls "+strings.Repeat("a ", maxWords-1))
}

func TestOtherNamesOfAKindOrASubcommandAndOtherLaunchersAreFound(t *testing.T) {
	const rules = `rules: [{allow: Bash}, {deny: Bash, shell: {command: ["kubectl delete namespace", "npm publish", "rm -rf"]}}]`
	expectLines(t, rules, Deny,
		"kubectl delete ns x", "kubectl delete namespaces x", "kubectl delete namespace/x", "kubectl delete pods,ns x", "npm pub",
		"npm exec -- rm -rf x", "docker exec c rm -rf /x", "docker compose run web sh -c 'rm -rf x'", "uv run rm -fr x")
	expectLines(t, rules, Allow, "kubectl delete pod x --namespace a", "kubectl get ns", "npm pack", "docker rm -rf c", "docker run --rm -t a")
}
