//go:build chaos

package chaos

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

const (
	mainPackage = "github.com/countersign/countersign/cmd/countersign"
	natsModule  = "github.com/nats-io/nats-server/v2"
)

// overlay maps the path of a source file to the file that the compiler reads in its place.
type overlay map[string]string

func repository(t *testing.T) string { return rig.Got(filepath.Abs("../../.."))(t) }

func (o overlay) read(t *testing.T, file string) string {
	return string(rig.Got(os.ReadFile(cmp.Or(o[file], file)))(t))
}

func (o overlay) build(t *testing.T) (binary string) {
	binary = filepath.Join(t.TempDir(), "countersign")
	file := rig.File(t, "overlay.json", string(rig.Got(json.Marshal(map[string]any{"Replace": o}))(t)))
	if out, err := exec.Command("go", "build", "-overlay", file, "-o", binary, mainPackage).CombinedOutput(); err != nil {
		t.Fatalf("build the server under test: %v\n%s", err, out)
	}
	return binary
}

var syncCall = regexp.MustCompile(`([\w.]+)\.Sync\(\)`)

// journalled returns an overlay with which NATS and the services record each sync in a journal, and a
// compaction its renames.
//
// Go lays nothing over the module cache, so the overlay presents NATS as a module in a folder of its
// own. That folder exists only in the overlay, and has a fixed path so that the build is cached.
func journalled(t *testing.T) overlay {
	root, o := repository(t), overlay{}
	nats := filepath.Join(root, ".chaos", "nats-server")
	work := filepath.Join(root, "go.work")
	o[work] = rig.File(t, "go.work", o.read(t, work)+"\nreplace "+natsModule+" => ./.chaos/nats-server\n")
	o[filepath.Join(nats, "journal", "journal.go")] = rig.Got(filepath.Abs("testdata/journal.go.txt"))(t)

	const format = `{{if .Module}}{{.Module.Path}}|{{.Module.Dir}}{{range .GoFiles}}|{{$.Dir}}/{{.}}{{end}}{{end}}`
	var sources []string
	var natsFolder string
	for line := range strings.Lines(string(rig.Got(exec.Command("go", "list", "-deps", "-f", format, mainPackage).Output())(t))) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if fields[0] == natsModule {
			natsFolder = fields[1]
		}
		if fields[0] == natsModule || strings.HasPrefix(mainPackage, fields[0]+"/") {
			for _, file := range fields[2:] {
				sources = append(sources, strings.Replace(file, cmp.Or(natsFolder, nats), nats, 1))
			}
		}
	}
	rig.Must(t, fs.WalkDir(os.DirFS(natsFolder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			o[filepath.Join(nats, name)] = filepath.Join(natsFolder, name)
		}
		return err
	}))

	const syncedWrite = "if _, err := f.Write(data); err != nil {"
	for _, file := range sources {
		source := o.read(t, file)
		patched := syncCall.ReplaceAllString(source, "journal.Sync($1)")
		if strings.Contains(source, "os.O_SYNC") {
			if strings.Count(source, "os.O_SYNC") != 1 || strings.Count(source, syncedWrite) != 1 {
				t.Fatalf("%s uses O_SYNC in a new way; bring the journal up to date", file)
			}
			patched = strings.Replace(patched, syncedWrite, "if _, err := journal.Write(f, flags, data); err != nil {", 1)
		}
		if strings.HasSuffix(file, "/internal/datadir/compacting.go") {
			patched = strings.ReplaceAll(patched, "os.Rename(", "journal.Rename(")
		}
		if patched != source {
			patched = strings.Replace(patched, "\nimport ", "\nimport \""+natsModule+"/journal\"\nimport ", 1)
			o[file] = rig.File(t, "patched.go", patched+"\nvar _ = journal.Sync // The call may have been in a comment.\n")
		}
	}
	return o
}
