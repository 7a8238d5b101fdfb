package rpc

import (
	"context"
	"fmt"
	"path"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

// A watchdog counts ticks, and never reads a clock: a host that is paused or
// starved misses its ticks, and so does not blame that time on the plugin.
const (
	// silenceTicks make up Plugin.Patience.
	silenceTicks = 20
	stallTicks   = 6 * silenceTicks
	// probeTicks is the pause between the watchdog's own calls.
	probeTicks = 4
)

// The calls that are watched in a way of their own.
const (
	// go-plugin answers this one without the backend.
	livenessCall = grpc_health_v1.Health_Check_FullMethodName
	openCall     = string(openMethod)
	pingCall     = string(pingMethod)
)

// A watchdog finds that a process hangs, from the calls that it leaves unanswered.
type watchdog struct {
	tick time.Duration
	// mayMigrate lets Open take any time.
	mayMigrate bool

	mu    sync.Mutex
	calls map[string]*callWatch
}

// A callWatch follows the calls of one method.
type callWatch struct {
	inFlight int
	// waited is the ticks with a call in flight since one was last answered.
	// Callers that give up do not reset it, or they would hide a hang.
	waited int
}

func newWatchdog(p Plugin) *watchdog {
	return &watchdog{tick: max(p.Patience/silenceTicks, time.Millisecond), mayMigrate: !p.reopening, calls: map[string]*callWatch{}}
}

func (w *watchdog) begin(method string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.calls[method] == nil {
		w.calls[method] = &callWatch{}
	}
	w.calls[method].inFlight++
}

func (w *watchdog) end(method string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls[method].inFlight--
	switch code := status.Code(err); {
	case code == codes.Canceled || code == codes.DeadlineExceeded:
	case method == pingCall && err != nil:
		// The plugin says that its database is at fault, which a restart would not mend.
		for _, c := range w.calls {
			c.waited = 0
		}
	default:
		w.calls[method].waited = 0
	}
}

func (w *watchdog) intercept(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	w.begin(method)
	err := invoke(ctx, method, req, reply, conn, options...)
	w.end(method, err)
	return err
}

// advance counts a tick, and returns how the process hangs, or "".
func (w *watchdog) advance() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	for method, c := range w.calls {
		if c.inFlight == 0 || method == openCall && w.mayMigrate {
			continue
		}
		switch c.waited++; {
		case method == livenessCall && c.waited > silenceTicks:
			return fmt.Sprintf("it has not answered for %s", silenceTicks*w.tick)
		case c.waited > stallTicks:
			return fmt.Sprintf("no call of %s has returned for %s", path.Base(method), stallTicks*w.tick)
		}
	}
	return ""
}

// watch returns how the process hangs once it does, or "" when ctx ends.
func (w *watchdog) watch(ctx context.Context) string {
	ticker := time.NewTicker(w.tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ""
		case <-ticker.C:
			if why := w.advance(); why != "" {
				return why
			}
		}
	}
}

// probe makes a call again and again until ctx ends, so that an idle plugin is watched too.
func (w *watchdog) probe(ctx context.Context, call func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeTicks * w.tick):
			call()
		}
	}
}
