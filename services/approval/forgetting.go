package approval

import (
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/forget"
)

// Forgetting says how the service's records are erased and retired.
var Forgetting = forget.Rule[rules.Record]{}
