package approval

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/forget"
)

// Forgetting says how the service's records are erased and retired.
var Forgetting = forget.Rule[rules.Record]{
	Describe: func(_ string, rec *rules.Record) forget.Facts { return rec.Facts() },
	Erase:    rules.Record.Erased,
	Trim:     rules.Record.Trimmed,
	Decisions: append(slices.Sorted(maps.Keys(rules.DecisionEvents)),
		contracts.EventLegalHoldAdded, contracts.EventLegalHoldReleased),
}
