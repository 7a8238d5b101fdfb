package main

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/types/known/timestamppb"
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
	var values [3]*commonpb.Payloads
	for i, value := range []any{activities, chainInput, chainInput + "+"} {
		var err error
		if values[i], err = converter.GetDefaultDataConverter().ToPayloads(value); err != nil {
			return nil, err
		}
	}
	count, input, output := values[0], values[1], values[2]
	h, queue := &temporalHistory{}, &taskqueuepb.TaskQueue{Name: "bench"}
	h.add(enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED).Attributes = &historypb.HistoryEvent_WorkflowExecutionStartedEventAttributes{
		WorkflowExecutionStartedEventAttributes: &historypb.WorkflowExecutionStartedEventAttributes{
			WorkflowType: &commonpb.WorkflowType{Name: "chain"}, TaskQueue: queue, Input: count,
		},
	}
	for range activities {
		task := h.addWorkflowTask()
		scheduled, started := task+1, task+2
		h.add(enumspb.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED).Attributes = &historypb.HistoryEvent_ActivityTaskScheduledEventAttributes{
			ActivityTaskScheduledEventAttributes: &historypb.ActivityTaskScheduledEventAttributes{
				ActivityId: strconv.FormatInt(scheduled, 10), ActivityType: &commonpb.ActivityType{Name: "step"},
				TaskQueue: queue, Input: input, WorkflowTaskCompletedEventId: task,
			},
		}
		h.add(enumspb.EVENT_TYPE_ACTIVITY_TASK_STARTED).Attributes = &historypb.HistoryEvent_ActivityTaskStartedEventAttributes{
			ActivityTaskStartedEventAttributes: &historypb.ActivityTaskStartedEventAttributes{ScheduledEventId: scheduled, Attempt: 1},
		}
		h.add(enumspb.EVENT_TYPE_ACTIVITY_TASK_COMPLETED).Attributes = &historypb.HistoryEvent_ActivityTaskCompletedEventAttributes{
			ActivityTaskCompletedEventAttributes: &historypb.ActivityTaskCompletedEventAttributes{
				ScheduledEventId: scheduled, StartedEventId: started, Result: output,
			},
		}
	}
	task := h.addWorkflowTask()
	h.add(enumspb.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED).Attributes = &historypb.HistoryEvent_WorkflowExecutionCompletedEventAttributes{
		WorkflowExecutionCompletedEventAttributes: &historypb.WorkflowExecutionCompletedEventAttributes{Result: count, WorkflowTaskCompletedEventId: task},
	}
	return &historypb.History{Events: *h}, nil
}

type temporalHistory []*historypb.HistoryEvent

func (h *temporalHistory) add(kind enumspb.EventType) *historypb.HistoryEvent {
	event := &historypb.HistoryEvent{EventId: int64(len(*h) + 1), EventType: kind, EventTime: timestamppb.Now()}
	*h = append(*h, event)
	return event
}

// addWorkflowTask returns the ID of the event that completes it.
func (h *temporalHistory) addWorkflowTask() int64 {
	scheduled := int64(len(*h) + 1)
	h.add(enumspb.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED).Attributes = &historypb.HistoryEvent_WorkflowTaskScheduledEventAttributes{
		WorkflowTaskScheduledEventAttributes: &historypb.WorkflowTaskScheduledEventAttributes{Attempt: 1},
	}
	h.add(enumspb.EVENT_TYPE_WORKFLOW_TASK_STARTED).Attributes = &historypb.HistoryEvent_WorkflowTaskStartedEventAttributes{
		WorkflowTaskStartedEventAttributes: &historypb.WorkflowTaskStartedEventAttributes{ScheduledEventId: scheduled},
	}
	h.add(enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED).Attributes = &historypb.HistoryEvent_WorkflowTaskCompletedEventAttributes{
		WorkflowTaskCompletedEventAttributes: &historypb.WorkflowTaskCompletedEventAttributes{ScheduledEventId: scheduled, StartedEventId: scheduled + 1},
	}
	return scheduled + 2
}
