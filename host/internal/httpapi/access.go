package httpapi

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// anybody stands for the callers of a server that has no tokens.
var anybody = &access.Token{Role: access.Admin}

// identify finds the caller's token, and refuses a request that needs one and has none.
func identify(c *call) error {
	// A probe of health is answered without the store where that can be done.
	c.Token = anybody
	if c.Route.Scope == httpcall.Public && (c.Guard.WasClosed() || admitFromLoopback(c) == nil) {
		return nil
	}
	closed, err := c.Guard.IsClosed(c.Context())
	switch {
	case err != nil:
		return err
	case !closed:
		return admitFromLoopback(c)
	case c.Route.Scope == httpcall.Public:
		return nil
	}
	scheme, text, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		text = ""
	}
	if c.Token, err = c.Guard.Identify(c.Context(), text); err == nil {
		c.Request = c.WithContext(access.WithActor(c.Context(), c.Token.Name))
	}
	return err
}

// authorize comes before any lookup, so that a refusal tells nothing of what exists.
func authorize(c *call) error {
	switch t, scope := c.Token, c.Route.Scope; {
	case scope == httpcall.AllNamespaces && !t.ReachesAll():
		return problem.New(problem.Forbidden,
			"this concerns the whole server, and the token %q is only for the namespaces %q", t.Name, t.Namespaces)
	case (scope == httpcall.InNamespace || scope == httpcall.OfNamespace) && !t.Reaches(c.Namespace):
		return problem.New(problem.Forbidden,
			"the token %q is for the namespaces %q, and not for %.200q: see --namespace", t.Name, t.Namespaces,
			c.Namespace)
	}
	return require(c, c.Route.Role)
}

func require(c *call, role access.Role) error {
	if !c.Token.Has(role) {
		return problem.New(problem.Forbidden, "this needs the role %s, and the token %q has the role %s", role,
			c.Token.Name, c.Token.Role)
	}
	return nil
}

// admitFromLoopback keeps out web pages that a user of this machine visits.
// They can reach loopback, but cannot choose their Host or Origin.
func admitFromLoopback(c *call) error {
	if !isLoopback((&url.URL{Host: c.Host}).Hostname()) {
		return problem.New(problem.Forbidden,
			"without a token this server answers only to a loopback address, not to %q", c.Host)
	}
	if origin := c.Header.Get("Origin"); origin != "" {
		if parsed, err := url.Parse(origin); err != nil || parsed.Host != c.Host {
			return problem.New(problem.Forbidden, "without a token this server takes no requests from pages of %q",
				origin)
		}
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}
