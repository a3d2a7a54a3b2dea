package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/mcpproxy"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

// proxyFlags contains the flags of "mcp-proxy".
type proxyFlags struct {
	rules                     rulesFile
	name, root, upstream      string
	headers                   []string
	wait, keep, withdrawAfter millis
}

func (f *proxyFlags) addTo(cmd *cobra.Command) {
	f.wait, f.keep = millis((45 * time.Second).Milliseconds()), millis(time.Hour.Milliseconds())
	f.withdrawAfter = millis((15 * time.Minute).Milliseconds())
	f.rules.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.name, "name", "", "the MCP server's `name`, as approvers see it (default the program's name, or the URL's host)")
	flags.StringVar(&f.root, "root", "", "the `folder` in which the MCP server resolves relative paths; without it, no path rule allows one")
	flags.StringVar(&f.upstream, "upstream", "", "the `URL` of an MCP server that speaks streamable HTTP, instead of a command")
	flags.StringArrayVar(&f.headers, "upstream-header", nil,
		"send the header `NAME=VARIABLE` to --upstream, with the value of that environment variable; may be repeated")
	flags.Var(&f.wait, "wait", "how long a call waits before the model is told to call again; keep it below the client's timeout")
	flags.Var(&f.keep, "keep", "how long to keep a decision or a result for the client's next identical call")
	flags.Var(&f.withdrawAfter, "withdraw-after", "cancel a pending request when no call has waited for it for this long")
}

func (f *proxyFlags) checkArgs(cmd *cobra.Command, args []string) error {
	switch remote := cmd.Flags().Changed("upstream"); {
	case cmd.Flags().Changed("root") && f.root == "":
		return errors.New("--root: name a folder, or leave the flag out")
	case remote && len(args) > 0:
		return errors.New("give either --upstream or a command")
	case remote:
		return nil
	case len(f.headers) > 0:
		return errors.New("--upstream-header needs --upstream")
	}
	return commandAfterDashes(cmd, args)
}

func (a *app) mcpProxyCommand() *cobra.Command {
	var flags proxyFlags
	cmd := &cobra.Command{
		Use:   "mcp-proxy [flags] -- COMMAND [ARGUMENT...]",
		Short: "Require approval for the tool calls that are sent to an MCP server",
		Long: `Start COMMAND as a Model Context Protocol (MCP) server, and act as a proxy for it on
standard input and output. Configure your MCP client to run this command in place of the
server. For a server that speaks streamable HTTP, give --upstream instead of a command.

The rules decide whether each tool call is allowed, is denied, or waits for a
person's approval. Other MCP messages pass through unchanged.`,
		Example: `  countersign mcp-proxy --as agent --rules rules.yaml --name shop -- node shop-server.js
  countersign mcp-proxy --as agent --upstream https://shop.example.com/mcp --upstream-header Authorization=SHOP_AUTH`,
		Args: flags.checkArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return a.proxy(cmd.Context(), &flags, args) },
	}
	flags.addTo(cmd)
	cmd.AddCommand(a.withdrawCommand())
	return cmd
}

func (a *app) proxy(ctx context.Context, flags *proxyFlags, command []string) error {
	config, err := flags.config(command)
	if err != nil {
		return err
	}
	token, err := a.credential()
	if err != nil {
		return err
	} else if !tokenInText.MatchString(token) {
		return errors.New("that is not a token; a token looks like cs_<name>_<26 letters and digits>")
	}
	config.Connect, config.HowToDecide, config.Logf = a.connectToServer, a.howToDecide, a.logf
	config.OnRequest = func(r *contracts.Request) {
		if !r.State.Resolved() {
			a.logWarnings(r)
			a.logf("%s To decide: countersign approve%s %s", r.Title, a.deciderFlags(r), r.ID)
		}
	}
	config.OnExit = func(withdrawals []mcpproxy.Withdrawal) {
		if err := a.withdrawLater(token, withdrawals); err != nil {
			a.logf("The pending requests stay open until they expire: %v", err)
		}
	}

	// Without this, a closed terminal or a closed output would end the process before it could clean up.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	upstream, err := a.connectUpstream(flags, command, token)
	if err != nil {
		return err
	}
	return mcpproxy.Serve(ctx, config, os.Stdin, os.Stdout, upstream)
}

