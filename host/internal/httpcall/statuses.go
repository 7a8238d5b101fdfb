package httpcall

import (
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// reasonsOfStatus leaves out the reasons of status 409, which is also that of any reason that a worker makes up.
var reasonsOfStatus = map[int][]problem.Reason{
	http.StatusBadRequest: {
		problem.MalformedJSON, problem.UnsupportedVersion, problem.MissingProtocol, problem.UnsupportedProtocol,
	},
	http.StatusUnauthorized: {problem.Unauthorized},
	http.StatusForbidden:    {problem.Forbidden},
	http.StatusNotFound: {
		problem.NoRoute, problem.NamespaceNotFound, problem.WorkflowNotFound, problem.RunNotFound,
		problem.SecretNotFound, problem.ModuleNotFound,
		problem.TokenNotFound, problem.ScheduleNotFound, problem.AttributeNotFound, problem.LimitNotFound,
		problem.UnknownQuery, problem.UnknownUpdate, problem.UnknownSignal, problem.StreamNotFound,
		problem.WorkerNotFound,
		problem.WorkerNotRegistered, problem.TaskNotFound, problem.AttemptNotFound, problem.QueryTaskNotFound,
		problem.ValidationNotFound,
	},
	http.StatusMethodNotAllowed:      {problem.WrongMethod},
	http.StatusRequestEntityTooLarge: {problem.TooLarge},
	http.StatusUnprocessableEntity: {
		problem.Invalid, problem.InvalidInput, problem.InvalidModule, problem.UnknownWorkflowType,
		problem.InvalidQueryInput,
		problem.InvalidUpdateInput, problem.InvalidSignalInput, problem.UpdateRejected, problem.ValidationNeedsID,
	},
	http.StatusTooManyRequests:     {problem.Backlog},
	http.StatusInternalServerError: {problem.Damaged},
	http.StatusNotImplemented:      {problem.Unsupported},
	http.StatusServiceUnavailable:  {problem.Unavailable, problem.Overloaded},
	http.StatusGatewayTimeout: {
		problem.QueryNotClaimed, problem.QueryTimedOut, problem.ValidationNotClaimed, problem.ValidationTimedOut,
		problem.ValidatorLost,
	},
}

// StatusOf returns the HTTP status of a refusal.
func (c *Call) StatusOf(reason problem.Reason) int {
	switch {
	case reason == problem.WorkerNotRegistered && c.Route.Path != "/worker/heartbeat":
		return http.StatusPreconditionFailed
	case reason == problem.ValidatorLost && c.FromWorker():
		return http.StatusConflict
	}
	for status, reasons := range reasonsOfStatus {
		if slices.Contains(reasons, reason) {
			return status
		}
	}
	return http.StatusConflict
}
