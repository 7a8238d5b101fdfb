package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
)

// CreateToken makes a token, and returns its text, which cannot be had again.
// Once a server has a token, it asks for one with every request.
func (c *Client) CreateToken(ctx context.Context, t Token) (string, error) {
	var reply api.NewToken
	err := c.callJSON(ctx, http.MethodPost, "/tokens", t, &reply)
	return reply.Text, err
}

// Tokens lists them by name.
func (c *Client) Tokens(ctx context.Context) ([]Token, error) {
	reply, err := get[api.TokenList](ctx, c, "/tokens")
	return reply.Tokens, err
}

// RevokeToken deletes one. Other hosts refuse it within a second.
func (c *Client) RevokeToken(ctx context.Context, name string) error {
	return c.callNamed(ctx, http.MethodDelete, "/tokens", name, "", nil, nil)
}
