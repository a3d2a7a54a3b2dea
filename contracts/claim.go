package contracts

import "time"

// These are the delivery service's operations on claims.
var (
	// DeliveryClaim claims an approved message on an external platform, so that the caller can send
	// it. An approval allows only one claim. A retry with the same key returns the same token, and any
	// other key is refused.
	DeliveryClaim = define[ClaimInput, ClaimToken]("delivery", "claim", "POST", "/v1/obligations/{id}/claim", hosts,
		"Claim an approved message")

	// DeliveryBegin returns the approved message and marks its claim as dispatching. The call succeeds
	// at most once for a claim, so a retry cannot recover a lost response.
	DeliveryBegin = define[TokenInput, Outbound]("delivery", "begin", "POST", "/v1/obligations/{id}/begin", hosts,
		"Begin sending a message")

	// DeliveryCancelClaim cancels a claim whose sending has not begun, and closes the obligation. The
	// approval is used up, so sending the message later needs a new approval.
	DeliveryCancelClaim = define[TokenInput, Obligation]("delivery", "cancel_claim", "POST", "/v1/obligations/{id}/cancel-claim", hosts,
		"Cancel a claim")

	// DeliveryComplete records that a message was delivered, and stores its receipt. If the claim has
	// become unknown in the meantime, the call counts as a reconciliation.
	DeliveryComplete = define[CompleteInput, Obligation]("delivery", "complete", "POST", "/v1/obligations/{id}/complete", hosts,
		"Record a delivery")

	// DeliveryMarkFailed records that a dispatching message was certainly not sent, and closes the
	// obligation. The approval is used up. If there is any doubt, call [DeliveryMarkUnknown] instead.
	DeliveryMarkFailed = define[MarkFailedInput, Obligation]("delivery", "mark_failed", "POST", "/v1/obligations/{id}/mark-failed", hosts,
		"Record a failed delivery")

	// DeliveryMarkUnknown records that a dispatching message may or may not have been sent. The
	// message is never retried, and it blocks its slot until it is reconciled or abandoned.
	DeliveryMarkUnknown = define[MarkUnknownInput, Obligation]("delivery", "mark_unknown", "POST", "/v1/obligations/{id}/mark-unknown", hosts,
		"Record an unknown delivery")

	// DeliveryReconcile records that a message whose claim is unknown was in fact delivered, and
	// stores its receipt. It also works after the obligation was abandoned.
	DeliveryReconcile = define[ReconcileInput, Obligation]("delivery", "reconcile", "POST", "/v1/obligations/{id}/reconcile", trusted,
		"Reconcile an unknown delivery")

	// DeliveryAbandon closes an obligation whose claim is unknown, which frees its slot for a new
	// draft. The claim stays unknown, and nothing is sent.
	DeliveryAbandon = define[EvidenceInput, Obligation]("delivery", "abandon", "POST", "/v1/obligations/{id}/abandon", operators,
		"Abandon an unknown delivery")
)

// ClaimState is the progress of the single attempt to send an approved message.
type ClaimState string

// These are the states of a claim.
const (
	// ClaimClaimed means that a sender has claimed the message but has not begun to send it.
	ClaimClaimed ClaimState = "claimed"
	// ClaimDispatching means that the sender has received the text and may be sending it.
	ClaimDispatching ClaimState = "dispatching"
	// ClaimDelivered means that the message was delivered and has a receipt.
	ClaimDelivered ClaimState = "delivered"
	// ClaimFailed means that the sender established that the message was not sent.
	ClaimFailed ClaimState = "failed"
	// ClaimUnknown means that the message may or may not have been sent. It is never retried.
	ClaimUnknown ClaimState = "unknown"
	// ClaimCancelled means that the claim ended before sending began.
	ClaimCancelled ClaimState = "cancelled"
)

// Claim is the single attempt to send a message that an approval allows.
type Claim struct {
	State     ClaimState `json:"state" doc:"The progress of the attempt."`
	By        string     `json:"by" doc:"The name of the host that claimed the message, or delivery if the server sends it itself."`
	At        time.Time  `json:"at" doc:"The time when the message was claimed."`
	Reference string     `json:"reference" doc:"An opaque ID that is sent along with the message. Search for it at the provider to find out whether the message was sent."`
	BeganAt   time.Time  `json:"began_at,omitzero" doc:"The time when sending began. It is absent until then."`
	Deadline  time.Time  `json:"deadline,omitzero" doc:"The time at which a claim that is still dispatching becomes unknown. It is absent until sending begins."`
	Evidence  string     `json:"evidence,omitempty" doc:"Why the claim failed or became unknown. It is absent if neither has happened."`
}

