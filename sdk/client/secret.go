package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
)

// SetSecret stores a secret, or replaces its value. Activities see it from their next read.
func (c *Client) SetSecret(ctx context.Context, name string, value []byte) error {
	name, err := segment("the secret's name", name)
	if err != nil {
		return err
	}
	return c.call(ctx, &request{method: http.MethodPut, path: "/secrets/" + name, body: value, binary: true}, nil)
}

// Secrets returns the names of the secrets. No call returns their values.
func (c *Client) Secrets(ctx context.Context) ([]string, error) {
	reply, err := get[api.SecretList](ctx, c, "/secrets")
	return reply.Secrets, err
}

// DeleteSecret removes a secret. One that is not set is refused with the reason "secret_not_found".
func (c *Client) DeleteSecret(ctx context.Context, name string) error {
	name, err := segment("the secret's name", name)
	if err != nil {
		return err
	}
	return c.call(ctx, &request{method: http.MethodDelete, path: "/secrets/" + name}, nil)
}
