package httpapi

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// scope says which namespaces a route concerns.
type scope int

const (
	// inNamespace is the one that the request names.
	inNamespace scope = iota
	// ofNamespace is the one in the path.
	ofNamespace
	// anyNamespace is for a route that shows nothing of those which the token does not reach.
	anyNamespace
	allNamespaces
	// public routes need no token.
	public
)

// anybody stands for the callers of a server that has no tokens.
var anybody = &access.Token{Role: access.Admin}

// identify finds the caller's token, and refuses a request that needs one and has none.
func (c *call) identify() error {
	// A probe of health is answered without the store where that can be done.
	if c.token = anybody; c.route.scope == public && (c.guard.WasClosed() || admitFromLoopback(c) == nil) {
		return nil
	}
	closed, err := c.guard.IsClosed(c.Context())
	switch {
	case err != nil:
		return err
	case !closed:
		return admitFromLoopback(c)
	case c.route.scope == public:
		return nil
	}
	scheme, text, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		text = ""
	}
	if c.token, err = c.guard.Identify(c.Context(), text); err == nil {
		c.Request = c.WithContext(access.WithActor(c.Context(), c.token.Name))
	}
	return err
}

// authorize comes before any lookup, so that a refusal tells nothing of what exists.
func (c *call) authorize() error {
	switch t, scope := c.token, c.route.scope; {
	case scope == allNamespaces && !t.ReachesAll():
		return problem.New(problem.Forbidden, "this concerns the whole server, and the token %q is only for the namespaces %q", t.Name, t.Namespaces)
	case (scope == inNamespace || scope == ofNamespace) && !t.Reaches(c.Namespace):
		return problem.New(problem.Forbidden, "the token %q is for the namespaces %q, and not for %.200q: see --namespace", t.Name, t.Namespaces, c.Namespace)
	}
	return c.require(c.route.role)
}

func (c *call) require(role access.Role) error {
	if !c.token.Has(role) {
		return problem.New(problem.Forbidden, "this needs the role %s, and the token %q has the role %s", role, c.token.Name, c.token.Role)
	}
	return nil
}

// admitFromLoopback keeps out web pages that a user of this machine visits.
// They can reach loopback, but cannot choose their Host or Origin.
func admitFromLoopback(c *call) error {
	if !isLoopback((&url.URL{Host: c.Host}).Hostname()) {
		return problem.New(problem.Forbidden, "without a token this server answers only to a loopback address, not to %q", c.Host)
	}
	if origin := c.Header.Get("Origin"); origin != "" {
		if parsed, err := url.Parse(origin); err != nil || parsed.Host != c.Host {
			return problem.New(problem.Forbidden, "without a token this server takes no requests from pages of %q", origin)
		}
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}
