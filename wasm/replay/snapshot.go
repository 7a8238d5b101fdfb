package replay

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// savedPosition is the position of a guest that has settled and is running.
type savedPosition struct {
	Started   *history.Event
	Input     history.Event
	InputRun  string
	InputSeq  int64
	Steps     int64
	WakeAt    int64
	Backlog   abi.Backlog
	Cancelled bool
}

// AppendSnapshot appends the guest's state to out.
func (g *Guest) AppendSnapshot(out []byte) ([]byte, error) {
	if len(g.waiting) > 0 || g.blocked || g.closed || g.started == nil {
		return nil, errors.New("only a running guest that has settled has a snapshot")
	}
	saved, err := json.Marshal(savedPosition{g.started, g.input, g.input.RunID, g.input.Seq, g.steps, g.wakeAt, g.backlog, g.cancelled})
	if err != nil {
		return nil, err
	}
	return g.instance.AppendSnapshot(append(binary.AppendUvarint(out, uint64(len(saved))), saved...))
}

// Restore puts a guest that has seen no event in the state of a snapshot.
func (g *Guest) Restore(ctx context.Context, snapshot []byte) error {
	length, width := binary.Uvarint(snapshot)
	var saved savedPosition
	if width <= 0 || length > uint64(len(snapshot)-width) || json.Unmarshal(snapshot[width:][:length], &saved) != nil || saved.Started == nil || saved.Started.Start == nil {
		return errors.New("the snapshot's position is damaged")
	}
	saved.Input.RunID, saved.Input.Seq = saved.InputRun, saved.InputSeq
	g.position = position{
		started: saved.Started, input: saved.Input, steps: saved.Steps, wakeAt: saved.WakeAt, backlog: saved.Backlog, cancelled: saved.Cancelled,
	}
	return g.instance.Restore(ctx, snapshot[width:][length:])
}
