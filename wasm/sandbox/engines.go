package sandbox

import (
	"context"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/tetratelabs/wazero"
)

// compileAfterFuel is the work, over all of a module's guests, that shows it to be worth compiling.
// Interpreting that much takes about a quarter of a second.
const compileAfterFuel = 2_000_000

// engines has a module's code for wazero's two engines. It is compiled from the start, unless Config.Interpret is set and it is not in the cache.
type engines struct {
	compiled atomic.Pointer[code]

	// The rest is for a module that starts in the interpreter.
	interpretedFuel atomic.Int64
	// startCompiling is safe to repeat. When that ends, either compiled or err is set, and done is closed.
	startCompiling func()
	cancel         context.CancelFunc
	done           chan struct{}
	err            error

	mu   sync.Mutex // guards the rest
	wasm []byte
	// interpreted is many times the module's size and quick to make again, so it lasts only while a guest has it.
	interpreted weak.Pointer[code]
}

// newEngines calls announce before it compiles. It keeps wasm.
func newEngines(ctx context.Context, c Config, wasm []byte, announce func()) (*engines, error) {
	e := &engines{}
	if !c.Interpret || newCacheEntry(c.CacheDir, wasm).intact() {
		compiled, err := compile(ctx, c, wasm, announce)
		e.compiled.Store(compiled)
		return e, err
	}
	ctx, e.cancel = context.WithCancel(context.WithoutCancel(ctx))
	e.wasm, e.done = wasm, make(chan struct{})
	e.startCompiling = sync.OnceFunc(func() {
		go func() {
			defer close(e.done)
			var compiled *code
			if e.err = ctx.Err(); e.err == nil {
				compiled, e.err = compile(ctx, c, wasm, announce)
			}
			e.compiled.Store(compiled)
		}()
	})
	return e, nil
}

// best returns the compiled code if there is any yet, and otherwise the interpreter's.
func (e *engines) best() (*code, error) {
	if c := e.compiled.Load(); c != nil {
		return c, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if c := e.interpreted.Value(); c != nil {
		return c, nil
	}
	// It holds nothing outside the Go heap, and so needs no closing.
	c, err := compileWith(context.Background(), wazero.NewRuntimeConfigInterpreter(), e.wasm, "")
	if err != nil {
		return nil, err
	}
	c.interpreted, e.interpreted = true, weak.Make(c)
	return c, nil
}

// countInterpreted starts the compiler once the interpreter has done enough.
func (e *engines) countInterpreted(fuel int64) {
	if e.interpretedFuel.Add(fuel) > compileAfterFuel {
		e.startCompiling()
	}
}

func (e *engines) awaitCompiled(ctx context.Context) (*code, error) {
	e.startCompiling()
	select {
	case <-e.done:
		return e.compiled.Load(), e.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (e *engines) close() {
	if e.done != nil {
		e.cancel()
		_, _ = e.awaitCompiled(context.Background())
	}
	if c := e.compiled.Load(); c != nil {
		c.close()
	}
}
