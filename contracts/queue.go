package contracts

import "time"

// ApprovalQueue lists the pending requests as the inbox shows them, ordered by priority and then
// by the time left. The items omit content, continuation and on_expired.
var ApprovalQueue = define[QueueInput, Queue]("approval", "queue", "GET", "/v1/queue", operators,
	"List the queue of pending requests")

// These are the categories by which the queue can be filtered.
const (
	// AboutRequests means that a caller opened the request directly.
	AboutRequests = "requests"
	// AboutDrafts means that the request asks for the review of a draft message.
	AboutDrafts = "drafts"
	// AboutPlans means that the request is a challenge or another gate of a plan, or asks to top up a budget.
	AboutPlans = "plans"
)

// QueueInput is the input of [ApprovalQueue]. A request is listed only if it matches every filter
// that is set.
type QueueInput struct {
	Search string `json:"search,omitempty" maxLength:"200" doc:"Words to search for, ignoring case. A request matches if each word occurs in its title, its role, its owner's name, its on_behalf_of or the first 1 KiB of the text of its content, or if the search text is its ID."`
	About  string `json:"about,omitempty" enum:"requests,drafts,plans" values:"About*" doc:"Lists only the requests of this category."`
	Mine   bool   `json:"mine,omitzero" doc:"Whether to list only the requests that the caller may decide and has not voted on yet."`
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`

	Attention bool `json:"attention,omitzero" doc:"Whether to list only the requests that cannot reach their quorum, because too few people may approve them."`

	Around string `json:"around,omitempty" format:"ulid" doc:"The ID of a request. The page is then the one that has this request, or that would have it if it were pending and matched the filters, and cursor is ignored. An ID that the caller cannot read has no effect."`
}

// Queue is one page of the requests that are waiting for a person.
type Queue struct {
	Page[Request]
	Matching int `json:"matching" doc:"The number of pending requests that match the filters, on all pages."`
	Pending  int `json:"pending" doc:"The total number of pending requests, regardless of the filters."`

	Offset   int    `json:"offset,omitzero" doc:"The number of matching requests that come before this page."`
	Previous string `json:"previous,omitempty" doc:"The cursor of the page before this one. It is absent if that is the first page, and if there is none."`
	BeforeID string `json:"before_id,omitempty" doc:"The ID of the matching request that comes just before the one in around, or without around, just before this page. It is absent if there is none."`
	AfterID  string `json:"after_id,omitempty" doc:"The ID of the matching request that comes just after the one in around, or without around, the first of this page. It is absent if there is none."`

	Unsearched int `json:"unsearched,omitzero" doc:"The number of requests that may match the search, but whose content the server has not read yet, as happens shortly after a start. Repeat the call to include them."`

	Newest *Arrival `json:"newest,omitempty" doc:"The request that became pending last, regardless of the filters. It is absent if none is pending."`
}

// Arrival names a pending request, and says when it entered the queue.
type Arrival struct {
	ID    string    `json:"id" doc:"The ID of the request."`
	Title string    `json:"title" doc:"The title of the request."`
	At    time.Time `json:"at" doc:"The time when the request became pending, which is later than its created_at if it first waited for its turn in a run."`
}
