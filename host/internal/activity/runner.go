// Package activity runs single attempts of activities in the sandbox.
package activity

import (
	"container/list"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/redact"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// Runner runs attempts. It is safe for concurrent use.
type Runner struct {
	catalog    *catalog.Catalog
	limits     *limits.Limits
	logger     *slog.Logger
	transports transports
	sockets    *sockets
	idle       idleGuests
	needs      needs
}

// guest is an instance that belongs to one deployment.
type guest struct {
	*sandbox.Instance
	deployment deploymentKey
	firstSize  int64
	// steps goes on counting over attempts, so that none is ever used twice.
	steps int64
	// secrets outlasts the attempt that read them, as the guest's memory does.
	secrets redact.Secrets
}

// Request is one attempt to make.
type Request struct {
	Namespace string
	Task      machine.Task
	// Arguments is called once the attempt has its memory.
	Arguments func(context.Context) (history.Payload, error)
	// Stop is closed when the workflow asks the activity to stop.
	Stop <-chan struct{}
	// Heartbeat is given the details of each heartbeat.
	Heartbeat *atomic.Pointer[json.RawMessage]
	// Emit stores a chunk of an output stream.
	Emit func(ctx context.Context, stream string, chunk history.Payload) error
	// Waiting is called when the attempt has turned out to spend its time waiting. That may be more than once.
	Waiting func()
	// LacksMemory is told when the attempt has to wait for memory before it begins, and when that is over.
	LacksMemory func(lacks bool)
}

// NewRunner returns a runner, which must be closed. If dial is nil, it uses the machine's network.
func NewRunner(c *catalog.Catalog, l *limits.Limits, logger *slog.Logger, dial func(context.Context, string, string) (net.Conn, error)) *Runner {
	n := systemNetwork
	if dial != nil {
		n.dial, n.proxy = dial, http.ProxyURL(nil)
	}
	return &Runner{
		catalog: c, limits: l, logger: logger, transports: newTransports(n), sockets: newSockets(limits.OpenFiles()),
		idle: idleGuests{budget: c.Budget, byDeployment: map[deploymentKey]*list.List{}},
	}
}

// Run makes the attempt, once there is memory for it. An error, such as budget.ErrPutBack, means that the
// host could not, or that ctx ended: that is no outcome of the activity, and the attempt is made again.
func (r *Runner) Run(ctx context.Context, request Request) (machine.Outcome, error) {
	spec := request.Task.Attempt
	deployment, err := r.catalog.Deployment(ctx, request.Namespace, spec.Deployment)
	if err != nil {
		return machine.Outcome{}, err
	}
	account := r.catalog.Budget.Open(budget.Attempts, request.Namespace)
	defer account.Close()
	ctx, putBack := context.WithCancelCause(account.In(ctx))
	defer putBack(nil)
	account.PutBack = func() { putBack(budget.ErrPutBack) }

	a := &attempt{runner: r, Request: request, deployment: deployment, account: account}
	a.exchanges.user.namespace = request.Namespace
	a.key = needKey{deploymentKey{request.Namespace, deployment.ID}, spec.Name}
	if err := a.begin(ctx); errors.Is(err, errStopped) {
		return machine.Outcome{Error: machine.CancelledError(spec.Name)}, nil
	} else if err != nil {
		return machine.Outcome{}, err
	}
	outcome, err := a.run(ctx)
	r.needs.note(a.key, account.Peak())
	a.releaseGuest()
	return outcome, err
}

func (a *attempt) releaseGuest() {
	if a.reusable && a.guest.Size()-a.guest.firstSize <= maxIdleInstanceBytes {
		a.runner.idle.keep(a.guest)
	} else {
		a.guest.Close()
	}
}

var errStopped = errors.New("the activity was asked to stop before it began")

// begin gets the attempt its memory and its instance.
func (a *attempt) begin(ctx context.Context) error {
	r := a.runner
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer func() { a.account.OnWait = nil }()
	a.account.OnWait = func() (over func()) {
		a.LacksMemory(true)
		go func() {
			select {
			case <-a.Stop:
				end(errStopped)
			case <-ctx.Done():
			}
		}()
		return func() { a.LacksMemory(false) }
	}
	// The estimate may rise during a wait.
	for needed := int64(0); needed < r.needs.of(a.key); {
		if needed > 0 {
			a.account.Settle()
		}
		needed = r.needs.of(a.key)
		if err := a.account.Reserve(ctx, needed); err != nil {
			return err
		}
	}
	return a.takeGuest(ctx, a.account)
}

func (a *attempt) takeGuest(ctx context.Context, account sandbox.Account) error {
	r := a.runner
	if a.guest = r.idle.take(a.key.deploymentKey, account); a.guest != nil {
		return nil
	}
	instance, err := r.catalog.NewInstance(ctx, a.Namespace, a.deployment.Module)
	if err == nil {
		a.guest = &guest{Instance: instance, deployment: a.key.deploymentKey, firstSize: instance.Size()}
	}
	return err
}

// Close releases what is kept between attempts. None may be running.
func (r *Runner) Close() {
	r.idle.close()
	r.transports.named.CloseIdleConnections()
	r.transports.public.CloseIdleConnections()
}
