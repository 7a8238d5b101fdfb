package httpapi

import (
	"encoding/json"
	"runtime/debug"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/workers"
)

// serverCapabilities goes with every reply to a worker. An SDK switches on
// further routes for each name that it finds here, so list only what works.
var serverCapabilities = encoded(object{
	"long_poll_timeout": workers.DefaultPollWait.Seconds(), "poll_status": true,
	"supported_workflow_task_commands":       supportedCommands(),
	"workflow_task_poll_request_idempotency": true,
	"history_page_size_default":              defaultTaskPage, "history_page_size_max": largestHistoryPage,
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

// authComposition tells an SDK that the server takes its usual ways of finding a URL and a token.
var authComposition = object{
	"schema": "durable-workflow.v2.auth-composition.contract", "version": 1,
	"precedence": object{
		"connection_values": []string{"flag", "environment", "selected_profile", "default"},
		"profile_selection": []string{"flag_env", "DW_ENV", "current_profile", "default_profile"},
	},
	"canonical_environment": object{
		"server_url": "DURABLE_WORKFLOW_SERVER_URL", "namespace": "DURABLE_WORKFLOW_NAMESPACE",
		"auth_token": "DURABLE_WORKFLOW_AUTH_TOKEN", "tls_verify": "DURABLE_WORKFLOW_TLS_VERIFY", "profile": "DW_ENV",
	},
	"auth_material": object{
		"token": object{"status": "supported", "effective_config_value": "redacted"},
		"mtls":  object{"status": "reserved"}, "signed_headers": object{"status": "reserved"},
	},
	"effective_config": object{"required_fields": []string{"server_url", "namespace", "profile", "auth", "tls", "identity"}},
	"redaction":        object{"never_echo": []string{"bearer_tokens", "private_keys", "raw_authorization_headers"}},
}

func encoded(o object) json.RawMessage {
	data, _ := json.Marshal(o) // It holds only plain values.
	return data
}

func clusterInfo(*call) (reply, error) {
	choice := func(field string, values any) object {
		return object{"fields": object{field: object{"canonical_values": values}}}
	}
	return ok(object{
		"version": serverVersion(), "implementation": "reprise", "default_namespace": "default",
		"control_plane": object{"version": controlPlaneVersion, "request_contract": object{
			"schema": "durable-workflow.v2.control-plane-request.contract", "version": 1,
			"operations": object{
				"start": choice("duplicate_policy", duplicatePolicies), "list": choice("status", machine.Statuses),
				"update": choice("wait_for", []string{"accepted", "completed"}),
			},
		}},
		"worker_protocol":           object{"version": workerProtocolVersion, "server_capabilities": serverCapabilities},
		"auth_composition_contract": authComposition,
	})
}

func serverVersion() string {
	if info, known := debug.ReadBuildInfo(); known && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0"
}
