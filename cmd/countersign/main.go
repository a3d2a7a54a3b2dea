// Command countersign runs the Countersign server, and is also the client with which people and
// scripts request approvals, decide them and administer the system.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/visible"
)

// These are the exit statuses, which docs/cli.md describes for each command.
const (
	exitFailed    = 1
	exitUsage     = 2
	exitRejected  = 3 // A person rejected or requested changes, a rule denied an action, or no plan qualifies.
	exitExpired   = 4
	exitCancelled = 5 // A request was cancelled, or a draft was closed without being sent.
	exitUnknown   = 6 // It is unknown whether a message was sent or a plan's node ran.
	exitNoRoom    = 7 // A plan's node does not fit under its budget's total yet.
)

// gateAnnotation marks a command whose exit status 0 tells a script to go ahead. Such a command
// must not exit with 0 after printing its help.
const gateAnnotation = "gate"

// app contains the global flags and the standard streams.
type app struct {
	url, token, as, data, tlsCA string
	json                        bool

	// proofOnly is the --proof flag of "ask" and "resume".
	proofOnly bool

	// forAgent is set if the command is one of agentCommands.
	forAgent bool

	in          io.Reader
	out, errOut io.Writer
	// started is set once the arguments have been accepted. An error before that is a usage error.
	started bool
}

// exitStatus is an error that only sets the exit status, because its cause has already been
// printed.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal then ends the process at once.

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
		// The command only printed its help. A title of "--help" must not look like an approval.
		return exitUsage
	}
	return 0
}

func (a *app) root() *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "countersign",
		Short: "Get a person's approval before an AI agent acts",
		Long: `Countersign gets a person's approval before an AI agent acts. An agent or a script opens a
request, a person decides it in the web inbox or in a terminal, and the approval releases
only what that person saw.

To try it, run 'countersign demo'. To use it, start 'countersign serve' and run the other
commands in a second terminal. Those commands need an identity. On the server's machine,
pass --as agent to ask and --as admin to decide. Elsewhere, pass --url and --token.`,
		Example: `  # Try the inbox with a scripted agent.
  countersign demo

  # Or start a server, ask for an approval, and decide it, each in its own terminal.
  countersign serve
  countersign ask --as agent "Deploy v2 to production?"
  countersign approve --as admin <id>`,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.readEnvironment(cmd))
			a.started = err == nil
			a.forAgent = slices.ContainsFunc(strings.Fields(cmd.CommandPath()), func(word string) bool { return slices.Contains(agentCommands, word) })
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if showVersion {
				return a.printVersion()
			}
			return cmd.Help()
		},
	}
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
	flags := root.PersistentFlags()
	flags.StringVar(&a.url, "url", "",
		"the server's http:// or nats:// `URL` (default the address in the data folder, or "+defaultURL+")")
	flags.StringVar(&a.token, "token", "",
		"authenticate with this `token`; set COUNTERSIGN_TOKEN instead to keep it out of the process list")
	flags.StringVar(&a.as, "as", "", "act as the person or program with this `name`, using its token from the data folder")
	flags.StringVar(&a.data, "data", "", "the data `folder`, with the server's records, keys and tokens (default ~/.countersign)")
	flags.StringVar(&a.tlsCA, "tls-ca", "", "verify the server with the CA certificates in this PEM `file` instead of the system's")
	flags.BoolVar(&a.json, "json", false, "print the result as JSON, one value per line")
	root.MarkFlagsMutuallyExclusive("as", "token")
	addGroup(root, "Getting started", a.demoCommand(), a.serveCommand(), a.loginLinkCommand(), a.loginCommand(), a.logoutCommand())
	addGroup(root, "Asking and deciding",
		a.askCommand(), a.listCommand(), a.showCommand(), a.approveCommand(), a.rejectCommand(),
		a.cancelCommand(), a.resumeCommand(), a.watchCommand(), a.runCommand(), a.callbackCommand())
	addGroup(root, "Actions and proofs", a.rulesCommand(), a.proofCommand())
	addGroup(root, "Approving commands and tool calls",
		a.execCommand(), a.hookCommand(), a.mcpProxyCommand(), a.mcpCommand(), a.grantCommand())
	addGroup(root, "Outbound messages", a.draftCommand(), a.counterpartyCommand(), a.platformCommand())
	addGroup(root, "Plans and budgets", a.planCommand(), a.catalogueCommand(), a.policyCommand(), a.budgetCommand())
	addGroup(root, "Administration",
		a.principalCommand(), a.backupCommand(), a.restoreCommand(), a.checkCommand(), a.salvageCommand(), a.heldCommand(),
		a.eraseCommand(), a.legalHoldCommand(), a.compactCommand(),
		a.auditCommand(), a.reportCommand(), a.clusterCommand(), a.natsConfigCommand())
	root.AddCommand(a.versionCommand())
	return root
}

// addGroup adds commands to root, and lists them under one heading in its help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// readEnvironment sets each flag that the command line did not set from its COUNTERSIGN_* variable.
// For "serve" this applies to nearly every flag. For other commands it applies only to --config and
// to the flags that locate the server and identify the caller.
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

// tokenInText matches a token or the start of one. Its capture group is the prefix, which is not
// secret.
var tokenInText = regexp.MustCompile(`(cs_[a-z0-9_-]+_)[A-Z2-7]{8,}`)

func hideTokens(text string) string { return tokenInText.ReplaceAllString(text, "${1}***") }

// printError prints an error to standard error. It escapes the text, which may quote an agent. It
// also hides tokens, because an error may quote a token that was put in the wrong place, and may
// end up in a log.
func (a *app) printError(err error) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && a.json {
		problem.Detail = hideTokens(problem.Detail)
		_ = writeJSON(a.errOut, contracts.Reply[any]{Error: problem}) // A failure to print an error cannot be reported.
		return
	}
	message := "countersign: " + hideTokens(err.Error())
	// Usage errors keep their line breaks too, because cobra's suggestions span several lines.
	if _, multiLine := errors.AsType[multiLineError](err); multiLine || !a.started {
		for line := range strings.Lines(strings.TrimSpace(message)) {
			fmt.Fprintln(a.errOut, visible.Line(strings.TrimSpace(line)))
		}
		return
	}
	fmt.Fprintln(a.errOut, visible.Line(message))
}

// parentCommand returns a command that only contains subcommands, and prints its help when it is
// run.
func parentCommand(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}
