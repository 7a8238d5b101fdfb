package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

// FaultKind says how a guest failed.
type FaultKind string

// The kinds of fault.
const (
	// FaultPanic is a panic or a fatal error of the guest's language.
	FaultPanic FaultKind = "panic"
	// FaultTrap is a trap, an exit, or a bad pointer given to the host.
	FaultTrap FaultKind = "trap"
	// FaultFuel is an event that needed more than Config.Fuel.
	FaultFuel FaultKind = "fuel"
	// FaultMemory is a guest that asked for more than Config.MaxMemoryBytes.
	FaultMemory FaultKind = "memory"
	// FaultStack is a stack overflow.
	FaultStack FaultKind = "stack"
)

const (
	maxReasonBytes = 2 << 10
	maxStackBytes  = 16 << 10
)

// Fault is a failure of the guest's own making.
type Fault struct {
	Kind FaultKind
	// Reason is valid UTF-8 of at most 2 KiB.
	Reason string
	// Stack is the trace that the guest printed, or else the names of its
	// WebAssembly functions, innermost first. It is valid UTF-8 of at most
	// 16 KiB, and may be empty.
	Stack string
}

func (f *Fault) Error() string { return f.Reason }

var errStopped = errors.New("the host stopped the guest")

// faulted is a Fault that a host function found, as against one that a Handler
// returned, which Handle must pass on as it is.
type faulted struct{ *Fault }

func (g *guest) fault(kind FaultKind, format string, args ...any) {
	g.stop(faulted{&Fault{Kind: kind, Reason: fmt.Sprintf(format, args...)}})
}

// exited is a call of proc_exit, with its code.
type exited uint32

func (e exited) Error() string { return fmt.Sprintf("the guest exited with code %d", uint32(e)) }

// explain turns wazero's error, which is nil if the guest ignored a refusal of
// memory, into the one that Handle returns.
func (g *guest) explain(err error) error {
	var message, frames string
	if err != nil {
		message, frames, _ = strings.Cut(err.Error(), "\nwasm stack trace:\n")
	}
	// wazero's errors are of internal types, so their text must do.
	trap, trapped := strings.CutPrefix(message, "wasm error: ")
	var f *Fault
	switch abort := g.call.abort.(type) { //nolint:errorlint // stop gets these two unwrapped
	case faulted:
		f = abort.Fault
	case exited:
		f = g.crash(abort.Error())
	case nil:
		switch {
		case trap == "stack overflow":
			f = &Fault{Kind: FaultStack, Reason: stackOverflow}
		case trapped:
			f = g.crash("trap: " + trap)
		case err == nil, errors.Is(err, errStopped):
			f = g.outOfMemory("")
		default:
			return fmt.Errorf("a host function panicked: %w", err)
		}
	default:
		return abort
	}
	if g.call.outOfSpace {
		f = g.outOfMemory(f.Stack)
	}
	return &Fault{
		Kind:   f.Kind,
		Reason: clip(f.Reason, maxReasonBytes),
		Stack:  clip(cmp.Or(f.Stack, functionNames(frames)), maxStackBytes),
	}
}

const stackOverflow = "stack overflow: look for a recursion that does not end"

// crash explains a trap or an exit by what the guest said before it.
func (g *guest) crash(how string) *Fault {
	said, trace, announced := g.call.stderr.report()
	switch {
	case !announced && said != "":
		return &Fault{Kind: FaultTrap, Reason: how + ": " + said}
	case !announced:
		return &Fault{Kind: FaultTrap, Reason: how}
	case strings.HasPrefix(said, fatalPrefix+"stack overflow"):
		return &Fault{Kind: FaultStack, Reason: stackOverflow, Stack: trace}
	case strings.HasPrefix(said, fatalPrefix+"out of memory"), strings.HasPrefix(said, fatalPrefix+"runtime: out of memory"):
		// A request beyond 4 GiB never reaches the host.
		return g.outOfMemory(trace)
	}
	return &Fault{Kind: FaultPanic, Reason: said, Stack: trace}
}

func (g *guest) outOfMemory(stack string) *Fault {
	return &Fault{Kind: FaultMemory, Stack: stack, Reason: fmt.Sprintf(
		"out of memory: the guest needs more than the limit of %s; keep less data in it, or raise the limit", size(g.program.config.MaxMemoryBytes))}
}

var frameTypes = regexp.MustCompile(`\([a-z0-9,]*\)( [a-z0-9,()]+)?$`)

// functionNames reduces wazero's trace, whose lines are "\tmodule.name(types)".
func functionNames(frames string) string {
	var names []string
	for line := range strings.Lines(frames) {
		name := strings.TrimPrefix(strings.TrimSpace(line), ".")
		if strings.HasPrefix(name, rewrite.RefuelModule) {
			continue
		}
		if strings.HasPrefix(name, ".. ") {
			name = "…"
		}
		names = append(names, frameTypes.ReplaceAllString(name, ""))
	}
	return strings.Join(names, "\n")
}

// clip returns s as valid UTF-8 of at most limit bytes.
func clip(s string, limit int) string {
	const more = "…"
	if s = strings.ToValidUTF8(s, "\uFFFD"); len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(more)], "") + more
}

func size(bytes int64) string {
	switch {
	case bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", bytes>>20)
	case bytes%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
