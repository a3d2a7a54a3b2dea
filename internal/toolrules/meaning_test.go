package toolrules

import (
	"encoding/json"
	"strings"
	"testing"
)

// expectValues checks calls of the tool t, whose argument has each of the given texts in turn.
func expectValues(t *testing.T, file, argument string, texts map[Ruling][]string) {
	t.Helper()
	for want, values := range texts {
		for _, value := range values {
			expect(t, parse(t, file), want, "t "+with(argument, value))
		}
	}
}

func TestAWildcardStaysWithinOneMailAddress(t *testing.T) {
	expectValues(t, `rules: [{allow: t, args: {to: "*@example.com"}}]`, "to", map[Ruling][]string{
		Allow: {"a@example.com", "first.last+tag@example.com", "o'neil@example.com", "a@example.com, b@example.com"},
		Ask: {
			"x@other.invalid, a@example.com", "x@other.invalid,a@example.com", "x@other.invalid a@example.com", "x@other.invalid?cc=a@example.com",
			"x@other.invalid@example.com", `"x@other.invalid"@example.com`, "x%other.invalid@example.com", "other.invalid!x@example.com",
			"root, a@example.com", "@example.com", "group:a@example.com", `["x@other.invalid"]@example.com`,
		},
	})
	expectValues(t, `rules: [{allow: t, args: {to: "ops@*.example.com"}}]`, "to", map[Ruling][]string{
		Allow: {"ops@eu.example.com"}, Ask: {"ops@other.invalid, x@eu.example.com", "ops@other.invalid#.example.com"},
	})
	expectValues(t, `rules: [{allow: t}, {deny: t, args: {to: [boss@example.com, "*@other.invalid"]}}]`, "to", map[Ruling][]string{
		Allow: {"a@example.com", "a@example.com, notboss@example.com", "a@other.invalid.example.com"},
		Deny: {
			"x@other.invalid, a@example.com", "a@example.com;Boss@Example.com", "The Boss <boss@example.com>", `"boss"@example.com`,
			"boss+urgent@example.com", "x@other.invalid.", "x@other.invalid (work)", "mailto:boss@example.com?subject=a", "a@example.com\nx@other.invalid",
			"x@ｏther.invalid",
		},
	})
}

func TestAWildcardStaysWithinOnePartOfAURL(t *testing.T) {
	const patterns = `["https://*.example.com/*", "https://files.invalid/*/public", "http://localhost:*", "https://docs.invalid*", "*.hosts.invalid"]`
	expectValues(t, `rules: [{allow: t, args: {url: `+patterns+`}}]`, "url", map[Ruling][]string{
		Allow: {
			"https://a.example.com/", "https://a.b.example.com/c/d?e=1,2#f", "https://files.invalid/a/b/public", "http://localhost:8080/a",
			"https://docs.invalid", "https://docs.invalid:8443/a", "a.hosts.invalid", "https://a.hosts.invalid",
		},
		Ask: {
			"https://other.invalid?.example.com/", "https://other.invalid#.example.com/", "https://other.invalid/.example.com/",
			`https://other.invalid\.example.com/`, "https://other.invalid:1@a.example.com/", "https://a.example.com/ https://other.invalid",
			"https://a.example.com/,https://other.invalid", "https://files.invalid/secret?/public", "https://files.invalid/secret#/public",
			"http://localhost:1@other.invalid/", "http://localhost:x.other.invalid", "https://docs.invalid.other.invalid/", "https://docs.invalid@other.invalid",
			"other.invalid/a.hosts.invalid", "https://other.invalid?.hosts.invalid", "other.invalid,a.hosts.invalid",
		},
	})
	expectValues(t, `rules: [{allow: t, args: {url: "https://*"}}]`, "url", map[Ruling][]string{Allow: {"https://a.invalid:8443/b?c"}})
	expectValues(t, `rules: [{allow: t, args: {file: "*.test.ts"}}]`, "file", map[Ruling][]string{Allow: {"src/a.test.ts"}})

	const denied = `["https://other.invalid/*", "https://example.com/admin/*", "*.hosts.invalid", "http://127.0.0.1/*", "ftp://*"]`
	expectValues(t, `rules: [{allow: t}, {deny: t, args: {url: `+denied+`}}]`, "url", map[Ruling][]string{
		Allow: {"https://example.com/", "https://example.com/?from=other.invalid", "https://other.invalid.example.com/", "notes.txt", "1.5"},
		Ask:   {"http://other.invalid/", "http://2130706433/", "http://0x7f.1/", "https://ｏther.invalid/", "https://other%2einvalid/"},
		Deny: {
			"https://other.invalid", "https://OTHER.invalid.:443/a", "https://example.com@other.invalid/", "https://other.invalid?a", "other.invalid/a",
			`https:\\other.invalid\a`, "https://oth\ter.invalid/", "https://example.com//a/../%61dmin/b", "https://a.hosts.invalid:8443/b",
			"http://[::ffff:127.0.0.1]:80/", "https://example.com/,https://other.invalid/",
		},
	})
	expectValues(t, `rules: [{allow: t}, {deny: t, args: {url: "http://*"}}]`, "url", map[Ruling][]string{Allow: {"https://example.com/", "a.txt"}})
}

