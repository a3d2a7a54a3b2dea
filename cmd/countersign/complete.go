package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// completeWith registers a fixed list of shell completions for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// completeRequests completes the ids of the newest requests in a state, or in any state if it is
// empty. It omits their titles, because agents write the titles and some shells expand the text of
// a completion.
func (a *app) completeRequests(state contracts.State) cobra.CompletionFunc {
	return a.completeIDs(func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		page, err := c.List(ctx, contracts.ListInput{State: state})
		for i := 0; err == nil && i < len(page.Items); i++ {
			r := page.Items[i]
			ids = append(ids, cobra.CompletionWithDesc(r.ID, string(r.State)+", from "+r.Requester))
		}
		return ids, err
	})
}

// completeObligations completes the ids of the newest obligations.
func (a *app) completeObligations() cobra.CompletionFunc {
	return a.completeIDs(func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		page, err := c.ListObligations(ctx, contracts.ListObligationsInput{})
		for i := 0; err == nil && i < len(page.Items); i++ {
			o := page.Items[i]
			ids = append(ids, cobra.CompletionWithDesc(o.ID, string(o.State)+", from "+o.Owner))
		}
		return ids, err
	})
}

// lister fetches completions from the server.
type lister func(context.Context, *client.Client) ([]cobra.Completion, error)

func ruleSetNames(ctx context.Context, c *client.Client) (names []cobra.Completion, err error) {
	page, err := c.ListRuleSets(ctx, contracts.ListRuleSetsInput{Limit: 500})
	for i := 0; err == nil && i < len(page.Items); i++ {
		names = append(names, page.Items[i].Name)
	}
	return names, err
}

// actionNames returns the names of the actions in the caller's rule set.
func actionNames(ctx context.Context, c *client.Client) (names []cobra.Completion, err error) {
	self, err := c.Whoami(ctx)
	if err != nil || self.RuleSet == "" {
		return nil, err
	}
	set, err := c.GetRuleSet(ctx, contracts.GetRuleSetInput{Name: self.RuleSet})
	for i := 0; err == nil && i < len(set.Actions); i++ {
		names = append(names, set.Actions[i].Name)
	}
	return names, err
}

// completeIDs completes a command's first argument with the ids that list fetches from the server.
func (a *app) completeIDs(list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.fetchCompletions(cmd, list)
	}
}

// completeFlag completes the value of a flag with the names that list fetches from the server.
func (a *app) completeFlag(cmd *cobra.Command, flag string, list lister) {
	complete := func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.fetchCompletions(cmd, list)
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}

func (a *app) fetchCompletions(cmd *cobra.Command, list lister) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 2*time.Second)
	defer cancel()
	if a.readEnvironment(cmd) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	c, err := a.connect(ctx, a.serverURL())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	defer c.Close()
	ids, err := list(ctx, c)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
