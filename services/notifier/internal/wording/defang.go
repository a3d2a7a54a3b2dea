// Package wording writes the text of notices for any platform, and of cards for Slack. In both, an
// agent's text is clearly separated from ours, and cannot contain a working link.
package wording

import (
	"regexp"
	"strings"

	"github.com/countersign/countersign/internal/visible"
)

var (
	// Mail readers and Slack turn a URL scheme, a host name or an IP address into a link.
	hostDot = regexp.MustCompile(`[.．｡]\pL|。[A-Za-z]`)
	address = regexp.MustCompile(`\d+(\.\d+){3}`)

	// likeAQuote matches characters that would appear to close the quotes round an agent's text.
	likeAQuote = regexp.MustCompile(`[“”„‟＂〝〞″ʺ˝]`)
)

// defang returns s as one line, with hidden characters escaped and links disabled.
func defang(s string) string {
	s = hostDot.ReplaceAllStringFunc(visible.Line(s), func(dot string) string {
		runes := []rune(dot)
		return "[" + string(runes[0]) + "]" + string(runes[1])
	})
	s = address.ReplaceAllStringFunc(s, strings.NewReplacer(".", "[.]").Replace)
	return likeAQuote.ReplaceAllString(strings.ReplaceAll(s, "://", "[:]//"), `\$0`)
}

// quote returns defang(s) in quotes that s cannot close.
func quote(s string) string {
	return `"` + defang(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s)) + `"`
}
