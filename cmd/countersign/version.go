package main

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// buildVersion is set by the Makefile and the Dockerfile, with -ldflags "-X main.buildVersion=…".
var buildVersion string

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Long: `Print the version, or the commit that the binary was built from.

"+dirty" means that the checkout had uncommitted changes. "devel" means that the
build recorded no commit; "make build" records it in any git checkout.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.printVersion() },
	}
}

func (a *app) printVersion() error {
	versions := map[string]string{"version": version(), "go": runtime.Version()}
	return a.printResult(versions, "countersign %s (%s)", version(), runtime.Version())
}

// version names the source that this binary was built from. For a checkout, the go command records a
// pseudo-version that ends with the commit, unless -buildvcs=false is set. With no record, the version is "devel".
func version() string {
	if buildVersion != "" {
		return buildVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
