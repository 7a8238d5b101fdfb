package rpc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"google.golang.org/grpc/connectivity"
)

const (
	// The pause before a restart doubles from minBackoff to maxBackoff, and
	// starts over once a process has lived for steadyAfter.
	minBackoff  = 50 * time.Millisecond
	maxBackoff  = 5 * time.Second
	steadyAfter = 10 * time.Second
	// closeTimeout bounds each wait for a plugin that is being closed.
	closeTimeout = 10 * time.Second
)

// A supervisor keeps one process of a plugin running until it is closed.
type supervisor struct {
	kind   kind
	plugin Plugin

	cancel   context.CancelFunc
	stopped  chan struct{} // closed when run has ended, and closeErr is set
	closeErr error

	mu      sync.Mutex // guards process and down, of which one is nil
	process *process
	down    error
}

func supervise(ctx context.Context, k kind, p Plugin) (*supervisor, error) {
	p = p.withDefaults()
	p.Logger = p.Logger.With("plugin", k.name)
	first, err := startProcess(ctx, k, p)
	if p.KeepTrying && errors.Is(err, k.unavailable) {
		p.Logger.Warn("waiting for the "+k.name, "error", err, "retry_in", minBackoff)
	} else if err != nil {
		return nil, err
	}
	s := &supervisor{kind: k, plugin: p, process: first, down: err, stopped: make(chan struct{})}
	ctx, s.cancel = context.WithCancel(context.Background())
	go func() {
		defer close(s.stopped)
		s.closeErr = s.run(ctx, first)
	}()
	return s, nil
}

// run replaces each process that fails, until ctx ends, and closes the last.
// p is nil if the backend could not be opened at first.
func (s *supervisor) run(ctx context.Context, p *process) error {
	closed := fmt.Errorf("the %s is closed", s.kind.name)
	defer s.set(nil, closed)
	backoff := minBackoff
	if p == nil {
		p = s.restart(ctx, &backoff)
	}
	s.plugin.reopening = true
	for p != nil {
		started := time.Now()
		// A process that dies drops its connection, and one that has lost its
		// connection is of no more use.
		if !p.conn.WaitForStateChange(ctx, connectivity.Ready) {
			s.set(nil, closed)
			return p.close()
		}
		s.set(nil, fmt.Errorf("%w: its plugin is restarting", s.kind.unavailable))
		p.stop()
		s.plugin.Logger.Warn("the plugin stopped, and will be restarted", "status", p.child.status())
		if time.Since(started) > steadyAfter {
			backoff = minBackoff
		}
		p = s.restart(ctx, &backoff)
	}
	return nil
}

// restart tries until a process is running, or returns nil when ctx ends.
func (s *supervisor) restart(ctx context.Context, backoff *time.Duration) *process {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(*backoff):
		}
		*backoff = min(2**backoff, maxBackoff)
		p, err := startProcess(ctx, s.kind, s.plugin)
		switch {
		case err == nil && s.plugin.reopening:
			s.set(p, nil)
			s.plugin.Logger.Info("the plugin was restarted")
			return p
		case err == nil:
			s.set(p, nil)
			s.plugin.Logger.Info("the " + s.kind.name + " is available")
			return p
		case ctx.Err() != nil:
		case errors.Is(err, s.kind.unavailable):
			s.set(nil, err)
			s.plugin.Logger.Warn("waiting for the "+s.kind.name, "error", err, "retry_in", *backoff)
		default:
			s.set(nil, fmt.Errorf("%w: its plugin is restarting after: %w", s.kind.unavailable, err))
			s.plugin.Logger.Warn("the plugin did not restart", "error", err, "retry_in", *backoff)
		}
	}
}

func (s *supervisor) set(p *process, down error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.process, s.down = p, down
}

// current returns the running process, or why there is none.
func (s *supervisor) current() (*process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process, s.down
}

func (s *supervisor) Ping(ctx context.Context) error {
	_, err := ask[struct{}](ctx, s, pingMethod, struct{}{})
	return err
}

// Close closes the backend, and returns once its process has ended.
func (s *supervisor) Close() error {
	s.cancel()
	<-s.stopped
	return s.closeErr
}
