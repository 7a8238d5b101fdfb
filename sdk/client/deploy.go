package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// DeployOptions say what a module's activities may reach. The zero value allows nothing.
type DeployOptions struct {
	// AllowHTTP lists the hosts that they may call, each as HOST or HOST:PORT.
	AllowHTTP []string
	// Env holds their settings.
	Env map[string]string
	// Secrets names the secrets that they may read.
	Secrets []string
}

// Deployment is a module that the server has accepted.
type Deployment struct {
	// Module is the SHA-256 of the module's bytes.
	Module     string   `json:"module"`
	Workflows  []string `json:"workflows"`
	Activities []string `json:"activities"`
	// Dropped names what the workflow types were deployed with before and no longer are, as in "secret api-key".
	Dropped []string `json:"dropped,omitempty"`
}

// Deploy makes new runs of the module's workflow types use it. Open runs stay on
// the module that they started on. The server compiles a module that is new to
// it before it answers, which can take seconds.
func (c *Client) Deploy(ctx context.Context, wasm []byte, o DeployOptions) (Deployment, error) {
	query := url.Values{"allow_http": o.AllowHTTP, "secret": o.Secrets}
	for _, name := range slices.Sorted(maps.Keys(o.Env)) {
		if strings.Contains(name, "=") {
			return Deployment{}, invalid("the setting %q has = in its name", name)
		}
		query.Add("env", name+"="+o.Env[name])
	}
	var d Deployment
	err := c.call(ctx, &request{method: http.MethodPost, path: "/modules?" + query.Encode(), body: wasm, binary: true}, &d)
	return d, err
}
