//go:build browser

package inbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestHistoryDownloadsTheDecisionsOfAPeriod(t *testing.T) {
	o := newOffice(t)
	r := o.ask(contracts.OpenInput{Title: "=1+1"})
	in := contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Reject, Comment: "Trop cher, 請求書"}
	day := rig.Got(o.admin.Decide(o.Context(), in))(o).ResolvedAt.UTC()
	date := func(days int) string { return day.AddDate(0, 0, days).Format(time.DateOnly) }

	download := func(since, until string) string {
		folder := t.TempDir()
		rig.Got(chromedp.Call(o.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))(o)
		o.open("/history")
		o.press("Download decisions")
		o.until("(f => (f.since.value = %q, f.until.value = %q, true))(document.querySelector('details form'))", since, until)
		o.press("Download CSV")
		var file []byte
		rig.Eventually(t, "the browser has saved the file", func() bool {
			file, _ = os.ReadFile(filepath.Join(folder, "decisions.csv"))
			return len(file) > 0
		})
		return string(file)
	}
	file := download(date(0), date(1))
	o.same(strings.Contains(file, r.ID+`,request,,'=1+1,agent,,,reject,person,admin,,,"Trop cher, 請求書"`), true)
	o.same(file, rig.Run(t, o.server.As("admin", "report", "decisions", "--csv")).Stdout)
	o.same(strings.Count(download(date(1), ""), "\n"), 1)
	o.same(strings.Count(download("", date(0)), "\n"), 1)
}
