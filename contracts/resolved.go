package contracts

import "time"

// ApprovalResolved lists the resolved requests in the order in which their resolutions were stored, newest first.
// The items omit content, continuation and on_expired.
//
// One call of a search examines a limited number of requests. A page can therefore be short or empty and
// still have a next field, with which the search goes on.
var ApprovalResolved = define[ResolvedInput, Resolved]("approval", "resolved", "GET", "/v1/resolved", operators,
	"List resolved requests")

// ResolvedInput is the input of [ApprovalResolved]. A request is listed only if it matches every filter
// that is set.
type ResolvedInput struct {
	Search  string    `json:"search,omitempty" maxLength:"200" doc:"Words to search for, ignoring case. They are looked for in the same places as in the queue, and also in the names and comments of the votes, and in the reason for a cancellation or a voiding."`
	State   State     `json:"state,omitempty" enum:"approved,rejected,changes_requested,expired,cancelled,superseded,denied" values:"State,-StateQueued,-StatePending" doc:"Lists only the requests in this state."`
	About   string    `json:"about,omitempty" enum:"requests,drafts,plans" values:"About*" doc:"Lists only the requests of this category."`
	Decider string    `json:"decider,omitempty" format:"name" doc:"Lists only the requests that this principal cancelled, or that have a vote that was given by or for this person."`
	Since   time.Time `json:"since,omitzero" doc:"Lists only the requests that were resolved at or after this time."`
	Until   time.Time `json:"until,omitzero" doc:"Lists only the requests that were resolved before this time. It must be later than since."`
	Limit   int       `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor  string    `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// Resolved is one page of the resolved requests.
type Resolved struct {
	Page[Request]
	Reached time.Time `json:"reached,omitzero" doc:"The time of resolution of the last request that the call examined. It is absent if the call examined none."`
}
