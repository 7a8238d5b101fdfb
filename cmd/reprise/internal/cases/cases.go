// Package cases runs the cases of a conformance suite outside go test.
package cases

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// Case is one of a suite's.
type Case struct {
	Name  string
	check func(*Trial)
}

// New returns a case.
func New(name string, check func(*Trial)) Case { return Case{name, check} }

// Run returns what the case found wrong, once all that it started has ended.
func (c Case) Run(ctx context.Context, timeout time.Duration) (failures []string) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	t := &Trial{ctx: ctx}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if p := recover(); p != nil {
				t.Errorf("the case panicked at an answer that it got: %v", p)
			}
		}()
		c.check(t)
	}()
	<-done
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		failures = []string{fmt.Sprintf("it did not finish within %s", timeout)}
	}
	cancel()
	t.closers.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	return append(failures, t.failures...)
}

// A Trial is one run of a case, and stands in for *testing.T.
type Trial struct {
	ctx     context.Context
	closers sync.WaitGroup

	mu       sync.Mutex
	failures []string
}

// Context ends with the case, or at its time-out.
func (t *Trial) Context() context.Context { return t.ctx }

// AtEnd calls do as soon as the context ends, which frees a case that hangs.
func (t *Trial) AtEnd(do func()) {
	t.closers.Go(func() {
		<-t.ctx.Done()
		do()
	})
}

// Helper does nothing.
func (t *Trial) Helper() {}

// Errorf records a failure.
func (t *Trial) Errorf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures = append(t.failures, fmt.Sprintf(format, args...))
}

// Fatalf records a failure and ends the case.
func (t *Trial) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}
