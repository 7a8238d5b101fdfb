package replay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// mode is what differs between a live event, a replayed one and a read. All
// else that a guest can see is computed here, once, for all three.
type mode interface {
	Host
	replaying() bool
}

// handling serves the host functions during one event.
type handling struct {
	*position
	mode     mode
	readOnly bool
	offered  bool
	random   *rand.ChaCha8
	answer   Answer
	// mismatch ends the event, once the guest has had a call in which to say where it is.
	mismatch *Mismatch
}

func (g *Guest) handle(ctx context.Context, input *history.Event, m *matcher) (refusal *abi.Error, err error) {
	event, err := guestEvent(input)
	if err != nil {
		return nil, err
	}
	g.input = *input
	g.input.Payload = history.Payload{}
	if input.Type == history.WorkflowStarted {
		started := g.input
		g.started = &started
	}
	g.cancelled = g.cancelled || input.Type == history.CancelRequested
	if g.started == nil && !input.Early {
		return nil, fmt.Errorf("event %d comes before the start of its run", input.Seq)
	}
	h := &handling{position: &g.position, mode: m, offered: m.offered}
	wakeAtNanos, err := g.instance.Handle(ctx, event, h)
	g.wakeAt = 0
	if wakeAtNanos != 0 {
		// Round up, or the guest would be woken just before its time.
		g.wakeAt = (max(wakeAtNanos, 1)-1)/1000 + 1
	}
	if h.mismatch != nil {
		return nil, h.mismatch
	}
	if err == nil {
		err = m.finish(h.answer.Refusal)
	}
	return h.answer.Refusal, err
}

func guestEvent(input *history.Event) (abi.Event, error) {
	value, err := payload.JSON(input.Payload)
	if err != nil {
		return abi.Event{}, fmt.Errorf("read event %d: %w", input.Seq, err)
	}
	switch input.Type {
	case history.WorkflowStarted:
		return abi.Event{Kind: abi.KindStart, Name: input.Name, Body: value}, nil
	case history.TimerFired:
		return abi.Event{Kind: abi.KindWake}, nil
	case history.SignalReceived:
		return abi.Event{Kind: abi.KindSignal, Step: input.Seq, Name: input.Name, Body: value}, nil
	case history.UpdateAccepted:
		return abi.Event{Kind: abi.KindUpdate, Step: input.Seq, Name: input.Name, Body: value}, nil
	case history.MessageArrived:
		return abi.Event{Kind: abi.KindMessage, Name: input.Name}, nil
	case history.CancelRequested:
		body, err := json.Marshal(abi.Error{Type: abi.ErrorCancelled, Message: cmp.Or(input.Reason, "the run was cancelled")})
		return abi.Event{Kind: abi.KindCancel, Body: body}, err
	case history.ChildRunStarted:
		body, err := json.Marshal(abi.ChildStarted{WorkflowID: input.Target, RunID: input.TargetRun})
		return abi.Event{Kind: abi.KindChildStarted, Step: input.Step, Body: body}, err
	}
	if input.Type.CompletesStep() {
		return abi.Event{Kind: abi.KindStepDone, Step: input.Step, Body: value}, nil
	}
	body, err := json.Marshal(input.Error)
	return abi.Event{Kind: abi.KindStepFailed, Step: input.Step, Body: body}, err
}

func (h *handling) Now() int64 { return min(h.input.Time, math.MaxInt64/1000) * 1000 }

// Random draws from a stream of the event's own, so that code which draws more
// at one event leaves the numbers of later events as they were.
func (h *handling) Random(p []byte) {
	if h.random == nil {
		key := binary.BigEndian.AppendUint64(make([]byte, 0, 64), uint64(h.input.Seq))
		if key = strconv.AppendBool(key, h.readOnly); h.started != nil {
			key = append(key, h.started.Start.Seed...)
		}
		h.random = rand.NewChaCha8(sha256.Sum256(key))
	}
	_, _ = h.random.Read(p) // It never fails.
}

func (h *handling) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	if h.mismatch != nil {
		if fn == abi.FuncAnswer {
			h.mismatch.Stack = stackText(body)
		}
		return nil, h.mismatch
	}
	switch fn {
	case abi.FuncLog:
		h.mode.Log(body)
		return nil, nil
	case abi.FuncReplaying:
		return strconv.AppendBool(nil, h.mode.replaying()), nil
	case abi.FuncBacklog:
		backlog, err := abi.ParseHead[abi.Backlog](fn, head)
		h.backlog = backlog
		return nil, err
	case abi.FuncRefuse:
		return nil, h.refuse(head)
	}
	switch {
	case h.started == nil:
		return nil, &abi.Error{Type: abi.ErrorWrongContext, Message: "the run has not started"}
	case fn == abi.FuncInfo:
		return json.Marshal(h.info())
	case h.readOnly:
		return h.callReadOnly(fn, head, body)
	default:
		return h.command(fn, head, body)
	}
}

func (h *handling) info() abi.RunInfo {
	return abi.RunInfo{
		Namespace:        h.started.Start.Namespace,
		WorkflowID:       h.started.Start.WorkflowID,
		RunID:            h.input.RunID,
		WorkflowType:     h.started.Name,
		HistoryEvents:    h.input.Seq,
		HistoryNearLimit: h.input.NearLimit,
	}
}

func (h *handling) refuse(head []byte) error {
	if h.input.Type != history.WorkflowStarted && !h.readOnly && !h.offered {
		return &abi.Error{Type: abi.ErrorWrongContext, Message: "this event cannot be refused"}
	}
	refusal, err := abi.ParseHead[abi.Error](abi.FuncRefuse, head)
	if err == nil {
		h.answer, h.closed = Answer{Refusal: &refusal}, true
	}
	return err
}

func (h *handling) command(fn abi.Func, head, body []byte) ([]byte, error) {
	command, err := parseCommand(fn, head, body)
	if err != nil {
		return nil, err
	}
	if h.closed {
		return nil, &abi.Error{Type: abi.ErrorClosed, Message: "the run has ended"}
	}
	command.Cause = h.input.Seq
	if command.Type.TakesStep() {
		h.steps++
		command.Step = h.steps
	}
	if command.Type == history.WorkflowFailed && h.cancelled && command.Error.Type == abi.ErrorCancelled {
		command.Type = history.WorkflowCancelled
	}
	switch err := h.mode.Command(command); {
	case errors.Is(err, errUnpatched):
		return []byte("false"), nil
	case err != nil && errors.As(err, &h.mismatch):
		return nil, &abi.Error{Type: abi.ErrorMismatch, Message: err.Error(), NonRetryable: true}
	case err != nil:
		return nil, err
	}
	h.closed = command.Type.Closes()
	return replyTo(command)
}
