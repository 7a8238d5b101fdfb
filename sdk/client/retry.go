package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

// call sends r until it gets a final answer or the time for retries is up.
func (c *Client) call(ctx context.Context, r *request, reply any) error {
	mayHaveActed := false
	return c.retry(ctx, r, func() error {
		err := c.send(ctx, r, reply)
		refusal, refused := errors.AsType[*Error](err)
		if refused && mayHaveActed {
			collection, _, _ := strings.Cut(r.path[1:], "/")
			if r.method == http.MethodDelete && refusal.Reason != "" && refusal.Reason == reasonOnceDeleted[collection] {
				return nil
			}
			if collection == "tokens" && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusConflict) {
				refusal.Message += " (an earlier try of this call, whose answer was lost, may be the cause)"
			}
		}
		mayHaveActed = mayHaveActed || !failedToConnect(err)
		return err
	})
}

// reasonOnceDeleted is what a delete is told if its own earlier try has acted. Tokens
// are left out: a misspelt name must never pass for one that has been revoked.
var reasonOnceDeleted = map[string]string{
	"secrets": "secret_not_found", "schedules": "schedule_not_found", "namespaces": "namespace_not_found", "activity-limits": "limit_not_found",
}

func (c *Client) retry(ctx context.Context, r *request, attempt func() error) error {
	var giveUp time.Time
	for backoff := firstPause; ; backoff = min(2*backoff, longestPause) {
		err := attempt()
		atLeast, again := worthRepeating(err)
		if !again || c.retryFor < 0 {
			return err
		}
		// Jitter keeps the callers of a restarted server from all coming back at once.
		pause := max(atLeast, backoff/2) + rand.N(backoff/2)
		if !r.patient {
			if !r.repeated {
				giveUp = time.Now().Add(c.retryFor)
			}
			if pause = min(pause, time.Until(giveUp)); pause <= 0 {
				return err
			}
		} else if backoff == firstPause && c.onOutage != nil {
			c.onOutage(err)
		}
		select {
		case <-time.After(pause):
			r.repeated = true
		case <-ctx.Done():
			return fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
	}
}

func worthRepeating(err error) (after time.Duration, again bool) {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.retryAfter, refusal.Status == http.StatusServiceUnavailable
	}
	_, lost := errors.AsType[*lostError](err)
	return 0, lost
}

// failedToConnect reports whether err came before any of the request was sent.
func failedToConnect(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "dial" || op.Op == "proxyconnect"
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}

// lostError is a failed connection to a server that was there before.
type lostError struct {
	server string
	cause  error
}

func (e *lostError) Error() string {
	return fmt.Sprintf("lost the connection to the server at %s: %v", e.server, e.cause)
}

func (e *lostError) Unwrap() error { return e.cause }
