// Command countersign runs the server, and asks and decides from a terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/visible"
)

// The exit statuses.
const (
	exitFailed    = 1
	exitUsage     = 2
	exitRejected  = 3 // or changes requested, or no plan qualifies
	exitExpired   = 4
	exitCancelled = 5 // or a draft closed unsent
	exitUnknown   = 6 // a message may have left
)

// gateAnnotation marks a command whose exit status 0 means that a person approved.
const gateAnnotation = "gate"

// app holds the flags that every command takes, and where output goes.
type app struct {
	url, token, as, data, tlsCA string
	json                        bool

	in          io.Reader
	out, errOut io.Writer
	started     bool // the arguments were understood, so an error is not one of usage
}

// exitStatus is an error that has been reported already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	cmd, err := a.root().ExecuteContextC(ctx)
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	switch {
	case err != nil && a.started:
		a.printError(err)
		return exitFailed
	case err != nil:
		a.printError(err)
		fmt.Fprintf(a.errOut, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	case cmd.Annotations[gateAnnotation] != "" && !a.started:
		return exitUsage // it printed help: a title of "--help" must not pass for an approval
	}
	return 0
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "countersign",
		Short: "Where an AI agent gets a person's sign-off",
		Example: `  countersign demo
  countersign serve
  countersign ask --as agent "Deploy v2 to production?"
  countersign approve --as admin <id>`,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.readEnvironment(cmd))
			a.started = err == nil
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.url, "url", "", "the server's http:// or nats:// `URL` (default "+defaultURL+", or where the data folder's server listens)")
	flags.StringVar(&a.token, "token", "", "act with this `token`; COUNTERSIGN_TOKEN keeps it out of the process list")
	flags.StringVar(&a.as, "as", "", "act as the principal of this `name`, with its token from the data folder")
	flags.StringVar(&a.data, "data", "", "the data `folder` (default ~/.countersign)")
	flags.StringVar(&a.tlsCA, "tls-ca", "", "verify the server by the certificates in this PEM `file`, and not the system's")
	flags.BoolVar(&a.json, "json", false, "print JSON, one value on each line")
	root.MarkFlagsMutuallyExclusive("as", "token")
	root.AddCommand(
		a.serveCommand(), a.demoCommand(), a.loginLinkCommand(),
		a.askCommand(), a.listCommand(), a.showCommand(), a.approveCommand(), a.rejectCommand(),
		a.cancelCommand(), a.resumeCommand(), a.watchCommand(), a.runCommand(),
		a.rulesCommand(), a.hookCommand(), a.execCommand(), a.mcpCommand(), a.mcpProxyCommand(),
		a.draftCommand(), a.counterpartyCommand(), a.platformCommand(), a.callbackCommand(),
		a.planCommand(), a.catalogueCommand(), a.policyCommand(), a.budgetCommand(),
		a.principalCommand(),
		a.backupCommand(), a.restoreCommand(), a.heldCommand(), a.auditCommand(), a.clusterCommand(), a.natsConfigCommand(), a.versionCommand(),
	)
	return root
}

// readEnvironment gives flags that were not set the values of their COUNTERSIGN_*
// variables: each of serve's, and for other commands those that find the server.
func (a *app) readEnvironment(cmd *cobra.Command) (err error) {
	flags, identityGiven := cmd.Flags(), a.as != "" || a.token != ""
	flags.VisitAll(func(f *pflag.Flag) {
		identity := f.Name == "as" || f.Name == "token"
		fromEnv := identity || f.Name == "url" || f.Name == "data" || f.Name == "tls-ca" || f.Name == "config" ||
			(cmd.Name() == "serve" && f.Name != "help" && f.Name != resetAdminFlag)
		name := "COUNTERSIGN_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && fromEnv && !f.Changed && (!identity || !identityGiven) {
			if setErr := flags.Set(f.Name, value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, setErr))
			}
		}
	})
	if a.as != "" && a.token != "" {
		return errors.Join(err, errors.New("choose one of --as and --token, or of COUNTERSIGN_AS and COUNTERSIGN_TOKEN"))
	}
	return err
}

// tokenInText matches a token or the start of one. Its group is the part that is no secret.
var tokenInText = regexp.MustCompile(`(cs_[a-z0-9_-]+_)[A-Z2-7]{8,}`)

func hideTokens(text string) string { return tokenInText.ReplaceAllString(text, "${1}***") }

// printError prints an error. It may quote an agent, so it is escaped like the rest.
// It may also quote a token that was put in the wrong place, and go to a log.
func (a *app) printError(err error) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && a.json {
		problem.Detail = hideTokens(problem.Detail)
		_ = writeJSON(a.errOut, contracts.Reply[any]{Error: problem}) // there is nowhere left to report to
		return
	}
	message := "countersign: " + hideTokens(err.Error())
	if _, multiLine := errors.AsType[multiLineError](err); multiLine || !a.started { // cobra's suggestions take several lines too
		for line := range strings.Lines(strings.TrimSpace(message)) {
			fmt.Fprintln(a.errOut, visible.Line(strings.TrimSpace(line)))
		}
		return
	}
	fmt.Fprintln(a.errOut, visible.Line(message))
}

// parentCommand returns a command that holds others.
func parentCommand(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}