// Receipt records that a message was delivered. A receipt never changes.
type Receipt struct {
	ID         string    `json:"id" doc:"The ID of the decision that approved the message."`
	Coordinate string    `json:"coordinate" doc:"The provider's ID for the message."`
	ProviderID string    `json:"provider_id,omitempty" doc:"A further ID that the provider gave the message, such as the one in a mail server's 250 reply. It is absent if the provider gave none."`
	At         time.Time `json:"at" doc:"The time when the delivery was recorded. For a reconciled receipt, that can be long after the claim's began_at, when sending was attempted."`
	By         string    `json:"by" doc:"The name of the principal who recorded the delivery, or delivery if the server sent the message itself."`
	Reconciled bool      `json:"reconciled,omitzero" doc:"Whether the claim was unknown before the delivery was recorded."`
	Evidence   string    `json:"evidence,omitempty" doc:"Where the message was found. It is present only if the receipt came from a call to reconcile."`
}

// ClaimInput is the input of [DeliveryClaim].
type ClaimInput struct {
	ID  string `json:"id" format:"ulid" doc:"The ID of the obligation to claim."`
	Key string `json:"key" minLength:"1" maxLength:"200" doc:"The idempotency key of the claim. Generate it at random in the process that will send the message, and reuse it only to retry this call."`
}

// ClaimToken is the result of [DeliveryClaim].
type ClaimToken struct {
	ID    string     `json:"id" doc:"The ID of the obligation."`
	Token string     `json:"token" doc:"The secret that the later calls on this claim must present."`
	State ClaimState `json:"state" doc:"The current state of the claim. It differs from claimed only if the call is retried after the claim has moved on."`
}

// TokenInput is the input of [DeliveryBegin] and [DeliveryCancelClaim].
type TokenInput struct {
	ID    string `json:"id" format:"ulid" doc:"The ID of the claimed obligation."`
	Token string `json:"token" minLength:"1" maxLength:"200" doc:"The token that was returned with the claim."`
}

// Outbound is a message exactly as it was approved. Send it unchanged, and do not send it more
// than once.
type Outbound struct {
	Text        string      `json:"text" doc:"The approved text of the message."`
	Subject     string      `json:"subject,omitempty" doc:"The approved subject, if the message has one."`
	Destination Destination `json:"destination" doc:"Where to send the message."`
	Reference   string      `json:"reference" doc:"The claim's reference. It is the only ID that may be sent along with the message."`
	TimeoutMS   int64       `json:"timeout_ms" doc:"The time within which the sender must record the result, in milliseconds. After that, the claim becomes unknown."`

	CC          *[]string     `json:"cc,omitzero" doc:"The further recipients, whom every recipient may see. Like the fields after it, it is present only if the platform's carries allows it."`
	BCC         *[]string     `json:"bcc,omitzero" doc:"The further recipients, whom the other recipients must not see."`
	ReplyTo     string        `json:"reply_to,omitempty" doc:"The address to which replies should go."`
	HTML        string        `json:"html,omitempty" doc:"The HTML that the server made from the text. It is present only if the text is Markdown."`
	Attachments *[]Attachment `json:"attachments,omitzero" doc:"The files to send with the message. Download them before begin, because the time for sending starts with that call."`
}

// CompleteInput is the input of [DeliveryComplete].
type CompleteInput struct {
	ID         string `json:"id" format:"ulid" doc:"The ID of the claimed obligation."`
	Token      string `json:"token" minLength:"1" maxLength:"200" doc:"The token that was returned with the claim."`
	Coordinate string `json:"coordinate" doc:"The provider's ID for the delivered message, in at most 500 characters."`
	ProviderID string `json:"provider_id,omitempty" doc:"A further ID that the provider gave the message, in at most 500 characters."`
}

// MarkFailedInput is the input of [DeliveryMarkFailed].
type MarkFailedInput struct {
	ID       string `json:"id" format:"ulid" doc:"The ID of the claimed obligation."`
	Token    string `json:"token" minLength:"1" maxLength:"200" doc:"The token that was returned with the claim."`
	Evidence string `json:"evidence" doc:"What shows that the message was not sent, in at most 4,096 characters."`
}

// MarkUnknownInput is the input of [DeliveryMarkUnknown].
type MarkUnknownInput struct {
	ID       string `json:"id" format:"ulid" doc:"The ID of the claimed obligation."`
	Token    string `json:"token" minLength:"1" maxLength:"200" doc:"The token that was returned with the claim."`
	Evidence string `json:"evidence,omitempty" doc:"What the sender observed, such as a timeout, in at most 4,096 characters."`
}

// ReconcileInput is the input of [DeliveryReconcile].
type ReconcileInput struct {
	ID         string `json:"id" format:"ulid" doc:"The ID of the obligation whose claim is unknown."`
	Coordinate string `json:"coordinate" doc:"The provider's ID for the delivered message, in at most 500 characters."`
	Evidence   string `json:"evidence" doc:"Where the message was found, in at most 4,096 characters."`
}
