package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	serveIfStandIn()
	m.Run()
}

// The workloads check each answer, so this also shows that they still fit the product.
func TestEachOfCountersignsTrialsGivesTheFigureThatItsCellShows(t *testing.T) {
	*countersignPath = filepath.Join(t.TempDir(), "countersign")
	if out, err := exec.Command("go", "-C", "../..", "build", "-o", *countersignPath, "./cmd/countersign").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	settle, withLiteLLM = 0, false
	got := map[string]figures{}
	for _, table := range report(1) {
		for _, row := range table.rows {
			for _, c := range row.cells {
				if c.peer != "countersign" || strings.HasPrefix(c.figure, "litellm_") {
					continue
				}
				if got[c.workload] == nil {
					c.clients, c.size = 2, 5
					if err := catch(func() { got[c.workload] = c.run(t.Context()) }); err != nil {
						t.Fatalf("%s: %v", c.workload, err)
					}
				}
				if _, given := got[c.workload][c.figure]; !given {
					t.Errorf("%s gives %v, and no %s", c.workload, got[c.workload], c.figure)
				}
			}
		}
	}
	if len(got) != len(workloads) {
		t.Errorf("the report has %d of the %d workloads", len(got), len(workloads))
	}
}

func TestACellIsTheMedianOfItsRoundsAndRatiosAreOfMedians(t *testing.T) {
	first := report(1)[0]
	first.rows = first.rows[:1]
	rounds := func(rates ...float64) (all []figures) {
		for _, rate := range rates {
			all = append(all, figures{"rate": rate})
		}
		return all
	}
	trials := first.trials()
	var out strings.Builder
	first.print(&out, results{trials[1]: rounds(900, 100, 200), trials[2]: rounds(4000, 2000, 1), trials[3]: rounds(1000, 5, 1500)})
	if want := "| not run | 200 | 2,000 | 1,000 | 5.0 | 0.50 |"; !strings.Contains(out.String(), want) {
		t.Errorf("got\n%swant a row that ends %s", &out, want)
	}
}
