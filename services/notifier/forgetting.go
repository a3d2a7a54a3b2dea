package notifier

import (
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// Forgetting says how the service's records are erased and retired.
var Forgetting = forget.Rule[rules.Record]{Describe: rules.Describe, Erase: rules.Erase}
