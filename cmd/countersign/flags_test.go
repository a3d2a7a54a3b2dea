package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf16"
)

const day = 24 * time.Hour

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1ms": time.Millisecond, "90s": 90 * time.Second, "15m": 15 * time.Minute, "1.5h": 90 * time.Minute,
		"1h30m": 90 * time.Minute, "1h 30m": 90 * time.Minute, " 15 m ": 15 * time.Minute, "2H": 2 * time.Hour,
		"7d": 7 * day, "7D": 7 * day, "1d12h": 36 * time.Hour, "0d5m": 5 * time.Minute, "365d": 365 * day,
	} {
		var got millis
		if err := got.Set(text); err != nil || int64(got) != want.Milliseconds() {
			t.Errorf("%q: got %d ms, %v; want %s", text, got, err, want)
		}
	}
}

func TestWhatIsNotADurationIsRefused(t *testing.T) {
	for _, text := range []string{
		"", "15", "0", "0s", "0d", "999us", "-5m", "-1d", "d", "1.5d", "1,5h", "1h1d", "1d5", "1w", "15min", "1:30",
		"99999999999h", "9999d2562047h", "1d-12h", "1 30m",
	} {
		got := millis(7)
		if err := got.Set(text); err == nil || !strings.Contains(err.Error(), "such as 90s") || got != 7 {
			t.Errorf("%q: got %d ms, %v", text, got, err)
		}
	}
}

func TestADurationIsTheSumOfItsParts(t *testing.T) {
	units := []struct {
		name string
		ms   int64
	}{{"d", 86_400_000}, {"h", 3_600_000}, {"m", 60_000}, {"s", 1000}, {"ms", 1}}
	random := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		text, want := "", int64(0)
		for i, unit := range units {
			if random.IntN(2) == 0 || (i == len(units)-1 && text == "") {
				n := 1 + random.Int64N(400)
				text += fmt.Sprint(n, unit.name, strings.Repeat(" ", random.IntN(2)))
				want += n * unit.ms
			}
		}
		var got, again millis
		if err := errors.Join(got.Set(text), again.Set(got.String())); err != nil || int64(got) != want || again != got {
			t.Fatalf("%q: got %d, and %d from its own spelling, %v; want %d", text, got, again, err, want)
		}
	}
}

func TestARetentionWindowIsNotMistakenForMinutes(t *testing.T) {
	for text, want := range map[string]time.Duration{"90d": 90 * day, "180s": 3 * time.Minute, "1h30m": 90 * time.Minute, "5ms": 5 * time.Millisecond} {
		var got windowFlag
		if err := got.Set(text); err != nil || got.duration() != want {
			t.Errorf("%q: got %s, %v; want %s", text, got.duration(), err, want)
		}
	}
	for _, text := range []string{"3m", "6M", " 18 m ", "3mo", "1y", "90", "90 days", "0", ""} {
		var got windowFlag
		if err := got.Set(text); err == nil || !strings.Contains(err.Error(), "such as 90d") || got.millis != 0 {
			t.Errorf("%q: got %s, %v", text, got.duration(), err)
		}
	}
	off := windowFlag{millis: 7, allowZero: true}
	if err := off.Set("0"); err != nil || off.millis != 0 {
		t.Errorf("0: got %s, %v", off.duration(), err)
	}
}

