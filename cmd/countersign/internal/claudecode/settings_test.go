package claudecode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var hook = Hook{Program: "'/my bin/countersign'", Args: []string{"--as agent"}, Timeout: 600, Inbox: "http://127.0.0.1:8420"}

const command = `"'/my bin/countersign' hook claude-code --as agent || exit 2"`

func merge(t *testing.T, settings string) string {
	t.Helper()
	merged, _, err := hook.Merge([]byte(settings))
	if err != nil {
		t.Fatalf("%s: %v", settings, err)
	}
	if again, _, err := hook.Merge(merged); err != nil || string(again) != string(merged) {
		t.Errorf("a second merge gave %s, %v", again, err)
	}
	return string(merged)
}

func TestMergeKeepsEveryOtherByte(t *testing.T) {
	const before = "{\n\t\"z\": [1.10, 9007199254740993, 1e400],\n\t\"a\":\"\\u00e9<&>\",\n\t\"hooks\": {\n\t\t\"Stop\": [],\n\t\t\"PreToolUse\": [\n" +
		"\t\t\t7, {\"hooks\": 7}, {\"matcher\": \"Bash\", \"hooks\": [null, {\"command\": \"other hook claude-code\"}, {\"command\": \"a;countersign hook claude-code\"}]}"
	const after = "\n\t\t]\n\t},\n\t\"last\": null\n}"
	added := strings.ReplaceAll(`,
>>>{
>>>>"matcher": "*",
>>>>"hooks": [
>>>>>{
>>>>>>"type": "command",
>>>>>>"command": `+command+`,
>>>>>>"timeout": 600,
>>>>>>"statusMessage": "Countersign: checking, or waiting for approval at http://127.0.0.1:8420 "
>>>>>}
>>>>]
>>>}`, ">", "\t")
	windows := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }
	for old, want := range map[string]string{before + after: before + added + after, windows(before + after): windows(before + added + after)} {
		if got := merge(t, old); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestMergeAddsWhatIsMissing(t *testing.T) {
	want := merge(t, "")
	for _, settings := range []string{" \n", "{}", `{"hooks":{ }}`, `{"hooks": {"PreToolUse": []}}`} {
		if got := merge(t, settings); strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(want), "") || !strings.Contains(got, command) {
			t.Errorf("%q gave %s", settings, got)
		}
	}
}

func TestMergeUpdatesAnEarlierEntryInPlace(t *testing.T) {
	file := func(command, timeout string) string {
		entry := `{"timeout": ` + timeout + `, "command": ` + command + `, "statusMessage": "Asking"}`
		return `{"disableAllHooks": true, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [` + entry + `]}, {"hooks": [` + entry + `]}]}}`
	}
	got, warnings, err := hook.Merge([]byte(file(`"/old/countersign hook claude-code"`, "5")))
	if err != nil || string(got) != file(command, "600") || len(warnings) != 2 {
		t.Errorf("got %s, %q, %v", got, warnings, err)
	}
}

func TestMergeAddsTheStatusMessageToAnEarlierEntryAndKeepsItCurrent(t *testing.T) {
	for _, status := range []string{"", `, "statusMessage": "Countersign: checking at https://old.example.com"`} {
		got := merge(t, `{"hooks": {"PreToolUse": [{"hooks": [{"command": "countersign hook claude-code"`+status+`}]}]}}`)
		if strings.Count(got, "statusMessage") != 1 || !strings.Contains(got, hook.Inbox) {
			t.Errorf("%q gave %s", status, got)
		}
	}
}

func TestEveryUserCanReadNewManagedSettings(t *testing.T) {
	for name, want := range map[string]os.FileMode{"settings.json": 0o600, "managed-settings.json": 0o644, "managed-settings.d/hook.json": 0o644} {
		path := filepath.Join(t.TempDir(), name)
		_, _, err := hook.Install(path)
		must(t, err)
		if info, _ := os.Stat(path); info.Mode() != want {
			t.Errorf("%s has the mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestAFileThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	for settings, want := range map[string]string{
		"{\n// note\n}":                        ":2: not JSON",
		"{\"a\": 1,\n\"a\": 2}":                ":2: not JSON",
		"{} {}":                                ":1: not JSON",
		"{\"a\": [1,":                          ":1: not JSON",
		"\xff\xfe{\x00}\x00":                   ":1: not JSON in UTF-8",
		"[]":                                   ":1: the file does not start with {",
		"{\n\"hooks\": []}":                    ":2: hooks does not start with {",
		"{\"hooks\": {\n\n\"PreToolUse\": 1}}": ":3: PreToolUse does not start with [",
	} {
		path := filepath.Join(t.TempDir(), "settings.json")
		must(t, os.WriteFile(path, []byte(settings), 0o600))
		_, _, err := hook.Install(path)
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(kept) != settings {
			t.Errorf("%q: got %v, and the file is %q", settings, err, kept)
		}
	}
}

func TestInstallKeepsTheLinkAndTheMode(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "kept.json"), filepath.Join(t.TempDir(), "settings.json")
	must(t, os.Symlink(target, link))
	if _, _, err := hook.Install(link); err == nil {
		t.Error("a link to nothing was replaced")
	}
	must(t, os.WriteFile(target, []byte(`{"a": 1}`), 0o600))
	must(t, os.Chmod(target, 0o664))
	for _, want := range []bool{true, false} {
		if changed, _, err := hook.Install(link); err != nil || changed != want {
			t.Errorf("changed: %v, %v", changed, err)
		}
	}
	_, err := os.Readlink(link)
	must(t, err)
	data, _ := os.ReadFile(target)
	info, _ := os.Stat(target)
	if files, _ := os.ReadDir(dir); len(files) != 1 || info.Mode() != 0o664 || !strings.Contains(string(data), command) {
		t.Errorf("the folder has %v; the file is %v, and holds %s", files, info.Mode(), data)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
