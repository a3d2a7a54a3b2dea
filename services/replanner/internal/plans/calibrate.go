package plans

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// MaxWindow is the largest number of reports that calibration may use, and also the default.
const MaxWindow = 1000

const defaultMinSamples = 20

// Sample is a report that has usage, and a known outcome.
type Sample struct {
	Usage     contracts.Usage
	LatencyMS *int64
}

// History returns the samples of a candidate on a workload, oldest first.
type History func(candidate, workload string) []Sample

// Measure returns the p95 of each figure among the samples in the policy's window.
func Measure(samples []Sample, policy contracts.PutPolicyInput) contracts.Calibration {
	return measure(samples, policy, 1)
}

// measure is like Measure, but leaves out any figure that has fewer than atLeast samples.
func measure(samples []Sample, policy contracts.PutPolicyInput, atLeast int) contracts.Calibration {
	samples = samples[max(len(samples)-cmp.Or(policy.CalibrationWindow, MaxWindow), 0):]
	c := contracts.Calibration{Samples: len(samples), Enough: len(samples) >= minSamples(policy)}
	var quantities [len(Units)][]exact.Number
	var latencies []int64
	for _, s := range samples {
		read, _ := readUsage(s.Usage) // the usage was validated when it was reported
		for unit, quantity := range read {
			if quantity != nil {
				quantities[unit] = append(quantities[unit], *quantity)
			}
		}
		if s.LatencyMS != nil {
			latencies = append(latencies, *s.LatencyMS)
		}
	}
	for unit, quantity := range Quantities(&c.Usage) {
		if len(quantities[unit]) >= atLeast {
			*quantity = p95(quantities[unit], exact.Number.Cmp).Decimal()
		}
	}
	if len(latencies) >= atLeast {
		c.LatencyMS = new(p95(latencies, cmp.Compare))
	}
	return c
}

func minSamples(policy contracts.PutPolicyInput) int {
	return cmp.Or(policy.CalibrationMinSamples, min(defaultMinSamples, cmp.Or(policy.CalibrationWindow, MaxWindow)))
}

// p95 returns the 95th percentile of values, by the nearest-rank method. It sorts values.
func p95[T any](values []T, compare func(a, b T) int) T {
	slices.SortFunc(values, compare)
	return values[(95*len(values)+99)/100-1]
}

// Calibrate returns a copy of proposals with measured estimates. In each node that sets Calibrate,
// it replaces the node's own figures with the 95th percentile of its history, where there are
// enough samples.
func Calibrate(proposals []contracts.Proposal, policy contracts.PutPolicyInput, history History) []contracts.Proposal {
	measured := map[[2]string]contracts.Calibration{}
	proposals = slices.Clone(proposals)
	for i := range proposals {
		p := &proposals[i]
		if !slices.ContainsFunc(p.Nodes, func(n contracts.Node) bool { return n.Calibrate }) {
			continue
		}
		p.Nodes = slices.Clone(p.Nodes)
		for j := range p.Nodes {
			if n := &p.Nodes[j]; n.Calibrate {
				key := [2]string{n.Candidate, n.Workload}
				if _, known := measured[key]; !known {
					measured[key] = measure(history(n.Candidate, n.Workload), policy, minSamples(policy))
				}
				adopt(n, measured[key])
			}
		}
	}
	return proposals
}

func adopt(n *contracts.Node, c contracts.Calibration) {
	measured := Quantities(&c.Usage)
	for unit, quantity := range Quantities(&n.Usage) {
		if *quantity != "" {
			*quantity = cmp.Or(*measured[unit], *quantity)
		}
	}
	n.LatencyMS = cmp.Or(c.LatencyMS, n.LatencyMS)
}
