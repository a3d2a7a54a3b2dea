package toolrules

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/internal/visible"
)

// maxTitle is the API's limit on the characters of a title.
const maxTitle = 200

var placeholder = regexp.MustCompile(`\{\s*([^{}\s]+)\s*\}`)

// template is the title of an action. It has one more piece of text than it has arguments.
type template struct{ texts, arguments []string }

func parseTemplate(title string, s *schema) (template, error) {
	t := template{texts: placeholder.Split(title, -1)}
	if utf8.RuneCountInString(title) > maxTitle {
		return t, errors.New("the title is too long; use up to 200 characters")
	}
	if strings.ContainsAny(strings.Join(t.texts, ""), "{}\n") {
		return t, errors.New("the title has a line break or a stray brace; write one line, with each argument as {name}")
	}
	for _, match := range placeholder.FindAllStringSubmatch(title, -1) {
		if s.forbids(match[1]) {
			return t, fmt.Errorf("the schema has no property for {%s}; correct the name, or add the property", match[1])
		}
		t.arguments = append(t.arguments, match[1])
	}
	return t, nil
}

// render returns the title for the given arguments. The caller wrote the values, so each is escaped
// to stay on one line. Long values are shortened, so that they cannot push the rest of the title out.
func (t template) render(arguments map[string]any) (title string) {
	for limit := maxTitle; limit > 0; limit = limit * 3 / 4 {
		title = t.texts[0]
		for i, name := range t.arguments {
			title += display(member(arguments, name), limit) + t.texts[i+1]
		}
		if utf8.RuneCountInString(title) <= maxTitle {
			return title
		}
	}
	return truncate(title, maxTitle-1)
}

// member returns the argument with this exact name, in which a dot selects a member of an object.
// It returns nil if there is none.
func member(arguments map[string]any, name string) any {
	first, rest, nested := strings.Cut(name, ".")
	if inner, ok := arguments[first].(map[string]any); nested && ok {
		return member(inner, rest)
	}
	return arguments[name]
}

func display(value any, limit int) string {
	var text string
	switch value := value.(type) {
	case nil:
		return "(none)"
	case json.Number:
		return withoutExponent(value) // A number is never shortened, because that would change it.
	case string:
		text = value
	default:
		encoded, _ := json.Marshal(value) // The value was decoded from JSON.
		text = string(Canonical(encoded))
	}
	if strings.TrimSpace(text) == "" {
		text = `""`
	}
	return truncate(visible.Line(truncate(text, limit)), limit)
}

// withoutExponent writes 5e3 as 5000, so that nobody reads it as 5. The number's size has been checked.
func withoutExponent(n json.Number) string {
	if !strings.ContainsAny(string(n), "eE") {
		return string(n)
	}
	r, _ := new(big.Rat).SetString(string(n))
	places, _ := r.FloatPrec()
	return r.FloatString(places)
}
