package bunstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// probeEvery is how long a call may take before the server is probed.
	probeEvery = 500 * time.Millisecond
	// maxSilence ends a call on a dead connection to a server that is alive,
	// as after a failover. TCP would take a quarter of an hour, and after a
	// minute the host would take the plugin for hung.
	maxSilence = 45 * time.Second
)

var errSilent = errors.New("the database stopped answering")

// A watchdog tells a slow call from a server that has gone without closing its
// connections, which no fixed time-out can do quickly.
type watchdog struct {
	dialect Dialect
	probes  singleflight.Group
}

// retry is Retry, with each try watched.
func (w *watchdog) retry(ctx context.Context, try func(context.Context) error) error {
	return Retry(ctx, w.dialect, func() error {
		server, ok := w.dialect.(Server)
		if !ok {
			return try(ctx)
		}
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		defer time.AfterFunc(probeEvery, func() { cancel(w.watch(ctx, server)) }).Stop()
		err := runGuarded(ctx, server, try)
		if cause := context.Cause(ctx); err != nil && errors.Is(cause, errSilent) {
			return cause
		}
		return err
	})
}

func runGuarded(ctx context.Context, server Server, try func(context.Context) error) error {
	if primary, ok := server.(Primary); ok {
		return primary.Guard(ctx, try)
	}
	return try(ctx)
}

// watch returns why the call must end, or nil once it has.
func (w *watchdog) watch(ctx context.Context, server Server) error {
	for deadline := time.Now().Add(maxSilence); time.Now().Before(deadline); {
		// A probe that spanned a pause of this process fails too, which costs
		// the caller one retry.
		if _, err, _ := w.probes.Do("", func() (any, error) { return nil, server.Probe() }); err != nil {
			return fmt.Errorf("%w: %w", errSilent, err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(probeEvery):
		}
	}
	return fmt.Errorf("%w: a call took over %s", errSilent, maxSilence)
}
