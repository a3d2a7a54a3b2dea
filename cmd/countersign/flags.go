package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/settings"
)

// maxFile is the most that is read from a file, in bytes. The server's own limits are lower, but
// they measure JSON without its white space.
const maxFile = 8 << 20

// millis is a flag that accepts a duration and stores it in milliseconds.
type millis int64

func (m *millis) Type() string { return "duration" }

func (m *millis) duration() time.Duration { return time.Duration(*m) * time.Millisecond }

func (m *millis) String() string {
	if *m == 0 {
		return ""
	}
	return m.duration().String()
}

func (m *millis) Set(s string) error {
	d, err := settings.Duration(s)
	if err == nil {
		*m = millis(d.Milliseconds())
	}
	return err
}

// timeoutFlag is like millis, but also accepts 0, which turns the timeout off.
type timeoutFlag struct{ millis }

func (t *timeoutFlag) Set(s string) error {
	if s == "0" {
		t.millis = 0
		return nil
	}
	return t.millis.Set(s)
}

// windowFlag is a retention window. It refuses a number of minutes alone, because somebody who writes 3m for three
// months would retire nearly everything, and that cannot be undone.
type windowFlag struct {
	millis
	allowZero bool // 0 turns retention off
}

var minutesAlone = regexp.MustCompile(`(?i)^\s*\d+\s*m\s*$`)

func (w *windowFlag) Set(s string) error {
	if minutesAlone.MatchString(s) {
		return errors.New("m means minutes, and not months; write months in days, such as 90d, and minutes in seconds, such as 180s")
	}
	if s == "0" && w.allowZero {
		w.millis = 0
		return nil
	}
	if w.millis.Set(s) != nil {
		return errors.New("the value is not a retention window; write it in days, such as 90d or 365d, or in a smaller unit, such as 36h")
	}
	return nil
}

// timeFlag is a flag that accepts an absolute time, or a duration from now.
type timeFlag struct {
	into     *time.Time
	relative bool
}

func (m *timeFlag) Type() string   { return "time" }
func (m *timeFlag) String() string { return "" }

func (m *timeFlag) Set(s string) error {
	if d, err := settings.Duration(s); err == nil {
		// Round the time up, so that it is still at least d away when the server reads it.
		*m.into, m.relative = time.Now().Add(d+2*time.Second).Truncate(time.Second), true
		return nil
	}
	s = strings.ToUpper(strings.Replace(strings.TrimSpace(s), " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, s); err == nil {
			*m.into, m.relative = t, false
			return nil
		}
	}
	return errors.New("write a duration from now, such as 2h, " +
		"or a time with its zone, such as 2030-01-31T09:00Z or 2030-01-31T09:00+01:00")
}

// checkRepeatable validates a command that has a --key flag and no arguments. It refuses a time
// that is given as a duration together with a key, because a key may only be repeated with the same
// input.
func checkRepeatable(cmd *cobra.Command, args []string) error {
	err := cobra.NoArgs(cmd, args)
	// An empty key usually comes from an unset variable in a script.
	if key := cmd.Flags().Lookup("key"); key.Changed && key.Value.String() == "" {
		err = errors.New("--key is empty; give it a value, or leave the flag out")
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if m, ok := f.Value.(*timeFlag); ok && m.relative && cmd.Flags().Changed("key") {
			err = fmt.Errorf("--%s: with --key, write a time such as 2030-01-31T09:00Z; a duration gives a different time on each run",
				f.Name)
		}
	})
	return err
}

// lineEnds converts CRLF and CR line endings to line feeds. The server would drop a carriage return
// that has no line feed after it, which would join two words.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// textFlags adds the flags --text and --file, either of which sets *text.
func textFlags(cmd *cobra.Command, text *string, stdin io.Reader, what string) {
	cmd.Flags().StringVar(text, "text", "", what+", as `text`")
	cmd.Flags().Func("file", what+", from this `file`, or - for standard input", func(path string) error {
		data, err := readText(path, stdin)
		// Editors differ in the white space that they leave after the last line, and it is
		// invisible, so remove it.
		*text = strings.TrimRight(lineEnds.Replace(string(data)), " \t\n")
		return err
	})
	cmd.MarkFlagsMutuallyExclusive("text", "file")
}

// escalations is a repeatable flag that accepts ROLE:DURATION, or only ROLE.
type escalations []contracts.Escalation

func (e *escalations) Type() string   { return "role:duration" }
func (e *escalations) String() string { return "" }

func (e *escalations) Set(s string) error {
	role, timeout, timed := strings.Cut(s, ":")
	var ms millis
	if timed {
		if err := ms.Set(timeout); err != nil {
			return err
		}
	}
	*e = append(*e, contracts.Escalation{Role: role, TimeoutMS: int64(ms)})
	return nil
}

// jsonFlag is a flag that accepts JSON, @FILE, or @- for standard input.
type jsonFlag struct {
	into  *json.RawMessage
	stdin io.Reader
}

func (f jsonFlag) Type() string   { return "json" }
func (f jsonFlag) String() string { return "" }

func (f jsonFlag) Set(s string) (err error) {
	data, hint := []byte(s), "plain text needs double quotes around it, and a file name needs an @ before it"
	if path, isFile := strings.CutPrefix(s, "@"); isFile {
		data, err = readText(path, f.stdin)
		if err != nil {
			return err
		}
		hint = "the file must contain exactly one JSON value"
	}
	value := jsontext.Value(data).Clone()
	if err := value.Format(); err != nil {
		return fmt.Errorf("%w; %s", notJSON(data, err), hint)
	}
	// The server treats null as absent, so an edit to null would approve the content that it was
	// meant to replace.
	if value.Kind() == 'n' {
		return errors.New("null counts as no value at all; give another value, such as {}, or leave the flag out")
	}
	*f.into = json.RawMessage(value)
	return nil
}

// notJSON describes an error from parsing data as JSON, with the line number of a syntax error.
func notJSON(data []byte, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return fmt.Errorf("not JSON: %w", err)
	}
	line := 1 + strings.Count(string(data[:min(int(syntax.ByteOffset), len(data))]), "\n")
	return fmt.Errorf("not JSON in UTF-8, on line %d: %w", line, syntax.Err)
}

// readText reads a file, or standard input if path is "-". It decodes the text as UTF-8, unless a
// byte order mark names another encoding.
func readText(path string, stdin io.Reader) ([]byte, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(asUTF8(source), maxFile+1))
	if len(data) > maxFile {
		return nil, errors.New("the file is over 8 MiB; send a link or a hash in place of large data")
	}
	return data, err
}
