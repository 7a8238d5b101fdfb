// Package activity runs single attempts of activities in the sandbox.
package activity

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/redact"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Instances are kept for later attempts, within these bounds.
const (
	maxIdleInstances     = 64
	maxIdleInstanceBytes = 16 << 20
)

// Runner runs attempts. It is safe for concurrent use.
type Runner struct {
	catalog    *catalog.Catalog
	limits     *limits.Limits
	logger     *slog.Logger
	transports transports

	mu   sync.Mutex // guards idle
	idle []*guest
}

// guest is an instance that belongs to one deployment.
type guest struct {
	*sandbox.Instance
	namespace, deployment string
	// steps goes on counting over attempts, so that none is ever used twice.
	steps int64
	// secrets outlasts the attempt that read them, as the guest's memory does.
	secrets redact.Secrets
}

// Request is one attempt to make.
type Request struct {
	Namespace string
	// Task has the attempt's Arguments.
	Task machine.Task
	// Stop is closed when the workflow asks the activity to stop.
	Stop <-chan struct{}
	// Heartbeat is given the details of each heartbeat.
	Heartbeat *atomic.Pointer[json.RawMessage]
	// Emit stores a chunk of an output stream.
	Emit func(ctx context.Context, stream string, chunk history.Payload) error
}

// NewRunner returns a runner, which must be closed.
func NewRunner(c *catalog.Catalog, l *limits.Limits, logger *slog.Logger) *Runner {
	return &Runner{catalog: c, limits: l, logger: logger, transports: newTransports(systemNetwork)}
}

// Run makes the attempt. An error means that the host could not, or that ctx
// ended: that is no outcome of the activity, and the attempt is made again.
func (r *Runner) Run(ctx context.Context, request Request) (machine.Outcome, error) {
	deployment, err := r.catalog.Deployment(ctx, request.Namespace, request.Task.Attempt.Deployment)
	if err != nil {
		return machine.Outcome{}, err
	}
	g, err := r.take(ctx, request.Namespace, deployment)
	if err != nil {
		return machine.Outcome{}, err
	}
	a := &attempt{runner: r, Request: request, deployment: deployment, guest: g}
	outcome, err := a.run(ctx)
	if err == nil && a.reusable && g.MemoryBytes() <= maxIdleInstanceBytes {
		r.keep(g)
	} else {
		g.Close()
	}
	return outcome, err
}

func (r *Runner) take(ctx context.Context, namespace string, d *catalog.Deployment) (*guest, error) {
	r.mu.Lock()
	for i, g := range slices.Backward(r.idle) {
		if g.namespace == namespace && g.deployment == d.ID {
			r.idle = slices.Delete(r.idle, i, i+1)
			r.mu.Unlock()
			return g, nil
		}
	}
	r.mu.Unlock()
	instance, err := r.catalog.NewInstance(ctx, namespace, d.Module)
	return &guest{Instance: instance, namespace: namespace, deployment: d.ID}, err
}

func (r *Runner) keep(g *guest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, g)
	if len(r.idle) > maxIdleInstances {
		r.idle[0].Close()
		r.idle = slices.Delete(r.idle, 0, 1)
	}
}

// Close releases what is kept between attempts. None may be running.
func (r *Runner) Close() {
	for _, g := range r.idle {
		g.Close()
	}
	r.idle = nil
	r.transports.named.CloseIdleConnections()
	r.transports.public.CloseIdleConnections()
}
