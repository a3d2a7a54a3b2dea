package delivery

import (
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/forget"
)

// Forgetting says how the service's records are erased and retired.
var Forgetting = forget.Rule[rules.Record]{
	Describe: rules.Describe,
	Erase:    rules.Erase,
	Decisions: []contracts.EventType{
		contracts.EventDraftApproved, contracts.EventDraftRejected,
		contracts.EventSent, contracts.EventDeliveryFailed, contracts.EventDeliveryUnknown, contracts.EventObligationErased,
	},
}
