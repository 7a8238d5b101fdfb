package catalog

import (
	"cmp"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// Reach is which addresses a request may go to.
type Reach int

// The reaches, from the narrowest.
const (
	ReachNone Reach = iota
	// ReachPublic is for a host that only a wildcard allows.
	ReachPublic
	// ReachAny is for a host that the deploy named.
	ReachAny
)

// allowedHost is an entry of AllowHTTP. The host may be * or *.DOMAIN, and the port is empty for any.
type allowedHost struct{ host, port string }

func parseAllowedHost(allowed string) (allowedHost, error) {
	parsed, err := url.Parse("http://" + allowed)
	valid := err == nil && parsed.Host == allowed && validHostPattern(parsed.Hostname()) &&
		(allowed[0] == '[' || strings.Count(allowed, ":") < 2)
	if valid && parsed.Port() != "" {
		_, err := strconv.ParseUint(parsed.Port(), 10, 16)
		valid = err == nil
	}
	if !valid {
		return allowedHost{}, problem.Field("allow_http", "has %q: give HOST or HOST:PORT, with no scheme or path, "+
			"such as api.example.com, [::1]:8080, *.example.com, or * for any public address", allowed)
	}
	return allowedHost{parsed.Hostname(), parsed.Port()}, nil
}

func validHostPattern(host string) bool {
	name, isWildcard := strings.CutPrefix(host, "*.")
	if isWildcard && (strings.HasPrefix(name, ".") || strings.Trim(name, "0123456789.") == "") {
		return false // It is no domain, though it may be meant as a range of addresses.
	}
	return host == "*" || name != "" && !strings.ContainsAny(name, "*,")
}

func (a allowedHost) isWildcard() bool { return strings.HasPrefix(a.host, "*") }

// covers reports whether a matches all that other does.
func (a allowedHost) covers(other allowedHost) bool {
	if a.port != "" && a.port != other.port {
		return false
	}
	suffix, isWildcard := strings.CutPrefix(a.host, "*")
	if !isWildcard {
		return strings.EqualFold(a.host, other.host)
	}
	// An IPv6 address can be made to end like a name, with a zone.
	_, notAddress := netip.ParseAddr(other.host)
	end := other.host[max(len(other.host)-len(suffix), 0):]
	return suffix == "" || notAddress != nil && strings.EqualFold(end, suffix)
}

// Reach says where activities may send a request for target.
func (s *Settings) Reach(target *url.URL) Reach {
	defaultPort, isHTTP := map[string]string{"http": "80", "https": "443"}[target.Scheme]
	if !isHTTP || target.Hostname() == "" {
		return ReachNone
	}
	return s.reach(allowedHost{target.Hostname(), cmp.Or(target.Port(), defaultPort)})
}

func (s *Settings) reach(target allowedHost) Reach {
	reach := ReachNone
	for _, text := range s.AllowHTTP {
		allowed, err := parseAllowedHost(text)
		if err != nil || !allowed.covers(target) {
			continue
		}
		if !allowed.isWildcard() {
			return ReachAny
		}
		reach = ReachPublic
	}
	return reach
}

// keeps reports whether s allows all that an entry of other settings does. A
// wildcard does not keep a named host, which may have a private address.
func (s *Settings) keeps(text string) bool {
	allowed, _ := parseAllowedHost(text)
	reach := s.reach(allowed)
	return reach == ReachAny || reach == ReachPublic && allowed.isWildcard()
}
