package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// DeployOptions say what a module's activities may reach. A deploy with the zero value keeps
// what the module's workflow types have, and is refused with the reason "settings_differ" if they disagree.
type DeployOptions struct {
	// AllowHTTP lists the hosts that they may call, each as HOST or HOST:PORT. A HOST
	// that is *.DOMAIN or * reaches only public addresses.
	AllowHTTP []string
	// Env holds their settings.
	Env map[string]string
	// Secrets names the secrets that they may read.
	Secrets []string
	// DropSettings keeps no setting but those given here. Without it, a deploy that would
	// take any away is refused with the reason "settings_would_be_dropped".
	DropSettings bool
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
	if o.DropSettings {
		query.Set("drop_settings", "true")
	}
	var d Deployment
	err := c.call(ctx, &request{method: http.MethodPost, path: "/modules?" + query.Encode(), body: wasm, binary: true}, &d)
	return d, err
}
