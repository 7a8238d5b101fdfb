package httpcall

import (
	"bytes"
	"errors"
	"io"
	"math"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// ReadBody reads a body of at most limit bytes, where limit is a field of the limits.
func (c *Call) ReadBody(what string, limit *int64) ([]byte, error) {
	if c.ContentLength > *limit {
		return nil, c.Engine.Limits.Over(limit, problem.TooLarge, what+" is %d bytes", c.ContentLength)
	}
	if c.Body == nil {
		return nil, nil
	}
	source := io.LimitReader(c.Body, min(*limit, math.MaxInt64-1)+1)
	body, err := io.ReadAll(io.LimitReader(source, budget.SmallBytes))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(body) == budget.SmallBytes {
		if body, err = c.readRest(body, source, *limit); err != nil {
			return nil, err
		}
	}
	if size := int64(len(body)); size > *limit {
		return nil, c.Engine.Limits.Over(limit, problem.TooLarge, what+" is at least %d bytes", size)
	}
	return body, nil
}

// readRest pays for a large body before it reads it. One of unknown length pays for the
// limit until it has ended: if it paid as it grew, many could each hold a part and none finish.
func (c *Call) readRest(start []byte, source io.Reader, limit int64) ([]byte, error) {
	const mostReserved = 64 << 20
	expected := c.ContentLength
	if expected <= 0 {
		expected = min(limit, mostReserved)
	}
	ctx, account := c.Context(), budget.Of(c.Context())
	if err := account.Reserve(ctx, budget.Copies*expected); err != nil {
		return nil, err
	}
	defer account.Settle()
	account.Add(budget.Copies * int64(len(start)))
	moved, stop := c.watchForStall(http.NewResponseController(c.Writer).SetReadDeadline)
	defer stop()
	body := bytes.NewBuffer(start)
	body.Grow(int(max(c.ContentLength, 0)))
	for {
		n, err := io.CopyN(body, source, budget.SmallBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, unreadable(err)
		}
		moved.Store(true)
		if err := account.Take(ctx, budget.Copies*n); err != nil {
			return nil, err
		}
		if n < budget.SmallBytes {
			return body.Bytes(), nil
		}
	}
}

func unreadable(err error) error { return problem.Field("body", "could not be read: %v", err) }
