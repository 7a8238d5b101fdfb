package replay

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// parseCommand turns a call into the event that records it. Its errors go to
// the guest, so they must depend on the call alone and never on a setting.
func parseCommand(fn abi.Func, head, body []byte) (*history.Event, error) {
	switch fn {
	case abi.FuncActivity:
		return parseActivity(head, body)
	case abi.FuncCancelStep:
		target, err := abi.ParseHead[abi.Step](fn, head)
		return &history.Event{Type: history.StepCancelRequested, Step: target.Step}, err
	case abi.FuncComplete:
		result, err := abi.ParseValue(fn, body)
		return &history.Event{Type: history.WorkflowCompleted, Payload: history.JSONPayload(result)}, err
	case abi.FuncFail:
		failure, err := abi.ParseHead[abi.Error](fn, head)
		return &history.Event{Type: history.WorkflowFailed, Error: &failure}, err
	default:
		return nil, &abi.Error{Type: abi.ErrorWrongContext, Message: fmt.Sprintf("%s works in an activity, not in a workflow", fn)}
	}
}

func parseActivity(head, body []byte) (*history.Event, error) {
	activity, err := abi.ParseHead[abi.Activity](abi.FuncActivity, head)
	if err != nil {
		return nil, err
	}
	if err := requireName(abi.FuncActivity, "name", activity.Name); err != nil {
		return nil, err
	}
	arguments, err := parseArguments(abi.FuncActivity, body)
	return &history.Event{
		Type: history.ActivityScheduled, Name: activity.Name, Remote: activity.Remote, Queue: activity.Queue,
		Policy: &activity.Policy, Payload: arguments,
	}, err
}

func requireName(fn abi.Func, field, name string) error {
	if strings.TrimSpace(name) == "" {
		return abi.Invalid(fn, "the "+field+" is blank")
	}
	return nil
}

func parseArguments(fn abi.Func, body []byte) (history.Payload, error) {
	if len(body) == 0 {
		return history.JSONPayload([]byte("[]")), nil
	}
	list, err := abi.ParseValue(fn, body)
	if err == nil && bytes.TrimSpace(list)[0] != '[' {
		err = abi.Invalid(fn, "the arguments are not a JSON list")
	}
	return history.JSONPayload(list), err
}
