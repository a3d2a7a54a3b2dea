package cli_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"github.com/creack/pty"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const (
	// tricks clears the screen, names the window, goes back over the line,
	// reverses it, and hides characters in it. escapedTricks is how it should read.
	tricks        = "<\x1b[2J\x1b]0;x\a\u009b1A\r\b\u202e\u2066\u200b\U000e0041\nend>"
	escapedTricks = `<\u001b[2J\u001b]0;x\u0007\u009b1A\r\u0008\u202e\u2066\u200b\udb40\udc41`

	writing = "Déployer « cœur » à 5 € ? هل تُوافِق؟ 🚀👍🏽"

	narrow = 40
)

// terminal is a command on a pseudo-terminal.
type terminal struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard io.Writer
	screen   rig.Output
	ended    chan struct{}
}

func onTerminal(t *testing.T, cmd *exec.Cmd) *terminal {
	t.Helper()
	file := rig.Got(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: narrow}))(t)
	term := &terminal{t: t, cmd: cmd, keyboard: file, ended: make(chan struct{})}
	go func() {
		defer close(term.ended)
		defer file.Close()
		_, _ = io.Copy(&term.screen, file) // on Linux it ends with an error
		_ = cmd.Wait()                     // wait reports the status
	}()
	return term
}

// press types keys once the screen shows text.
func (term *terminal) press(keys, text string) *terminal {
	term.t.Helper()
	rig.Eventually(term.t, "the terminal shows "+text, func() bool {
		return term.hasEnded() || strings.Contains(term.screen.String(), text)
	})
	contains(term.t, term.screen.String(), text)
	rig.Got(io.WriteString(term.keyboard, keys))(term.t)
	return term
}

func (term *terminal) hasEnded() bool {
	select {
	case <-term.ended:
		return true
	default:
		return false
	}
}

// wait returns the screen as standard output, less the carriage return that a
// terminal puts before each newline.
func (term *terminal) wait() result {
	term.t.Helper()
	rig.Eventually(term.t, term.cmd.String()+" ends", term.hasEnded)
	screen := strings.ReplaceAll(term.screen.String(), "\r\n", "\n")
	return result{rig.Result{Stdout: screen, Status: term.cmd.ProcessState.ExitCode()}, term.t}
}

// harmless checks that the command printed nothing that a terminal would act on or hide.
func (r result) harmless() result {
	r.t.Helper()
	for _, c := range r.Stdout + r.Stderr {
		if c != '\n' && (!unicode.IsGraphic(c) || c == unicode.ReplacementChar) {
			r.t.Fatalf("it printed %U in %+q", c, r.Stdout+r.Stderr)
		}
	}
	return r
}

// unwrapped joins the lines that were wrapped to fit a terminal.
func (r result) unwrapped() result {
	r.Stdout = strings.NewReplacer("\n  + ", "", "\n  |           ", "").Replace(r.Stdout)
	return r
}

