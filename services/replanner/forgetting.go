package replanner

import (
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// Forgetting says how the service's records are erased and retired.
var Forgetting = forget.Rule[rules.Record]{
	Describe: rules.Describe,
	Erase:    rules.Record.Erased,
	NewSum:   rules.NewSum,
	Decisions: []contracts.EventType{
		contracts.EventGateGranted, contracts.EventGateRefused, contracts.EventLineageReconciled, contracts.EventLineageErased,
		contracts.EventTopUpGranted, contracts.EventTopUpRefused, contracts.EventCallReconciled,
		contracts.EventCataloguePut, contracts.EventPolicyPut, contracts.EventBudgetPut, contracts.EventLineageConfirmed,
	},
}
