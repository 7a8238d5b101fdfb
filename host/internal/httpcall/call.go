// Package httpcall has what the handlers of httpapi and workerapi share: routes, the reading of a request, and
// the writing of its reply.
package httpcall

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/history"
)

// The headers that name a version of the Durable Workflow protocol, and the versions that this server speaks.
const (
	ControlPlaneHeader  = "X-Durable-Workflow-Control-Plane-Version"
	ControlPlaneVersion = "2"

	WorkerProtocolHeader  = "X-Durable-Workflow-Protocol-Version"
	WorkerProtocolVersion = "1.20"
)

// Call is one request, matched to its route.
type Call struct {
	*http.Request
	Node   *node.Node
	Engine *engine.Engine
	Guard  *access.Guard
	Token  *access.Token
	Route  *Route
	Query  url.Values
	// Target has the namespace, and the workflow and run that the path names.
	engine.Target
	// Name is the path's segment {name}.
	Name string
	// Input has the arguments of a body that embeds api.Command.
	Input history.Payload
	// Span is the request's, as a run that it starts stores it.
	Span string
	// ProtocolMinor is the worker's version of the protocol, after "1.".
	ProtocolMinor int

	// Status is that of the reply. A handler sets it if it is not 200.
	Status int
	// Frame goes with every reply to a worker, refusals included.
	Frame api.WorkerFrame
	// Writer is for the handler of a route made by OnStream.
	Writer http.ResponseWriter
}

// FromWorker reports whether the path is under /api/worker.
func (c *Call) FromWorker() bool { return strings.HasPrefix(c.URL.Path, "/api/worker/") }

// SpeaksProtocol reports whether the caller is a client of Durable Workflow,
// which reads envelopes and that protocol's statuses.
func (c *Call) SpeaksProtocol() bool { return c.Header.Get(ControlPlaneHeader) != "" }

// Now is the engine's time, in microseconds since the epoch.
func (c *Call) Now() int64 { return c.Engine.Now() }
