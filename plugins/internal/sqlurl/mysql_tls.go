package sqlurl

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
)

type tlsMode int

const (
	unset tlsMode = iota
	disabled
	preferred
	required
	verifyCA
	verifyIdentity
)

// tlsModes holds the words of MySQL's client, of libpq and of the Go driver.
var tlsModes = map[string]tlsMode{
	"disabled": disabled, "disable": disabled, "false": disabled,
	"preferred": preferred, "prefer": preferred,
	"required": required, "require": required, "skip-verify": required,
	"verify-ca":       verifyCA,
	"verify-identity": verifyIdentity, "verify-full": verifyIdentity, "true": verifyIdentity,
}

func tlsModeOf(settings map[string]string) (tlsMode, error) {
	mode := unset
	for _, name := range []string{"ssl-mode", "sslmode", "tls", "ssl"} {
		value, given := settings[name]
		if !given {
			continue
		}
		m := tlsModes[strings.ReplaceAll(strings.ToLower(value), "_", "-")]
		if m == unset {
			return 0, fmt.Errorf("%s must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY", name)
		}
		if mode != unset && m != mode {
			return 0, fmt.Errorf("%s disagrees with another TLS parameter: give only ssl-mode", name)
		}
		mode = m
	}
	return mode, nil
}

func setTLS(config *mysql.Config, host string, settings map[string]string) error {
	mode, err := tlsModeOf(settings)
	if err != nil {
		return err
	}
	ca, cert, key := settings["ssl-ca"], settings["ssl-cert"], settings["ssl-key"]
	switch {
	case mode == disabled:
		return nil
	case ca != "": // whoever names an authority expects it to be checked
		mode = max(mode, verifyCA)
	case mode == unset && cert != "":
		mode = required
	case mode == unset && config.Net == "unix":
		return nil
	}
	c := &tls.Config{ServerName: host, InsecureSkipVerify: mode < verifyIdentity}
	if ca != "" {
		pem, err := os.ReadFile(ca)
		if err != nil {
			return fmt.Errorf("read ssl-ca: %w", err)
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
			return errors.New("the file that ssl-ca names holds no PEM certificate")
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return fmt.Errorf("read ssl-cert and ssl-key: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	if mode == verifyCA {
		c.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, c.RootCAs) }
	}
	config.TLS, config.AllowFallbackToPlaintext = c, mode <= preferred
	return nil
}

// verifyChain checks who signed a certificate, and not whom it names.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, c := range chain[1:] {
		options.Intermediates.AddCert(c)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
