package hosting

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// certificate is a pair of files, which are read again when they have been renewed.
type certificate struct {
	certFile, keyFile string

	mu       sync.Mutex
	current  *tls.Certificate
	modified [2]time.Time
}

// TLSConfig is nil if both files are empty.
func TLSConfig(certFile, keyFile string, logger *slog.Logger) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	} else if certFile == "" || keyFile == "" {
		return nil, &SettingError{"--tls-cert and --tls-key go together"}
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	_, err := c.load()
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		current, err := c.load()
		if err != nil {
			logger.Warn("keeping the earlier certificate", "error", err)
		}
		return current, nil
	}}, err
}

// load returns the last pair that was whole, and an error once for each change that is not.
func (c *certificate) load() (*tls.Certificate, error) {
	var modified [2]time.Time
	for i, file := range []string{c.certFile, c.keyFile} {
		if info, err := os.Stat(file); err == nil {
			modified[i] = info.ModTime()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil && modified == c.modified {
		return c.current, nil
	}
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if c.modified = modified; err != nil {
		return c.current, fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	c.current = &pair
	return c.current, nil
}
