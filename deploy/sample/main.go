// Command sample has a released countersign binary store many kinds of record, and keeps the
// result as the sample of that release's storage format. The system tests open each sample.
//
//	go run ./deploy/sample BINARY services/systemtest/testdata/format3
//
// The folder must not exist, because a sample is never written again. It receives three files:
//
//   - data.zip is the data folder. Its keys and tokens are made for the sample, and protect nothing.
//   - backup is what `countersign backup` wrote for that folder.
//   - sample.json holds what the API answered, and the ids of the records whose work is unfinished.
//
// A sample holds no obligation that was closed as no_snapshot, because that needs a damaged store. It also
// holds no saved summaries, which are a cache that the server builds again when their format differs. It has
// no metered calls, attachments, grants or delegations.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A manifest is the content of sample.json.
type manifest struct {
	StoppedAt time.Time         `json:"stopped_at"` // a test sets its clock to this time
	Tokens    map[string]string `json:"tokens"`     // by principal
	IDs       map[string]string `json:"ids"`        // the ids and codes that unfinished work needs, by a descriptive name
	Answers   map[string]any    `json:"answers"`    // by route

	// Changing lists the records that change as soon as a server starts. Answers leaves them out.
	Changing []string `json:"changing"`
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: sample BINARY NEW-FOLDER")
		os.Exit(2)
	}
	if _, err := os.Stat(os.Args[2]); err == nil {
		fmt.Fprintf(os.Stderr, "sample: %s exists, and a sample is never written again; name a new folder\n", os.Args[2])
		os.Exit(1)
	}
	write(got(filepath.Abs(os.Args[1])), os.Args[2])
}

func write(binary, folder string) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	w := newWriter(ctx, binary)
	defer w.close()

	w.serve()
	w.retireARequest()
	w.storePrincipals()
	w.storeRequests()
	w.storeRuns()
	w.storeCallbacks()
	w.storeFinishedDrafts()
	w.storeOpenDrafts()
	w.storeLineages()
	w.storeTotal()
	w.storeActions()
	w.storeErasures()
	w.prepareEffects()
	w.noteAnswers()
	w.stop()

	w.serve("--only", "identity,approval,gateway")
	w.leaveEffects()
	w.stop()
	w.StoppedAt = time.Now().UTC().Truncate(time.Millisecond)

	must(w.command("backup", "--out", "backup").Run())
	var data bytes.Buffer
	zipped := zip.NewWriter(&data)
	must(zipped.AddFS(os.DirFS(filepath.Join(w.dir, "data"))))
	must(zipped.Close())
	files := map[string][]byte{
		"data.zip":    data.Bytes(),
		"backup":      got(os.ReadFile(filepath.Join(w.dir, "backup"))),
		"sample.json": got(json.Marshal(w.manifest, json.Deterministic(true), jsontext.WithIndent("\t"))),
	}
	must(os.MkdirAll(folder, 0o755))
	for name, content := range files {
		must(os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
}

// must panics on an error. The stack trace names the step that failed, and deferred calls still stop the server.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// got returns the result of a call that must succeed.
func got[T any](v T, err error) T {
	must(err)
	return v
}
