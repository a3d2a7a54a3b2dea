package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// servers returns the ids of this process's descendants.
func servers() []string { return descendants("self") }

func descendants(pid string) (pids []string) {
	for _, list := range must(filepath.Glob("/proc/" + pid + "/task/*/children")) {
		children, _ := os.ReadFile(list) // a thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			pids = append(append(pids, child), descendants(child)...)
		}
	}
	return pids
}

// pss returns the processes' memory in bytes. It counts a shared page once.
func pss(pids ...string) (bytes float64) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup") // a process may have ended
		for line := range strings.Lines(string(rollup)) {
			if f := strings.Fields(line); f[0] == "Pss:" {
				bytes += 1024 * must(strconv.ParseFloat(f[1], 64))
			}
		}
	}
	return bytes
}

// stored returns the size of the files in a folder, in bytes.
func stored(folder string) (bytes float64) {
	check(filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	}))
	return bytes
}

// busy returns how long the processes' threads have run.
func busy(pids ...string) (total time.Duration) {
	for _, pid := range pids {
		for _, file := range must(filepath.Glob("/proc/" + pid + "/task/*/schedstat")) {
			if stat, err := os.ReadFile(file); err == nil {
				total += time.Duration(must(strconv.ParseInt(strings.Fields(string(stat))[0], 10, 64)))
			}
		}
	}
	return total
}
