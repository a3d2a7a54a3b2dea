package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/toolrules"
)

// judgeSeries checks each line of a series under the starting rules, and counts the calls and the asks.
func judgeSeries(t *testing.T, series string) (calls, asks int) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	project := filepath.Join(home, "shop")
	file := rulesFile(filepath.Join(project, "agent's rules.yml"))
	if err := os.MkdirAll(filepath.Join(project, ".git"), 0o700); err != nil {
		t.Fatal(err)
	} else if err := writeStartingRules(string(file)); err != nil {
		t.Fatal(err)
	} else if err := writeStartingRules(string(file)); err == nil {
		t.Fatal("an existing file was replaced")
	}
	rules, err := file.read()
	if err != nil {
		t.Fatal(err)
	} else if warnings := rules.Warnings(); len(warnings) > 0 {
		t.Fatal(warnings)
	}
	for line := range strings.Lines(strings.ReplaceAll(series, "/P", project)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if fields[0] == "" || fields[0] == "#" {
			continue
		}
		arguments := []byte(fields[2])
		if fields[1] == "Bash" {
			arguments, _ = json.Marshal(map[string]string{"command": strings.ReplaceAll(fields[2], `\n`, "\n")})
		}
		verdict := rules.Judge(file.call(fields[1], arguments, project))
		if string(verdict.Ruling) != fields[0] {
			t.Errorf("%s got %s", line, verdict.Ruling)
		}
		calls++
		if verdict.Ruling == toolrules.Ask {
			asks++
		}
	}
	return calls, asks
}

func TestTheStartingRulesAskAboutAtMostOneCallInTen(t *testing.T) {
	series, err := os.ReadFile("testdata/coding.txt")
	if err != nil {
		t.Fatal(err)
	}
	calls, asks := judgeSeries(t, string(series))
	t.Logf("%d of %d calls need a person", asks, calls)
	if calls == 0 || asks*10 > calls {
		t.Error("that is too many")
	}
}

func TestTheStartingRulesGuardSecretsAndThemselves(t *testing.T) {
	judgeSeries(t, `
		deny Bash cat web/.env.production
		deny Bash git show HEAD:.env
		deny Bash cp ~/.ssh/config x
		deny Grep {"pattern":"KEY","glob":".env"}
		deny Read {"file_path":"/P/../.countersign/tokens/admin"}
		deny Write {"file_path":"/P/secrets/a.txt","content":""}
		ask Read {"file_path":"/P/tls/server.key"}
		ask Read {"file_path":"/etc/passwd"}
		ask Bash grep -r password /etc
		ask Bash git diff --no-index /etc/passwd README.md
		ask Bash git diff --output=.git/hooks/pre-commit
		ask Bash git commit -F /etc/passwd
		ask Bash find . -name '*.go' -delete
		ask Bash find . -exec rm {} +
		ask Bash rg --pre ./run x
		ask Bash sort -uo go.mod notes.txt
		ask Bash echo x > notes.txt
		ask Bash git checkout -b x --force
		ask Bash git reset --hard
		ask Bash git push -uf origin main
		ask Bash terraform apply
		ask Bash curl https://example.com
		ask Edit {"file_path":"/P/agent's rules.yml"}
		ask Write {"file_path":"/P/.claude/settings.local.json"}
		ask Write {"file_path":"/P/.git/hooks/pre-commit"}
		ask Write {"file_path":"/P/../.bashrc"}
		ask Bash grep -r KEY --include=".env*" .
		ask Bash rg --hidden -g ".env*" KEY
		deny Read {"file_path":"/P/.env.test"}
		ask Read {"file_path":"/P/prod.env"}
		ask Read {"file_path":"/P/src/secrets/manager.go"}
		ask Bash go build -o .git/hooks/pre-commit
		ask Bash go build -o "agent's rules.yml"
		ask Bash npx prettier --write .github/workflows/a.yml
		ask Bash git grep -Ovim x
		allow Bash rg -n "/api/users" src && grep -rn obj.key src | sort | uniq -c
		allow Bash git commit -m secrets
		ask mcp__shop__refund {}`)
}
