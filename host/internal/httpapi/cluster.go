package httpapi

import (
	_ "embed"
	"runtime/debug"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
	"github.com/reprise-engine/reprise/sdk/api"
)

// authContract tells an SDK that the server takes its usual ways of finding a URL and a token.
//
//go:embed authcontract.json
var authContract []byte

// object is for the documents whose form Durable Workflow fixes: its contracts, and an export.
type object = map[string]any

func clusterInfo(*call) (*api.ClusterInfo, error) {
	choice := func(field string, values any) object {
		return object{"fields": object{field: object{"canonical_values": values}}}
	}
	controlPlane := object{"version": httpcall.ControlPlaneVersion, "request_contract": object{
		"schema": "durable-workflow.v2.control-plane-request.contract", "version": 1,
		"operations": object{
			"start": choice("duplicate_policy", duplicatePolicies), "list": choice("status", machine.Statuses),
			"update": choice("wait_for", []string{"accepted", "completed"}),
		},
	}}
	workerProtocol := object{"version": httpcall.WorkerProtocolVersion, "server_capabilities": workerapi.Capabilities}
	return &api.ClusterInfo{
		Version: serverVersion(), Implementation: "reprise", DefaultNamespace: "default", Auth: authContract,
		ControlPlane: httpcall.Marshal(controlPlane), WorkerProtocol: httpcall.Marshal(workerProtocol),
	}, nil
}

func serverVersion() string {
	if info, known := debug.ReadBuildInfo(); known && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0"
}