// config returns the part of the proxy's configuration that its command line determines.
func (f *proxyFlags) config(command []string) (config mcpproxy.Config, err error) {
	config = mcpproxy.Config{
		Name: f.name, Command: command, Wait: f.wait.duration(), Keep: f.keep.duration(), WithdrawAfter: f.withdrawAfter.duration(),
	}
	if len(command) > 0 {
		config.Name = cmp.Or(f.name, filepath.Base(command[0]))
	} else if parsed, err := url.Parse(f.upstream); err == nil { // connectUpstream reports a malformed URL.
		config.Name, config.Command = cmp.Or(f.name, parsed.Host), []string{f.upstream}
	}
	rules, err := f.rules.read()
	if err != nil {
		return config, err
	}
	if f.rules != "" {
		config.Rules, config.CurrentRules = rules, f.rules.read
	}
	if info, err := os.Stat(string(f.rules)); err == nil && !info.Mode().IsRegular() {
		config.CurrentRules = func() (*toolrules.Rules, error) { return rules, nil } // A pipe can be read only once.
	}
	config.Folder, err = os.Getwd()
	if err == nil && f.rules != "" {
		config.RulesFile, err = filepath.Abs(string(f.rules))
	}
	if err != nil || f.root == "" {
		return config, err
	}
	if info, err := os.Stat(f.root); len(command) > 0 && (err != nil || !info.IsDir()) {
		return config, fmt.Errorf("--root: %s is not a folder; name the one in which the MCP server resolves relative paths", f.root)
	}
	config.ServerRoot, err = filepath.Abs(f.root)
	return config, err
}

func (a *app) connectUpstream(flags *proxyFlags, command []string, token string) (mcpproxy.Upstream, error) {
	if len(command) > 0 {
		server := exec.Command(command[0], command[1:]...)
		server.Env, server.Stderr = environmentWithout(token), a.errOut
		upstream, err := mcpproxy.StartProcess(server)
		if err != nil {
			return nil, fmt.Errorf("start the MCP server: %w", err)
		}
		return upstream, nil
	}
	header, err := upstreamHeader(flags.headers, token)
	if err != nil {
		return nil, fmt.Errorf("--upstream-header: %w", err)
	}
	upstream, err := mcpproxy.NewRemote(flags.upstream, header)
	if err != nil {
		return nil, fmt.Errorf("--upstream: %w", err)
	}
	return upstream, nil
}

// upstreamHeader reads the headers that --upstream-header names. Its errors quote no more than a header's name,
// because a user may have written a secret in place of a variable's name.
func upstreamHeader(flags []string, token string) (http.Header, error) {
	form := regexp.MustCompile(`^([\w-]+)=(\w+)$`)
	header := http.Header{}
	for _, flag := range flags {
		parts := form.FindStringSubmatch(flag)
		if parts == nil {
			return nil, errors.New("write NAME=VARIABLE, and put the header's value in that environment variable")
		}
		name, value := parts[1], strings.TrimSpace(os.Getenv(parts[2]))
		switch {
		case value == "":
			return nil, fmt.Errorf("the environment variable for %s is empty or not set", name)
		case strings.ContainsFunc(value, func(r rune) bool { return r < ' ' }):
			return nil, fmt.Errorf("the value for %s contains a line break or another control character", name)
		case strings.Contains(value, strings.TrimSpace(token)):
			return nil, fmt.Errorf("the value for %s contains the proxy's own token; give the MCP server another credential", name)
		}
		header.Add(name, value)
	}
	return header, nil
}

func (a *app) connectToServer(ctx context.Context) (*client.Client, error) {
	return a.connect(ctx, a.serverURL())
}

// howToDecide returns the link to a request if the server's HTTP address is known, and otherwise the command.
func (a *app) howToDecide(r *contracts.Request) string {
	if server, err := url.Parse(a.serverURL()); err == nil && isHTTP(server.Scheme) {
		server.User = nil
		return "To decide: " + server.JoinPath("requests", r.ID).String()
	}
	return fmt.Sprintf("To decide: countersign approve%s %s", a.deciderFlags(r), r.ID)
}

// withdrawLater starts "mcp-proxy withdraw" in the background. The proxy cannot cancel its requests when it exits,
// because its client may be about to start it again and repeat the calls.
func (a *app) withdrawLater(token string, withdrawals []mcpproxy.Withdrawal) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	list, err := json.Marshal(withdrawals)
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "mcp-proxy", "withdraw", "--url="+a.url, "--data="+a.data, "--tls-ca="+a.tlsCA, string(list))
	cmd.Env = append(environmentWithout(token), "COUNTERSIGN_TOKEN="+token)
	if a.as != "" {
		cmd.Env = append(environmentWithout(token), "COUNTERSIGN_AS="+a.as)
	}
	return mcpproxy.StartDetached(cmd)
}

func (a *app) withdrawCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "withdraw LIST",
		Short:  "Cancel the requests of a proxy that has exited, unless their calls are repeated in time",
		Hidden: true,
		Args:   argsOfUsage,
		RunE: func(cmd *cobra.Command, args []string) error {
			var withdrawals []mcpproxy.Withdrawal
			if err := json.Unmarshal([]byte(args[0]), &withdrawals); err != nil {
				return fmt.Errorf("read the list of requests: %w", err)
			}
			mcpproxy.Withdraw(cmd.Context(), a.connectToServer, withdrawals)
			return nil
		},
	}
}