func TestAnAgentsTextCannotDriveTheTerminal(t *testing.T) {
	w := newWorld(t)
	w.Add("maria", contracts.Operator)
	ctx, text := t.Context(), tricks+writing
	asText := rig.Got(json.Marshal(text))(t)
	asObject := rig.Got(json.Marshal(map[string]string{text: text}))(t)

	// A pending request with the text in every place that takes any, and a cancelled one.
	runID := rig.Got(w.agent.StartRun(ctx, contracts.StartRunInput{Session: text}))(t).ID
	rig.Got(w.agent.CheckpointRun(ctx, contracts.CheckpointInput{ID: runID, Checkpoint: asText}))(t)
	id := w.open(contracts.OpenInput{
		Title: text, Content: asObject, Continuation: asObject, OnExpired: asText, Key: text,
		RunID: runID, Branch: text, Quorum: 2, Editable: true,
	}).ID
	w.decide(id, contracts.DecideInput{Verdict: contracts.Approve, Comment: text, EditedContent: asText})
	cancelled := w.open(contracts.OpenInput{}).ID
	rig.Got(w.agent.Cancel(ctx, contracts.CancelInput{ID: cancelled, Reason: text}))(t)

	for name, c := range map[string]struct {
		args   []string
		copies int // of the text, that it shows
	}{
		"show":           {[]string{"show", id}, 10}, // The changes of the edit account for three.
		"show a reason":  {[]string{"show", cancelled}, 1},
		"show --history": {[]string{"show", id, "--history"}, 3},
		"run show":       {[]string{"run", "show", runID}, 3},
	} {
		w.step(name, func(t *testing.T, w *world) {
			piped := w.run("maria", c.args...).exits(0).harmless()
			equal(t, "copies in a pipe", strings.Count(piped.Stdout, writing), c.copies)
			screen := onTerminal(t, w.As("maria", c.args...)).wait().exits(0).harmless().fits().unwrapped().prints(escapedTricks)
			equal(t, "copies on a terminal", strings.Count(screen.Stdout, writing), c.copies)
			w.run("maria", append(c.args, "--json")...).exits(0).harmless().prints(writing)
		})
	}
	for name, args := range map[string][]string{"list": {"list", "--run", runID}, "run list": {"run", "list"}} {
		w.step(name, func(t *testing.T, w *world) {
			piped := w.run("maria", args...).exits(0).harmless().prints(escapedTricks, writing)
			equal(t, "lines in a pipe", strings.Count(piped.Stdout, "\n"), 2)
			screen := onTerminal(t, w.As("maria", args...)).wait().exits(0).harmless().fits().prints("…\n")
			equal(t, "lines on a terminal", strings.Count(screen.Stdout, "\n"), 2)
			w.run("maria", append(args, "--json")...).exits(0).harmless().prints(writing)
		})
	}
	w.step("JSON keeps its meaning", func(t *testing.T, w *world) {
		r := decode[contracts.Request](t, w.run("maria", "show", id, "--json").exits(0).Stdout)
		equal(t, "title", r.Title, text)
		equal(t, "content", decode[string](t, string(r.Content)+"\n"), text)
	})
	w.step("approve", func(t *testing.T, w *world) {
		run(t, withInput(w.As("maria", "approve", id), "n\n")).exits(1).harmless().prints(escapedTricks, writing)
		onTerminal(t, w.As("maria", "approve", id)).press("y\r", prompt).wait().exits(0).harmless().unwrapped().prints(escapedTricks, writing)
	})
	w.step("watch", func(t *testing.T, w *world) {
		// Events hold none of the text, in either form.
		for _, args := range [][]string{{"--durable", "plain"}, {"--durable", "json", "--json"}} {
			cmd := w.As("maria", append([]string{"watch", "approval.requested", "--count", "1"}, args...)...)
			if screen := onTerminal(t, cmd).wait().exits(0).harmless().prints(id); strings.Contains(screen.Stdout, writing) {
				t.Errorf("an event holds the text: %q", screen.Stdout)
			}
		}
	})
	w.step("completion", func(t *testing.T, w *world) {
		offered := run(t, bare(t, "__complete", "show", "--url", w.HTTP, "--token", w.Token("maria"), "")).exits(0).prints(id)
		if strings.ContainsAny(offered.Stdout, "<\x1b") {
			t.Errorf("the shell is given the text: %q", offered.Stdout)
		}
	})
	w.step("ask", func(t *testing.T, w *world) {
		verdict := contracts.DecideInput{Verdict: contracts.Approve, Comment: text}
		p, id := w.ask(text, "--text", text)
		w.decide(id, verdict)
		equal(t, "content", decode[string](t, p.wait().exits(0).harmless().says(escapedTricks, writing).Stdout), text)

		term := onTerminal(t, w.As("agent", "ask", text, "--text", text)).press("", "countersign approve")
		w.decide(idForm.FindString(term.screen.String()), verdict)
		equal(t, "copies on a terminal", strings.Count(term.wait().exits(0).harmless().Stdout, writing), 2)
	})
	w.step("errors", func(t *testing.T, w *world) {
		refuser := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			if err := json.NewEncoder(w).Encode(contracts.Invalid.Errorf("%s", text)); err != nil {
				t.Error(err)
			}
		}))
		defer refuser.Close()
		for status, commands := range map[int][][]string{
			1: {{"list", "--url", refuser.URL}, {"list", "--url", refuser.URL, "--json"}, {"list", "--data", text}},
			2: {{text}, {"ask", "--" + text}, {"ask", "Deploy?", "--content", "@" + text}},
		} {
			for _, args := range commands {
				w.run("maria", args...).exits(status).harmless().says(writing)
				onTerminal(t, w.As("maria", args...)).wait().exits(status).harmless().prints(writing)
			}
		}
	})
	w.step("text cannot start a line", func(t *testing.T, w *world) {
		// With one of these paddings, a terminal left to wrap would put FORGED at its edge.
		var padded strings.Builder
		for n := range narrow {
			padded.WriteString(strings.Repeat(" ", n) + strings.Repeat("承", narrow/2) + "FORGED\nFORGED  \n")
		}
		title := "Hello?\nFORGED" + strings.Repeat("承", narrow) + "FORGED"
		id := w.open(contracts.OpenInput{Title: title, Content: rig.Got(json.Marshal(padded.String()))(t)}).ID
		for _, r := range []result{w.run("maria", "show", id), onTerminal(t, w.As("maria", "show", id)).wait().fits()} {
			for line := range strings.Lines(r.exits(0).prints(`  | FORGED\u0020\u0020` + "\n").Stdout) {
				// No id, and none of this sheet's own words, has a capital O.
				behindOurs := strings.HasPrefix(line, "  | ") || strings.HasPrefix(line, "  + ") || strings.HasPrefix(line, "Title ")
				if strings.ContainsAny(line, "承O") && !behindOurs {
					t.Errorf("the text starts the line %q", line)
				}
			}
		}
	})
}

// fits checks that the terminal had to wrap no line that holds the agent's text.
// The headings of bodies are the program's own words, and may be longer.
func (r result) fits() result {
	r.t.Helper()
	lines := strings.Split(r.Stdout, "\n")
	for i, line := range lines {
		used := 0
		for _, c := range line {
			if strings.ContainsRune("承🚀👍🏽", c) {
				used += 2
			} else if !unicode.Is(unicode.Mn, c) {
				used++
			}
		}
		if heading := i > 0 && lines[i-1] == ""; used > narrow && !heading {
			r.t.Errorf("%q takes %d columns of %d", line, used, narrow)
		}
	}
	return r
}

func TestControlKeysAtTheQuestionDecideNothing(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{}).ID
	for keys, message := range map[string]string{"y\x03": "interrupted", "\x04": "the input ended without an answer", "\r": "nothing was decided"} {
		onTerminal(t, w.As("admin", "approve", id)).press(keys, prompt).wait().exits(1).prints(message)
	}
	w.undecided(id)
}
