package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/netip"
	"net/url"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// admit refuses a request that may not use the server.
func (s *server) admit(c *call) error {
	if s.token == "" {
		return admitFromLoopback(c)
	}
	if c.route.public {
		return nil
	}
	scheme, token, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	given, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.token))
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(given[:], want[:]) != 1 {
		return problem.New(problem.Unauthorized, "the token is missing or wrong: pass it with --token or REPRISE_TOKEN")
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
