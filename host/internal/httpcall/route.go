package httpcall

import (
	"net/url"
	"reflect"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/sdk/api"
)

// Scope says which namespaces a route concerns.
type Scope int

const (
	// InNamespace is the one that the request names.
	InNamespace Scope = iota
	// OfNamespace is the one in the path.
	OfNamespace
	// AnyNamespace is for a route that shows only what the token reaches.
	AnyNamespace
	// AllNamespaces needs a token for the whole server.
	AllNamespaces
	// Public routes need no token.
	Public
)

// Route is one method on one path. A segment in braces matches any text.
type Route struct {
	Method, Path string
	Role         access.Role
	Scope        Scope
	// Handle returns a pointer to a Reply, or nil once it has written the reply itself.
	Handle func(*Call) (any, error)
	// Request and Reply are the types of the JSON bodies. Each is nil if there is none.
	Request, Reply reflect.Type
	// Operation names the route in the control_plane block of its replies.
	Operation string
	// BringsWork lets a host that is overloaded refuse the route.
	BringsWork bool

	// Pattern is the method and the whole path.
	Pattern  string
	Segments []string
}

// OnStream makes a route of "METHOD /path", below /api, whose handler writes its own reply.
func OnStream(pattern string, role access.Role, handle func(*Call) error) Route {
	method, path, _ := strings.Cut(pattern, " ")
	r := Route{Method: method, Path: path, Role: role, Handle: func(c *Call) (any, error) { return nil, handle(c) }}
	return r.Below("/api")
}

// On makes a route whose handler returns its reply.
func On[Reply any](pattern string, role access.Role, handle func(*Call) (*Reply, error)) Route {
	r := OnStream(pattern, role, nil)
	r.Reply, r.Handle = reflect.TypeFor[Reply](), func(c *Call) (any, error) { return handle(c) }
	return r
}

// OnBody is On for a request with a JSON body, which may be empty.
func OnBody[Body, Reply any](pattern string, role access.Role, handle func(*Call, *Body) (*Reply, error)) Route {
	r := On(pattern, role, func(c *Call) (*Reply, error) {
		body := new(Body)
		err := c.readJSON(body)
		if command, isCommand := any(body).(interface{ Common() *api.Command }); isCommand && err == nil {
			err = c.readCommand(command.Common())
		}
		if err != nil {
			return nil, err
		}
		return handle(c, body)
	})
	r.Request = reflect.TypeFor[Body]()
	return r
}

// Below puts the route's path below another prefix than /api.
func (r Route) Below(prefix string) Route {
	r.Pattern, r.Segments = r.Method+" "+prefix+r.Path, strings.Split(prefix+r.Path, "/")
	return r
}

// As sets Operation.
func (r Route) As(operation string) Route {
	r.Operation = operation
	return r
}

// BringingWork sets BringsWork.
func (r Route) BringingWork() Route {
	r.BringsWork = true
	return r
}

// Within sets Scope.
func (r Route) Within(s Scope) Route {
	r.Scope = s
	return r
}

// Matches reports whether a path, split at its slashes, is the route's.
func (r *Route) Matches(segments []string) bool {
	if len(segments) != len(r.Segments) {
		return false
	}
	for i, want := range r.Segments {
		isWildcard := strings.HasPrefix(want, "{")
		if segments[i] != want && (!isWildcard || segments[i] == "") {
			return false
		}
	}
	return true
}

// Value returns what a path that matches has in place of a wildcard.
func (r *Route) Value(segments []string, wildcard string) string {
	for i, segment := range r.Segments {
		if segment == wildcard {
			value, _ := url.PathUnescape(segments[i]) // EscapedPath gives only valid escapes.
			return value
		}
	}
	return ""
}
