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
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server: every service, on an embedded NATS server that syncs each write.

The first start creates the data folder, with the tokens of admin, agent and host.
Each flag can also be set as a variable, or else in the configuration file:
--max-sessions as COUNTERSIGN_MAX_SESSIONS, or as max_sessions.

OTEL_EXPORTER_OTLP_ENDPOINT names a collector, to which it sends traces over HTTP.`,
		Example: `  countersign serve
  countersign serve --nats-url nats://127.0.0.1:4222 --only approval,gateway`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cfg.Settings, err = a.readConfig(cmd); err != nil {
				return err
			}
			if cmd.Flags().Changed("nats") && cfg.NATSURL != "" {
				return withConfigLine(errors.New("--nats-url embeds no server, so --nats cannot be set too; keep one of the two"), cfg.Settings)
			}
			return withConfigLine(a.serve(cmd.Context(), cfg, level), cfg.Settings)
		},
	}
	configFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&cfg.HTTP, "http", defaultHTTP, "the `address` of the HTTP API and the inbox; port 0 picks one, and \"\" is none")
	flags.StringVar(&cfg.NATS, "nats", defaultNATS, "the `address` of the embedded NATS server, likewise")
	flags.StringVar(&cfg.Metrics, "metrics", "", "serve this process's /metrics, /healthz and /readyz at this `address`, with no token and no TLS")
	flags.StringVar(&cfg.TLSCert, "tls-cert", "", "speak TLS on both addresses, with the certificate chain in this PEM `file`")
	flags.StringVar(&cfg.TLSKey, "tls-key", "", "the PEM `file` with that certificate's key")
	flags.StringVar(&cfg.PublicURL, "public-url", "", "the `URL` at which people reach the inbox, for links; that of --http by default")
	flags.StringSliceVar(&cfg.MCPInternal, "mcp-internal", nil, "at /mcp, show drafts' states and people's names to these `principals`, whose results no outsider sees")
	flags.StringVar(&cfg.NATSURL, "nats-url", "", "use the NATS server at this `URL`, and embed none; see cluster init")
	flags.StringSliceVar(&cfg.Only, "only", nil, "run these `services` alone: "+strings.Join(services.Names(), ", "))
	flags.IntVar(&cfg.Replicas, "replicas", 0, "the copies of each stream that is created (default 3 on a cluster)")
	flags.IntVar(&cfg.MaxPendingApprovals, "max-pending-approvals", services.DefaultMaxPendingApprovals, "open runs and lone requests at most")
	flags.IntVar(&cfg.MaxSessions, "max-sessions", services.DefaultMaxSessions, "sessions with an unfinished run at most")
	flags.IntVar(&cfg.MaxOpenDrafts, "max-open-drafts", services.DefaultMaxOpenDrafts, "drafts that wait for a person at most")
	flags.IntVar(&cfg.RateLimit, "rate-limit", services.DefaultRateLimit, "commands a second for each principal; 0 is no limit")
	flags.Int64Var(&cfg.StorageLimit, "storage-limit", services.DefaultStorageLimit, "`bytes` stored an hour for each principal; 0 is no limit")
	flags.Int64Var(&cfg.DiskReserve, "disk-reserve", services.DefaultDiskReserve, "free `bytes` on the data folder's disk below which new work is refused")
	flags.BoolVar(&cfg.ResetAdminToken, resetAdminFlag, false, "give admin a new token, and write it to the data folder")
	flags.StringVar(&level, "log-level", "info", "the `level` to log from: debug, info, warn or error")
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
	if log.Level, err = logrus.ParseLevel(level); err != nil {
		return errors.New("--log-level: choose debug, info, warn or error")
	}
	if cfg.Dir, err = a.dir(); err != nil {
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

// printBanner says where the server listens, and what to try next.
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
		fmt.Fprintf(&view.text, "\nIn another terminal, ask for an approval:\n\n  countersign ask%s --as agent \"Deploy v2 to production?\"\n\n", a.dataFlag())
	}
	return view.print(a.out)
}

// inboxInstructions says how to reach the inbox. A link makes its reader an admin, so output
// that may be kept in a log gets one on the first start alone.
func (a *app) inboxInstructions(ctx context.Context, cfg services.Config, system *services.System, isNew bool) string {
	if system.Endpoints.HTTP == "" {
		return ""
	}
	if token, err := cfg.Dir.Token("admin"); err == nil && (isNew || isTerminal(a.out)) {
		if admin, err := client.Connect(ctx, system.Endpoints.HTTP, token, client.WithTLS(system.Endpoints.Pinned(system.Endpoints.HTTP))); err == nil {
			defer admin.Close()
			if link, err := loginLink(ctx, admin, system.InboxURL(), contracts.LoginLinkInput{}); err == nil {
				return fmt.Sprintf("\nOpen the inbox. This link signs admin in once, within an hour:\n\n  %s\n", link.URL)
			}
		}
	}
	return fmt.Sprintf("\nThe inbox is at %s. For a sign-in link:\n\n  countersign login-link%s --as admin\n", system.InboxURL(), a.dataFlag())
}
