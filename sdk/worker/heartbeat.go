//go:build !wasip1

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
	renewInterval = 2 * time.Second
	// heartbeatSpacing lets an activity send heartbeats from a tight loop. Those in between wait, and the last one counts.
	heartbeatSpacing = 50 * time.Millisecond
	heartbeatTimeout = lease / 3
)

// Heartbeat has no error if the server is out of reach, since the details are then sent later.
func (a *attempt) Heartbeat(ctx context.Context, details []byte) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unsent = details
	if wait := heartbeatSpacing - time.Since(a.beatAt); wait > 0 {
		a.renewal.Reset(wait)
	} else if err := a.beat(); refusalOf(err).status != 0 && ctx.Err() == nil {
		return a.explain(err)
	}
	return ctx.Err()
}

// renew keeps the lease, for as long as the attempt lasts.
func (a *attempt) renew() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.beat(); err != nil && a.leased.Err() == nil {
		a.log().Debug("could not renew the lease", "error", err)
	}
}

// flushHeartbeat makes sure that the next attempt gets the last details.
func (a *attempt) flushHeartbeat() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unsent != nil {
		_ = a.beat() // The next attempt then has earlier details, as after a crash.
	}
}

// beat renews the lease, and stops the attempt if the reply says to. It counts as the
// activity's own heartbeat only if there are details to send. It needs the lock.
func (a *attempt) beat() error {
	path, report := a.request("heartbeat")
	body := api.ActivityHeartbeat{Report: report, Details: a.unsent, RenewOnly: a.unsent == nil}
	var reply api.ActivityHeartbeatReply
	ctx, cancel := context.WithTimeout(a.leased, heartbeatTimeout)
	defer cancel()
	err := a.session.conn.send(ctx, http.MethodPost, path, body, &reply)
	refused := refusalOf(err)
	if a.unsent != nil {
		a.beatAt = time.Now()
	}
	if err == nil || refused.status != 0 {
		a.unsent = nil
	}
	switch {
	case refused.ofLease():
		a.endLease(fmt.Errorf("%w: %w", errLeaseLost, err))
	case err != nil:
	case !reply.CanContinue:
		a.endLease(fmt.Errorf("%w: %s", errCancelled, reply.Reason))
	default:
		a.expiry.Reset(lease)
		if reply.CancelRequested != nil && *reply.CancelRequested {
			a.stop(errCancelled)
		}
	}
	if a.leased.Err() == nil {
		a.renewal.Reset(renewInterval)
	}
	return err
}
