package main

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// script stands in for the compiler, which `make dist` runs for real in .ci/run.
func script(version, goos, goarch string) ([]byte, error) {
	return fmt.Appendf(nil, "#!/bin/sh\necho %s %s %s\n", version, goos, goarch), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachArchiveUnpacksAndMatchesItsChecksum(t *testing.T) {
	t.Chdir("../..")
	folder := t.TempDir()
	must(t, write(folder, "v1.2.3", []string{"linux/arm64", "windows/amd64"}, script))
	const linux, windows = "countersign_v1.2.3_linux_arm64", "countersign_v1.2.3_windows_amd64"

	var want string
	for _, name := range []string{linux + ".tar.gz", windows + ".zip"} {
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		want += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
	}
	if got, err := os.ReadFile(filepath.Join(folder, "SHA256SUMS")); string(got) != want {
		t.Errorf("SHA256SUMS holds %q (%v), want %q", got, err, want)
	}

	must(t, exec.CommandContext(t.Context(), "tar", "-C", folder, "-xzf", filepath.Join(folder, linux+".tar.gz")).Run())
	if out, err := exec.CommandContext(t.Context(), filepath.Join(folder, linux, "countersign")).Output(); string(out) != "v1.2.3 linux arm64\n" {
		t.Errorf("the unpacked program printed %q (%v)", out, err)
	}

	zipped, err := zip.OpenReader(filepath.Join(folder, windows+".zip"))
	must(t, err)
	defer zipped.Close()
	if program, err := fs.ReadFile(zipped, windows+"/countersign.exe"); !strings.HasSuffix(string(program), "windows amd64\n") {
		t.Errorf("the zip file's program is %q (%v)", program, err)
	}
}

func TestAFailedBuildLeavesNoChecksums(t *testing.T) {
	t.Chdir("../..")
	failing := func(string, string, string) ([]byte, error) { return nil, errors.New("it does not compile") }
	for target, want := range map[string]string{"linux/amd64": "build for linux/amd64: it does not compile", "linux": "write OS/ARCH"} {
		folder := t.TempDir()
		if err := write(folder, "v1", []string{target}, failing); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
		if files, _ := os.ReadDir(folder); len(files) > 0 {
			t.Errorf("%s: the folder holds %v", target, files)
		}
	}
}
