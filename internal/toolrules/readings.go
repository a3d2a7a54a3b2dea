package toolrules

import (
	"net/mail"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// readings are the texts for which a tool may take one value. A deny or ask rule applies if it matches
// any of them.
type readings struct {
	folded []string // Each has been passed through foldText. The value itself comes first.

	// places and hosts are set if the value is a URL, or a list of them. They are folded too.
	places []place
	hosts  []string

	// unclearHost is true if the value is a URL whose host different programs may read differently.
	unclearHost bool
}

// place is a URL in a normal form. The scheme is empty if the URL has none.
type place struct{ scheme, rest string }

func (v *scalar) readings() *readings {
	if v.read != nil {
		return v.read
	}
	r := &readings{folded: []string{v.folded}}
	v.read = r
	r.add(strings.TrimSpace(v.text))
	items := listItems(v.text)
	for _, item := range items {
		r.add(item)
		r.addURL(item)
	}
	if len(items) != 1 {
		r.addURL(strings.TrimSpace(v.text))
	}
	if strings.Contains(v.text, "@") {
		r.addAddresses(v.text)
	}
	return r
}

func (r *readings) add(texts ...string) {
	for _, text := range texts {
		if folded := foldText(text); folded != r.folded[0] && folded != r.folded[len(r.folded)-1] {
			r.folded = append(r.folded, folded)
		}
	}
}

// listItems returns the items of a list such as "a, b" or "['a', 'b']". It returns none if an item has a
// space in it, because the text is then probably prose.
func listItems(text string) []string {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	for i, item := range items {
		items[i] = strings.Trim(item, " \t\r\n[]'\"")
		if strings.ContainsFunc(items[i], unicode.IsSpace) {
			return nil
		}
	}
	return items
}

// addAddresses adds the mail addresses that the standard parser finds in text, and those that a program
// would find which just splits the text. Each is also added without a final dot and without a +tag.
func (r *readings) addAddresses(text string) {
	found := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;<>()[]":?`, r) })
	parsed, _ := mail.ParseAddressList(text) // The pieces cover a list that is not valid.
	for _, a := range parsed {
		found = append(found, a.Address)
	}
	for _, address := range found {
		address = strings.Trim(norm.NFKC.String(address), "'.")
		if at := strings.LastIndex(address, "@"); at > 0 {
			mailbox, _, _ := strings.Cut(address[:at], "+")
			r.add(address, mailbox+address[at:])
		}
	}
}

var (
	// webAddress matches the start of a URL, which browsers also accept with any number of slashes, or of
	// an address without a scheme.
	webAddress = regexp.MustCompile(`^(?:(?i:(https?|wss?|ftp)):[/\\]*|([A-Za-z][\w+.-]*)://|//|[^\s/\\?#]+\.[^\s/\\?#]+(?:[/?#]|$))`)

	// plainHost matches a host name that every program reads in the same way. Its last label is not a
	// number, because 0x7f.1 and 2130706433 are also spellings of IP addresses.
	plainHost = regexp.MustCompile(`^(?:[a-z0-9_-]+\.)*[a-z][a-z0-9_-]*$`)

	ignoredInURL = strings.NewReplacer("\t", "", "\r", "", "\n", "")
)

// addURL adds the places to which a URL may lead. Programs disagree about whether a backslash ends the
// host, so both readings are added.
func (r *readings) addURL(text string) {
	text = ignoredInURL.Replace(text)
	start := webAddress.FindStringSubmatch(text)
	if start == nil {
		return
	}
	scheme, rest := start[1]+start[2], strings.TrimPrefix(text, "//")
	if scheme != "" {
		rest = text[len(start[0]):]
	}
	for _, rest := range slices.Compact([]string{strings.ReplaceAll(rest, `\`, "/"), strings.ReplaceAll(rest, `\`, "%5C")}) {
		plain := false
		if u, err := url.Parse("//" + rest); err == nil {
			plain = r.addPlaces(foldText(scheme), u)
		}
		r.unclearHost = r.unclearHost || !plain && scheme != ""
	}
}

// addPlaces adds a URL with and without its port, its path, its final slash and its query. It reports
// whether every program reads the host in the same way.
func (r *readings) addPlaces(scheme string, u *url.URL) (plain bool) {
	host := strings.TrimRight(strings.ToLower(u.Hostname()), ".")
	ip, err := netip.ParseAddr(host)
	if err == nil {
		host = ip.Unmap().String()
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	clean := path.Clean("/" + u.Path)
	trimmed := strings.TrimSuffix(clean, "/")
	rests := []string{trimmed, trimmed + "/", strings.TrimSuffix(clean+"?"+u.RawQuery, "?")}
	for _, host := range slices.Compact([]string{host, strings.TrimSuffix(host+":"+strings.TrimLeft(u.Port(), "0"), ":")}) {
		for _, rest := range rests {
			r.places = append(r.places, place{scheme, foldText(host + rest)})
		}
		if scheme != "" {
			r.hosts = append(r.hosts, foldText(host))
		}
	}
	return err == nil || host == "" || plainHost.MatchString(host)
}

// placeTest returns the test for a deny or ask rule's pattern about a URL, a host or an IP address. It
// returns nil for any other pattern.
func placeTest(pattern string) func(*readings) fit {
	if !namesPlace(pattern) {
		return nil
	}
	scheme, rest, hasScheme := strings.Cut(pattern, "://")
	if !hasScheme {
		scheme, rest = "*", pattern
	}
	schemes, g := looseGlob(scheme), looseGlob(rest)
	// A pattern for one site probably means it over both HTTP and HTTPS, and http://* certainly does not.
	oneSite := strings.Trim(strings.SplitN(rest, "/", 2)[0], "*") != ""
	return func(r *readings) fit {
		f := best(r.places, func(p place) fit {
			switch {
			case !g.matches(p.rest), p.scheme == "" && (!oneSite || !hasScheme):
				return noFit
			case p.scheme == "" || schemes.matches(p.scheme):
				return sureFit
			}
			return min(sureIf(oneSite), possibleFit)
		})
		return max(f, sureIf(!hasScheme && slices.ContainsFunc(r.hosts, g.matches)), min(sureIf(r.unclearHost && oneSite), possibleFit))
	}
}

// truth returns how well a value fits a boolean, for a tool that converts other values to booleans. Such
// tools disagree about most strings. Some take even "false" for true, because it is not empty.
func (v *scalar) truth(wanted bool) fit {
	text := strings.ToLower(strings.TrimSpace(v.text))
	isFalse := slices.Contains([]string{"false", "f", "no", "n", "off", ""}, text) || v.isNumber && v.number.Sign() == 0
	isTrue := slices.Contains([]string{"true", "t", "yes", "y", "on"}, text) || v.isNumber && v.number.Sign() != 0
	switch {
	case wanted && isTrue, !wanted && isFalse:
		return sureFit
	case !v.isString, wanted && v.text == "", !wanted && text == "true":
		return noFit
	}
	return possibleFit
}
