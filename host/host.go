// Package host is the reprise server, for programs that embed it.
//
// A host keeps no state that matters. Any number of them may share one store
// and one broker, and any may be killed at any moment.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpapi"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/telemetry"
	"github.com/reprise-engine/reprise/host/internal/testbed"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// The values that Config's durations take when they are zero.
const (
	DefaultLease = 10 * time.Second
	DefaultGrace = 10 * time.Second
)

// SecretKeyBytes is the length of Config.SecretKey.
const SecretKeyBytes = 32

const shortestLease = 100 * time.Millisecond

// Config says how a host is set up. Only Store and Broker are required.
type Config struct {
	// Store and Broker stay the caller's, to close after the host.
	Store  store.Store
	Broker broker.Broker

	Limits Limits
	// LimitHeap has the host set Go's memory limit while it runs, so that the whole process stays within
	// Limits.MemoryBytes. Set it unless the program manages that limit itself. GOMEMLIMIT overrides it.
	LimitHeap bool
	// Lease is how long a task stays with a host that has gone silent. The
	// clocks of hosts that share a store must agree to within half of it.
	Lease time.Duration
	// Grace is how long running activities get to finish when Run ends.
	Grace time.Duration

	// Token, if set, is an admin's bearer token, beside those in the store. While
	// there is none of either kind, the host answers only requests that are addressed to loopback.
	Token string
	// RequireToken has it answer none instead. Set it if other machines can reach the host.
	RequireToken bool
	// OwnToken, if set, is an admin's token for the calls of the program that embeds the host.
	// Unlike Token, it does not make others need one.
	OwnToken string
	// SecretKey encrypts secrets. From a store's first secret on, a host with another key refuses to run.
	SecretKey []byte
	// NewSecretKey, in place of SecretKey, makes and saves a key. It is called once the store
	// has shown that it has none in use. A host with neither can neither read nor set a secret.
	NewSecretKey func() ([]byte, error)
	// SecretKeys, if set, returns all the keys that the host has just now. It is called when the store
	// turns out to use one that the host has not seen, as it does during a rotation.
	SecretKeys func() [][]byte
	// Encrypt seals all rows with the secret key, those that are there in the background. The store then stays encrypted.
	Encrypt bool
	// CacheDir keeps compiled modules between restarts.
	CacheDir string
	// TrustModules compiles them on all cores. One on which the compiler panics then ends
	// the process and is not just refused, so leave it unset if others can deploy.
	TrustModules bool
	// CompileCommand, such as {"reprise", "compile"} of the same release, has that done safely
	// in another process. It needs a CacheDir. With neither setting, compiling takes one core.
	CompileCommand []string
	// InterpretModules makes a deploy several times quicker, for code that is being edited. A module is
	// compiled only once it has done some work, and until then it computes some 30 times slower.
	InterpretModules bool
	// Logger gets the host's log and the guests'. The default is slog's.
	Logger *slog.Logger
	// OTLPEndpoint is the URL of a collector that takes traces over HTTP. Without one, none are made.
	OTLPEndpoint string

	// TestBed makes the host one that package workflowtest drives, as `reprise serve --test`
	// does: it has the routes under /api/test, and runs no task by itself. Give it a store of its own.
	TestBed bool

	// Tests set these. A runtime that is given stays open.
	clock   engine.Clock
	runtime *sandbox.Runtime
}

// Host serves the HTTP API and runs workflows.
type Host struct {
	runtime *sandbox.Runtime
	node    runner
	api     http.Handler
	tracer  *telemetry.Tracer
	logger  *slog.Logger
	storage storage
	encrypt bool
	// heapLimit is the budget, if the host sets Go's memory limit.
	heapLimit int64
	// failure is why Run has ended by itself.
	failure atomic.Pointer[error]
	// keyUnchecked means that the store was down when New asked it about the key.
	keyUnchecked bool
}

// runner is a node, or a test bed of them.
type runner interface {
	Run(context.Context)
	Close()
}

