package workerapi

import (
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/workers"
)

type object = map[string]any

// Capabilities goes with every reply to a worker. An SDK switches on
// further routes for each name that it finds here, so list only what works.
var Capabilities = httpcall.Marshal(object{
	"long_poll_timeout": workers.DefaultPollWait.Seconds(), "poll_status": true,
	"supported_workflow_task_commands":       supportedCommands(),
	"workflow_task_poll_request_idempotency": true,
	"history_page_size_default":              defaultTaskPage, "history_page_size_max": httpcall.LargestHistoryPage,
	"query_tasks": true, "query_task_poll_request_idempotency": true,
	"update_validation_tasks": true,
	"synchronous_update_validation": object{
		"supported": true, "acceptance_boundary": "validator_approved",
		"worker_capability": "update_validation_tasks", "workflow_contract_field": "update_validators",
		"task_poll": object{
			"strategy": "multiplexed", "endpoint": "/worker/workflow-tasks/poll", "request_field": "task_kinds",
			"task_kinds": []string{"workflow", "update_validation"}, "response_discriminator": "task.task_kind",
		},
	},
	"message_streams": object{"supported": true, "minimum_worker_protocol_version": "1.15"},
})

const newestProtocolMinor = 20

// ReadProtocolVersion sets c.ProtocolMinor, or refuses a version that this server does not speak.
func ReadProtocolVersion(c *call) (err error) {
	const header, newest = httpcall.WorkerProtocolHeader, httpcall.WorkerProtocolVersion
	version := c.Header.Get(header)
	if version == "" {
		return problem.New(problem.MissingProtocol, "a worker must send the header %s, such as %s", header, newest)
	}
	minor, isOne := strings.CutPrefix(version, "1.")
	c.ProtocolMinor, err = strconv.Atoi(minor)
	if !isOne || err != nil || c.ProtocolMinor < 0 || c.ProtocolMinor > newestProtocolMinor {
		return problem.New(problem.UnsupportedProtocol,
			"worker protocol %q is not supported: this server speaks 1.0 to %s", version, newest).
			With("supported_version", newest).With("requested_version", version)
	}
	return nil
}
