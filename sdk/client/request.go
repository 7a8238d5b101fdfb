package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// request is one call of the API, which may be sent several times.
type request struct {
	method string
	// path follows /api, is escaped, and may end in a query.
	path string
	body []byte
	// binary marks a body that is not JSON.
	binary bool
	// patient lifts the bound on retries.
	patient bool
	// repeated is set once the request has been sent again.
	repeated bool
}

// send makes one attempt, and decodes a successful reply into reply unless that is nil.
func (c *Client) send(ctx context.Context, r *request, reply any) error {
	resp, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close() // It has been read.
	switch {
	case err != nil:
		return c.connectionFailure(ctx, err)
	case reply == nil:
		return nil
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return c.foreignReply(err)
	}
	return nil
}

// open makes one attempt, and returns a successful reply with its body unread.
func (c *Client) open(ctx context.Context, r *request) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, c.server+"/api"+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, c.header)
	if r.binary {
		req.Header.Set("Content-Type", "application/octet-stream")
	} else if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.connectionFailure(ctx, err)
	}
	c.reached.Store(true)
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	body, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close() // It has been read.
	if err != nil {
		return nil, c.connectionFailure(ctx, err)
	}
	return nil, c.refusal(resp, body)
}

func (c *Client) foreignReply(err error) error {
	return fmt.Errorf("the reply from %s is not that of a reprise server: %w", c.server, err)
}

func (c *Client) connectionFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if !c.reached.Load() && failedToConnect(err) {
		return fmt.Errorf("cannot reach a server at %s (%w): start one with `reprise serve`, or check the address", c.server, err)
	}
	c.reached.Store(true)
	return &lostError{server: c.server, cause: err}
}

// segment escapes an ID or a name for a path. A blank one would address another route.
func segment(field, name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", invalid("%s is blank", field)
	}
	if name == "." || name == ".." {
		return strings.Repeat("%2E", len(name)), nil
	}
	return url.PathEscape(name), nil
}

// get reads a route.
func get[Reply any](ctx context.Context, c *Client, path string) (reply Reply, err error) {
	err = c.call(ctx, &request{method: http.MethodGet, path: path}, &reply)
	return reply, err
}

// callNamed calls the route of one thing, with fields as its body unless they are nil.
func (c *Client) callNamed(ctx context.Context, method, collection, name, action string, fields, reply any) error {
	name, err := segment("the name", name)
	if err != nil {
		return err
	}
	return c.callJSON(ctx, method, collection+"/"+name+action, fields, reply)
}

func (c *Client) callJSON(ctx context.Context, method, path string, fields, reply any) (err error) {
	r := &request{method: method, path: path}
	if fields != nil {
		if r.body, err = encode(fields); err != nil {
			return err
		}
	}
	return c.call(ctx, r, reply)
}