func TestAValueCountsAsWhatAServerMayTurnItInto(t *testing.T) {
	twice, _ := json.Marshal(`["prod"]`)
	expectValues(t, `rules: [{allow: t}, {ask: t, args: {targets: prod}}]`, "targets", map[Ruling][]string{
		Allow: {"dev", `["dev"]`, "[not JSON", "we ship to dev, prod comes later"},
		Ask:   {`["prod"]`, ` [ "dev", ["pr\u006fd"] ]`, `{"a":"prod"}`, `"prod"`, string(twice), "dev,prod", "['dev', 'prod']", `{"a":"prod","a":"dev"}`},
	})
	expectValues(t, `rules: [{allow: t}, {deny: t, args: {options.force: true}}]`, "options", map[Ruling][]string{
		Allow: {`{"force":false}`, "{}"}, Ask: {`{"force":true,"force":false}`}, Deny: {`{"force":true}`, `[{"force":"yes"}]`},
	})
	expectValues(t, `rules: [{allow: t, args: {name: "*-dev*"}}]`, "name", map[Ruling][]string{
		Allow: {"a-dev", "a-dev,b-dev"}, Ask: {`["prod db","a-dev"]`, "prod,a-dev"},
	})
	expectValues(t, `rules: [{allow: t, args: {text: "*"}}]`, "text", map[Ruling][]string{Allow: {"{}", `{"a":1,"a":2}`, "[null]"}})

	rules := parse(t, `rules: [{allow: t}, {deny: t, args: {force: true}}, {deny: t, args: {dry_run: false}}, {deny: t, args: {level: [1, 16]}}]`)
	for want, calls := range map[Ruling]string{
		Allow: `force:false force:0 force:"" force:null dry_run:true dry_run:"true" dry_run:1 level:2 level:false level:"one"`,
		Ask:   `force:"false" force:"please" dry_run:"yes"`,
		Deny:  `force:1 force:-0.5 force:"1" force:"True" force:"on" dry_run:0 dry_run:"" dry_run:"no" level:true level:"+1" level:"0x10" level:"1_6" level:"[1]"`,
	} {
		for member := range strings.FieldsSeq(calls) {
			expect(t, rules, want, `t {"`+strings.Replace(member, ":", `":`, 1)+"}")
		}
	}
	expect(t, parse(t, "rules: [{allow: t}, {deny: t, args: {name: caf\u00e9}}]"), Deny, "t "+with("name", "CAFE\u0301"))
	expect(t, parse(t, shellRules), Deny, "Bash "+with("command", `["git","push","--force"]`), "Bash "+with("command", `["sh","-c","rm x"]`))
}

func TestADoubtfulCallIsNotAllowedByAnAllowance(t *testing.T) {
	rules := parse(t, "actions: {t: {}}\nrules: [{allow: t, up_to: {count: 9, per: 1h}}, {deny: t, args: {force: true}}]")
	for arguments, limits := range map[string]int{`{"force":false}`: 1, `{"force":"please"}`: 0} {
		if a, problem := rules.Assess("t", []byte(arguments), "content"); problem != nil || a.Ruling != Ask || len(a.Limits) != limits {
			t.Errorf("%s: got %+v, %v", arguments, a, problem)
		}
	}
}
