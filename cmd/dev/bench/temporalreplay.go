package main

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"strings"
	"time"

	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

var chainInput = strings.Repeat("0", 100)

// temporalReplay returns a call that replays a history of the guest's workflow
// chain, on code that names each activity as nameOf says.
func temporalReplay(activities int, nameOf func(i int) string) (func() error, error) {
	recorded, err := temporalChain(activities)
	if err != nil {
		return nil, err
	}
	marks := 0
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(func(ctx workflow.Context, n int) (int, error) {
		ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
		for i := range n {
			var output string
			if err := workflow.ExecuteActivity(ctx, nameOf(i), chainInput).Get(ctx, &output); err != nil {
				return 0, err
			}
			marks += len(output) - len(chainInput)
		}
		return marks, nil
	}, workflow.RegisterOptions{Name: "chain"})
	silent := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return func() error {
		marks = 0
		if err := replayer.ReplayWorkflowHistory(silent, recorded); err != nil || marks == activities {
			return err
		}
		return fmt.Errorf("the replayer of Temporal got through %d of %d activities", marks, activities)
	}, nil
}

// temporalChain returns the events that a Temporal server records for chain.
func temporalChain(activities int) (*historypb.History, error) {
	var events []string
	add := func(kind, attributes string, args ...any) (id int) {
		id = len(events) + 1
		field := strings.ToLower(kind[:1]) + kind[1:] + "EventAttributes"
		events = append(events, fmt.Sprintf(`{"eventId":%d,"eventType":%q,"eventTime":"2026-01-01T00:00:00Z",%q:{%s}}`,
			id, kind, field, fmt.Sprintf(attributes, args...)))
		return id
	}
	addWorkflowTask := func() (completed int) {
		scheduled := add("WorkflowTaskScheduled", `"attempt":1`)
		started := add("WorkflowTaskStarted", `"scheduledEventId":%d`, scheduled)
		return add("WorkflowTaskCompleted", `"scheduledEventId":%d,"startedEventId":%d`, scheduled, started)
	}
	const queue = `"taskQueue":{"name":"bench"}`
	count, input, output := temporalValue(activities), temporalValue(chainInput), temporalValue(chainInput+"+")
	add("WorkflowExecutionStarted", `"workflowType":{"name":"chain"},%s,"input":%s`, queue, count)
	for range activities {
		task := addWorkflowTask()
		scheduled := add("ActivityTaskScheduled",
			`"activityId":"%d","activityType":{"name":"step"},%s,"input":%s,"workflowTaskCompletedEventId":%d`,
			task+1, queue, input, task)
		started := add("ActivityTaskStarted", `"scheduledEventId":%d,"attempt":1`, scheduled)
		add("ActivityTaskCompleted", `"scheduledEventId":%d,"startedEventId":%d,"result":%s`, scheduled, started, output)
	}
	add("WorkflowExecutionCompleted", `"result":%s,"workflowTaskCompletedEventId":%d`, count, addWorkflowTask())
	text := `{"events":[` + strings.Join(events, ",") + `]}`
	return client.HistoryFromJSON(strings.NewReader(text), client.HistoryJSONOptions{})
}

// temporalValue returns a number or a plain text as the payloads of an event.
func temporalValue(value any) string {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf(`{"payloads":[{"metadata":{"encoding":%q},"data":%q}]}`,
		encode([]byte("json/plain")), encode(fmt.Appendf(nil, "%#v", value)))
}
