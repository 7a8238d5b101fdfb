//go:build !wasip1

package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

const (
	protocolVersion = "1.20"

	// requestTimeout allows for a whole poll. It ends a request on a connection
	// that has gone dead, soon enough to fetch a lost task within its lease.
	requestTimeout = pollTimeout + 5*time.Second

	firstPause   = 20 * time.Millisecond
	longestPause = 2 * time.Second
)

// connection calls the worker plane of one server.
type connection struct {
	server string
	header http.Header
	log    *slog.Logger
	// down keeps an outage to one line of the log.
	down atomic.Bool
	// skew is how far the server's clock is ahead of this machine's, in nanoseconds.
	skew atomic.Int64
}

func connect(c Config, log *slog.Logger) (*connection, error) {
	server, err := endpoint.URL(c.Server)
	if err != nil {
		return nil, err
	}
	header, err := endpoint.Header(c.Token, c.Namespace)
	if err != nil {
		return nil, err
	}
	header.Set("Content-Type", "application/json")
	header.Set("X-Durable-Workflow-Protocol-Version", protocolVersion)
	return &connection{server: server, header: header, log: log}, nil
}

// refusal is an answer that sending the request again would not change.
type refusal struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	status  int
}

func (r *refusal) Error() string { return r.Message }

// refusalOf returns the refusal in err, or the zero one.
func refusalOf(err error) refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return *r
	}
	return refusal{}
}

// ofContent reports whether the fault is in the request's body.
func (r refusal) ofContent() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge || r.status == http.StatusUnprocessableEntity
}

// ofLease reports whether, for a request about an attempt, the attempt is over.
func (r refusal) ofLease() bool {
	return r.status == http.StatusNotFound || r.status == http.StatusConflict
}

func (c *connection) post(ctx context.Context, path string, body, reply any) error {
	return c.call(ctx, http.MethodPost, path, body, reply)
}

// call repeats a request until it succeeds, it is refused, or ctx ends.
func (c *connection) call(ctx context.Context, method, path string, body, reply any) error {
	return c.repeat(ctx, func() error { return c.send(ctx, method, path, body, reply) })
}

func (c *connection) repeat(ctx context.Context, send func() error) error {
	for backoff := firstPause; ; backoff = min(2*backoff, longestPause) {
		err := send()
		if err == nil || refusalOf(err).status != 0 {
			if c.down.Swap(false) {
				c.log.Info("the server is back")
			}
			return err
		}
		if ctx.Err() == nil && backoff > firstPause && !c.down.Swap(true) {
			c.log.Warn("waiting for the server", "error", err)
		}
		// Jitter keeps the workers of a restarted server from all coming back at once.
		if err := sleep(ctx, backoff/2+rand.N(backoff/2)); err != nil {
			return err
		}
	}
}

// send makes a request once, and decodes a successful reply into reply unless that is nil.
func (c *connection) send(ctx context.Context, method, path string, body, reply any) error {
	data, err := encodeBody(body)
	if err != nil {
		return &refusal{Message: err.Error(), status: http.StatusBadRequest}
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.server+"/api/worker"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header = c.header.Clone()
	resp, err := endpoint.HTTPClient.Do(req)
	if err != nil {
		return err
	}
	c.noteClock(resp.Header.Get("Date"))
	answer, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close() // It has been read.
	switch {
	case err != nil:
		return fmt.Errorf("read the reply from %s: %w", c.server, err)
	case resp.StatusCode >= http.StatusMultipleChoices:
		return c.failure(resp.StatusCode, answer)
	case reply != nil && json.Unmarshal(answer, reply) != nil:
		return fmt.Errorf("the reply from %s is not that of a reprise server: %.300q", c.server, answer)
	}
	return nil
}

// failure returns a *refusal, unless the status says to try again.
func (c *connection) failure(status int, body []byte) error {
	r := &refusal{status: status}
	// A proxy, or another program on the port, answers in a form of its own.
	if json.Unmarshal(body, r) != nil || r.Message == "" {
		r.Message = fmt.Sprintf("the server at %s answered with status %d: %.300q", c.server, status, body)
	}
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return errors.New(r.Message)
	}
	return r
}

// noteClock ignores a small skew, because the header Date has only whole seconds.
func (c *connection) noteClock(date string) {
	now, err := http.ParseTime(date)
	if err != nil {
		return
	}
	skew := time.Until(now.Add(time.Second))
	if skew.Abs() < 2*time.Second {
		skew = 0
	}
	c.skew.Store(int64(skew))
}

// localTime turns a time on the server's clock into one on this machine's.
func (c *connection) localTime(t time.Time) time.Time { return t.Add(-time.Duration(c.skew.Load())) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
