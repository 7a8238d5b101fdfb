package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

// SystemAttributes are the names that every run has, with their types. Spelt so, they never mean a run's own attribute.
var SystemAttributes = map[string]string{
	"WorkflowType": "keyword", "WorkflowId": "keyword", "RunId": "keyword", "Status": "keyword",
	"ExecutionStatus": "keyword", "Module": "keyword", "TaskQueue": "keyword", "BusinessKey": "keyword",
	"StartTime": "datetime", "CloseTime": "datetime",
}

// textFields are the built-in names whose values are plain text. An empty one is null.
var textFields = map[string]func(*machine.Summary) string{
	"WorkflowType":     func(run *machine.Summary) string { return run.Type },
	"WorkflowId":       func(run *machine.Summary) string { return run.WorkflowID },
	"RunId":            func(run *machine.Summary) string { return run.RunID },
	"Module":           func(run *machine.Summary) string { return run.Module },
	"TaskQueue":        func(run *machine.Summary) string { return run.Queue },
	"BusinessKey":      func(run *machine.Summary) string { return run.BusinessKey },
	"BuildId":          func(run *machine.Summary) string { return run.Build },
	"ParentWorkflowId": func(run *machine.Summary) string { return cmp.Or(run.Parent, &noParent).WorkflowID },
	"ParentRunId":      func(run *machine.Summary) string { return cmp.Or(run.Parent, &noParent).RunID },
}

var noParent history.StepRef

// notKept stands for a name of Temporal's that a run here has no value for.
const notKept = "not kept"

// builtIns gives the built-in name for each folded spelling. Those that differ from it are Temporal's,
// Durable Workflow's, and the fields of a listed run.
var builtIns = func() map[string]string {
	names := map[string]string{
		"status": "Status", "executionstatus": "Status",
		"starttime": "StartTime", "executiontime": "StartTime", "startedat": "StartTime",
		"closetime": "CloseTime", "closedat": "CloseTime",
		"workflowinstanceid": "WorkflowId", "workflowrunid": "RunId", "buildids": "BuildId", "compatibility": "BuildId",
	}
	for name := range textFields {
		names[fold(name)] = name
	}
	for _, name := range []string{
		"BatcherUser", "BinaryChecksums", "ExecutionDuration", "HistoryLength", "HistorySizeBytes", "RootRunId",
		"RootWorkflowId", "StateTransitionCount", "TemporalChangeVersion", "TemporalSchedulePaused",
		"TemporalScheduledById", "TemporalScheduledStartTime",
	} {
		names[fold(name)] = notKept
	}
	return names
}()

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// nearest returns the built-in name, or the one of the others, that the fewest edits make of a name.
func nearest(name string, others []string) string {
	names := slices.Concat(others, slices.Collect(maps.Keys(SystemAttributes)), slices.Collect(maps.Keys(textFields)))
	slices.Sort(names)
	const compared = 64
	letters := []rune(fold(name))
	letters = letters[:min(len(letters), compared)]
	best, fewest := "", 0
	for _, candidate := range slices.Compact(names) {
		if n := edits(letters, fold(candidate)); best == "" || n < fewest {
			best, fewest = candidate, n
		}
	}
	return best
}

// edits is the Levenshtein distance.
func edits(from []rune, to string) int {
	row := make([]int, len(from)+1)
	for i := range row {
		row[i] = i
	}
	for _, letter := range to {
		diagonal := row[0]
		row[0]++
		for i := range from {
			if from[i] != letter {
				diagonal++
			}
			diagonal, row[i+1] = row[i+1], min(diagonal, row[i]+1, row[i+1]+1)
		}
	}
	return row[len(from)]
}
