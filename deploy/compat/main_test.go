package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checksums pins each record: the SHA-256 of its files, in the order of their names. If the
// check fails, correct the code and not the record. A new release adds a folder, and a line here.
var checksums = map[string]string{
	"2bd9a64": "fb06ada8b474db00a208220508a320442bcb0e652c653d5fe38c9c83712fbab6",
}

func TestARecordIsNeverWrittenAgain(t *testing.T) {
	folders, _ := filepath.Glob("releases/*")
	found := map[string]string{}
	for _, folder := range folders {
		files, _ := filepath.Glob(filepath.Join(folder, "*"))
		sum := sha256.New()
		for _, file := range files {
			data, err := os.ReadFile(file)
			must(t, err)
			sum.Write(data)
		}
		found[filepath.Base(folder)] = fmt.Sprintf("%x", sum.Sum(nil))
	}
	if !maps.Equal(found, checksums) {
		t.Errorf("the records have changed; restore them from git\ngot  %v\nwant %v", found, checksums)
	}
}

func TestATreeWithNoRecordFails(t *testing.T) {
	if err := check(tree{dir: t.TempDir()}, nil); err == nil || !strings.Contains(err.Error(), "holds no record") {
		t.Errorf("got %v", err)
	}
}

// This test probes the real command line, and pretends that a release differed from it.
func TestChangesToCommandsErrorCodesAndKeys(t *testing.T) {
	root, err := filepath.Abs("../..")
	must(t, err)
	current := tree{dir: root, scratch: t.TempDir()}
	now, _, err := current.describe()
	must(t, err)
	text, err := now.format()
	must(t, err)

	for name, c := range map[string]struct{ is, was, want string }{
		"nothing":           {"\n", "\n", ""},
		"a command":         {"countersign\task\t", "countersign\trequest\t", "command countersign > request: removed"},
		"an alias":          {"countersign\tcatalog\t", "countersign\tprices\t", "prices: removed"},
		"a flag":            {"countersign ask\t--role\t", "countersign ask\t--group\t", "ask > --group: removed"},
		"a flag's type":     {"--replicas\t{\"type\":\"int\"", "--replicas\t{\"type\":\"string\"", "serve > --replicas: the type changed"},
		"a flag's default":  {`"default":"127.0.0.1:8420"`, `"default":":80"`, `serve > --http: the default changed from ":80"`},
		"a required flag":   {"--out\t{\"type\":\"string\",\"required\":true", "--out\t{\"type\":\"string\"", "backup > --out: is now required"},
		"a variable":        {"COUNTERSIGN_MAX_SESSIONS", "COUNTERSIGN_SESSIONS", "serve > --max-sessions: the variable changed"},
		"an error code":     {"error stale\t", "error outdated\t", "error outdated: removed"},
		"an error's status": {`"status":"410"`, `"status":"404"`, `error expired: the status changed from "404" to "410"`},
		"who may call":      {"approval.decide\t{\"enum\":[", "approval.decide\t{\"enum\":[\"host\",", `approval.decide: no longer has the values ["host"]`},
	} {
		t.Run(name, func(t *testing.T) {
			released := surface{}
			must(t, released.parse([]byte(edited(t, string(text), c.is, c.was))))
			expectBreak(t, compare(released, now), c.want)
		})
	}

	for _, c := range []struct{ sample, key string }{{"config.yaml", "rate_limit"}, {"config.yaml", "baseline_gate"}, {"rules.yaml", "reason"}} {
		t.Run(c.key, func(t *testing.T) {
			sample, err := os.ReadFile(filepath.Join("samples", c.sample))
			must(t, err)
			path := filepath.Join(t.TempDir(), c.sample)

			must(t, os.WriteFile(path, []byte(edited(t, string(sample), c.key+":", "old_"+c.key+":")), 0o644))
			mistakes, err := current.mistakes(path)
			must(t, err)
			expectBreak(t, mistakes, "old_"+c.key)

			must(t, os.WriteFile(path, []byte(edited(t, string(sample), c.key+":", "#")), 0o644))
			if err := current.validateSample(path); err == nil || !strings.Contains(err.Error(), "does not use the keys "+c.key) {
				t.Errorf("a sample without %s gives %v", c.key, err)
			}
		})
	}
}
