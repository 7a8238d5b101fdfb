// Package sandbox loads guests and runs them on wazero, with limits on fuel
// and memory. docs/abi.md describes what a guest sees.
//
// The package is exported for the host. Its API is not promised to stay as it is.
package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// The limits that a Config has by default.
const (
	DefaultMaxModuleBytes = 64 << 20
	DefaultMaxMemoryBytes = 256 << 20
	// DefaultFuel lasts for about 5 s of computing: less in a bare loop, more
	// in code that allocates. A unit is a call, a turn of a loop, or about as
	// much other work.
	DefaultFuel = 1_000_000_000
	// DefaultCacheBytes holds the code of some tens of large modules.
	DefaultCacheBytes = 2 << 30
)

const pageBytes = 64 << 10

// ErrClosed reports the use of a Runtime, Module or Instance that was closed.
var ErrClosed = errors.New("sandbox: closed")

// Config configures a Runtime. The zero value works.
type Config struct {
	// CacheDir keeps compiled code between processes. Empty means no cache. A
	// cache that is damaged or cannot be written only makes loads slower.
	// Whoever can write to it can run code in the host.
	CacheDir string
	// CacheBytes bounds CacheDir. What was used least recently goes first. Zero means DefaultCacheBytes.
	CacheBytes int64
	// MaxModuleBytes limits a module's size. Zero means DefaultMaxModuleBytes.
	MaxModuleBytes int64
	// MaxMemoryBytes limits an instance's memory, in whole pages of 64 KiB and
	// below 4 GiB. Zero means DefaultMaxMemoryBytes.
	MaxMemoryBytes int64
	// PoolBytes limits the closed instances that are kept for reuse, over all modules. Zero means 512 MiB.
	PoolBytes int64
	// Fuel limits the work of one event. Zero means DefaultFuel.
	Fuel int64
	// Trusted compiles on all cores. A module on which the compiler panics then ends
	// the process, so it is for one that loads only its user's own modules.
	Trusted bool
	// CompileCommand is a program and its arguments, which calls CompileInto with its standard input and
	// one more argument. With it and a CacheDir, a module that is not trusted is compiled on all cores too.
	CompileCommand []string
	// Interpret makes a load several times quicker, for code that is being edited. A module starts in
	// wazero's interpreter, and is compiled in the background once it has done some work. Until then it is slow.
	Interpret bool
	// OnCompile, if set, is called before a module is compiled, which can take
	// seconds. It is not called for a module that is in the cache.
	OnCompile func(hash string)
}

// Runtime loads modules. It is safe for concurrent use.
type Runtime struct {
	config Config
	pooled atomic.Int64

	mu      sync.Mutex // guards the fields below, and each load's users
	loads   map[string]*load
	modules map[*Module]struct{} // nil once closed
}

// load is the one attempt to load some bytes that all who want them share.
type load struct {
	users int // open Modules, and calls of Load that wait for done

	done      chan struct{} // closed once the fields below are set
	program   *program
	err       error
	abandoned bool // the context of the call that did the work ended
}

// New returns a Runtime, which must be closed.
func New(_ context.Context, c Config) (*Runtime, error) {
	if c.MaxModuleBytes < 0 || c.Fuel < 0 {
		return nil, fmt.Errorf("sandbox: a limit is negative: %d bytes for a module, %d of fuel", c.MaxModuleBytes, c.Fuel)
	}
	c.MaxModuleBytes = cmp.Or(c.MaxModuleBytes, DefaultMaxModuleBytes)
	c.MaxMemoryBytes = cmp.Or(c.MaxMemoryBytes, DefaultMaxMemoryBytes)
	c.PoolBytes = cmp.Or(c.PoolBytes, 512<<20)
	c.Fuel = cmp.Or(c.Fuel, DefaultFuel)
	if c.MaxMemoryBytes < pageBytes {
		return nil, fmt.Errorf("sandbox: the memory limit of %d bytes is less than one page of %s", c.MaxMemoryBytes, size(pageBytes))
	}
	c.MaxMemoryBytes = min(c.MaxMemoryBytes, math.MaxUint32, math.MaxInt) / pageBytes * pageBytes
	return &Runtime{config: c, loads: map[string]*load{}, modules: map[*Module]struct{}{}}, nil
}

// Close closes every Module. Instances that are still open keep working until
// they are closed.
func (r *Runtime) Close(context.Context) error {
	r.mu.Lock()
	modules := slices.Collect(maps.Keys(r.modules))
	r.modules = nil
	r.mu.Unlock()
	for _, m := range modules {
		m.Close()
	}
	return nil
}

// PooledBytes is what is kept under Config.PoolBytes just now.
func (r *Runtime) PooledBytes() int64 { return r.pooled.Load() }

// Hash identifies a module: it is the SHA-256 of its bytes, in hexadecimal.
func Hash(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return hex.EncodeToString(sum[:])
}

// Load checks, compiles and initialises a module, and does not keep wasm. The
// error is a *LoadError if the module is at fault. Modules of the same bytes
// share their code and their pool, and each is closed by itself.
func (r *Runtime) Load(ctx context.Context, wasm []byte) (*Module, error) {
	if err := checkFile(wasm, r.config.MaxModuleBytes); err != nil {
		return nil, err
	}
	hash := Hash(wasm)
	for ctx.Err() == nil {
		l, first := r.join(hash)
		if l == nil {
			return nil, ErrClosed
		}
		if first {
			r.perform(ctx, l, hash, wasm)
		}
		select {
		case <-l.done:
			if l.err == nil {
				return r.open(hash, l)
			}
			if !l.abandoned {
				return nil, l.err
			}
		case <-ctx.Done():
			r.leave(hash, l)
		}
	}
	return nil, context.Cause(ctx)
}

// join returns nil if the runtime is closed.
func (r *Runtime) join(hash string) (l *load, first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.modules == nil {
		return nil, false
	}
	if l = r.loads[hash]; l == nil {
		l, first = &load{done: make(chan struct{})}, true
		r.loads[hash] = l
	}
	l.users++
	return l, first
}

func (r *Runtime) perform(ctx context.Context, l *load, hash string, wasm []byte) {
	defer close(l.done)
	if r.config.Interpret {
		r.emptyPools()
	}
	if l.program, l.err = newProgram(ctx, r.config, &r.pooled, hash, wasm); l.err != nil {
		l.abandoned = ctx.Err() != nil
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.loads, hash)
	}
}

// emptyPools frees the unused guests of earlier edits, each of which keeps its interpreted code alive.
func (r *Runtime) emptyPools() {
	r.mu.Lock()
	modules := slices.Collect(maps.Keys(r.modules))
	r.mu.Unlock()
	for _, m := range modules {
		m.load.program.pool.empty()
		m.load.program.runners.empty()
	}
}

func (r *Runtime) open(hash string, l *load) (*Module, error) {
	m := &Module{runtime: r, load: l}
	r.mu.Lock()
	closed := r.modules == nil
	if !closed {
		r.modules[m] = struct{}{}
	}
	r.mu.Unlock()
	if closed {
		r.leave(hash, l)
		return nil, ErrClosed
	}
	return m, nil
}

func (r *Runtime) leave(hash string, l *load) {
	r.mu.Lock()
	l.users--
	last := l.users == 0 && r.loads[hash] == l // one that failed is gone already
	if last {
		delete(r.loads, hash)
	}
	r.mu.Unlock()
	if last {
		l.program.pool.close()
	}
}
