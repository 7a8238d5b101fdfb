package httpapi

import (
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// unsupportedPaths are the routes of the Durable Workflow protocol that this
// server lacks, by feature. Each stands for all methods and all paths below it.
var unsupportedPaths = map[string][]string{
	"deployments of workers":         {"/deployments"},
	"archiving":                      {"/workflows/{id}/archive", "/workflows/{id}/runs/{run}/archive"},
	"imports of workflows":           {"/workflows/import/waterline-v1", "/workflows/import/embedded-v2"},
	"diagnostics":                    {"/workflows/{id}/debug", "/workflows/{id}/runs/{run}/debug"},
	"workflow streams":               {"/workflows/{id}/runs/{run}/streams"},
	"system maintenance and metrics": {"/system"},
	"standalone activities":          {"/activities"},
	"bridge adapters":                {"/bridge-adapters"},
	"service calls":                  {"/service-endpoints"},
	"external payloads":              {"/external-payloads", "/storage", "/namespaces/{name}/external-storage"},
	"worker sessions":                {"/worker/sessions", "/worker-sessions"},
	"local activities":               {"/worker/workflow-tasks/{name}/local-activities"},
	"fenced deregistration":          {"/worker/registrations/{name}/deregister"},
	"checks of a lease": {
		"/worker/activity-tasks/{name}/renew-lease", "/worker/activity-tasks/{name}/status",
		"/worker/query-tasks/{name}/status",
	},
	"cooperative cancellation": {
		"/workflows/{id}/request-cancellation", "/workflows/{id}/runs/{run}/request-cancellation",
		"/worker/workflow-tasks/{name}/deliver-cancellation", "/worker/workflow-tasks/{name}/cancellation-scopes",
		"/worker/activity-tasks/{name}/acknowledge-cancellation",
	},
}

// refuseUnsupported returns nil unless the path is one of those.
func refuseUnsupported(segments []string) error {
	for feature, paths := range unsupportedPaths {
		for _, path := range paths {
			prefix := httpcall.Route{Segments: strings.Split("/api"+path, "/")}
			if len(segments) >= len(prefix.Segments) && prefix.Matches(segments[:len(prefix.Segments)]) {
				return problem.New(problem.Unsupported, "reprise does not support %s", feature)
			}
		}
	}
	return nil
}
