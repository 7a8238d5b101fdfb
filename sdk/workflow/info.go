package workflow

import (
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// RunInfo describes the run at the moment of a call of [Info].
type RunInfo struct {
	Namespace    string
	WorkflowID   string
	RunID        string
	WorkflowType string
	// HistoryEvents is the number of the event that the workflow is handling.
	HistoryEvents int64
	// HistoryNearLimit reports that the run should end soon. See [ContinueAsNew].
	HistoryNearLimit bool
}

// Info describes the run. It gives the same answers in a replay.
func Info() RunInfo {
	guest.Must(guest.InWorkflow, "workflow.Info")
	var info abi.RunInfo
	reply, err := guest.Call(abi.FuncInfo, nil, nil)
	if err == nil {
		err = codec.Unmarshal(reply, &info)
	}
	if err != nil {
		panic(fmt.Errorf("reprise: the host did not describe the run: %w", err))
	}
	return RunInfo{
		Namespace: info.Namespace, WorkflowID: info.WorkflowID, RunID: info.RunID, WorkflowType: info.WorkflowType,
		HistoryEvents: info.HistoryEvents, HistoryNearLimit: info.HistoryNearLimit,
	}
}
