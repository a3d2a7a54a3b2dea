package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
)

const (
	defaultHTTP = "127.0.0.1:8420"
	defaultNATS = "127.0.0.1:4222"
	defaultURL  = "http://" + defaultHTTP
)

func (a *app) dir() (datadir.Dir, error) {
	if a.data != "" {
		return datadir.Dir(a.data), nil
	}
	return datadir.Default()
}

// endpoints returns where the data folder's server listens, if the command uses
// the folder and it says.
func (a *app) endpoints() (endpoints datadir.Endpoints) {
	if dir, err := a.dir(); err == nil && a.usesFolder() {
		endpoints, _ = dir.Endpoints() // without them the defaults apply
	}
	return endpoints
}

func (a *app) serverURL() string {
	endpoints := a.endpoints()
	return cmp.Or(a.url, endpoints.HTTP, endpoints.NATS, defaultURL)
}

func (a *app) credential() (string, error) {
	if a.token != "" {
		return a.token, nil
	}
	if a.as == "" {
		return "", errors.New("say who you are, with --as NAME on the server's machine, or with --token or COUNTERSIGN_TOKEN")
	}
	dir, err := a.dir()
	if err != nil {
		return "", err
	}
	token, err := dir.Token(a.as)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no %s; 'countersign serve' writes the tokens of admin, agent and host, "+
			"and 'countersign principal add --save' those of others; check --data, or use --token", dir.TokenFile(a.as))
	}
	return token, err
}

func (a *app) connect(ctx context.Context, url string) (*client.Client, error) {
	token, err := a.credential()
	if err != nil {
		return nil, err
	}
	trust, err := a.tlsConfig(url)
	if err != nil {
		return nil, err
	}
	return client.Connect(ctx, url, token, client.WithTLS(trust))
}

// tlsConfig returns how to verify the server at url, if that speaks TLS.
func (a *app) tlsConfig(url string) (*tls.Config, error) {
	if pinned := a.endpoints().Pinned(url); pinned != nil && a.tlsCA == "" {
		return pinned, nil
	}
	if isHTTP(url) {
		return datadir.TrustCA(a.tlsCA)
	}
	return datadir.TrustCA(a.natsCA())
}

// natsCA returns the file that verifies a NATS server, or "" for the system's roots.
func (a *app) natsCA() string {
	if dir, err := a.dir(); err == nil && a.usesFolder() {
		return cmp.Or(a.tlsCA, dir.CA())
	}
	return a.tlsCA
}

func (a *app) usesFolder() bool { return a.as != "" || a.data != "" }

func isHTTP(url string) bool { return strings.HasPrefix(strings.ToLower(url), "http") }

// withClient adapts the body of a command that needs a client.
func (a *app) withClient(body func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.connect(cmd.Context(), a.serverURL())
		if err != nil {
			return err
		}
		defer c.Close()
		return body(cmd.Context(), c, args)
	}
}

// natsURL returns the server's NATS URL, as far as it is known.
func (a *app) natsURL() string {
	if a.url != "" && !isHTTP(a.url) {
		return a.url
	}
	if a.url != "" {
		return a.endpoints().NATS
	}
	return cmp.Or(a.endpoints().NATS, "nats://"+defaultNATS)
}

// dataFlag is what a suggested command needs to find the same data folder.
func (a *app) dataFlag() string {
	if a.data == "" {
		return ""
	}
	return " --data " + shellQuote(a.data)
}

// shellQuote quotes text for a shell, if it needs that.
func shellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
