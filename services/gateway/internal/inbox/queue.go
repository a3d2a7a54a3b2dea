package inbox

import (
	"cmp"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// queueView is the list of pending requests, which is also shown beside a request.
type queueView struct {
	contracts.Queue
	Filter   contracts.QueueInput // has neither a cursor nor a request to be around
	Selected string               // the request at which the reader is, which may have left the queue
}

// filter reads the queue's filters from the URL, or for a form, from the address to which it returns.
func (v *visit) filter() contracts.QueueInput {
	query := v.r.URL.Query()
	if next, err := url.Parse(v.field("next")); err == nil && next.RawQuery != "" {
		query = next.Query()
	}
	return contracts.QueueInput{Search: query.Get("q"), About: query.Get("about"), Mine: query.Get("mine") != ""}
}

// queryOf returns the query string of the fields that are not empty, with its question mark, or "" if there are none.
func queryOf(fields map[string]string) string {
	query := url.Values{}
	for name, value := range fields {
		if value != "" {
			query.Set(name, value)
		}
	}
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

func filterFields(f contracts.QueueInput) map[string]string {
	fields := map[string]string{"q": f.Search, "about": f.About}
	if f.Mine {
		fields["mine"] = "1"
	}
	return fields
}

// queryWith is like queryOf, with one field added or replaced.
func queryWith(fields map[string]string, name, value string) template.URL {
	fields = maps.Clone(fields)
	fields[name] = value
	return template.URL(queryOf(fields))
}

func filterQuery(f contracts.QueueInput) string { return queryOf(filterFields(f)) }

// Query returns the query string that preserves the filters.
func (q queueView) Query() template.URL { return template.URL(filterQuery(q.Filter)) }

// From is like Query, but for the page that starts after cursor.
func (q queueView) From(cursor string) template.URL {
	return queryWith(filterFields(q.Filter), "after", cursor)
}

// Back is like Query, but for the page that has the selected request.
func (q queueView) Back() template.URL { return queryWith(filterFields(q.Filter), "at", q.Selected) }

// Following returns the id of the request after the selected one, or "". If the selected one is not listed and
// nothing comes after its place, it returns the last request, so that a reader is not stranded past the end.
func (q queueView) Following() string {
	if q.Selected == "" || slices.ContainsFunc(q.Items, func(r contracts.Request) bool { return r.ID == q.Selected }) {
		return q.AfterID
	}
	return cmp.Or(q.AfterID, q.BeforeID)
}

// First returns the position of the page's first request, counting from 1.
func (q queueView) First() int { return q.Offset + 1 }

// Last returns the position of the page's last request.
func (q queueView) Last() int { return q.Offset + len(q.Items) }

// queue reads the page of the queue that has the request of this visit, or else the page that the URL names.
func (v *visit) queue(err *error) queueView {
	query := v.r.URL.Query()
	in := v.filter()
	in.Around, in.Cursor = cmp.Or(v.id(), query.Get("at")), query.Get("after")
	q := queueView{Queue: fetch(v, err, contracts.ApprovalQueue, in), Filter: v.filter(), Selected: in.Around}
	rows := make([]*contracts.Request, len(q.Items))
	for i := range rows {
		rows[i] = &q.Items[i]
	}
	v.addLostAccess(rows...)
	return q
}

func (v *visit) queuePage() (err error) {
	q := v.queue(&err)
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "queue", "Queue", q)
}

// withFilters returns the address of a page with a query, followed by the queue's filters.
func withFilters(path string, query url.Values, f contracts.QueueInput) string {
	return path + "?" + query.Encode() + strings.Replace(filterQuery(f), "?", "&", 1)
}
