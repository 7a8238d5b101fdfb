package httpapi

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/telemetry"
)

const (
	controlPlaneHeader  = "X-Durable-Workflow-Control-Plane-Version"
	controlPlaneVersion = "2"

	workerProtocolHeader  = "X-Durable-Workflow-Protocol-Version"
	workerProtocolVersion = "1.20"
	newestProtocolMinor   = 20
)

type server struct {
	node   *node.Node
	engine *engine.Engine
	guard  *access.Guard
	routes []route
}

// call is one request, matched to its route.
type call struct {
	*http.Request
	node   *node.Node
	engine *engine.Engine
	guard  *access.Guard
	token  *access.Token
	route  *route
	query  url.Values
	// Target has the namespace, and the workflow and run that the path names.
	engine.Target
	name string
	// span is the request's, as a run that it starts stores it.
	span string
	// protocolMinor is the worker's version of the protocol, after "1.".
	protocolMinor int
	// echo holds fields of the request that every reply repeats.
	echo object
	// writer is for a handler that streams. It then returns the zero reply.
	writer http.ResponseWriter
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, node: s.node, engine: s.engine, guard: s.guard, writer: w}
	begun := time.Now()
	answer, err := s.serve(c)
	if err != nil {
		answer = c.errorReply(err)
	}
	if answer.status != 0 {
		c.write(w, answer)
	}
	if c.route != nil {
		s.engine.Metrics.Answered(c.route.pattern, cmp.Or(answer.status, http.StatusOK), time.Since(begun))
	}
}

func (s *server) serve(c *call) (_ reply, err error) {
	if err := s.match(c); err != nil {
		return reply{}, err
	}
	if err := c.identify(); err != nil {
		return reply{}, err
	}
	if c.route.scope != public {
		if err := c.readCommonParts(); err != nil {
			return reply{}, err
		}
	}
	if c.route.bringsWork {
		c.Request = c.WithContext(engine.AsNewWork(c.Context()))
	}
	// Reads and polls would bury the rest.
	if c.route.role == access.Operate {
		var endSpan func(error)
		c.span, endSpan = c.engine.Tracer.Begin(c.route.pattern, c.Header.Get(telemetry.ParentHeader))
		defer func() { endSpan(err) }()
	}
	return c.route.handle(c)
}

// match does by hand what http.ServeMux would, because that cannot address IDs such as "/".
func (s *server) match(c *call) error {
	segments := strings.Split(c.URL.EscapedPath(), "/")
	var allowed []string
	for i := range s.routes {
		r := &s.routes[i]
		if !r.matches(segments) {
			continue
		}
		if r.method != c.Method {
			allowed = append(allowed, r.method)
			continue
		}
		c.route = r
		c.WorkflowID, c.RunID, c.name = r.value(segments, "{id}"), r.value(segments, "{run}"), r.value(segments, "{name}")
		return nil
	}
	if err := refuseUnsupported(segments); err != nil {
		return err
	}
	if len(allowed) > 0 {
		return problem.New(problem.WrongMethod, "%q takes %s", c.URL.Path, strings.Join(allowed, " or "))
	}
	return problem.New(problem.NoRoute, "there is no route %q", c.URL.Path)
}

func (r *route) matches(segments []string) bool {
	if len(segments) != len(r.segments) {
		return false
	}
	for i, want := range r.segments {
		if isWildcard := strings.HasPrefix(want, "{"); segments[i] != want && (!isWildcard || segments[i] == "") {
			return false
		}
	}
	return true
}

func (r *route) value(segments []string, wildcard string) string {
	for i, segment := range r.segments {
		if segment == wildcard {
			value, _ := url.PathUnescape(segments[i]) // EscapedPath gives only valid escapes.
			return value
		}
	}
	return ""
}

func (c *call) readCommonParts() (err error) {
	if version := c.Header.Get(controlPlaneHeader); version != "" && version != controlPlaneVersion {
		return problem.New(problem.UnsupportedVersion, "control plane version %q is not supported: this server speaks %s", version, controlPlaneVersion)
	}
	if c.URL.RawQuery != "" {
		if c.query, err = url.ParseQuery(c.URL.RawQuery); err != nil {
			return problem.Field("query", "cannot be read: %v", err)
		}
	}
	switch c.route.scope {
	case inNamespace:
		c.Namespace = strings.ToLower(cmp.Or(c.Header.Get("X-Namespace"), c.query.Get("namespace"), catalog.DefaultNamespace))
	case ofNamespace:
		c.Namespace = strings.ToLower(c.name)
	}
	if err := c.authorize(); err != nil {
		return err
	}
	if c.onWorkerPlane() {
		if err := c.readProtocolVersion(); err != nil {
			return err
		}
	}
	if c.Namespace != "" {
		if err := c.engine.Catalog.RequireNamespace(c.Context(), c.Namespace); err != nil {
			return err
		}
	}
	if err := c.checkParameters(); err != nil {
		return err
	}
	if err := c.engine.Limits.CheckOptionalName("workflow_id", c.WorkflowID); err != nil {
		return err
	}
	return c.engine.Limits.CheckOptionalName("run_id", c.RunID)
}

func (c *call) onWorkerPlane() bool { return strings.HasPrefix(c.URL.Path, "/api/worker/") }

// speaksProtocol reports whether the caller is a client of Durable Workflow,
// which reads envelopes and that protocol's statuses.
func (c *call) speaksProtocol() bool { return c.Header.Get(controlPlaneHeader) != "" }

func (c *call) readProtocolVersion() (err error) {
	version := c.Header.Get(workerProtocolHeader)
	if version == "" {
		return problem.New(problem.MissingProtocol, "a worker must send the header %s, such as %s", workerProtocolHeader, workerProtocolVersion)
	}
	minor, isOne := strings.CutPrefix(version, "1.")
	if c.protocolMinor, err = strconv.Atoi(minor); !isOne || err != nil || c.protocolMinor < 0 || c.protocolMinor > newestProtocolMinor {
		return problem.New(problem.UnsupportedProtocol, "worker protocol %q is not supported: this server speaks 1.0 to %s", version, workerProtocolVersion).
			With("supported_version", workerProtocolVersion).With("requested_version", version)
	}
	return nil
}

func (c *call) now() int64 { return c.engine.Now() }