func TestEscalationsKeepTheirOrder(t *testing.T) {
	var got escalations
	if err := errors.Join(got.Set("manager:1h"), got.Set("director"), got.Set("board:2d")); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"manager:", "manager:60", "1h:manager", "a:1h,b:2h"} {
		if got.Set(text) == nil {
			t.Errorf("%q was taken", text)
		}
	}
	want := escalations{{Role: "manager", TimeoutMS: 3_600_000}, {Role: "director"}, {Role: "board", TimeoutMS: 172_800_000}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// parseJSON sets a JSON flag to argument. The flag's standard input returns one byte at a time.
func parseJSON(argument string, stdin []byte) (string, error) {
	var value json.RawMessage
	err := jsonFlag{&value, iotest.OneByteReader(bytes.NewReader(stdin))}.Set(argument)
	return string(value), err
}

func writeTempFile(t *testing.T, data []byte) (argument string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my refund.json")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return "@" + path
}

func inUTF16(order binary.AppendByteOrder, text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

// encodings returns text in each of the encodings in which editors and shells save files.
func encodings(text string) map[string][]byte {
	windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	return map[string][]byte{
		"UTF-8":            []byte(text),
		"UTF-8, CRLF":      []byte(strings.TrimPrefix(windows, "\ufeff")),
		"UTF-8, BOM, CRLF": []byte(windows),
		"UTF-16LE, CRLF":   inUTF16(binary.LittleEndian, windows),
		"UTF-16BE":         inUTF16(binary.BigEndian, "\ufeff"+text),
	}
}

func TestJSONKeepsItsOrderAndItsNumbers(t *testing.T) {
	for text, want := range map[string]string{
		`{ "z": 1.10, "a": 12345678901234567890123 }`: `{"z":1.10,"a":12345678901234567890123}`,
		`"\u00e9 <b> @home"`:                          `"é <b> @home"`,
		"7":                                           "7",
		"[ ]\n":                                       "[]",
	} {
		if got, err := parseJSON(text, nil); err != nil || got != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
		if got, err := parseJSON("@-", []byte(text)); err != nil || got != want {
			t.Errorf("%s on standard input: got %s, %v", text, got, err)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const want = `{"to":"Zoë 🚀","note":"a\r\nb"}`
	for name, data := range encodings("{\n\t\"to\": \"Zoë 🚀\",\n\t\"note\": \"a\\r\\nb\"\n}\n") {
		if got, err := parseJSON(writeTempFile(t, data), nil); err != nil || got != want {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestAnyTextSurvivesAnyEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		want := make([]string, random.IntN(5))
		for i := range want {
			for range random.IntN(20) {
				want[i] += string(random.Int32N(2 << random.IntN(17)))
			}
		}
		text, err := json.MarshalIndent(want, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		for name, data := range encodings(string(text)) {
			var got []string
			value, err := parseJSON("@-", data)
			if err != nil || json.Unmarshal([]byte(value), &got) != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: %+q came back as %+q, %v", name, want, got, err)
			}
		}
	}
}

func TestWhatIsNotJSONIsRefusedWithItsLine(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"nothing", "", "line 1"},
		{"plain text", "deploy it", "must contain exactly one JSON value"},
		{"a comma too many", "{\r\n\"a\": 1,\r\n\"b\": [2,]\r\n}", "line 3"},
		{"a repeated name", "{\"a\": 1,\n\"a\": 2}", "line 2: duplicate"},
		{"two values", "{}\n{}", "line 2"},
		{"a file cut short", "{\n\"a\": [", "line 2"},
		{"Latin-1", "[\n\"Zo\xeb\"]", "line 2: invalid UTF-8"},
		{"Latin-1 after a BOM", "\ufeff[\n\"Zo\xeb\"]", "line 2: invalid UTF-8"},
		{"half a surrogate pair", `"\ud83d"`, "surrogate"},
		{"UTF-16 with no BOM", string(inUTF16(binary.LittleEndian, "{}")), "in UTF-8"},
		{"a mistake in UTF-16", string(inUTF16(binary.LittleEndian, "\ufeff[\r\n1,\r\noops]")), "line 3"},
	} {
		if got, err := parseJSON("@-", []byte(c.data)); err == nil || !strings.Contains(err.Error(), c.want) || got != "" {
			t.Errorf("%s: got %q, %v; want an error with %q", c.name, got, err, c.want)
		}
	}
}

func TestAFileThatCannotBeReadIsNamed(t *testing.T) {
	folder := t.TempDir()
	if _, err := parseJSON("@"+filepath.Join(folder, "absent.json"), nil); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "absent.json") {
		t.Errorf("an absent file: %v", err)
	}
	if _, err := parseJSON("@"+folder, nil); err == nil || !strings.Contains(err.Error(), folder) {
		t.Errorf("a folder: %v", err)
	}
}

func TestAFileOverTheLimitIsRefusedAndNotCutShort(t *testing.T) {
	full := "1" + strings.Repeat(" ", maxFile-1)
	if got, err := parseJSON(writeTempFile(t, []byte(full)), nil); err != nil || got != "1" {
		t.Errorf("at the limit: got %q, %v", got, err)
	}
	if got, err := parseJSON(writeTempFile(t, []byte(full+" ")), nil); err == nil || !strings.Contains(err.Error(), "8 MiB") {
		t.Errorf("over it: got %q, %v", got, err)
	}
}
