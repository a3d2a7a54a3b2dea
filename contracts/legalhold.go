package contracts

import "time"

// These are the approval service's operations on legal holds, which cover the records of every service.
var (
	// ApprovalAddLegalHold exempts the records about a person or a counterparty, or the record that has an ID, from
	// erasure and from retirement. A legal hold on a name also covers the records that are created later. Repeating
	// the call with the same input returns the legal hold that is in force. Up to 1,000 can be in force.
	ApprovalAddLegalHold = define[AddLegalHoldInput, LegalHold]("approval", "add_legal_hold", "POST", "/v1/legal-holds", admins,
		"Add a legal hold")

	// ApprovalListLegalHolds lists the legal holds that are in force, newest first.
	ApprovalListLegalHolds = define[ListLegalHoldsInput, Page[LegalHold]]("approval", "list_legal_holds", "GET", "/v1/legal-holds", admins,
		"List legal holds")

	// ApprovalReleaseLegalHold ends a legal hold, and erases its name and its reason. Repeating the call changes nothing.
	ApprovalReleaseLegalHold = define[IDInput, LegalHold]("approval", "release_legal_hold", "POST", "/v1/legal-holds/{id}/release", admins,
		"Release a legal hold")
)

// AddLegalHoldInput is the input of [ApprovalAddLegalHold]. It needs exactly one of data_subject, counterparty and id.
type AddLegalHoldInput struct {
	DataSubject  string `json:"data_subject,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"Exempts the records that have this data_subject. Letter case and spacing are ignored."`
	Counterparty string `json:"counterparty,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"Exempts the counterparty that has this name, with its drafts and signals. Letter case and spacing are ignored."`
	ID           string `json:"id,omitempty" format:"ulid" doc:"Exempts the request, run, draft, signal or lineage that has this ID, and the records that belong to it."`
	Reason       string `json:"reason" maxLength:"1000" pattern:"\\S" patternDescription:"not blank" doc:"Why the records must be kept, such as the number of a case."`
}

// LegalHold exempts records from erasure and from retirement. It has nothing to do with a [Hold], which follows a restore.
type LegalHold struct {
	ID       string   `json:"id" doc:"The ID of the legal hold."`
	Selector Selector `json:"selector" doc:"By what the legal hold finds its records."`
	Value    string   `json:"value,omitempty" doc:"The data_subject, the name of the counterparty, or the ID of the record. It is absent once the legal hold is released."`
	Reason   string   `json:"reason,omitempty" doc:"Why the records must be kept. It is absent once the legal hold is released."`

	AddedBy    string    `json:"added_by" doc:"The name of the admin who added the legal hold."`
	AddedAt    time.Time `json:"added_at" doc:"The time when the legal hold was added."`
	ReleasedBy string    `json:"released_by,omitempty" doc:"The name of the admin who released the legal hold. It is absent until then."`
	ReleasedAt time.Time `json:"released_at,omitzero" doc:"The time when the legal hold was released. It is absent until then."`
}

// ListLegalHoldsInput is the input of [ApprovalListLegalHolds].
type ListLegalHoldsInput struct {
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}
