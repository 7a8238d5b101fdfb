package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Error is the refusal of a request. After a 4xx status nothing has changed,
// unless the reason is "update_failed". After any other, the request may have taken effect.
type Error struct {
	// Status is the HTTP status. It is 422 too for a request that is so plainly
	// wrong that the client did not send it.
	Status int `json:"-"`
	// Reason is what to branch on, such as "instance_not_found".
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// RunID names the run that stood in the way, if one did.
	RunID string `json:"run_id"`
	// Failure is the error of the workflow's code, if a validator or a handler gave one.
	Failure *Failure `json:"failure"`

	retryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

func invalid(format string, args ...any) error {
	return &Error{Status: http.StatusUnprocessableEntity, Reason: "validation_failed", Message: fmt.Sprintf(format, args...)}
}

func (c *Client) refusal(resp *http.Response, body []byte) error {
	e := &Error{Status: resp.StatusCode}
	// A proxy, or another program on the port, answers in a form of its own.
	if json.Unmarshal(body, e) != nil || e.Message == "" {
		e.Message = fmt.Sprintf("the server at %s answered with status %d: %.300q", c.server, e.Status, body)
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	}
	return e
}
