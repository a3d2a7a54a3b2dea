package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
)

var contextName = regexp.MustCompile(`^\w[\w-]*$`)

// tokenIssuer puts a new token where its holder will use it.
type tokenIssuer struct {
	*app
	save             bool
	context, natsURL string
}

func (issuer *tokenIssuer) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&issuer.save, "save", false, "also write the token to the data folder, for --as")
	flags.StringVar(&issuer.context, "nats-context", "", "also write a context of this `name` for the nats CLI")
	flags.StringVar(&issuer.natsURL, "nats-url", "", "the NATS `URL` for that context (default the server's, if it is known)")
}

// issue gets a token for the named principal, and hands it over. A token is shown
// once, so what can be checked is checked first, and it is printed before it is saved.
func (issuer *tokenIssuer) issue(name string, get func() (*contracts.Credential, error)) error {
	path, settings, err := issuer.prepareContext(name)
	if err != nil {
		return err
	}
	if issuer.save {
		if err := issuer.prepareFolder(); err != nil {
			return err
		}
	}
	credential, err := get()
	if err != nil {
		return err
	}
	issuer.logf("This is the token of %s. It cannot be shown again.", name)
	err = issuer.printResult(credential, "%s", credential.Token)
	if issuer.save {
		err = errors.Join(err, issuer.saveToken(credential))
	}
	if path != "" {
		settings["password"] = credential.Token
		err = errors.Join(err, issuer.saveContext(path, settings))
	}
	return err
}

// prepareFolder makes the data folder, which a machine other than the server's lacks.
func (issuer *tokenIssuer) prepareFolder() error {
	dir, err := issuer.dir()
	if err != nil {
		return err
	}
	return dir.Create()
}

func (issuer *tokenIssuer) saveToken(credential *contracts.Credential) error {
	dir, err := issuer.dir()
	if err == nil {
		err = dir.SaveToken(credential.Name, credential.Token)
	}
	if err == nil {
		issuer.logf("Saved in %s. Use it with --as %s", dir.TokenFile(credential.Name), credential.Name)
	}
	return err
}

// prepareContext returns the file of the nats context, if one is wanted, and its
// settings less the password. It will not replace another user's context.
func (issuer *tokenIssuer) prepareContext(name string) (path string, settings map[string]any, err error) {
	if issuer.context == "" {
		return "", nil, nil
	}
	url := cmp.Or(issuer.natsURL, issuer.app.natsURL())
	folder, err := natsContexts()
	switch {
	case !contextName.MatchString(issuer.context):
		return "", nil, errors.New("--nats-context: use letters, digits, _ and - for its name")
	case url == "":
		return "", nil, errors.New("--nats-context needs the server's NATS URL; give it with --nats-url")
	case err != nil:
		return "", nil, fmt.Errorf("find the nats CLI's folder: %w; set XDG_CONFIG_HOME", err)
	}
	path = filepath.Join(folder, issuer.context+".json")
	settings = map[string]any{"description": "Countersign, as " + name}
	if old, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		if err != nil || json.Unmarshal(old, &settings) != nil || settings["user"] != name {
			return "", nil, fmt.Errorf("%s exists, and is not a context for %s; choose another name for --nats-context", path, name)
		}
	}
	settings["url"], settings["user"], settings["inbox_prefix"] = url, name, contracts.InboxPrefix(name)
	if ca := issuer.natsCA(); ca != "" {
		if settings["ca"], err = filepath.Abs(ca); err != nil {
			return "", nil, err
		}
	}
	return path, settings, os.MkdirAll(folder, 0o700)
}

// natsContexts returns the folder in which the nats CLI looks, on every system.
// It takes the home folder from the user's account, and not from $HOME.
func natsContexts() (string, error) {
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		return filepath.Join(config, "nats", "context"), nil
	}
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return filepath.Join(account.HomeDir, ".config", "nats", "context"), nil
}

func (issuer *tokenIssuer) saveContext(path string, settings map[string]any) error {
	data, err := json.MarshalIndent(settings, "", "  ")
	if err == nil {
		err = errors.Join(os.WriteFile(path, append(data, '\n'), 0o600), os.Chmod(path, 0o600))
	}
	if err != nil {
		return fmt.Errorf("write the nats context: %w", err)
	}
	issuer.logf("Saved in %s. Use it with: nats --context %s", path, issuer.context)
	return nil
}
