package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

const resetAdminFlag = "reset-admin-token"

func (a *app) serveCommand() *cobra.Command {
	var cfg services.Config
	var level string
	var idle timeoutFlag
	retention := windowFlag{allowZero: true}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server, with the HTTP API, the web inbox and every service. By default it stores
its records in an embedded NATS server, which syncs each write to disk.

The first start creates the data folder, with tokens for three identities: admin decides
and administers, agent asks, and host is for trusted programs of your own.

You can also set a flag with an environment variable or in the configuration file. For
example, --max-sessions is COUNTERSIGN_MAX_SESSIONS or max_sessions. A flag overrides a
variable, and a variable overrides the file.

To send traces to an OpenTelemetry collector over HTTP, set OTEL_EXPORTER_OTLP_ENDPOINT.`,
		Example: `  countersign serve
  countersign serve --nats-url nats://127.0.0.1:4222 --only approval,gateway`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			cfg.Settings, err = a.readConfig(cmd)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("nats") && cfg.NATSURL != "" {
				err := errors.New("--nats-url embeds no server, so --nats cannot be set too; keep one of the two")
				return withConfigLine(err, cfg.Settings)
			}
			if cfg.AgentCapacityPercent == 0 { // services.Config would treat 0 as an absent value
				return withConfigLine(errors.New("--agent-capacity-percent must be from 1 to 100"), cfg.Settings)
			}
			cfg.RunIdleTimeout, cfg.Retention = idle.duration(), retention.duration()
			return withConfigLine(a.serve(cmd.Context(), cfg, level), cfg.Settings)
		},
	}
	configFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&cfg.HTTP, "http", defaultHTTP,
		"the `address` of the HTTP API and the inbox; port 0 picks a free port, and \"\" turns them off")
	flags.StringVar(&cfg.NATS, "nats", defaultNATS,
		"the `address` of the embedded NATS server; port 0 picks a free port, and \"\" opens no port")
	flags.StringVar(&cfg.Metrics, "metrics", "",
		"serve /metrics, /healthz and /readyz at this `address`, without authentication or TLS")
	flags.StringVar(&cfg.TLSCert, "tls-cert", "", "use TLS for --http and --nats, with the certificate chain in this PEM `file`")
	flags.StringVar(&cfg.TLSKey, "tls-key", "", "the PEM `file` with the private key for --tls-cert")
	flags.StringVar(&cfg.PublicURL, "public-url", "",
		"the `URL` at which people reach the inbox, for use in links (default the --http address)")
	flags.StringSliceVar(&cfg.MCPInternal, "mcp-internal", nil,
		"at /mcp, show draft states and people's names to these `principals`; no outsider may see their output")
	flags.StringVar(&cfg.NATSURL, "nats-url", "",
		"use the NATS server at this `URL` instead of an embedded one; see 'countersign cluster init'")
	flags.StringSliceVar(&cfg.Only, "only", nil, "run only these `services`: "+strings.Join(services.Names(), ", "))
	flags.IntVar(&cfg.Replicas, "replicas", 0, "the number of copies to keep of each new NATS stream (default 3 on a cluster)")
	flags.IntVar(&cfg.MaxPendingApprovals, "max-pending-approvals", services.DefaultMaxPendingApprovals,
		"the maximum number of open runs plus unresolved requests that have no run")
	flags.IntVar(&cfg.MaxSessions, "max-sessions", services.DefaultMaxSessions,
		"the maximum number of different session names among unfinished runs")
	flags.IntVar(&cfg.MaxOpenDrafts, "max-open-drafts", services.DefaultMaxOpenDrafts,
		"the maximum number of drafts that are waiting for approval or for changes")
	flags.Var(&idle, "run-idle-timeout",
		"end a run that has been idle for this long, such as 2h, unless it has a timeout of its own (default no timeout)")
	flags.Var(&retention, "retention",
		"retire finished records that are older than this, such as 90d, and take erased content off the disk (default retire none)")
	flags.IntVar(&cfg.AgentCapacityPercent, "agent-capacity-percent", 100,
		"the `percentage` of the limits on open work for a new agent that is added without --capacity-percent")
	flags.IntVar(&cfg.RateLimit, "rate-limit", services.DefaultRateLimit,
		"the maximum number of calls per second for each principal; 0 means no limit")
	flags.Int64Var(&cfg.StorageLimit, "storage-limit", services.DefaultStorageLimit,
		"the maximum `bytes` that each principal may store per hour; 0 means no limit")
	flags.Int64Var(&cfg.DiskReserve, "disk-reserve", services.DefaultDiskReserve,
		"refuse new work when the data folder's disk has fewer free `bytes` than this")
	flags.BoolVar(&cfg.ResetAdminToken, resetAdminFlag, false,
		"write a new token for --as admin to the data folder, even if admin is revoked or expired")
	flags.StringVar(&level, "log-level", "info", "the lowest `level` to log: debug, info, warn or error")
	cmd.MarkFlagsMutuallyExclusive("nats", "nats-url")
	completeWith(cmd, "only", services.Names()...)
	completeWith(cmd, "log-level", "debug", "info", "warn", "error")
	return cmd
}

