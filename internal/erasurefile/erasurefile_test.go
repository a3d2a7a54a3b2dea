package erasurefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

func lineOf(n int) Line {
	id := fmt.Sprintf("%026d", n)
	records := []contracts.ErasureRecord{{ID: id, Kind: contracts.RecordRun}}
	return Line{ID: id, At: time.Unix(int64(n), 0).UTC(), By: "admin", Selector: "id", Subject: id, Records: records}
}

func textOf(n int) string {
	text, _ := json.Marshal(lineOf(n))
	return string(text)
}

func numbers(c Contents) (all string) {
	for _, line := range c.Lines {
		all += strings.TrimLeft(line.ID, "0")
	}
	return all
}

// add extends a file with the erasures that it lacks.
func add(t *testing.T, f *File, wanted ...int) {
	err := f.Extend(t.Context(), func(has map[string]bool, _ *LineError) (lines []Line, _ error) {
		for _, n := range wanted {
			if !has[lineOf(n).ID] {
				lines = append(lines, lineOf(n))
			}
		}
		return lines, nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestReadToleratesJoinedFilesAndNamesABadLine(t *testing.T) {
	const bom = "\xef\xbb\xbf"
	for _, c := range []struct {
		text, want, problem string
		torn                int
	}{
		{text: ""},
		{text: bom + textOf(1) + "\r\n\r\n \n" + bom + textOf(2) + "\n" + textOf(1), want: "12"},
		{text: textOf(1) + "\n" + textOf(2)[:40], want: "1", torn: 2},
		{text: textOf(1) + "\n\x00\x00", want: "1", torn: 2},
		{text: textOf(1)[:40] + "\n" + textOf(2), want: "2", problem: "line 1 is not an erasure"},
		{text: textOf(1) + "\n\n{}\n[]\n", want: "1", problem: "line 3 is not an erasure, because it lacks"},
		{text: textOf(1) + "\nhello", want: "1", problem: "line 2"},
		{text: strings.Replace(textOf(1), `[{"id":"0`, `[{"id":"`, 1), problem: "records[0] lacks"},
		{text: strings.Replace(textOf(1), `"run"`, `"walk"`, 1), problem: "records[0] lacks"},
		{text: strings.Replace(textOf(1), `"subject":"0`, `"subject":" `, 1), problem: "not a keyed hash"},
		{text: textOf(1) + bom + textOf(2) + textOf(3) + "\n", want: "123"},
	} {
		got, err := Read(strings.NewReader(c.text))
		if numbers(got) != c.want || got.Torn != c.torn || (err == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("%q: got %q, torn at %d, %v", c.text, numbers(got), got.Torn, err)
		}
	}
}

func TestExtendRepairsAFileThatIsCutAnywhere(t *testing.T) {
	path, kept := filepath.Join(t.TempDir(), "erasures.jsonl"), textOf(1)+"\nnonsense\n"
	for cut := range len(textOf(2)) + 1 {
		if err := os.WriteFile(path, []byte(kept+textOf(2)[:cut]), 0o600); err != nil {
			t.Fatal(err)
		}
		add(t, At(path), 2, 3)
		if got, _ := os.ReadFile(path); string(got) != kept+textOf(2)+"\n"+textOf(3)+"\n" {
			t.Fatalf("cut at %d: got %s", cut, got)
		}
	}
}

func TestWritersThatShareAFileAddEachLineOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "erasures.jsonl")
	processes := []*File{At(path), At(path), At(path)}
	var writers sync.WaitGroup
	for n := 2; n < 10; n++ {
		writers.Go(func() { add(t, processes[n%len(processes)], 1, n) })
	}
	writers.Wait()
	data, _ := os.ReadFile(path)
	got, err := Read(strings.NewReader(string(data)))
	if err != nil || len(got.Lines) != 9 || strings.Count(string(data), "\n") != 9 {
		t.Fatalf("got %v and\n%s", err, data)
	}
}

func TestExtendNoticesWhatOthersDoToAFileThatItHasRead(t *testing.T) {
	for name, text := range map[string]string{
		"emptied":            "",
		"shortened":          textOf(1) + "\n",
		"extended":           textOf(1) + "\n" + textOf(2) + "\n" + textOf(3) + "\n",
		"extended in part":   textOf(1) + "\n" + textOf(2) + "\n" + textOf(3)[:50],
		"replaced":           textOf(3) + "\n" + textOf(4) + "\n",
		"replaced with more": textOf(4) + "\n" + textOf(3) + "\n" + textOf(2) + "\n",
	} {
		path := filepath.Join(t.TempDir(), "erasures.jsonl")
		f := At(path)
		add(t, f, 1, 2)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		add(t, f, 1, 2, 3, 4)
		data, _ := os.ReadFile(path)
		if got, err := Read(strings.NewReader(string(data))); err != nil || len(got.Lines) != 4 || strings.Count(string(data), "\n") != 4 {
			t.Errorf("%s: got %v and\n%s", name, err, data)
		}
	}
}

func TestExtendDoesNotReadTheSameLinesAgain(t *testing.T) {
	f, all := At(filepath.Join(t.TempDir(), "erasures.jsonl")), []int{}
	for n := range 2000 {
		all = append(all, n+1)
	}
	add(t, f, all...)
	next := len(all)
	if allocations := testing.AllocsPerRun(5, func() { next++; add(t, f, next) }); allocations > 1000 {
		t.Errorf("adding a line to %d others took %.0f allocations", len(all), allocations)
	}
}
