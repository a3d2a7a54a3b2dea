package gates_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// BenchmarkHook measures the whole process of the hook, for a call that the starting rules allow.
func BenchmarkHook(b *testing.B) {
	server, project := rig.Serve(b), b.TempDir()
	rules := filepath.Join(project, "rules.yaml")
	for _, args := range [][]string{{"rules", "init", rules}, {"rules", "set", "coding", rules}, {"principal", "update", "agent", "--ruleset", "coding"}} {
		if r := rig.Run(b, server.As("admin", args...)); r.Status != 0 {
			b.Fatal(r.Stderr)
		}
	}
	input := strings.Replace(bash("git status && go test ./..."), "/project", project, 1)
	measure := func(flags ...string) func(*testing.B) {
		return func(b *testing.B) {
			var times []time.Duration
			var cpu time.Duration
			for b.Loop() {
				hook := server.As("agent", append([]string{"hook", "claude-code", "--wait", "10s"}, flags...)...)
				hook.Stdin = strings.NewReader(input)
				start := time.Now()
				r := rig.Run(b, hook)
				times = append(times, time.Since(start))
				cpu += hook.ProcessState.UserTime() + hook.ProcessState.SystemTime()
				if r != (rig.Result{Stdout: "{}\n"}) {
					b.Fatalf("the call was not allowed: %+v", r)
				}
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(cpu.Seconds()*1000/float64(len(times)), "cpu-ms/op")
		}
	}
	b.Run("file", measure("--rules", rules))
	b.Run("server", measure())
}
