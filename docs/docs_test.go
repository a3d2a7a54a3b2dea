// Package docs_test keeps the manual true to the code.
package docs_test

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func matches(t *testing.T, pattern, text string) [][]string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(found) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}

func TestEachGuaranteeNamesATestThatExists(t *testing.T) {
	var source strings.Builder
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "node_modules" {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, "_test.go") {
			source.WriteString(read(t, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, cited := range matches(t, "`(Test\\w+)`", read(t, "guarantees.md")) {
		if !strings.Contains(source.String(), "\nfunc "+cited[1]+"(") {
			t.Errorf("there is no %s", cited[1])
		}
	}
}

func TestTheAPIPageListsEveryOperation(t *testing.T) {
	page := read(t, "api.md")
	for _, op := range contracts.Operations() {
		if row := "| `" + op.Verb + "` | `" + op.Method + " " + op.Path + "` |"; !strings.Contains(page, row) {
			t.Errorf("api.md lacks %s", row)
		}
	}
}

func TestTheExampleConfigurationsHaveNoMistake(t *testing.T) {
	examples := matches(t, "(?s)```yaml\n(.*?)```", read(t, "platforms.md"))
	platforms, _, _ := strings.Cut(examples[0][1], "\ninternal:") // the later ones build on these
	anySecret := func(string) (string, bool) { return "c2VjcmV0", true }
	for i, example := range examples {
		file := example[1]
		if i > 0 {
			file = platforms + "\n" + file
		}
		if _, err := settings.Parse("example", []byte(file), anySecret, []string{"max-open-drafts"}); err != nil {
			t.Errorf("%v\n%s", err, file)
		}
	}
}

func TestTheExampleOfNotificationsHasNoMistake(t *testing.T) {
	file := matches(t, "(?s)```yaml\n(.*?)```", read(t, "notifications.md"))[0][1]
	secret := func(name string) (string, bool) {
		return cmp.Or(map[string]string{"SLACK_APP_TOKEN": "xapp-1"}[name], "c2VjcmV0"), true
	}
	if _, err := settings.Parse("example", []byte(file), secret, []string{"public-url"}); err != nil {
		t.Error(err)
	}
}

func TestTheRefundRulesAreThoseOfTheExample(t *testing.T) {
	example := read(t, "../examples/payments/rules.yaml")
	for _, page := range []string{"../README.md", "actions.md"} {
		if shown := matches(t, "(?s)```yaml\n(.*?)```", read(t, page))[0][1]; !strings.Contains(example, shown) {
			t.Errorf("the example's file lacks what %s shows:\n%s", page, shown)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	punctuation := regexp.MustCompile(`[^a-z0-9 _-]`)
	for _, page := range append(pages, "../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^:)#]*)#?([^:)]*)\)`).FindAllStringSubmatch(read(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			found := link[2] == ""
			if !found {
				for _, heading := range matches(t, `(?m)^#+ (.*)$`, strings.ToLower(read(t, target))) {
					found = found || strings.ReplaceAll(punctuation.ReplaceAllString(heading[1], ""), " ", "-") == link[2]
				}
			}
			if !found {
				t.Errorf("%s: %s has no heading #%s", page, target, link[2])
			}
		}
	}
}
