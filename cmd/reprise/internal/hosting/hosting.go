// Package hosting puts a host together from a data folder and plugin processes,
// serves it, and takes it apart in the right order.
package hosting

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/storecopy"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/durable"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/schema"
)

// What the data folder holds.
const (
	databaseFile  = "reprise.db"
	cacheFolder   = "cache"
	secretKeyFile = "secret.key"
)

// Settings describe a host. Data and Logger are required.
type Settings struct {
	// Data is the data folder, which is made if need be.
	Data string
	// Store and Broker are URLs. The default store is SQLite in the data folder, and
	// the default broker is the one that suits the store.
	Store, Broker string
	Plugins       Plugins
	// KeepTrying lets the host start while its store or broker is unavailable.
	KeepTrying bool
	// SecretKeyFile is made if it is missing and the store has no key in use. By default it is in the data folder.
	SecretKeyFile string
	// NoSecretKey is for a host that neither reads nor sets a secret, and so may lack the store's key.
	NoSecretKey bool
	// Encrypt is host.Config's.
	Encrypt bool
	// CompileCache is a folder in the data folder by default.
	CompileCache string
	// TrustModules and InterpretModules are host.Config's.
	TrustModules, InterpretModules bool

	Token string
	// RequireToken is for a host that other machines can reach.
	RequireToken bool
	// TLS is nil for plain HTTP.
	TLS          *tls.Config
	OTLPEndpoint string
	// Namespace is the one that the client of InProcess calls.
	Namespace    string
	Lease, Grace time.Duration
	Limits       host.Limits
	Logger       *slog.Logger
	// OnSecretWrite, if set, is called after a request to set or delete a secret, before the client gets its reply.
	OnSecretWrite func()

	// ownToken is for this process's client, and for the worker that it starts.
	ownToken string
}

// SettingError is a setting that cannot be right on any machine.
type SettingError struct{ message string }

func (e *SettingError) Error() string { return e.message }

// Host is a host together with its plugins.
type Host struct {
	*host.Host
	settings Settings
	// opened is closed last to first, so that the plugins outlive the host.
	opened []io.Closer
}

// Open starts the plugins and the host. ctx bounds only the start.
func Open(ctx context.Context, s Settings) (*Host, error) {
	h := &Host{settings: s}
	if err := h.open(ctx); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *Host) open(ctx context.Context) (err error) {
	s := &h.settings
	if s.Data == "" {
		return &SettingError{"--data is empty: name a folder"}
	}
	if s.Lease < 0 || s.Grace < 0 {
		return &SettingError{"--lease and --grace cannot be negative"}
	}
	if s.Limits, err = s.Limits.Resolve(); err != nil {
		return &SettingError{err.Error()}
	}
	storePlugin, brokerPlugin, err := s.plugins()
	if err != nil {
		return err
	}

	if err := durable.MkdirAll(s.Data, 0o700); err != nil {
		return fmt.Errorf("make the data folder (--data): %w", err)
	}
	c := host.Config{
		Limits: s.Limits, Lease: s.Lease, Grace: s.Grace, Token: s.Token, RequireToken: s.RequireToken, OwnToken: s.ownToken,
		CacheDir: cmp.Or(s.CompileCache, filepath.Join(s.Data, cacheFolder)), Logger: s.Logger, OTLPEndpoint: s.OTLPEndpoint, Encrypt: s.Encrypt,
		TrustModules: s.TrustModules, InterpretModules: s.InterpretModules, LimitHeap: true,
	}
	if self, err := os.Executable(); err == nil {
		c.CompileCommand = []string{self, "compile"}
	}
	if err := s.GiveSecretKeys(&c); err != nil {
		return err
	}
	// A server of an earlier release may be the one that has the folder.
	if served, _ := IsServed(s.Data); served {
		storePlugin = InMode(storePlugin, schema.Keep)
	}
	if c.Store, err = rpc.LaunchStore(ctx, storePlugin); err != nil {
		return err
	}
	h.opened = append(h.opened, c.Store)
	if err := storecopy.RefuseUnfinished(ctx, c.Store); err != nil {
		return err
	}
	if c.Broker, err = rpc.LaunchBroker(ctx, brokerPlugin); err != nil {
		return err
	}
	h.opened = append(h.opened, c.Broker)
	if h.Host, err = host.New(ctx, c); err != nil {
		return s.ExplainKey(err)
	}
	h.opened = append(h.opened, h.Host)
	return nil
}

// StoreURL is Store, or its default.
func (s *Settings) StoreURL() string {
	return cmp.Or(s.Store, "sqlite:"+filepath.Join(s.Data, databaseFile))
}

// plugins returns how to start the store and the broker.
func (s *Settings) plugins() (store, broker rpc.Plugin, err error) {
	if store, err = s.Plugins.Store(s.StoreURL(), s.Logger); err != nil {
		return store, broker, err
	}
	if broker, err = s.Plugins.broker(cmp.Or(s.Broker, defaultBroker(store.URL)), s.Logger); err != nil {
		return store, broker, err
	}
	if schemeOf(broker.URL) == sqlBroker {
		if strings.TrimSuffix(broker.URL, ":") != sqlBroker {
			return store, broker, &SettingError{"the broker sql uses the store's database, and takes no address: give --broker sql"}
		}
		broker.URL = store.URL
	}
	store.KeepTrying, broker.KeepTrying = s.KeepTrying, s.KeepTrying
	return store, broker, nil
}

// Err says why Run has ended by itself, if it has.
func (h *Host) Err() error { return h.settings.ExplainKey(h.Host.Err()) }

// Close releases the host and then stops the plugins. Run and Serve must have returned.
func (h *Host) Close() error {
	var errs []error
	for _, part := range slices.Backward(h.opened) {
		errs = append(errs, part.Close())
	}
	return errors.Join(errs...)
}

// Start calls Run in the background until stop is called, which waits for it. When Run returns, it calls ended.
func (h *Host) Start(ended func()) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		h.Run(ctx)
		ended()
	})
	return func() {
		cancel()
		running.Wait()
	}
}
