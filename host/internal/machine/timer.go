package machine

import (
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/wasm/history"
)

// WakeIfDue records the run's wake-up if its time has come. Call it before
// each input for the run's code, so that a late timer keeps its place.
func (t *Turn) WakeIfDue() {
	now := t.now
	if planted.On(planted.EarlyTimer) {
		now += 100_000
	}
	if t.WakeAt == 0 || t.WakeAt > now {
		return
	}
	dueAt := t.WakeAt
	t.setWakeAt(0)
	t.record(history.Event{Type: history.TimerFired, DueAt: dueAt})
}

func (t *Turn) setWakeAt(wakeAt int64) {
	if wakeAt != t.WakeAt {
		t.WakeAt = wakeAt
		t.writeWakeTask()
	}
}

func (t *Turn) writeWakeTask() {
	if t.WakeAt == 0 {
		t.RemoveTask(TaskKey{RunID: t.RunID, Kind: Wake})
	} else {
		t.putTask(Wake, 0, t.WakeAt)
	}
}
