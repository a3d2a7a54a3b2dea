package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/litellm"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/visible"
	"github.com/countersign/countersign/pkg/client"
)

// importReport is the result that "catalogue import" prints.
type importReport struct {
	Catalogue *contracts.Catalogue        `json:"catalogue,omitempty"` // Catalogue is nil if nothing was stored.
	Entries   int                         `json:"entries"`
	Imported  int                         `json:"imported"`
	Skipped   map[litellm.Reason][]string `json:"skipped"`
	Noted     map[litellm.Reason][]string `json:"noted"`
}

func (a *app) catalogueImportCommand() *cobra.Command {
	var validFor millis
	var dryRun, names bool
	cmd := &cobra.Command{
		Use:   "import NAME FILE",
		Short: "Create or replace a catalogue from LiteLLM's price list",
		Long: `Create a catalogue, or replace the one with this name, from LiteLLM's file
model_prices_and_context_window.json. FILE may be - for standard input. Each model
becomes a candidate whose id is the model's name.

If a model's price rises with the size of a call, a plan pays the highest price, and a
metered call pays that of its own size. A model is skipped if it has no price, is billed
in units that catalogues do not support, or always pays fees that the list does not bound.`,
		Example:           "  countersign catalogue import --as admin models model_prices_and_context_window.json --valid-for 30d",
		Args:              argsAndNoEmptyFlags,
		ValidArgsFunction: fileAfter(cobra.NoFileCompletions),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		list, err := a.readPriceList(args[1])
		if err != nil {
			return err
		}
		report := importReport{Entries: list.Entries, Imported: len(list.Candidates), Skipped: list.Skipped, Noted: list.Noted}
		if len(list.Candidates) == 0 {
			empty := fmt.Errorf("%s has no model with a price; check that it is LiteLLM's price list", fileName(args[1]))
			return errors.Join(a.printImport(report, names), empty)
		} else if dryRun {
			return a.printImport(report, names)
		}
		if validFor > 0 {
			until := time.Now().Add(time.Duration(validFor) * time.Millisecond)
			for i := range list.Candidates {
				list.Candidates[i].ValidUntil = until.Truncate(time.Millisecond)
			}
		}
		return a.withClient(func(ctx context.Context, c *client.Client, _ []string) (err error) {
			in := contracts.PutCatalogueInput{Name: args[0], Currency: litellm.Currency, Candidates: list.Candidates}
			report.Catalogue, err = c.PutCatalogue(ctx, in)
			if err != nil {
				return err
			}
			return a.printImport(report, names)
		})(cmd, args)
	}
	flags := cmd.Flags()
	flags.Var(&validFor, "valid-for", "how long the prices stay valid, such as 30d (default no expiry)")
	flags.BoolVar(&dryRun, "dry-run", false, "report what would be imported without storing it; this needs no server")
	flags.BoolVar(&names, "names", false, "list the names of the skipped and noted entries, as --json does")
	return cmd
}

func (a *app) readPriceList(path string) (*litellm.List, error) {
	text, err := readText(path, a.in)
	if err != nil {
		return nil, err
	}
	list, err := litellm.Read(text, time.Now())
	if _, malformed := errors.AsType[*jsontext.SyntacticError](err); malformed {
		err = notJSON(text, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fileName(path), err)
	}
	return list, nil
}

// finding pairs a reason for skipping or noting an entry with its description in the report.
type finding struct {
	reason      litellm.Reason
	description string
}

var (
	importSkips = []finding{
		{litellm.NotAModel, "not a model"},
		{litellm.NoPrice, "no price is given, which does not mean that it is free"},
		{litellm.OtherUnits, "billed in units that catalogues do not support, such as images, audio tokens or pages"},
		{litellm.UnboundedFee, "every call pays for web searches, and the list lacks their price or their number"},
		{litellm.BadPrice, "a price is negative, or is not a number of up to 64 digits"},
		{litellm.BadName, "the name cannot be an id"},
		{litellm.Repeated, "listed twice, with different contents"},
	}
	importNotes = []finding{
		{litellm.HighestTier, "the price rises with the size of a call, and a plan pays the highest price"},
		{litellm.SearchFee, "every call pays a fee for a web search, and its highest size is the price of a request"},
		{litellm.Reasoning, "reasoning costs more than other output, and all output is priced as reasoning"},
		{litellm.SecondsSum, "seconds of input and of output each have a price, and the two are added"},
		{litellm.Extras, "charges for options are not counted, such as those for images, audio or video in the input"},
	}
	importWarnings = []finding{
		{litellm.Implausible, "a million tokens cost over 1,000 USD or under 0.001, which looks like a wrong unit"},
		{litellm.Free, "priced at zero, so they win every selection; metered calls may use just the local and :free ones"},
		{litellm.PartlyFree, "input, output or cached input is priced at zero"},
		{litellm.Deprecated, "past their deprecation_date, so the provider may have withdrawn them"},
		{litellm.UnclearDate, "the deprecation_date may have passed, but cannot be read with certainty; write it as 2030-01-31"},
	}
)

func (a *app) printImport(r importReport, names bool) error {
	if a.json {
		return writeJSON(a.out, r)
	}
	view := newDetailView(a.out)
	fmt.Fprintf(&view.text, "Of %s, %d can be used.\n", pluralize(r.Entries, "entry", "entries"), r.Imported)
	describeFindings(view, "Skipped", importSkips, r.Skipped, names)
	describeFindings(view, "Imported, with a note", importNotes, r.Noted, names)
	describeFindings(view, "Imported, with a WARNING; a policy can deny them", importWarnings, r.Noted, true)
	if r.Catalogue != nil {
		fmt.Fprintf(&view.text, "\n%s\n", visible.Line(catalogueSummary(r.Catalogue)))
	} else {
		view.text.WriteString("\nNothing was set.\n")
	}
	return view.print(a.out)
}

func describeFindings(view *detailView, heading string, findings []finding, found map[litellm.Reason][]string, names bool) {
	const width = 100
	for _, f := range findings {
		if len(found[f.reason]) == 0 {
			continue
		}
		if heading != "" {
			fmt.Fprintf(&view.text, "\n%s:\n", heading)
			heading = ""
		}
		fmt.Fprintf(&view.text, "%6d  %s\n", len(found[f.reason]), f.description)
		for rest := found[f.reason]; names && len(rest) > 0; {
			n, used := 1, len(rest[0])
			for ; n < len(rest) && used+len(rest[n]) < width; n++ {
				used += len(rest[n]) + 1
			}
			view.field(strings.Repeat(" ", 6)+gutter, strings.Join(rest[:n], " "))
			rest = rest[n:]
		}
	}
}
