package main

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/claudecode"
)

// hookMargin is added to the hook's --wait to give the timeout in Claude Code's settings.
const hookMargin = time.Minute

func (a *app) hookInstallCommand() *cobra.Command {
	var flags hookFlags
	var settings string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Add the hook to Claude Code's settings",
		Long: `Add the hook to Claude Code's settings, or update it if it is already there. The rest of
the file is not changed.

The hook uses the --as, --data, --url and --tls-ca flags that you give to this command.
A token is never written to the file. Without --rules, the hook uses the rule set on the
server that its principal is bound to.`,
		Example: `  countersign hook install --as agent --rules rules.yaml
  countersign hook install --as agent --rules ~/rules.yaml --settings ~/.claude/settings.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			hook, err := a.hookEntry(flags, claudecode.IsManaged(settings))
			if err != nil {
				return err
			}
			return a.install(hook, settings)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&settings, "settings", filepath.Join(".claude", "settings.local.json"), "Claude Code's settings `file`")
	return cmd
}

// hookEntry returns the settings entry for the hook, with absolute paths so that it works from any
// folder. It checks the rules and the token first, because a broken hook blocks every call.
// Managed settings need no token, because they are installed for other users.
func (a *app) hookEntry(flags hookFlags, managed bool) (hook claudecode.Hook, err error) {
	if _, err := flags.rules.read(); err != nil {
		return hook, err
	} else if _, err := a.credential(); err != nil && !managed {
		return hook, err
	}
	for address := range strings.SplitSeq(a.url, ",") {
		if u, err := url.Parse(address); err != nil || u.User != nil || tokenInText.MatchString(address) {
			return hook, errors.New("--url would put a secret in the settings, or is not a URL; give only the scheme, host and port")
		}
	}
	if server, _, _ := strings.Cut(a.serverURL(), ","); isHTTP(server) {
		hook.Inbox = server
	}
	program, err := os.Executable()
	add := func(flag, value string) {
		if value != "" {
			hook.Args = append(hook.Args, flag, shellQuote(value))
		}
	}
	addPath := func(flag, path string) {
		if path != "" {
			path, setErr := filepath.Abs(path)
			err = errors.Join(err, setErr)
			add(flag, path)
		}
	}
	addPath("--rules", string(flags.rules))
	add("--as", a.as)
	addPath("--data", a.data)
	add("--url", a.url)
	addPath("--tls-ca", a.tlsCA)
	add("--wait", flags.wait.String())
	hook.Program, hook.Timeout = shellQuote(program), int((flags.wait.duration() + hookMargin).Seconds())
	return hook, err
}

func (a *app) install(hook claudecode.Hook, settings string) error {
	if settings == "" {
		return errors.New("--settings is empty; name a file, or leave the flag out")
	}
	changed, warnings, err := hook.Install(settings)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		a.logf("Warning: in %s, %s.", settings, warning)
	}
	if a.token != "" || a.as == "" {
		a.logf("The token is not in the settings. Start Claude Code with COUNTERSIGN_TOKEN set, or calls that need the server are blocked.")
	}
	format := "The hook is in %s already."
	if changed {
		format = "Wrote the hook to %s. Start Claude Code again to be sure that it is in force."
	}
	return a.printResult(map[string]any{"settings": settings, "command": hook.Command(), "changed": changed}, format, settings)
}
