package worker

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
)

const (
	// renewInterval is also how soon an attempt learns that it is cancelled.
	renewInterval    = 2 * time.Second
	heartbeatTimeout = lease / 3
)

// renew keeps the lease until ctx ends or the server says that it is gone.
func (a *attempt) renew(ctx context.Context) {
	for sleep(ctx, renewInterval) == nil {
		err := a.heartbeat(ctx, nil)
		if refusalOf(err).ofLease() {
			return
		}
		if err != nil && ctx.Err() == nil {
			a.log.Debug("could not renew the lease", "error", err)
		}
	}
}

// heartbeat renews the lease, and stops the attempt if the reply says to. It
// counts as the activity's own heartbeat only if there are details to send: these,
// or some that were lost on the way.
func (a *attempt) heartbeat(ctx context.Context, details []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if details != nil {
		a.unsent = details
	}
	path, report := a.request("heartbeat")
	body := api.ActivityHeartbeat{Report: report, Details: a.unsent, RenewOnly: a.unsent == nil}
	var reply api.ActivityHeartbeatReply
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	err := a.conn.send(ctx, http.MethodPost, path, body, &reply)
	refused := refusalOf(err)
	if err == nil || refused.status != 0 {
		a.unsent = nil
	}
	switch {
	case refused.ofLease():
		a.stop(fmt.Errorf("%w: %w", errLeaseLost, err))
	case err != nil:
	case reply.CancelRequested != nil && *reply.CancelRequested:
		a.stop(errCancelled)
	case !reply.CanContinue:
		a.stop(fmt.Errorf("%w: %s", errCancelled, reply.Reason))
	default:
		a.expiry.Reset(lease)
	}
	return err
}
