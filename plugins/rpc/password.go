package rpc

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/status"
)

// HasPassword reports whether a URL holds a password, before its host or as a parameter.
func HasPassword(url string) bool { return len(passwords(url)) > 0 }

// Redact returns text with the passwords of the URLs blanked.
func Redact(text string, urls ...string) string { return newCensor(urls...).Replace(text) }

var passwordParameter = regexp.MustCompile(`(?i)(?:^|[?&; ])\w*(?:password|passwd|pwd|secret|token)=([^&; ]+)`)

// passwords returns those of a URL as they are written. It does not need the
// URL to be valid, since a bad one is the likeliest to be quoted in an error.
func passwords(text string) (found []string) {
	for _, match := range passwordParameter.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	_, rest, _ := strings.Cut(text, "://")
	if _, err := url.Parse(text); err == nil {
		rest, _, _ = strings.Cut(rest, "?") // a parameter may hold an @
	}
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		if _, password, _ := strings.Cut(rest[:at], ":"); password != "" {
			found = append(found, password)
		}
	}
	return found
}

// A censor blanks passwords in what a plugin says.
type censor struct{ *strings.Replacer }

func newCensor(urls ...string) censor {
	var spellings []string
	for _, u := range urls {
		for _, written := range passwords(u) {
			inPath, _ := url.PathUnescape(written)
			inQuery, _ := url.QueryUnescape(written)
			for _, s := range []string{written, inPath, inQuery} {
				quoted := strconv.Quote(s)
				spellings = append(spellings, s, quoted[1:len(quoted)-1], url.QueryEscape(s), url.UserPassword("", s).String()[1:])
			}
		}
	}
	// The first match wins, and one spelling may begin with another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	const blank = "xxxxx"
	var pairs []string
	for _, s := range spellings {
		if len(s) >= 4 && !isOrdinaryWord(s, urls) {
			pairs = append(pairs, s, blank)
		} else if s != "" { // it would be found in ordinary words
			pairs = append(pairs, ":"+s+"@", ":"+blank+"@", "="+s, "="+blank)
		}
	}
	return censor{strings.NewReplacer(pairs...)}
}

// isOrdinaryWord reports whether blanking a password everywhere would give it
// away, because messages have the same word for a user, a host or a database.
func isOrdinaryWord(password string, urls []string) bool {
	return password == "password" || slices.ContainsFunc(urls, func(text string) bool {
		u, err := url.Parse(text)
		return err == nil && slices.Contains([]string{u.User.Username(), u.Scheme, u.Hostname(), strings.TrimPrefix(u.Path, "/")}, password)
	})
}

// status blanks the message of a call's error.
func (c censor) status(err error) error {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	return status.Error(s.Code(), c.Replace(s.Message()))
}

// value blanks the strings in decoded JSON.
func (c censor) value(v any) any {
	switch v := v.(type) {
	case string:
		return c.Replace(v)
	case []any:
		for i, item := range v {
			v[i] = c.value(item)
		}
	case map[string]any:
		for key, field := range v {
			v[key] = c.value(field)
		}
	}
	return v
}

// inheritable returns the variables that a plugin may see: not the host's
// settings, and no URL with a password, unless it is a proxy's.
func inheritable(environment []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		return strings.HasPrefix(name, "REPRISE_") || HasPassword(value) && !strings.HasSuffix(name, "_PROXY")
	})
}
