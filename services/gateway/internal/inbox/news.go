package inbox

import (
	"net/http"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/visible"
)

// newsView is what the script needs for the tab's title and for notifications.
type newsView struct {
	Reader  string
	Waiting int

	// These describe the request that arrived last, if any is waiting.
	ID, Title string
	At        time.Time
}

func (v *visit) newsOf(q contracts.Queue) newsView {
	news := newsView{Reader: v.me.Name, Waiting: q.Pending}
	if r := q.Newest; r != nil {
		news.ID, news.Title, news.At = r.ID, visible.Line(r.Title), r.At
	}
	return news
}

// news answers a hidden tab, which has no live stream and needs no page.
func (v *visit) news() error {
	q, err := call(v, contracts.ApprovalQueue, contracts.QueueInput{Limit: 1})
	if err != nil {
		return err
	}
	return v.write(http.StatusOK, "news", v.newsOf(q))
}
