// Package sqlurl turns the database URLs that people paste into the settings of
// a driver. Its errors quote no part of a URL that could be a password.
package sqlurl

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ConnectTimeout bounds the making of a connection, unless the URL says
// otherwise.
const ConnectTimeout = 5 * time.Second

var (
	errUnescaped = errors.New("its password or a parameter has a character that must be escaped: write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25")
	errPort      = errors.New("its port must be a number from 1 to 65535, and an IPv6 address must be in brackets, as in USER:PASSWORD@[::1]:PORT")
)

// parts is a URL with its escapes undone. net/url will not do: its errors
// quote the URL, and it takes neither a list of hosts nor a socket for one.
type parts struct {
	user, password, database string
	servers                  []server
	params                   []param
}

type server struct{ host, port string }

type param struct {
	name, value string
	// afterSecret marks what could be the rest of a password with an & in it.
	afterSecret bool
}

// cutScheme returns what follows "://" in a URL with one of the schemes.
func cutScheme(raw string, schemes ...string) (string, error) {
	scheme, rest, ok := strings.Cut(strings.TrimSpace(raw), "://")
	if !ok || !slices.Contains(schemes, strings.ToLower(scheme)) {
		return "", fmt.Errorf("it must have the form %s://USER:PASSWORD@HOST:PORT/DATABASE", schemes[0])
	}
	return rest, nil
}

// split takes apart what follows a URL's scheme.
func split(rest string) (p parts, err error) {
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		// A user's name may hold an @, as some clouds' names do.
		user, password, _ := strings.Cut(rest[:at], ":")
		if strings.ContainsAny(user, "/?#") || strings.ContainsAny(password, "@/?#") {
			return p, errUnescaped
		}
		if p.user, err = unescape(user); err != nil {
			return p, err
		}
		if p.password, err = unescape(password); err != nil {
			return p, err
		}
		rest = rest[at+1:]
	}
	if strings.Contains(rest, "#") {
		return p, errUnescaped
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, database, _ := strings.Cut(rest, "/")
	if p.database, err = unescape(database); err != nil {
		return p, err
	}
	for address := range strings.SplitSeq(hosts, ",") {
		s, err := splitAddress(address)
		if err != nil {
			return p, err
		}
		p.servers = append(p.servers, s)
	}
	p.params, err = splitQuery(query)
	return p, err
}

func splitAddress(address string) (server, error) {
	host, port, _ := strings.Cut(address, ":")
	if inner, ok := strings.CutPrefix(address, "["); ok {
		host, port, ok = strings.Cut(inner, "]")
		if !ok || port != "" && port[0] != ':' {
			return server{}, errPort
		}
		port = strings.TrimPrefix(port, ":")
	}
	if n, err := strconv.ParseUint(port, 10, 16); port != "" && (err != nil || n == 0) {
		return server{}, errPort
	}
	host, err := unescape(host)
	return server{host, port}, err
}

func splitQuery(query string) (params []param, err error) {
	afterSecret := false
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		name, value, _ := strings.Cut(pair, "=")
		if value, err = unescape(value); err != nil {
			return nil, err
		}
		params = append(params, param{name, value, afterSecret})
		afterSecret = afterSecret || strings.Contains(strings.ToLower(name), "password")
	}
	return params, nil
}

// unescape leaves a + alone, as the databases' own clients do.
func unescape(s string) (string, error) {
	s, err := url.PathUnescape(s)
	if err != nil {
		return "", errUnescaped
	}
	return s, nil
}

// checkNames refuses the parameters that are not known.
func checkNames(params []param, known []string) error {
	var unknown []string
	for _, p := range params {
		switch {
		case slices.Contains(known, p.name):
		case p.afterSecret:
			return errors.New("it has an unknown parameter after the password: write an & in a password as %26, or put the password last to see the parameter's name")
		default:
			unknown = append(unknown, strconv.Quote(p.name))
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("unknown parameter %s: the known ones are %s", strings.Join(unknown, ", "), strings.Join(known, ", "))
	}
	return nil
}
