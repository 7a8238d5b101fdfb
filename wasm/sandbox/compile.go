package sandbox

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// code is a compiled module. Each has a wazero runtime to itself, so that
// closing it frees all that it added and cannot touch another.
type code struct {
	runtime wazero.Runtime
	cache   wazero.CompilationCache // nil if there is none
	module  wazero.CompiledModule
	// interpreted means that it is not machine code.
	interpreted bool
}

// compile calls announce before any slow work.
func compile(ctx context.Context, config Config, wasm []byte, announce func()) (*code, error) {
	if config.Trusted {
		ctx = onAllCores(ctx)
	}
	entry := newCacheEntry(config.CacheDir, wasm)
	if entry.intact() {
		if c, err := compileIn(ctx, wasm, entry.dir); err == nil {
			return c, nil
		}
	}
	announce()
	if draft, err := entry.draft(); err == nil {
		if len(config.CompileCommand) > 0 && !config.Trusted && len(wasm) >= minBytesForCommand {
			runCompileCommand(ctx, config.CompileCommand, wasm, draft)
		}
		c, err := compileIn(ctx, wasm, draft)
		entry.finish(draft, err == nil)
		pruneCache(config)
		if err == nil {
			return c, nil
		}
	}
	// Only a failure with no cache in play is surely the module's.
	c, err := compileIn(ctx, wasm, "")
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return c, err
}

func onAllCores(ctx context.Context) context.Context {
	// One worker would not notice the end of ctx.
	return experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0)))
}

func compileIn(ctx context.Context, wasm []byte, dir string) (*code, error) {
	return compileWith(ctx, wazero.NewRuntimeConfig(), wasm, dir)
}

func compileWith(ctx context.Context, config wazero.RuntimeConfig, wasm []byte, dir string) (*code, error) {
	c := &code{}
	config = config.WithCoreFeatures(api.CoreFeaturesV2).WithDebugInfoEnabled(false)
	if dir != "" {
		var err error
		if c.cache, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(c.cache)
	}
	c.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	if err := link(ctx, c.runtime); err != nil {
		c.close()
		return nil, fmt.Errorf("link host functions: %w", err)
	}
	err := contain(func() (err error) {
		c.module, err = c.runtime.CompileModule(ctx, wasm)
		return err
	})
	if err != nil {
		c.close()
		return nil, invalid(err)
	}
	return c, nil
}

// contain turns a panic of wazero on a strange module into an error. It is why a module
// that is not trusted is compiled on one goroutine: a worker's panic could not be caught.
func contain(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("wazero failed on it: %v", r)
		}
	}()
	return f()
}

// close has no error to report, since guests have no files.
func (c *code) close() {
	_ = c.runtime.Close(context.Background())
	if c.cache != nil {
		_ = c.cache.Close(context.Background())
	}
	*c = code{}
}