// New returns a host that serves requests at once. Timers and activities wait for Run.
func New(ctx context.Context, c Config) (*Host, error) {
	if err := c.resolve(); err != nil {
		return nil, err
	}
	tracer, err := telemetry.NewTracer(ctx, c.OTLPEndpoint)
	if err != nil {
		return nil, err
	}
	h := &Host{tracer: tracer, logger: c.Logger}
	if c.LimitHeap {
		h.heapLimit = c.Limits.MemoryBytes
	}
	if c.runtime == nil {
		if h.runtime, err = c.newRuntime(ctx); err != nil {
			return nil, errors.Join(fmt.Errorf("start the sandbox: %w", err), tracer.Close())
		}
	}
	c.runtime = cmp.Or(c.runtime, h.runtime)
	h.storage, h.encrypt = c.newStorage(false), c.Encrypt
	config := node.Config{Lease: c.Lease, Grace: c.Grace}
	config.Config = engine.Config{
		Store: rows.Store{Store: keyedStore{h.storage.rows.Store, h.storage}}, Broker: c.Broker, Catalog: h.storage.catalog,
		Limits: c.Limits.internal(), Logger: c.Logger, Clock: c.clock, Tracer: tracer,
	}
	guard := access.NewGuard(h.storage.rows, c.Token, c.RequireToken)
	guard.AddRoot(c.OwnToken)
	if c.TestBed {
		bed := testbed.New(config, guard)
		h.node, h.api = bed, bed
	} else {
		n := node.New(config)
		h.node, h.api = n, httpapi.New(n, guard)
	}
	err = h.storage.checkKeys(ctx, c.Encrypt)
	h.keyUnchecked = errors.Is(err, store.ErrUnavailable)
	if err != nil && !h.keyUnchecked {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (c *Config) newRuntime(ctx context.Context) (*sandbox.Runtime, error) {
	return sandbox.New(ctx, sandbox.Config{
		CacheDir: c.CacheDir, MaxModuleBytes: c.Limits.ModuleBytes, MaxMemoryBytes: c.Limits.GuestMemoryBytes,
		PoolBytes: budget.PoolBytes(c.Limits.MemoryBytes), CacheBytes: c.Limits.CompileCacheBytes,
		Trusted: c.TrustModules, CompileCommand: c.CompileCommand, Interpret: c.InterpretModules,
		Fuel:      c.Limits.internal().Fuel(sandbox.DefaultFuel),
		OnCompile: func(hash string) { c.Logger.Info("compiling a module for its first use", "module", hash) },
	})
}

func (c *Config) resolve() (err error) {
	c.Lease, c.Grace = cmp.Or(c.Lease, DefaultLease), cmp.Or(c.Grace, DefaultGrace)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.clock == nil {
		c.clock = engine.SystemClock{}
	}
	switch {
	case c.Store == nil || c.Broker == nil:
		return errors.New("a host needs a store and a broker")
	case c.Lease < shortestLease:
		return fmt.Errorf("the lease is %s: it must be at least %s", c.Lease, shortestLease)
	case len(c.SecretKey) != 0 && len(c.SecretKey) != SecretKeyBytes:
		return fmt.Errorf("the secret key is %d bytes: it must be %d", len(c.SecretKey), SecretKeyBytes)
	}
	c.Limits, err = c.Limits.Resolve()
	return err
}

// ServeHTTP serves the API under /api, the web page at / and the metrics at /metrics.
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.api.ServeHTTP(w, r) }

// HasTokens reports whether the store has a token.
func (h *Host) HasTokens(ctx context.Context) (bool, error) {
	return access.AnyStored(ctx, h.storage.rows)
}

// Run fires timers and runs activities until ctx ends. Then requests that are
// waiting get their answers, running activities get the grace period, and those
// that need longer are handed back for another host. Call it at most once.
// It ends in the same way if the store turns out to have another secret key: see Err.
func (h *Host) Run(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { h.node.Run(ctx) })
	running.Go(func() { h.keepRewritten(ctx) })
	if h.heapLimit > 0 {
		running.Go(func() { budget.LimitHeap(ctx, h.heapLimit) })
	}
	h.awaitWrongKey(ctx)
	stop()
	running.Wait()
}

// Close releases the host, once Run has returned. Later requests get status 503.
func (h *Host) Close() error {
	h.node.Close()
	if err := h.tracer.Close(); err != nil {
		h.logger.Warn("could not send the last spans", "error", err)
	}
	if h.runtime == nil {
		return nil
	}
	return h.runtime.Close(context.Background())
}
