package datadir

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// CAFile returns the path of the certificate that verifies a cluster's nodes.
func (d Dir) CAFile() string { return d.path("ca.pem") }

// CA returns CAFile if the folder has one, and otherwise "".
func (d Dir) CA() string {
	if _, err := os.Stat(d.CAFile()); err != nil {
		return ""
	}
	return d.CAFile()
}

// TrustCA returns a TLS configuration that trusts only the certificates in a file. If file is empty
// it returns nil, which trusts the system's certificates.
func TrustCA(file string) (*tls.Config, error) {
	if file == "" {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the certificates to trust: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%s holds no certificate in PEM", file)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// Pinned returns the TLS configuration for url if the folder's server listens there with TLS, and
// otherwise nil. The configuration accepts exactly that server's certificate. It skips the check of
// the host name, because the certificate need not name the local address.
func (e Endpoints) Pinned(url string) *tls.Config {
	known := e.Certificates[url]
	if known == nil {
		return nil
	}
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if !bytes.Equal(state.PeerCertificates[0].Raw, known) {
			return errors.New("the certificate is not the one with which the data folder's server last started")
		}
		return nil
	}}
}
