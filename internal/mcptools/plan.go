package mcptools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
)

var pricePlans = mcp.Tool{
	Name: "price_plans",
	Description: "Price alternative plans for a piece of work against a catalogue of prices, and select the cheapest plan that meets the requirements. " +
		`Write quantities and probabilities as strings, such as "0.8". If a proposal is rejected, the result gives the reasons, ` +
		"so that you can correct it or leave it out. This tool stores nothing and does not give you permission to spend.",
	Annotations: &mcp.ToolAnnotations{Title: "Price plans", ReadOnlyHint: true},
}

func price(ctx context.Context, b Backend, in contracts.SelectInput) (*contracts.Selection, error) {
	return b.Select(ctx, in)
}
