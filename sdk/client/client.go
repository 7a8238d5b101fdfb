// Package client starts, talks to and inspects workflows on a reprise server.
//
// The functions [Start] and [Execute] take a workflow.Ref, so that the compiler checks
// the input and the result. The methods of [Client] take a workflow's name and any value.
//
// A call that loses its connection, or gets status 503, is sent again for up to
// [Config].RetryFor. That is safe, because a command carries a request ID and acts
// once however often it arrives. A request that the server turns down returns an
// [*Error]. When a call's context ends, its error matches the context's, and a
// command may or may not have taken effect.
package client

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// The values that Config's fields take when they are zero.
const (
	DefaultServer   = endpoint.DefaultServer
	DefaultRetryFor = 10 * time.Second
)

// Config says which server to call, and how. Every field may be left out.
type Config struct {
	// Server is a URL, or a bare HOST:PORT for plain HTTP.
	Server string
	// Namespace is the server's default one if empty.
	Namespace string
	// Token is the bearer token, for a server that has one.
	Token string
	// HTTPClient replaces the shared one. Its Timeout should allow for the 30
	// seconds that one poll for a result lasts. Follow connects again after it.
	HTTPClient *http.Client
	// RetryFor is how long after its first failure a call is still sent again.
	// Negative means never. A server that this client has not once reached is
	// reported without retries.
	RetryFor time.Duration
	// OnOutage is called when Result, Update or Follow begins to wait out a lost
	// connection or status 503, which they do for longer than RetryFor.
	OnOutage func(cause error)
}

// Client calls one server. It is safe for concurrent use, and needs no closing.
type Client struct {
	server   string
	header   http.Header
	http     *http.Client
	retryFor time.Duration
	onOutage func(error)
	// reached tells a server that is restarting from a wrong address.
	reached atomic.Bool
}

// New returns a client. It checks c, but does not call the server.
func New(c Config) (*Client, error) {
	server, err := endpoint.URL(c.Server)
	if err != nil {
		return nil, err
	}
	header, err := endpoint.Header(c.Token, c.Namespace)
	if err != nil {
		return nil, err
	}
	return &Client{
		server: server, header: header, onOutage: c.OnOutage,
		http: cmp.Or(c.HTTPClient, endpoint.HTTPClient), retryFor: cmp.Or(c.RetryFor, DefaultRetryFor),
	}, nil
}

// Ready returns nil if the server can serve now. It asks once, with no retries.
func (c *Client) Ready(ctx context.Context) error {
	return c.send(ctx, &request{method: http.MethodGet, path: "/ready"}, nil)
}