func (a *app) serve(ctx context.Context, cfg services.Config, level string) (err error) {
	log := logrus.New()
	log.SetOutput(a.errOut)
	log.SetFormatter(&logrus.JSONFormatter{})
	if isTerminal(a.errOut) {
		log.SetFormatter(&logrus.TextFormatter{FullTimestamp: true, TimestampFormat: "15:04:05"})
	}
	log.Level, err = logrus.ParseLevel(level)
	if err != nil {
		return errors.New("--log-level: choose debug, info, warn or error")
	}
	cfg.Dir, err = a.dir()
	if err != nil {
		return err
	}
	traces, flush, err := startTraces(ctx, log)
	if err != nil {
		return err
	}
	defer flush()
	cfg.Log, cfg.TLSCA, cfg.Traces = log, a.tlsCA, traces

	_, err = cfg.Dir.Token("admin")
	isNew := errors.Is(err, fs.ErrNotExist)
	system, err := services.Start(ctx, cfg)
	if err != nil {
		return err
	}
	log.WithFields(logrus.Fields{"version": version(), "http": system.Endpoints.HTTP, "nats": system.Endpoints.NATS}).Info("ready")
	if err := a.printBanner(ctx, cfg, system, isNew); err != nil {
		return errors.Join(err, system.Stop())
	}
	ballast = make([]byte, ballastBytes)
	go freeMemoryWhenIdle(ctx, time.Tick(idleCheckInterval))
	select {
	case <-ctx.Done():
	case <-system.Failed().Done():
	}
	log.Info("stopping")
	if err := errors.Join(context.Cause(system.Failed()), system.Stop()); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

// printBanner prints the addresses that the server listens on, and suggests what to try next.
func (a *app) printBanner(ctx context.Context, cfg services.Config, system *services.System, isNew bool) error {
	if a.json {
		return writeJSON(a.out, struct {
			datadir.Endpoints
			Metrics string `json:"metrics,omitempty"`
		}{datadir.Endpoints{HTTP: system.Endpoints.HTTP, NATS: system.Endpoints.NATS}, system.MetricsURL})
	}
	view := newDetailView(a.out)
	fmt.Fprint(&view.text, "Countersign is ready.\n\n")
	view.field("  HTTP", system.Endpoints.HTTP)
	view.field("  NATS", system.Endpoints.NATS)
	view.field("  Metrics", system.MetricsURL)
	view.field("  Data", string(cfg.Dir))
	view.field("  Services", strings.Join(cfg.Only, ", "))
	if len(cfg.Only) == 0 || slices.Contains(cfg.Only, "delivery") {
		view.field("  Platforms", strings.Join(slices.Sorted(maps.Keys(cfg.Settings.Platforms)), ", "))
	}
	if len(cfg.Only) == 0 || slices.Contains(cfg.Only, "identity") {
		view.text.WriteString(a.inboxInstructions(ctx, cfg, system, isNew))
		fmt.Fprint(&view.text, "\nIn another terminal, ask for an approval:\n\n")
		fmt.Fprintf(&view.text, "  countersign ask%s --as agent \"Deploy v2 to production?\"\n\n", a.dataFlag())
	}
	return view.print(a.out)
}

// inboxInstructions returns the text that tells the user how to open the inbox. Anyone who reads a
// sign-in link can become an admin, so unless the output is a terminal, the text includes a link
// only on the first start. Other output may be kept in a log.
func (a *app) inboxInstructions(ctx context.Context, cfg services.Config, system *services.System, isNew bool) string {
	if system.Endpoints.HTTP == "" {
		return ""
	}
	if sso := cfg.Settings.SSO; sso != nil && sso.Required && !isNew && !cfg.ResetAdminToken {
		return fmt.Sprintf("\nThe inbox is at %s. People sign in with %s.\n", system.InboxURL(), sso.Label)
	}
	if token, err := cfg.Dir.Token("admin"); err == nil && (isNew || isTerminal(a.out)) {
		pinned := client.WithTLS(system.Endpoints.Pinned(system.Endpoints.HTTP))
		if admin, err := client.Connect(ctx, system.Endpoints.HTTP, token, pinned); err == nil {
			defer admin.Close()
			if link, err := loginLink(ctx, admin, system.InboxURL(), contracts.LoginLinkInput{}); err == nil {
				return fmt.Sprintf("\nOpen the inbox. This link signs admin in once, within an hour:\n\n  %s\n", link.URL)
			}
		}
	}
	return fmt.Sprintf("\nThe inbox is at %s. For a sign-in link:\n\n  countersign login-link%s --as admin\n",
		system.InboxURL(), a.dataFlag())
}
