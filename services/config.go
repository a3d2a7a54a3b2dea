package services

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/internal/natsconn"
	"github.com/countersign/countersign/services/internal/service"
)

// These are the defaults of the flags of `countersign serve`.
const (
	DefaultMaxPendingApprovals = 100
	DefaultMaxSessions         = 100
	DefaultMaxOpenDrafts       = 10_000
	DefaultRateLimit           = 1000
	DefaultDiskReserve         = 64 << 20
	DefaultStorageLimit        = 1 << 30
)

const (
	maxBound       = 1_000_000
	maxIdleTimeout = 365 * 24 * time.Hour
)

var origin = regexp.MustCompile(`^https?://[A-Za-z0-9.:\[\]-]+$`)

// Names lists the services, in the order in which they start.
func Names() []string {
	return []string{"identity", "approval", "delivery", "replanner", "notifier", "models", "gateway"}
}

// Config says which services to run, and how. Errors about its fields name the matching flags of
// `countersign serve`.
type Config struct {
	Dir datadir.Dir

	// HTTP and NATS are the addresses to listen on. An empty address turns that listener off.
	HTTP, NATS string

	// Metrics is the address on which to serve this process's /metrics, /healthz and /readyz. That
	// listener has neither TLS nor authentication.
	Metrics string

	// TLSCert and TLSKey are PEM files. If they are set, the HTTP and NATS listeners require TLS. The
	// files are read again when they change.
	TLSCert, TLSKey string

	// PublicURL is the address at which people reach the inbox, if it differs from HTTP.
	PublicURL string

	// MCPInternal names the principals for which /mcp shows internal details of drafts.
	MCPInternal []string

	// NATSURL names an external NATS server to use instead of the embedded one. Dir then contains
	// no store, and is not locked.
	NATSURL string

	// TLSCA is a PEM file that verifies that server. It defaults to Dir's ca.pem, and then to the
	// system's roots.
	TLSCA string

	// Only names the services to run. By default all of them run.
	Only []string

	// Replicas is the number of replicas of each new stream. It defaults to 3 on a cluster, and to 1
	// otherwise.
	Replicas int

	MaxPendingApprovals int
	MaxSessions         int
	MaxOpenDrafts       int
	RateLimit           int   // commands a second for each principal; 0 for no limit
	DiskReserve         int64 // the free bytes below which the embedded server refuses new work
	StorageLimit        int64 // bytes an hour for each principal; 0 for no limit

	// RunIdleTimeout is the idle timeout of every run that has none of its own. Zero means no timeout.
	RunIdleTimeout time.Duration

	// Retention makes the embedded server compact its store by itself. It then retires each finished record that has
	// not changed for this long, and takes erased content off the disk. With zero, it does neither.
	Retention time.Duration

	// AgentCapacityPercent is the share of the capacity for a new agent that is added without one. Zero means 100.
	AgentCapacityPercent int

	Settings        *settings.Settings // the configuration file; by default there is just the local platform
	ResetAdminToken bool

	Clock  clock.Clock          // the machine's by default
	Log    logrus.FieldLogger   // silent by default
	Traces trace.TracerProvider // none by default
}

func (c *Config) complete() error {
	if len(c.Only) == 0 {
		c.Only = Names()
	}
	if c.Settings == nil {
		c.Settings = settings.Default()
	}
	if c.Clock == nil {
		c.Clock = clock.System{}
	}
	if c.Log == nil {
		c.Log = service.DiscardLog()
	}
	for _, name := range c.Only {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("--only: there is no service named %q; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	c.PublicURL = strings.TrimSuffix(c.PublicURL, "/")
	switch {
	case c.PublicURL != "" && !origin.MatchString(c.PublicURL):
		return errors.New("--public-url: give a scheme and a host with no path, such as https://approvals.example.com")
	case c.PublicURL == "" && c.Settings.SSO != nil && (c.runs("identity") || c.runs("gateway")):
		return errors.New("single sign-on needs --public-url, because the provider sends people back to that address")
	case c.MaxPendingApprovals < 1 || c.MaxPendingApprovals > maxBound:
		return errors.New("--max-pending-approvals must be from 1 to 1,000,000")
	case c.MaxSessions < 1 || c.MaxSessions > maxBound:
		return errors.New("--max-sessions must be from 1 to 1,000,000")
	case c.MaxOpenDrafts < 1 || c.MaxOpenDrafts > maxBound:
		return errors.New("--max-open-drafts must be from 1 to 1,000,000")
	case c.RateLimit < 0 || c.StorageLimit < 0:
		return errors.New("--rate-limit and --storage-limit cannot be negative; 0 is no limit")
	case c.RunIdleTimeout != 0 && (c.RunIdleTimeout < time.Millisecond || c.RunIdleTimeout > maxIdleTimeout):
		return errors.New("--run-idle-timeout must be from 1ms to 365d, or 0 for no timeout")
	case c.AgentCapacityPercent < 0 || c.AgentCapacityPercent > 100:
		return errors.New("--agent-capacity-percent must be from 1 to 100")
	case c.Retention != 0 && c.Retention < time.Second:
		return errors.New("--retention must be at least 1s, or 0 to retire nothing")
	case c.Retention != 0 && c.NATSURL != "":
		return errors.New("--retention needs the embedded NATS server; with --nats-url, stop the services and run countersign compact --older-than")
	case c.DiskReserve < 0:
		return errors.New("--disk-reserve cannot be negative")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together; give both")
	case c.ResetAdminToken && !c.runs("identity"):
		return errors.New("--reset-admin-token needs the identity service; add it to --only")
	}
	return c.nats().Validate()
}

func (c *Config) nats() natsconn.Config {
	return natsconn.Config{Dir: c.Dir, URL: c.NATSURL, TLSCA: c.TLSCA, Replicas: c.Replicas, Listen: c.NATS, Log: c.Log}
}

func (c *Config) runs(service string) bool { return slices.Contains(c.Only, service) }
