package plugincheck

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
	check func(*trial)
}

// Run returns what the case found wrong, once its processes have ended.
func (c Case) Run(ctx context.Context, timeout time.Duration) (failures []string) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	t := &trial{ctx: ctx}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if p := recover(); p != nil {
				t.Errorf("the case panicked at what the plugin answered: %v", p)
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

// A trial is one run of a case, and stands in for *testing.T.
type trial struct {
	ctx     context.Context
	closers sync.WaitGroup

	mu       sync.Mutex
	failures []string
}

func (t *trial) Context() context.Context { return t.ctx }
func (t *trial) Helper()                  {}

func (t *trial) Errorf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures = append(t.failures, fmt.Sprintf(format, args...))
}

func (t *trial) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}
