package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Config says what a Checker holds against runs, and how. The zero value works.
type Config struct {
	// Module is the code to check. If it is nil, each run gets the module in its own export.
	Module []byte
	// AllowChangedArgs passes a command that differs from history only in its arguments or result.
	AllowChangedArgs bool
	// KeepLog has each Report carry what the code printed.
	KeepLog bool
	// Parallel is how many runs CheckFiles replays at once. The default is the number of processors.
	Parallel int
	// CacheDir keeps compiled modules between processes.
	CacheDir string
	// MemoryBytes and FuelMillis are for runs from a host whose limits are above the defaults.
	MemoryBytes, FuelMillis int64
}

// Checker replays exported runs, with no server. It is safe for concurrent use, and must be closed.
type Checker struct {
	config  Config
	runtime *sandbox.Runtime
	given   *sandbox.Module

	mu       sync.Mutex // guards embedded
	embedded map[string]*sandbox.Module
}

// NewChecker compiles the module, which takes seconds unless it is in the cache.
func NewChecker(ctx context.Context, c Config) (*Checker, error) {
	const defaultFuelMillis, mostFuelMillis = 5000, 1 << 40
	runtime, err := sandbox.New(ctx, sandbox.Config{
		CacheDir: c.CacheDir, MaxMemoryBytes: c.MemoryBytes, Fuel: min(c.FuelMillis, mostFuelMillis) * (sandbox.DefaultFuel / defaultFuelMillis),
		Trusted: c.Module != nil, // Those in exports may be anyone's.
	})
	if err != nil {
		return nil, err
	}
	checker := &Checker{config: c, runtime: runtime, embedded: map[string]*sandbox.Module{}}
	if c.Module != nil {
		if checker.given, err = runtime.Load(ctx, c.Module); err != nil {
			return nil, errors.Join(err, checker.Close())
		}
	}
	return checker, nil
}

// Close releases the modules.
func (c *Checker) Close() error { return c.runtime.Close(context.Background()) }

// Verdict is the outcome of a check.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed"
	// Failed means that the module does not replay the run.
	Failed Verdict = "failed"
	// Skipped is for a run whose code is on a worker.
	Skipped Verdict = "skipped"
	// Unchecked means that the export could not be read, or had no module.
	Unchecked Verdict = "error"
)

// Report is the outcome of checking one run.
type Report struct {
	// File is set by CheckFiles.
	File         string  `json:"file,omitempty"`
	WorkflowID   string  `json:"workflow_id,omitempty"`
	RunID        string  `json:"run_id,omitempty"`
	WorkflowType string  `json:"workflow_type,omitempty"`
	Events       int     `json:"events"`
	Verdict      Verdict `json:"verdict"`
	// Finding is set if the run failed, and Reason if it was skipped or unchecked.
	Finding *Finding  `json:"mismatch,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Log     []LogLine `json:"log,omitempty"`
}

var errOnWorker = errors.New("the run's code is on a worker, whose own SDK replays it")

// Check replays a run. A run that is blocked passes only if the module also gets
// through the event that blocked it, as an upgrade would have to.
func (c *Checker) Check(ctx context.Context, run *history.Export) Report {
	report := Report{WorkflowID: run.WorkflowID, RunID: run.RunID, WorkflowType: run.WorkflowType, Events: len(run.Events), Verdict: Passed}
	log, options := &Log{}, Options{}
	if c.config.KeepLog {
		options.Log = log.Write
	}
	guest, err := c.replay(ctx, run, options)
	if guest != nil {
		defer guest.Close()
	}
	if err == nil {
		err = guest.TryWaiting(ctx, (&offlineHost{run: run, consumed: map[int]bool{}}).Command)
	}
	switch report.Log = log.Lines(); {
	case err == nil:
	case errors.Is(err, errOnWorker):
		report.Verdict, report.Reason = Skipped, err.Error()
	case guest != nil:
		if report.Finding = guest.Explain(ctx, err, sliceOf(run.Events)); report.Finding != nil {
			report.Verdict = Failed
			break
		}
		fallthrough
	default:
		report.Verdict, report.Reason = Unchecked, err.Error()
	}
	return report
}

func sliceOf(events []history.Event) func(after, through int64) []history.Event {
	n := int64(len(events))
	return func(after, through int64) []history.Event { return events[min(after, n):min(through, n)] }
}

// replay returns a guest, which the caller closes, even with an error from its code.
func (c *Checker) replay(ctx context.Context, run *history.Export, options Options) (*Guest, error) {
	module, err := c.moduleFor(ctx, run)
	if err != nil {
		return nil, err
	}
	instance, err := module.NewInstance(ctx)
	if err != nil {
		return nil, err
	}
	// The upgrade that moved a run to its module may have allowed other arguments.
	movedHere := module.Hash() == run.Module && slices.ContainsFunc(run.Events, func(e history.Event) bool { return e.Type == history.WorkflowUpgraded })
	options.CompareArguments = !c.config.AllowChangedArgs && !movedHere
	guest := New(instance, options)
	if err := guest.Feed(ctx, run.Events); err != nil {
		return guest, err
	}
	return guest, guest.Settle(ctx)
}

func (c *Checker) moduleFor(ctx context.Context, run *history.Export) (*sandbox.Module, error) {
	if run.Module == "" {
		return nil, errOnWorker
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if module := cmp.Or(c.given, c.embedded[run.Module]); module != nil {
		return module, nil
	}
	wasm, err := run.Wasm()
	if err != nil {
		return nil, err
	}
	if wasm == nil {
		return nil, fmt.Errorf("the export was made without its module, %.12s: name a module to replay it on", run.Module)
	}
	c.embedded[run.Module], err = c.runtime.Load(ctx, wasm)
	return c.embedded[run.Module], err
}
