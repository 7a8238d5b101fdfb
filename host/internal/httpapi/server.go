package httpapi

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/telemetry"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
)

type call = httpcall.Call

type server struct {
	node   *node.Node
	guard  *access.Guard
	routes []httpcall.Route
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &call{Request: r, Node: s.node, Engine: s.node.Engine, Guard: s.guard, Writer: w, Status: http.StatusOK}
	c.Frame.ProtocolVersion, c.Frame.Capabilities = httpcall.WorkerProtocolVersion, workerapi.Capabilities
	begun := time.Now()
	reply, err := s.serve(c)
	// The request pays for what it has read until its reply is written.
	if account := budget.Of(c.Context()); account != nil {
		defer account.Close()
	}
	if err != nil {
		c.WriteError(err)
	} else if reply != nil {
		c.Write(reply)
	}
	if c.Route != nil {
		c.Engine.Metrics.Answered(c.Route.Pattern, c.Status, time.Since(begun))
	}
}

func (s *server) serve(c *call) (_ any, err error) {
	if err := s.match(c); err != nil {
		return nil, err
	}
	if err := identify(c); err != nil {
		return nil, err
	}
	if c.Route.Scope != httpcall.Public {
		if err := readCommonParts(c); err != nil {
			return nil, err
		}
	}
	c.Request = c.WithContext(c.Engine.Budget.Open(budget.Requests, c.Namespace).In(c.Context()))
	if c.Route.BringsWork {
		c.Request = c.WithContext(engine.AsNewWork(c.Context()))
	}
	// Only commands are traced: spans of reads and polls would far outnumber theirs.
	if c.Route.Role == access.Operate {
		var endSpan func(error)
		c.Span, endSpan = c.Engine.Tracer.Begin(c.Route.Pattern, c.Header.Get(telemetry.ParentHeader))
		defer func() { endSpan(err) }()
	}
	return c.Route.Handle(c)
}

// match does by hand what http.ServeMux would, because that cannot address IDs such as "/".
func (s *server) match(c *call) error {
	segments := strings.Split(c.URL.EscapedPath(), "/")
	var allowed []string
	for i := range s.routes {
		r := &s.routes[i]
		if !r.Matches(segments) {
			continue
		}
		if r.Method != c.Method {
			allowed = append(allowed, r.Method)
			continue
		}
		c.Route = r
		c.WorkflowID, c.RunID = r.Value(segments, "{id}"), r.Value(segments, "{run}")
		c.Name = r.Value(segments, "{name}")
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

func readCommonParts(c *call) (err error) {
	if version := c.Header.Get(httpcall.ControlPlaneHeader); version != "" && version != httpcall.ControlPlaneVersion {
		return problem.New(problem.UnsupportedVersion,
			"control plane version %q is not supported: this server speaks %s", version, httpcall.ControlPlaneVersion)
	}
	if c.URL.RawQuery != "" {
		if c.Query, err = url.ParseQuery(c.URL.RawQuery); err != nil {
			return problem.Field("query", "cannot be read: %v", err)
		}
	}
	switch c.Route.Scope {
	case httpcall.InNamespace:
		c.Namespace = strings.ToLower(cmp.Or(c.Header.Get("X-Namespace"), c.Query.Get("namespace"),
			catalog.DefaultNamespace))
	case httpcall.OfNamespace:
		c.Namespace = strings.ToLower(c.Name)
	}
	if err := authorize(c); err != nil {
		return err
	}
	if c.FromWorker() {
		if err := workerapi.ReadProtocolVersion(c); err != nil {
			return err
		}
	}
	if c.Namespace != "" {
		if err := c.Engine.Catalog.RequireNamespace(c.Context(), c.Namespace); err != nil {
			return err
		}
	}
	if err := checkParameters(c); err != nil {
		return err
	}
	if err := c.Engine.Limits.CheckOptionalName("workflow_id", c.WorkflowID); err != nil {
		return err
	}
	return c.Engine.Limits.CheckOptionalName("run_id", c.RunID)
}
