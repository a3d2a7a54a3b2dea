package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/demo"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/embedded"
)

func (a *app) demoCommand() *cobra.Command {
	var cfg embedded.Config
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try Countersign in your browser, with a scripted agent",
		Long: `Run a real server in a temporary folder, with a scripted agent that asks for approvals,
and print a link to the inbox, where you decide them. One of them is a refund, which a
separate payments service refuses until the agent brings the proof of your approval.
Another comes from a coding agent whose model calls have reached their cap.

No real model is called, no mail is sent and no money moves. Ctrl-C stops the server and
removes the folder.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			cfg.YAML, err = demo.Configure(cmd.Context())
			if err != nil {
				return err
			}
			cfg.DataDir, err = os.MkdirTemp("", "countersign-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(cfg.DataDir)
			system, err := embedded.Start(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			return errors.Join(a.demo(cmd.Context(), system, cfg.DataDir), system.Close())
		},
	}
	cmd.Flags().StringVar(&cfg.HTTP, "http", "127.0.0.1:0", "the `address` to serve the inbox on; port 0 picks a free port")
	return cmd
}

func (a *app) demo(ctx context.Context, system *embedded.System, dir string) error {
	var mu sync.Mutex
	script, err := demo.Start(ctx, system, func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		a.logf(format, args...)
	})
	if err != nil {
		return err
	}
	admin, err := system.Client(ctx, "admin")
	if err != nil {
		return err
	}
	link, err := loginLink(ctx, admin, system.HTTPURL(), contracts.LoginLinkInput{TTLMS: (24 * time.Hour).Milliseconds()})
	if err != nil {
		return err
	}
	a.data = dir
	if a.json {
		err = writeJSON(a.out, map[string]string{"url": link.URL, "http": system.HTTPURL(), "data": dir})
	} else {
		_, err = fmt.Fprintf(a.out, `Open the inbox:

  %s

A refund, a deploy, a customer reply, a request about to expire, a plan over its budget
and a coding agent at its cap wait for you, and an unknown delivery needs attention. Start
with the refund, and try editing its amount. The agent says here what it does next, and
when the demo is over.

The link works once. For another: countersign login-link%s --as admin
Ctrl-C stops the demo, and removes its data.

`, link.URL, a.dataFlag())
	}
	if err != nil {
		return err
	}
	return script.Wait()
}
