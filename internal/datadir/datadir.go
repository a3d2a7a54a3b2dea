// Package datadir reads and writes the files in a data folder:
//
//	jetstream/    the records and events
//	marks/        how far each service's records have been written
//	summaries/    a cache that speeds up the start
//	set-aside/    what a start took out of the store, such as a write that a crash interrupted
//	audit.key     the key that signs audit exports; audit.pub verifies them
//	keys.json     the keys with which services log in to NATS and admit callers
//	ca.pem        the certificate that verifies the nodes of a cluster
//	<name>.token  the tokens of admin, agent and host
//	sent/         the messages of the local platform
//	erasures.jsonl  the erasures that have been made, for a restore to apply again
//	server.json   the addresses on which the server last listened
//	restoring     present while a restore has not finished
//	compacting/   the new store while a compaction builds it; compacted/ is the same after its commit
//	lock          the lock of the process that uses jetstream/
//
// Anyone who can read the folder is in effect an administrator.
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

// Create creates the folder if it does not exist, readable only by its owner.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	return nil
}

// Store returns the folder in which the embedded server keeps the records and events.
func (d Dir) Store() string { return d.path("jetstream") }

// ErrInUse is the error of Lock when another process has locked the store.
var ErrInUse = errors.New("in use by another server")

// Lock locks the folder's store, because NATS does not prevent two servers from opening it. The
// lock is released by unlock, or when the process exits.
func (d Dir) Lock() (unlock func() error, err error) {
	lock := flock.New(d.path("lock"), flock.SetPermissions(0o600))
	return d.lock(lock, lock.TryLock)
}

// LockToRead is like Lock, but admits other readers, and changes nothing in the folder.
func (d Dir) LockToRead() (unlock func() error, err error) {
	lock := flock.New(d.path("lock"), flock.SetFlag(os.O_RDONLY))
	unlock, err = d.lock(lock, lock.TryRLock)
	if errors.Is(err, fs.ErrNotExist) { // a server would have created the file
		return func() error { return nil }, nil
	}
	return unlock, err
}

func (d Dir) lock(lock *flock.Flock, try func() (bool, error)) (unlock func() error, _ error) {
	switch locked, err := try(); {
	case err != nil:
		return nil, fmt.Errorf("lock the data folder: %w", err)
	case !locked:
		return nil, fmt.Errorf("data folder %s is %w; stop that one, or use another folder", d, ErrInUse)
	}
	return lock.Unlock, nil
}

// Sent returns the folder in which the local platform writes its messages.
func (d Dir) Sent() string { return d.path("sent") }

// Erasures returns the path of the file that lists the erasures. The package erasurefile defines its format.
func (d Dir) Erasures() string { return d.path("erasures.jsonl") }

// TokenFile returns the path of the named principal's token file.
func (d Dir) TokenFile(name string) string { return d.path(name + ".token") }

// Token reads a principal's token.
func (d Dir) Token(name string) (string, error) {
	data, err := os.ReadFile(d.TokenFile(name))
	return strings.TrimSpace(string(data)), err
}

// SaveToken writes a principal's token file, replacing any existing one.
func (d Dir) SaveToken(name, token string) error {
	return write(d.TokenFile(name), []byte(token+"\n"), os.Rename)
}

// OfferToken writes a principal's token file unless it already exists. It returns the token that
// the file then contains.
func (d Dir) OfferToken(name, token string) (string, error) {
	if err := writeNew(d.TokenFile(name), []byte(token+"\n")); err != nil {
		return "", err
	}
	return d.Token(name)
}

// Endpoints are the URLs on which a server listens. A URL is empty if its listener is off.
type Endpoints struct {
	HTTP string `json:"http,omitempty"`
	NATS string `json:"nats,omitempty"`

	// Certificates maps each of the server's TLS URLs to its certificate, in DER.
	Certificates map[string][]byte `json:"certificates,omitempty"`

	from Dir // the folder from which it was read, if any
}

// Endpoints returns where the folder's server last listened.
func (d Dir) Endpoints() (Endpoints, error) {
	e := Endpoints{from: d}
	err := readJSON(d.path("server.json"), &e)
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

// WriteSecret atomically creates or replaces a file that only its owner can read. The file need not be in a data folder.
func WriteSecret(path string, data []byte) error { return write(path, data, os.Rename) }

// writeNew is like write, but does nothing if the file already exists.
func writeNew(path string, data []byte) error {
	if err := write(path, data, os.Link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// write atomically creates a file with mode 0600, so that a crash cannot leave it half written.
// place gives the finished temporary file its final name.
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
	return syncFolder(filepath.Dir(path))
}

func syncFolder(path string) error {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync() // not every system can sync a folder
		return dir.Close()
	}
	return nil
}
