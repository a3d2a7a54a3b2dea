// Package clients tests metered calls and gates with real clients: the official SDKs for Node, and Claude Code. They
// call the real binary, which calls a stand-in provider. The tests have the build tag clients, and need the
// packages that make test-examples installs.
package clients
