package contracts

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
	Search string `json:"search,omitempty" maxLength:"200" doc:"Words to search for, ignoring case. A request matches if each word occurs in its title, its role or its owner's name, or if the search text is its ID."`
	About  string `json:"about,omitempty" enum:"requests,drafts,plans" values:"About*" doc:"Lists only the requests of this category."`
	Mine   bool   `json:"mine,omitzero" doc:"Whether to list only the requests that the caller may decide and has not voted on yet."`
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`

	Attention bool `json:"attention,omitzero" doc:"Whether to list only the requests that cannot reach their quorum, because too few people may approve them."`
}

// Queue is one page of the requests that are waiting for a person.
type Queue struct {
	Page[Request]
	Matching int `json:"matching" doc:"The number of pending requests that match the filters, on all pages."`
	Pending  int `json:"pending" doc:"The total number of pending requests, regardless of the filters."`
}
