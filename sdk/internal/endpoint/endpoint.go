// Package endpoint is how the client and the worker address a server.
package endpoint

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// DefaultServer is where `reprise serve` listens by default.
const DefaultServer = "http://127.0.0.1:7420"

// Each caller that waits for a result holds a connection.
const maxIdleConnections = 1024

// HTTPClient is shared, and so are its connections.
var HTTPClient = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: maxIdleConnections,
		IdleConnTimeout:     90 * time.Second,
	},
	// Following a redirect can turn a POST into a GET, which would look like success.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// URL checks a server's URL or HOST:PORT, and returns a URL with no final slash.
func URL(server string) (string, error) {
	full := cmp.Or(server, DefaultServer)
	if !strings.Contains(full, "://") {
		full = "http://" + full
	}
	u, err := url.Parse(full)
	if err == nil && u.User != nil {
		return "", errors.New("the server's URL cannot hold a user or a password: give a token instead")
	}
	if err != nil || u.Host == "" || strings.ContainsAny(full, "?#") || (u.Scheme != "http" && u.Scheme != "https") {
		return "", fmt.Errorf("the server %q is neither HOST:PORT nor a URL such as %s", server, DefaultServer)
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// Header returns the headers of every request. Either argument may be empty.
func Header(token, namespace string) (http.Header, error) {
	if strings.ContainsFunc(token+namespace, unicode.IsControl) {
		return nil, errors.New("the token or the namespace holds a control character, such as a line end")
	}
	header := http.Header{}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	if namespace != "" {
		header.Set("X-Namespace", namespace)
	}
	return header, nil
}
