package catalog

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// parseAllowedHost reads HOST or HOST:PORT. The port is empty for any.
func parseAllowedHost(allowed string) (host, port string, err error) {
	parsed, err := url.Parse("http://" + allowed)
	valid := err == nil && parsed.Host == allowed && parsed.Hostname() != "" &&
		!strings.ContainsAny(allowed, "*,") && (allowed[0] == '[' || strings.Count(allowed, ":") < 2)
	if valid && parsed.Port() != "" {
		_, err := strconv.ParseUint(parsed.Port(), 10, 16)
		valid = err == nil
	}
	if !valid {
		return "", "", problem.Field("allow_http", "has %q: give HOST or HOST:PORT, with no scheme, path or wildcard, such as api.example.com or [::1]:8080", allowed)
	}
	return parsed.Hostname(), parsed.Port(), nil
}

// Allows reports whether activities may send a request to target.
func (s *Settings) Allows(target *url.URL) bool {
	targetPort, isHTTP := map[string]string{"http": "80", "https": "443"}[target.Scheme]
	if !isHTTP {
		return false
	}
	if target.Port() != "" {
		targetPort = target.Port()
	}
	return s.allowsHost(target.Hostname(), targetPort)
}

// allowsHost takes an empty port for all of them.
func (s *Settings) allowsHost(targetHost, targetPort string) bool {
	for _, allowed := range s.AllowHTTP {
		host, port, err := parseAllowedHost(allowed)
		if err == nil && strings.EqualFold(host, targetHost) && (port == "" || port == targetPort) {
			return true
		}
	}
	return false
}
