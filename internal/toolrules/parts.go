package toolrules

import (
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// This file keeps a * in an allow rule within one part of a value that has parts, such as a URL's host.

var (
	urlPattern     = regexp.MustCompile(`^([\w*+.-]+)://([^/?#]*)([^?#]*)(.*)$`)
	addressPattern = regexp.MustCompile(`^[^@\s/:,]+@[\pL\pN_*.-]+$`)

	// hostPattern matches a pattern for host names, with or without a path. A pattern such as *.tar.gz has
	// the same form, so it is not taken for one in an argument whose name matches fileArgument.
	hostPattern  = regexp.MustCompile(`^(?:\*[\w-]*|[\w-]+\.[\w*-]*\*[\w*-]*)(?:\.[\w-]+){2,}(?:[:/].*)?$`)
	fileArgument = regexp.MustCompile(`(?i)^$|file|glob|pattern|include|key`)
)

// dottedName matches a pattern that may be about a host or an IPv4 address, with or without a port and a path.
var dottedName = regexp.MustCompile(`^(?:[\w*-]+(?:\.[\w*-]+)+|(?i:localhost))(?:[:/].*)?$`)

// namesPlace reports whether a pattern may be about a URL or a host.
func namesPlace(pattern string) bool {
	return strings.Contains(pattern, "://") || dottedName.MatchString(pattern)
}

// partsTest returns a test that a text must pass in addition to matching the pattern as a whole.
func partsTest(pattern, argument string) func(string) bool {
	switch {
	case urlPattern.MatchString(pattern):
		return urlTest(pattern)
	case addressPattern.MatchString(pattern):
		return addressTest(pattern)
	case hostPattern.MatchString(pattern) && !fileArgument.MatchString(argument):
		test := urlTest("https://" + pattern)
		return func(text string) bool {
			return test("https://" + strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://"))
		}
	case strings.Contains(pattern, " "):
		return func(string) bool { return true }
	}
	g := looseGlob(pattern)
	return func(text string) bool { // A tool may take the text for a list, so each item must match.
		items := listItems(text)
		return len(items) < 2 || strings.Contains(pattern, ",") || !slices.ContainsFunc(items, func(s string) bool { return !g.matches(foldText(s)) })
	}
}

// urlTest matches the scheme, the host and the path of a URL separately. A * at the end of the pattern
// also covers the parts that follow it, but it cannot make a host name longer.
func urlTest(pattern string) func(string) bool {
	parts := urlPattern.FindStringSubmatch(pattern)
	scheme, host, path, query := wildcard(parts[1], `[a-z0-9+.-]*`), parts[2], parts[3], parts[4]
	rest, port := wildcard(path, `[^?#]*`), ""
	name, open := strings.CutSuffix(host, "*")
	switch {
	case query != "":
		rest += wildcard(query, `[^#]*`)
	case strings.HasSuffix(path, "*"):
		rest += ".*"
	case path == "" && open:
		rest = `(?:[/?#].*)?`
	}
	if open && !strings.Contains(name, ":") {
		port = `(?::\d+)?`
		if name != "" && !strings.HasSuffix(name, ".") && !strings.HasSuffix(name, "-") {
			host = name
		}
	}
	form := compileAnchored(true, scheme+"://("+wildcard(host, `[\w.-]*`)+port+")"+rest)
	return func(text string) bool {
		found := form.FindStringSubmatch(text)
		u, err := url.Parse(text)
		if found == nil || err != nil || strings.ContainsAny(text, ` \`) || anotherURL.MatchString(text) {
			return false
		}
		return found[1] == u.Host || u.User != nil && found[1] == u.User.String()+"@"+u.Host
	}
}

// anotherURL matches the start of the second item in a list of URLs.
var anotherURL = regexp.MustCompile(`,[\w+.-]*:?//`)

// addressTest requires a list of bare mail addresses, each of which matches. In a mailbox's name, % and !
// can route a message to another host.
func addressTest(pattern string) func(string) bool {
	mailbox, domain, _ := strings.Cut(pattern, "@")
	form := compileAnchored(true, wildcard(mailbox, `[\pL\pN_.+'=-]*`)+"@"+wildcard(domain, `[\pL\pN_.-]*`))
	return func(text string) bool {
		for item := range strings.SplitSeq(text, ",") {
			item = strings.Trim(item, " ")
			if parsed, err := mail.ParseAddress(item); err != nil || parsed.Address != item || !form.MatchString(item) {
				return false
			}
		}
		return true
	}
}
