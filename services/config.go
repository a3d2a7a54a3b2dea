package services

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/services/internal/natsconn"
	"github.com/countersign/countersign/services/internal/service"
)

// The defaults of `countersign serve`.
const (
	DefaultMaxPendingApprovals = 100
	DefaultMaxSessions         = 100
	DefaultMaxOpenDrafts       = 10_000
	DefaultRateLimit           = 1000
	DefaultDiskReserve         = 64 << 20
	DefaultStorageLimit        = 1 << 30
)

const maxBound = 1_000_000

var origin = regexp.MustCompile(`^https?://[A-Za-z0-9.:\[\]-]+$`)

// Names lists the services, in the order in which they start.
func Names() []string {
	return []string{"identity", "approval", "delivery", "replanner", "notifier", "gateway"}
}

// Config says what to run, and where. Its errors name the flags of `countersign serve`.
type Config struct {
	Dir datadir.Dir

	// HTTP and NATS are addresses to listen on. One that is empty is not opened.
	HTTP, NATS string

	// Metrics is an address for this process's /metrics, /healthz and /readyz, in plain HTTP and with no token.
	Metrics string

	// TLSCert and TLSKey are PEM files. With them, both listeners speak TLS and nothing else.
	TLSCert, TLSKey string

	// PublicURL is where people reach the inbox, if that is not at HTTP.
	PublicURL string

	// MCPInternal names the principals to whom /mcp shows what is internal.
	MCPInternal []string

	// NATSURL is a server to use in place of the embedded one. Dir then holds
	// keys and tokens alone, and is not locked.
	NATSURL  string
	TLSCA    string   // verifies that server; Dir's ca.pem by default, or else the system's roots
	Only     []string // the services to run; all by default
	Replicas int      // of the streams that are created; by default 3 on a cluster, and otherwise 1

	MaxPendingApprovals int
	MaxSessions         int
	MaxOpenDrafts       int
	RateLimit           int   // commands a second for each principal; 0 for no limit
	DiskReserve         int64 // free bytes below which the embedded server takes no new work
	StorageLimit        int64 // bytes an hour for each principal; 0 for no limit

	Settings        *settings.Settings // from the configuration file; the local platform alone by default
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
	case c.MaxPendingApprovals < 1 || c.MaxPendingApprovals > maxBound:
		return errors.New("--max-pending-approvals must be from 1 to 1,000,000")
	case c.MaxSessions < 1 || c.MaxSessions > maxBound:
		return errors.New("--max-sessions must be from 1 to 1,000,000")
	case c.MaxOpenDrafts < 1 || c.MaxOpenDrafts > maxBound:
		return errors.New("--max-open-drafts must be from 1 to 1,000,000")
	case c.RateLimit < 0 || c.StorageLimit < 0:
		return errors.New("--rate-limit and --storage-limit cannot be negative; 0 is no limit")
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
