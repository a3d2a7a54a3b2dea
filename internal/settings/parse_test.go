package settings

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

var variables = map[string]string{
	"PASSWORD": "hunter2", "TOKEN": "xoxb-hunter2", "SECRET": "whsec_c2VjcmV0", "EMPTY": "",
	"TWO": "2\n", "NO": "no", "MINUTE": "1m", "YAML": "x\"}\nonly: [${TOKEN}] # ",
}

func parse(text string) (*Settings, error) {
	lookUp := func(name string) (string, bool) {
		value, set := variables[name]
		return value, set
	}
	return Parse("c.yaml", []byte(text), lookUp, []string{"http", "only", "max-open-drafts"})
}

func mustParse(t *testing.T, text string) *Settings {
	t.Helper()
	s, err := parse(text)
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	// Line numbers are not part of the meaning of a file.
	s.file = ""
	for name, p := range s.Platforms {
		p.Line = 0
		s.Platforms[name] = p
	}
	return s
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func fullFile(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n") // Git may have checked the file out with CRLF.
}

// platform returns a file whose second line is the platform p.
func platform(keys string) string { return "platforms:\n  p: {" + keys + "}\n" }

func smtp(keys string) string { return platform("type: smtp, from: a@example.com, " + keys) }

func TestEveryKey(t *testing.T) {
	s := mustParse(t, fullFile(t))
	equal(t, s.Platforms, map[string]Platform{
		"local": {Type: Local, Role: "ops", Quorum: 1, SendTimeout: 30 * time.Second, BaselineGate: true},
		"mail": {
			Type: SMTP, Quorum: 2, SendTimeout: 90 * time.Second, SlotPerThread: true,
			AllowedChannels: []string{"*@example.com", "0123"}, BlockedChannels: []string{"ceo@example.com"},
			SMTP: SMTPServer{
				Host: "smtp.example.com", Port: 2525, TLS: StartTLS, From: "Équipe Desk <desk@example.com>",
				Username: "desk", Password: "hunter2", CAFile: "relay.pem",
			},
		},
		"slack": {
			Type: Slack, Role: "support", Quorum: 1, SendTimeout: 30 * time.Second, BaselineGate: true,
			Slack: SlackApp{Token: "xoxb-hunter2", APIURL: "http://127.0.0.1:9/api/"},
		},
		"crm": {
			Type: Webhook, Quorum: 1, SendTimeout: 30 * time.Second, BaselineGate: true,
			Webhook: WebhookEndpoint{URL: "https://crm.example.com/in", Secret: []byte("secret"), CAFile: "crm.pem"},
		},
		"bot": {Type: External, Quorum: 1, SendTimeout: 30 * time.Second, BaselineGate: true, AutoSendMinDelay: 10 * time.Minute},
	})
	equal(t, s.Internal, &Internal{Platform: "mail", Channel: "ops@example.com", Verified: true, Line: 27})
	equal(t, s.Baseline, &Baseline{URL: "https://crm.example.com/baseline", Token: "xoxb-hunter2", Timeout: 3 * time.Second})
	equal(t, s.Flags, []Flag{{"max-open-drafts", "500", 2}, {"only", "approval,gateway", 3}})
}

func TestDefaults(t *testing.T) {
	s := mustParse(t, `platforms:            # local always exists
  mail:  {type: smtp, host: smtp.example.com, port: 587, tls: starttls, from: desk@example.com}
  slack: {type: slack, token: "${TOKEN}", role: support}     # api_url for tests
  crm:   {type: webhook, url: "https://crm.example.com/in", secret: "${SECRET}"}
  bot:   {type: external, auto_send_min_delay: 10m}                    # a host claims and sends
  # on any: role, quorum
  #         slot (channel or thread)
internal:  {platform: slack, channel: C0OPS}            # other than Slack: add verified: true
baseline:  {url: "https://crm.example.com/baseline"}    # default: the recorded counterparties
`)
	equal(t, len(s.Platforms), 5)
	equal(t, s.Platforms["local"], Default().Platforms["local"])
	equal(t, s.Platforms["mail"].SendTimeout, 2*time.Minute)
	equal(t, s.Platforms["slack"].Slack.APIURL, "https://slack.com/api/")
	equal(t, s.Internal, &Internal{Platform: "slack", Channel: "C0OPS", Line: 8})
	equal(t, s.Baseline, &Baseline{URL: "https://crm.example.com/baseline", Timeout: 2 * time.Second})
}

func TestNothingSet(t *testing.T) {
	for _, text := range []string{
		"", "\n\n", "\ufeff", "# soon\n", "---\n", "{}", "platforms:\n", "platforms:\n  local:\n", "platforms: {local: {type: LOCAL}}",
	} {
		equal(t, mustParse(t, text), Default())
	}
}

func TestPortAndTLS(t *testing.T) {
	for keys, want := range map[string][]any{
		"":                         {587, StartTLS},
		"port: 465":                {465, ImplicitTLS},
		"port: 25":                 {25, StartTLS},
		"tls: tls":                 {465, ImplicitTLS},
		"tls: none":                {25, NoTLS},
		"port: 465, tls: starttls": {465, StartTLS},
	} {
		m := mustParse(t, smtp("host: h, "+keys)).Platforms["p"].SMTP
		equal(t, []any{m.Port, m.TLS}, want)
	}
}

func TestPlainTextOnLoopback(t *testing.T) {
	for _, host := range []string{"localhost", "127.0.0.2", "::1"} {
		equal(t, mustParse(t, smtp("tls: none, username: u, password: p, host: '"+host+"'")).Platforms["p"].SMTP.Host, host)
	}
	equal(t, mustParse(t, "baseline: {url: 'http://[::1]:80/', token: t}").Baseline.Token, "t")
	equal(t, mustParse(t, "baseline: {url: 'http://crm/'}").Baseline.URL, "http://crm/")
}

func TestEmptyListAllowsNone(t *testing.T) {
	equal(t, mustParse(t, platform("type: local, allowed_channels: []")).Platforms["p"].AllowedChannels, []string{})
}

func TestTextIsKept(t *testing.T) {
	for written, want := range map[string]string{
		"0123": "0123", "1e3": "1e3", "1.50": "1.50", "0x1F": "0x1F", "1_000": "1_000", "+15550100": "+15550100",
		"True": "True", ".inf": ".inf", "2026-01-02": "2026-01-02", "!!str 007": "007", `""`: "", "'it''s'": "it's",
		">-\n  a\n  b": "a b", "a$b $ $$ $TOKEN$": "a$b $ $$ $TOKEN$", "$${TOKEN}": "${TOKEN}",
		"${NO}-${MINUTE}": "no-1m", "${YAML}": variables["YAML"],
	} {
		equal(t, mustParse(t, "http: "+written).Flags, []Flag{{"http", want, 1}})
	}
}

func TestSpellings(t *testing.T) {
	for _, pair := range [][2]string{
		{platform(`type: SMTP, host: h, from: a@example.com, tls: StartTLS, port: "587"`), smtp("host: h")},
		{platform("type: local, baseline_gate: Off, slot: Thread"), platform("type: local, baseline_gate: false, slot: thread")},
		{platform("type: local, baseline_gate: YES, slot: channel"), platform("type: local")},
		{smtp(`host: h, username: "", password: ""`), smtp("host: h")},
		{
			platform(`type: local, quorum: "${TWO}", baseline_gate: "${NO}", send_timeout: "${MINUTE}", blocked_channels: ["${NO}"]`),
			platform("type: local, quorum: 2, baseline_gate: false, send_timeout: 60s, blocked_channels: [no]"),
		},
		{"max_open_drafts: 5", "max-open-drafts: 5"},
		{
			"platforms:\n  a: &a\n    type: local\n    role: &r x\n    quorum: 2\n  b: &b {type: external, quorum: 3}\n" +
				"  c:\n    role: y\n    <<: [*b, *a]\n  d:\n    <<: *b\n    role: *r\n  e: *a\n",
			"platforms:\n  a: {type: local, role: x, quorum: 2}\n  b: {type: external, quorum: 3}\n" +
				"  c: {type: external, role: y, quorum: 3}\n  d: {type: external, role: x, quorum: 3}\n  e: {type: local, role: x, quorum: 2}\n",
		},
	} {
		equal(t, mustParse(t, pair[0]), mustParse(t, pair[1]))
	}
}

func TestSavedForms(t *testing.T) {
	clean := fullFile(t)
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	_, body, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": windows, "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"markers": "---\n" + body + "...\n", "last marker": clean + "---\n# no more\n", "no last newline": strings.TrimSpace(clean),
		"trailing spaces": strings.ReplaceAll(clean, "\n", "  \n"), "trailing tabs": strings.ReplaceAll(clean, "\n", "\t\n"),
		"tab after colon": strings.ReplaceAll(clean, ": ", ":\t"), "blank lines": clean + "\n \n\t\n\t# end\n",
	} {
		t.Run(name, func(t *testing.T) { equal(t, mustParse(t, text), mustParse(t, clean)) })
	}
	equal(t, mustParse(t, "%YAML 1.2\n---\n---\nhttp: a\n").Flags, []Flag{{"http", "a", 4}})
}
