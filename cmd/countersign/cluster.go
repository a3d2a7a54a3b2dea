package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/services"
)

func (a *app) clusterCommand() *cobra.Command {
	var nodes []string
	initialize := &cobra.Command{
		Use:   "init FOLDER",
		Short: "Write the configuration and credentials of a NATS cluster",
		Long: `Write the configuration and credentials of a NATS cluster into a new folder.

Each node gets a folder with its configuration and its TLS certificate. The folder data,
which every service needs a copy of, gets the keys and the tokens of admin, agent and host.`,
		Example: `  countersign cluster init trial
  countersign cluster init production --nodes a.example.com,b.example.com,c.example.com`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			layout, err := services.InitCluster(args[0], nodes)
			if err != nil {
				return err
			}
			return a.printLayout(layout)
		},
	}
	initialize.Flags().StringSliceVar(&nodes, "nodes", []string{"127.0.0.1:4222", "127.0.0.1:4223", "127.0.0.1:4224"},
		"the 3 or 5 nodes, each as `HOST[:PORT]`; its routes use the port 2000 above")
	return parentCommand("cluster", "Set up a cluster", initialize)
}

func (a *app) printLayout(layout *services.ClusterLayout) error {
	if a.json {
		return writeJSON(a.out, layout)
	}
	view := newDetailView(a.out)
	fmt.Fprint(&view.text, "Start each node in its folder, on its machine:\n\n")
	for _, node := range layout.Nodes {
		fmt.Fprintf(&view.text, "  (cd %s && nats-server --config nats.conf)\n", shellQuote(node))
	}
	fmt.Fprintf(&view.text, "\nThen start the services, in any number of processes; --only picks some:\n\n  countersign serve --data %s --nats-url %s\n\n",
		shellQuote(string(layout.Data)), shellQuote(layout.NATSURL))
	fmt.Fprint(&view.text, "Whoever can read one of these folders is an administrator.\n")
	return view.print(a.out)
}
