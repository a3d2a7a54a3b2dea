package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"
)

// results holds each trial's figures, once for each round.
type results map[trial][]figures

// madeOnceFrom is the size from which a trial takes minutes to fill its server, and so has one round.
const madeOnceFrom = 100_000

// suite runs the report's trials in rounds, so that a slow minute on the machine does not affect
// only one peer. It then prints the report. A failed trial is not repeated, and it fails the suite
// after the other figures are printed.
func suite(ctx context.Context, out io.Writer, only string, rounds, seconds int) {
	wanted, tables, got := must(regexp.Compile(only)), report(seconds), results{}
	failed := map[trial]error{}
	for round := range rounds {
		for _, table := range tables {
			for _, t := range table.trials() {
				due := len(got[t]) == round && (round == 0 || t.size < madeOnceFrom)
				if !due || failed[t] != nil || ctx.Err() != nil || !wanted.MatchString(t.peer+"/"+t.workload) {
					continue
				}
				if err := catch(func() { got[t] = append(got[t], t.runApart(ctx)) }); err != nil {
					failed[t] = err
					continue
				}
				log.Printf("round %d: %+v: %v", round+1, t, got[t][round])
			}
		}
	}
	if len(got)+len(failed) == 0 {
		check(fmt.Errorf("no trial matches %q", only))
	}
	for _, table := range tables {
		table.print(out, got)
	}
	check(cmp.Or(errors.Join(slices.Collect(maps.Values(failed))...), ctx.Err()))
}

// runApart runs the trial in a new process, so that nothing is left over from the previous trial.
func (t trial) runApart(ctx context.Context) (got figures) {
	cmd := exec.CommandContext(ctx, must(os.Executable()), "-countersign", *countersignPath, "-nats-server", *natsPath,
		"-peer", t.peer, "-workload", t.workload,
		"-clients", strconv.Itoa(t.clients), "-seconds", strconv.Itoa(t.seconds), "-size", strconv.Itoa(max(t.size, 1)))
	cmd.Stderr, cmd.Cancel = os.Stderr, func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	line, err := cmd.Output()
	if err != nil {
		check(fmt.Errorf("trial %+v: %w", t, err))
	}
	check(json.Unmarshal(line, &got))
	return got
}
