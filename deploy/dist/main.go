// Command dist builds an archive of countersign for each target, and a file of their checksums.
// Run it from the repository's root, through `make dist`.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func main() {
	if len(os.Args) < 4 {
		fmt.Fprintln(os.Stderr, "usage: dist FOLDER VERSION OS/ARCH...")
		os.Exit(2)
	}
	if err := write(os.Args[1], os.Args[2], os.Args[3:], compile); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// A file is one member of an archive.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

// fileTime is the time of every member, so that the same source and Go version give the same archive.
var fileTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// write fills a folder with the archives, and with SHA256SUMS in the format that sha256sum reads.
func write(folder, version string, targets []string, build func(version, goos, goarch string) ([]byte, error)) error {
	readme, err := os.ReadFile("README.md")
	if err := errors.Join(err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "/")
		if goos == "" || goarch == "" {
			return fmt.Errorf("%q is not a target; write OS/ARCH, such as linux/arm64", target)
		}
		binary, err := build(version, goos, goarch)
		if err != nil {
			return fmt.Errorf("build for %s: %w", target, err)
		}
		program, extension, pack := "countersign", ".tar.gz", packTar
		if goos == "windows" {
			program, extension, pack = "countersign.exe", ".zip", packZip
		}
		base := strings.Join([]string{"countersign", version, goos, goarch}, "_")
		archive, err := pack([]file{{base + "/" + program, 0o755, binary}, {base + "/README.md", 0o644, readme}})
		if err != nil {
			return err
		}
		path := filepath.Join(folder, base+extension)
		if err := os.WriteFile(path, archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), base+extension)
		fmt.Println(path)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), checksums.Bytes(), 0o644)
}

// compile returns the binary for one target. It needs no C library, and holds no path of this machine.
func compile(version, goos, goarch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "countersign-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "countersign")
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.buildVersion="+version, "-o", binary, "./cmd/countersign")
	cmd.Env = append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func packTar(files []file) ([]byte, error) {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: f.name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: fileTime}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return archive.Bytes(), err
}

func packZip(files []file) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, f := range files {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(f.mode)
		member, err := w.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
