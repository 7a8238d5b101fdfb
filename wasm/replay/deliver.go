package replay

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// mode is what differs between a live delivery and a replayed one. All else
// that a guest can see is computed here, once, for both.
type mode interface {
	Host
	replaying() bool
}

// delivery serves the host functions during one event.
type delivery struct {
	*position
	mode    mode
	random  *rand.ChaCha8
	refusal *abi.Error
}

func (g *Guest) deliver(ctx context.Context, input *history.Event, m mode) (refusal *abi.Error, err error) {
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
	if g.started == nil {
		return nil, fmt.Errorf("event %d comes before the start of its run", input.Seq)
	}
	d := &delivery{position: &g.position, mode: m}
	wakeAtNanos, err := g.instance.Deliver(ctx, event, d)
	g.wakeAt = 0
	if wakeAtNanos != 0 {
		// Round up, or the guest would be woken just before its time.
		g.wakeAt = (max(wakeAtNanos, 1)-1)/1000 + 1
	}
	return d.refusal, err
}

func guestEvent(input *history.Event) (abi.Event, error) {
	switch input.Type {
	case history.WorkflowStarted:
		return abi.Event{Kind: abi.KindStart, Name: input.Name, Body: input.Payload.Data}, nil
	case history.TimerFired:
		return abi.Event{Kind: abi.KindWake}, nil
	case history.SignalReceived:
		return abi.Event{Kind: abi.KindSignal, Step: input.Seq, Name: input.Name, Body: input.Payload.Data}, nil
	case history.ActivityCompleted:
		return abi.Event{Kind: abi.KindStepDone, Step: input.Step, Body: input.Payload.Data}, nil
	default:
		body, err := json.Marshal(input.Error)
		return abi.Event{Kind: abi.KindStepFailed, Step: input.Step, Body: body}, err
	}
}

func (d *delivery) Now() int64 { return min(d.input.Time, math.MaxInt64/1000) * 1000 }

// Random draws from a stream of the event's own, so that code which draws more
// at one event leaves the numbers of later events as they were.
func (d *delivery) Random(p []byte) {
	if d.random == nil {
		key := binary.BigEndian.AppendUint64(make([]byte, 0, 64), uint64(d.input.Seq))
		d.random = rand.NewChaCha8(sha256.Sum256(append(key, d.started.Start.Seed...)))
	}
	_, _ = d.random.Read(p) // It never fails.
}

func (d *delivery) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	switch fn {
	case abi.FuncLog:
		d.mode.Log(body)
		return nil, nil
	case abi.FuncReplaying:
		return strconv.AppendBool(nil, d.mode.replaying()), nil
	case abi.FuncInfo:
		return json.Marshal(d.info())
	case abi.FuncBacklog:
		backlog, err := abi.ParseHead[abi.Backlog](fn, head)
		d.unread = max(backlog.Signals, 0)
		return nil, err
	case abi.FuncRefuse:
		return nil, d.refuse(head)
	default:
		return d.command(fn, head, body)
	}
}

func (d *delivery) info() abi.RunInfo {
	return abi.RunInfo{
		Namespace:        d.started.Start.Namespace,
		WorkflowID:       d.started.Start.WorkflowID,
		RunID:            d.input.RunID,
		WorkflowType:     d.started.Name,
		HistoryEvents:    d.input.Seq,
		HistoryNearLimit: d.input.NearLimit,
	}
}

func (d *delivery) refuse(head []byte) error {
	if d.input.Type != history.WorkflowStarted {
		return &abi.Error{Type: abi.ErrorWrongContext, Message: "this event cannot be refused"}
	}
	refusal, err := abi.ParseHead[abi.Error](abi.FuncRefuse, head)
	if err == nil {
		d.refusal, d.closed = &refusal, true
	}
	return err
}

func (d *delivery) command(fn abi.Func, head, body []byte) ([]byte, error) {
	command, err := parseCommand(fn, head, body)
	if err != nil {
		return nil, err
	}
	if d.closed {
		return nil, &abi.Error{Type: abi.ErrorClosed, Message: "the run has ended"}
	}
	command.Cause = d.input.Seq
	if command.Type.TakesStep() {
		d.steps++
		command.Step = d.steps
	}
	if err := d.mode.Command(command); err != nil {
		return nil, err
	}
	d.closed = command.Type.Closes()
	if command.Type.TakesStep() {
		return strconv.AppendInt(nil, command.Step, 10), nil
	}
	return nil, nil
}
