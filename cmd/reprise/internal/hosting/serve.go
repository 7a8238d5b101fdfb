package hosting

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host"
)

const (
	headerTimeout = 10 * time.Second
	// transferTimeout lets the largest module cross a slow line.
	transferTimeout = 5 * time.Minute
	// idleTimeout is longer than clients', so that they close first and lose no request.
	idleTimeout = 2 * time.Minute
)

// Listen opens a TCP port. It refuses any address but loopback unless there is a token,
// in s or in the store. For such an address it has s require one, so that revoking the last opens nothing.
func Listen(ctx context.Context, address string, s *Settings) (net.Listener, error) {
	addr, err := listenAddress(ctx, address, s)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", addr.String())
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	return listener, nil
}

func listenAddress(ctx context.Context, address string, s *Settings) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, &SettingError{fmt.Sprintf("--listen must be HOST:PORT: %v", err)}
	}
	if s.RequireToken = !addr.IP.IsLoopback(); !s.RequireToken || s.Token != "" {
		return addr, nil
	}
	if stored, err := hasStoredToken(ctx, *s); stored || err != nil {
		return addr, err
	}
	return nil, &SettingError{fmt.Sprintf("--listen %s would let other machines deploy code here: "+
		"set --token or REPRISE_TOKEN, make a token with `reprise token create`, or listen on 127.0.0.1", address)}
}

func hasStoredToken(ctx context.Context, s Settings) (bool, error) {
	if _, err := os.Stat(filepath.Join(s.Data, databaseFile)); s.Store == "" && err != nil {
		return false, nil
	}
	s.KeepTrying, s.OTLPEndpoint, s.NoSecretKey = false, "", true
	h, err := Open(ctx, s)
	if err != nil {
		return false, fmt.Errorf("look for tokens in the store: %w", err)
	}
	stored, err := h.HasTokens(ctx)
	return stored, errors.Join(err, h.Close())
}

// Serve answers requests until ctx ends or the listener fails. Then it closes
// the listener, and gives the requests in flight the grace period. Call Run
// beside it with the same ctx, since the end of Run is what answers long polls.
func (h *Host) Serve(ctx context.Context, listener net.Listener) error {
	longPoll := time.Duration(min(h.settings.Limits.LongPollMillis, 1<<40)) * time.Millisecond
	server := &http.Server{
		Handler:           h.handler(),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       transferTimeout,
		WriteTimeout:      transferTimeout + longPoll,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(h.settings.Logger.Handler(), slog.LevelWarn),
	}
	if h.settings.TLS != nil {
		listener = tls.NewListener(listener, h.settings.TLS)
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	select {
	case err := <-served:
		_ = server.Close()
		return fmt.Errorf("accept connections: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), cmp.Or(h.settings.Grace, host.DefaultGrace))
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // Their clients send those requests again.
	}
	<-served
	return nil
}

func (h *Host) handler() http.Handler {
	onSecret := h.settings.OnSecretWrite
	if onSecret == nil {
		return h.Host
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.ServeHTTP(w, r)
		// So short a reply is sent only when this returns.
		if r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/api/secrets/") {
			onSecret()
		}
	})
}
