package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/maintenance"
)

func (a *app) auditCommand() *cobra.Command {
	return parentCommand("audit", "Export the history for an audit, or verify an export",
		a.auditExportCommand(), a.auditVerifyCommand(), a.auditCompareCommand())
}

func (a *app) auditExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export --out FILE",
		Short: "Write all history to a signed file",
		Long: `Write all history to a file as JSON Lines. The entries form a hash chain, which is signed
with the audit key in the data folder. Check the file with 'countersign audit verify'.`,
		Args: cobra.NoArgs,
	}
	config, out := a.storeFlags(cmd), outFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config()
		if err != nil {
			return err
		}
		var s audit.Summary
		err = a.writeFile(*out, func(w io.Writer) (err error) {
			s, err = maintenance.ExportAudit(cmd.Context(), cfg, w, a.progressReporter("Exporting"))
			return err
		})
		if err != nil {
			return err
		}
		return a.printResult(s, "Wrote %d entries, with %d sent messages, to %s. The key that verifies it is %s.",
			s.Entries, s.Sent, *out, cfg.Dir.AuditPublicKeyFile())
	}
	return cmd
}

func (a *app) auditVerifyCommand() *cobra.Command {
	var keyFile string
	cmd := &cobra.Command{
		Use:   "verify FILE --key audit.pub",
		Short: "Check an export's hash chain and signature, without a server",
		Args:  argsOfUsage,
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := datadir.ReadAuditPublicKey(keyFile)
			if err != nil {
				return fmt.Errorf("--key: %w", err)
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			s, err := audit.Verify(asUTF8(file), key)
			if err != nil {
				return fmt.Errorf("%s fails verification: %w", args[0], err)
			}
			return a.printResult(s, "Verified: %d entries, with %d sent messages, as signed at %s.",
				s.Entries, s.Sent, formatTime(s.ExportedAt))
		},
	}
	auditKeyFlag(cmd, &keyFile)
	return cmd
}

func auditKeyFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "key", "", "the public key `file`, which is audit.pub in the server's data folder")
	_ = cmd.MarkFlagRequired("key") // This cannot fail, because the flag exists.
}

// asUTF8 decodes a file that begins with a byte order mark.
func asUTF8(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

func (a *app) auditCompareCommand() *cobra.Command {
	var keyFile string
	cmd := &cobra.Command{
		Use:   "compare EARLIER LATER --key audit.pub",
		Short: "Check that a later export has the history of an earlier one",
		Long: `Verify two exports of one server, and check that the later one has every event of the
earlier one, unchanged. Content may be missing where the later export says that it was
erased, and old events where it says that they were retired. The command needs no server,
and exits with 1 if it finds any other difference.`,
		Args: argsOfUsage,
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := datadir.ReadAuditPublicKey(keyFile)
			if err != nil {
				return fmt.Errorf("--key: %w", err)
			}
			var exports [2]io.Reader
			for i, name := range args {
				file, err := os.Open(name)
				if err != nil {
					return err
				}
				defer file.Close()
				exports[i] = asUTF8(file)
			}
			c, err := audit.Compare(exports[0], exports[1], key)
			if err != nil {
				return err
			}
			return a.printComparison(c)
		},
	}
	auditKeyFlag(cmd, &keyFile)
	return cmd
}

func (a *app) printComparison(c audit.Comparison) error {
	const counts = "Of the earlier events, %d are unchanged, %d are erased and %d are retired. The later export adds %d."
	if err := a.printResult(c, counts, c.Same, c.Erased, c.Retired, c.New); err != nil || c.Differing == 0 {
		return err
	}
	var cause string
	if !c.RestoredAt.IsZero() {
		cause = fmt.Sprintf("; the store was restored at %s, which loses what followed the backup", formatTime(c.RestoredAt))
	}
	return fmt.Errorf("the exports disagree about %s%s:\n  %s",
		pluralize(c.Differing, "event", "events"), cause, strings.Join(c.Differences, "\n  "))
}
