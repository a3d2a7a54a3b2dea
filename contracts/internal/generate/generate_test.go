package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

var published = map[string]string{"openapi.json": contracts.OpenAPI(), "asyncapi.json": contracts.AsyncAPI()}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, text string) (document object) {
	t.Helper()
	check(t, json.Unmarshal([]byte(text), &document))
	return document
}

// walk calls visit for every object in both published documents, with the path that leads to it.
func walk(t *testing.T, visit func(path string, node object)) {
	var descend func(string, any)
	descend = func(path string, node any) {
		switch node := node.(type) {
		case object:
			visit(path, node)
			for name, child := range node {
				descend(path+" "+name, child)
			}
		case []any:
			for i, child := range node {
				descend(fmt.Sprint(path, " ", i), child)
			}
		}
	}
	for name, text := range published {
		descend(name, parse(t, text))
	}
}

// The enums are generated from the constants, so this test also fails if a constant is missing from one.
func TestThePublishedDocumentsAreUpToDate(t *testing.T) {
	files, err := generate()
	check(t, err)
	for name, text := range published {
		if string(files[name]) != text {
			t.Errorf("%s is out of date; run make generate", name)
		}
	}
}

func TestAConstantThatIsMissingFromAnEnumTagIsAnError(t *testing.T) {
	src, err := readSource()
	check(t, err)
	src.constants = append(src.constants, constant{name: "Abstain", typeName: "Verdict", value: "abstain"})
	if _, err := newSchemas(src); err == nil || !strings.Contains(err.Error(), "the doc comment of Abstain") {
		t.Errorf("a constant without a comment gave the error %v", err)
	}
	src.docs["Abstain"] = "Abstain means that the person abstains."
	if _, err := newSchemas(src); err == nil || !strings.Contains(err.Error(), "update the enum tag") {
		t.Errorf("a constant that the server would refuse gave the error %v", err)
	}
}

func TestEverythingHasADescription(t *testing.T) {
	sentence := regexp.MustCompile(`(?s)^[A-Z]\S*( \S+){2,}.*\.$`)
	for what, pattern := range map[string]string{
		"field":     ` properties \S+$`,
		"schema":    ` components schemas \S+$`,
		"parameter": ` parameters \S+$`,
		"operation": `^\S+ (paths \S+|operations) \S+$`,
		"response":  ` responses \S+$`,
		"channel":   `^\S+ channels \S+$`,
		"message":   ` messages \S+$`,
	} {
		selector, found := regexp.MustCompile(pattern), 0
		walk(t, func(path string, node object) {
			if !selector.MatchString(path) {
				return
			}
			found++
			// The generator appends further paragraphs and sentences, which must not count.
			text, _ := node["description"].(string)
			text, _, _ = strings.Cut(text, "\n\n")
			generated := strings.HasPrefix(text, "The value is ") || strings.HasPrefix(text, "Each item is ")
			if generated || !sentence.MatchString(text) {
				t.Errorf("the %s at %s needs a description in full sentences, and has %q", what, path, text)
			}
		})
		if found == 0 {
			t.Errorf("the documents contain no %s", what)
		}
	}
}

func TestFieldsWithAClosedSetOfValuesAreEnums(t *testing.T) {
	closed := regexp.MustCompile(` properties (state|status|outcome|code|kind|verdict|trigger|priority|origin|verb|closed_reason)$`)
	secret := regexp.MustCompile(` (LoginLink|CodeInput|/v1/logins\S*|identity_log_\w+) .*code$`)
	walk(t, func(path string, node object) {
		if node["type"] == "string" && node["enum"] == nil && closed.MatchString(path) && !secret.MatchString(path) {
			t.Errorf("%s has no enum; give its Go field a values tag", path)
		}
	})
}
