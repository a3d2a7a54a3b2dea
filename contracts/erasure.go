package contracts

import "time"

// These are the approval service's operations on erasures, which cover the records of every service.
var (
	// ApprovalErase erases the records about a person or a counterparty, or the record that has an ID. From its
	// answer on, no call returns their titles, content, comments, addresses or attachments. Their states, times
	// and digests stay, and so do the names of the principals who asked and decided. The bytes stay on the disk
	// until the store is compacted.
	//
	// The call fails with wrong_state, and erases nothing, if any of the records is unfinished, or if a legal
	// hold exempts all of them. It fails with unavailable if a service that may have such records is not
	// running. One call erases up to 400 records, so repeat it while any remain. A repeat is harmless.
	ApprovalErase = define[EraseInput, Erasure]("approval", "erase", "POST", "/v1/erasures", admins,
		"Erase records")

	// ApprovalListErasures lists the erasures that have been made, newest first.
	ApprovalListErasures = define[ListErasuresInput, Page[Erasure]]("approval", "list_erasures", "GET", "/v1/erasures", admins,
		"List erasures")
)

// Selector says by what an erasure or a legal hold finds its records.
type Selector string

// These are the ways to find records.
const (
	// SelectDataSubject means that the records are those about one person.
	SelectDataSubject Selector = "data_subject"
	// SelectCounterparty means that the records are those of one counterparty.
	SelectCounterparty Selector = "counterparty"
	// SelectID means that the records are the one that has an ID, and those that belong to it.
	SelectID Selector = "id"
)

// EraseInput is the input of [ApprovalErase]. It needs exactly one of data_subject, counterparty and id.
type EraseInput struct {
	DataSubject  string `json:"data_subject,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"Erases the records that have this data_subject. Letter case and spacing are ignored."`
	Counterparty string `json:"counterparty,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"Erases the counterparty that has this name, with its drafts and signals. Letter case and spacing are ignored."`
	ID           string `json:"id,omitempty" format:"ulid" doc:"Erases the request, run, draft, signal or lineage that has this ID. A run is erased with all of its requests. The request of a draft or a lineage stands for that draft or lineage."`
	DryRun       bool   `json:"dry_run,omitzero" doc:"Whether to report what the call would erase, and what stands in its way, without erasing anything."`
}

// Erasure describes one call that erased records. It never contains the name that selected them.
type Erasure struct {
	ID       string    `json:"id,omitempty" doc:"The ID of the erasure. It is absent after a dry run. It is also absent if there was nothing to erase, unless retired records may have had the name, which a backup could bring back."`
	At       time.Time `json:"at" doc:"The time of the call."`
	By       string    `json:"by" doc:"The name of the admin who made the call."`
	Selector Selector  `json:"selector" doc:"The field of the input that selected the records."`

	Records    []ErasureRecord `json:"records" nullable:"false" doc:"The records that the call erased. After a dry run, it has up to 1,000 of the finished records that would be erased."`
	Remaining  int             `json:"remaining" doc:"The number of further records that have to be changed, which is an estimate if there are hundreds. Repeat the call until it is 0. After a dry run, it is the number of records that the lists leave out."`
	Unfinished []ErasureRecord `json:"unfinished,omitempty" doc:"Up to 1,000 records that must be ended before anything can be erased. It is present only after a dry run."`
	Exempt     []ErasureRecord `json:"exempt,omitempty" doc:"Up to 1,000 records that a legal hold keeps as they are. The list of erasures omits this field."`
}

// These are the kinds of record that an erasure can cover.
const (
	// RecordRequest means that the record is a request.
	RecordRequest = "request"
	// RecordRun means that the record is a run.
	RecordRun = "run"
	// RecordDraft means that the record is an obligation that has a draft.
	RecordDraft = "draft"
	// RecordSignal means that the record is an obligation for an inbound item.
	RecordSignal = "signal"
	// RecordCounterparty means that the record has what is known about a counterparty.
	RecordCounterparty = "counterparty"
	// RecordLineage means that the record is a lineage.
	RecordLineage = "lineage"
)

// ErasureRecord is a record that an erasure covers.
type ErasureRecord struct {
	ID    string `json:"id" doc:"The ID of the record."`
	Kind  string `json:"kind" values:"Record*" doc:"The kind of record."`
	State string `json:"state,omitempty" values:"State,RunState,ObligationState,LineageState" doc:"The state that the record was in. It is absent for a kind of record that has none."`

	HowToEnd    string `json:"how_to_end,omitempty" doc:"Why the record is unfinished and how to end it, for a person to read. It is present only for an unfinished record."`
	LegalHoldID string `json:"legal_hold_id,omitempty" doc:"The ID of a legal hold that exempts the record. It is present only for an exempt record."`
}

// ListErasuresInput is the input of [ApprovalListErasures].
type ListErasuresInput struct {
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}
