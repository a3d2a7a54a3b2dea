package systemtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/services"
)

const module = "github.com/countersign/countersign/"

// goList returns a list of words for each package of the module, by its path within it.
func goList(t *testing.T, words string) map[string][]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} "+words, "./...")
	cmd.Dir = "../.."
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		fields := strings.Fields(line)
		packages[fields[0]] = fields[1:]
	}
	return packages
}

func TestImportsKeepThePartsApart(t *testing.T) {
	t.Parallel()
	const (
		everyDep  = `{{join .Deps " "}}`
		direct    = `{{join .Imports " "}}`
		withTests = `{{join .Deps " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`
	)
	type rule struct{ packages, among, forbidden, why string }
	anyOf := func(names []string) string { return `^\./services/(` + strings.Join(names, "|") + `)` }
	rules := []rule{
		{`^\./services/internal/`, everyDep, anyOf(services.Names()), "what services share knows none of them"},
		{`^\./services/\w+/internal/rules$`, everyDep, `nats|^net(/http)?$|/(clock|ledger|service|command)$`, "rules meet no NATS, network or clock"},
		{`^\./services/\w+/internal/rules$|^\./services/internal/(record|work|text)$`, direct, `^(os|io|sync|context|log)|rand`, "rules do no I/O and draw no random number"},
		{`^\./pkg/client$`, withTests, `nats-server|huma|logrus|prometheus|opentelemetry|^\./(services|internal|pkg/embedded)`, "users of the client do not download the server"},
		{`^\./cmd/countersign$`, everyDep, `/grpc`, "traces go over HTTP, and gRPC would add megabytes"},
		{`^\./pkg/embedded$`, everyDep, `otel/sdk`, "the SDK reads the environment, which is for serve to do"},
		{`^\./contracts$`, withTests, `^[a-z]+\.[a-z]+/`, "the contract needs the standard library alone"},
	}
	for i, name := range services.Names() {
		others := slices.Delete(services.Names(), i, i+1)
		rules = append(rules, rule{`^\./services/` + name, everyDep, anyOf(others) + `|nats-server`, "services meet through NATS alone"})
	}
	lists := map[string]map[string][]string{everyDep: goList(t, everyDep), direct: goList(t, direct), withTests: goList(t, withTests)}
	for _, rule := range rules {
		checked := 0
		for name, imports := range lists[rule.among] {
			if !regexp.MustCompile(rule.packages).MatchString(name) {
				continue
			}
			checked++
			if i := slices.IndexFunc(imports, regexp.MustCompile(rule.forbidden).MatchString); i >= 0 {
				t.Errorf("%s imports %s, but %s", name, imports[i], rule.why)
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}

// The rules import time for its types and ulid to parse ids, so checking the imports is not enough.
func TestRulesReadNoClock(t *testing.T) {
	t.Parallel()
	forbidden := regexp.MustCompile(`^time\.(Now|Since|Until|After|AfterFunc|Sleep|Tick|New\w+)$|^ulid\.(Make|Now|New|MustNew\w*)$`)
	files, _ := filepath.Glob("../*/internal/rules/*.go")
	shared, _ := filepath.Glob("../internal/record/*.go")
	if len(files) == 0 || len(shared) == 0 {
		t.Fatal("the rules were not found")
	}
	for _, name := range append(files, shared...) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if pkg, ok := selector.X.(*ast.Ident); ok && forbidden.MatchString(pkg.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s", name, pkg.Name, selector.Sel.Name)
				}
			}
		}
	}
}
