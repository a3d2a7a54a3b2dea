// Package datadir is the layout of a data folder:
//
//	jetstream/      the records and events
//	marks/          how far each service's records have come
//	summaries/      what spares a start from reading every record
//	audit.key       signs audit exports, and audit.pub verifies them
//	keys.json       the keys with which services log in to NATS, and admit callers
//	ca.pem          verifies the nodes of a cluster
//	<name>.token    the tokens of admin, agent and host
//	sent/           the messages of the local platform
//	server.json     where the server last listened
//	lock            held by the process that uses jetstream/
//
// Whoever can read the folder is an administrator.
package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Dir is the path of a data folder.
type Dir string

// Default returns ~/.countersign.
func Default() (Dir, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the default data folder: %w; name one with --data", err)
	}
	return Dir(filepath.Join(home, ".countersign")), nil
}

func (d Dir) path(name string) string { return filepath.Join(string(d), name) }

// Create makes the folder, for its owner alone, if there is none.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	return nil
}

// Store is the folder in which the embedded server keeps the records and events.
func (d Dir) Store() string { return d.path("jetstream") }

// ErrInUse is the error of Lock when another process has the store.
var ErrInUse = errors.New("in use by another server")

// Lock claims the folder's store, which NATS itself does not guard. The claim
// ends with unlock, or with the process.
func (d Dir) Lock() (unlock func() error, err error) {
	lock := flock.New(d.path("lock"), flock.SetPermissions(0o600))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock the data folder: %w", err)
	case !locked:
		return nil, fmt.Errorf("data folder %s is %w; stop that one, or use another folder", d, ErrInUse)
	}
	return lock.Unlock, nil
}

// Sent is the folder in which the local platform puts its messages.
func (d Dir) Sent() string { return d.path("sent") }

// TokenFile is the path of the file that holds the named principal's token.
func (d Dir) TokenFile(name string) string { return d.path(name + ".token") }

// Token reads a principal's token.
func (d Dir) Token(name string) (string, error) {
	data, err := os.ReadFile(d.TokenFile(name))
	return strings.TrimSpace(string(data)), err
}

// SaveToken writes a principal's token, in place of any other.
func (d Dir) SaveToken(name, token string) error {
	return write(d.TokenFile(name), []byte(token+"\n"), os.Rename)
}

// OfferToken writes a principal's token unless it has one, and returns the one
// that stands.
func (d Dir) OfferToken(name, token string) (string, error) {
	if err := writeNew(d.TokenFile(name), []byte(token+"\n")); err != nil {
		return "", err
	}
	return d.Token(name)
}

// Endpoints are the URLs on which a server listens. One that is off is empty.
type Endpoints struct {
	HTTP string `json:"http,omitempty"`
	NATS string `json:"nats,omitempty"`

	// Certificates has the certificate, in DER, of each URL at which the server itself speaks TLS.
	Certificates map[string][]byte `json:"certificates,omitempty"`
}

// Endpoints returns where the folder's server last listened.
func (d Dir) Endpoints() (e Endpoints, err error) {
	err = readJSON(d.path("server.json"), &e)
	return e, err
}

// SaveEndpoints records where the folder's server listens.
func (d Dir) SaveEndpoints(e Endpoints) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return write(d.path("server.json"), append(data, '\n'), os.Rename)
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if json.Unmarshal(data, into) != nil {
		return fmt.Errorf("%s is not the JSON that the server wrote", path)
	}
	return nil
}

// writeNew is write, but leaves a file that exists as it is.
func writeNew(path string, data []byte) error {
	if err := write(path, data, os.Link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// write makes a file with mode 0600 that is whole or absent after a crash. place
// gives the finished temporary file its name.
func write(path string, data []byte, place func(from, to string) error) error {
	tmp, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(tmp.Name())
	_, err = tmp.Write(data)
	if err = errors.Join(err, tmp.Sync(), tmp.Close()); err == nil {
		err = place(tmp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // not every system can sync a folder
		return dir.Close()
	}
	return nil
}
