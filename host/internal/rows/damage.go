package rows

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Damage is the error for a row that is not as it was written, or is missing.
type Damage struct {
	// Row names it, as in "event 7 of run 0199…".
	Row     string
	Missing bool
	// RunID is set if the row belongs to one run.
	RunID string
	// Shared is set if the row belongs to no one workflow, as a module does.
	Shared bool
}

func (d *Damage) Error() string {
	if d.Missing {
		return d.Row + " is missing from the store"
	}
	return d.Row + " is damaged: it does not match its checksum"
}

// DamageIn returns the Damage that err wraps, or nil.
func DamageIn(err error) *Damage {
	damage, _ := errors.AsType[*Damage](err)
	return damage
}

// damageMark goes before the data of a damaged row, so that one such row does not fail a whole page.
// It is random, so no stored value has it, and no decoder accepts it.
var damageMark = []byte("\x00" + rand.Text())

// MarkDamaged returns what is read in place of a damaged row's stored bytes.
func MarkDamaged(stored []byte) []byte { return slices.Concat(damageMark, stored) }

// CutDamageMark undoes MarkDamaged, and reports whether data was marked.
func CutDamageMark(data []byte) (stored []byte, damaged bool) {
	return bytes.CutPrefix(data, damageMark)
}

func isDamaged(data []byte) bool { return bytes.HasPrefix(data, damageMark) }

// CheckWorkflow returns a *Damage if the row is damaged. So do the other Check functions.
func CheckWorkflow(row store.Workflow) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: WorkflowRow(row.ID)}
}

// WorkflowRow is the Row of a workflow's Damage.
func WorkflowRow(id string) string { return fmt.Sprintf("the row of workflow %q", id) }

// CheckRun is CheckWorkflow for a run.
func CheckRun(row store.Run) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: fmt.Sprintf("the row of run %q", row.ID), RunID: row.ID}
}

// CheckEvent is CheckWorkflow for an event.
func CheckEvent(row store.Event) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: fmt.Sprintf("event %d of run %s", row.Seq, row.RunID), RunID: row.RunID}
}

// CheckTask is CheckWorkflow for a task.
func CheckTask(row store.Task) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: fmt.Sprintf("task %q of run %q", row.ID, row.RunID), RunID: row.RunID}
}

// CheckMessage is CheckWorkflow for a message.
func CheckMessage(row store.Message) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: fmt.Sprintf("message %d of workflow %q", row.Seq, row.WorkflowID)}
}

// CheckWorker is CheckWorkflow for a worker's registration.
func CheckWorker(row store.Worker) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: fmt.Sprintf("the registration of worker %q", row.ID), Shared: true}
}

// CheckRecord is CheckWorkflow for a record.
func CheckRecord(row store.Record) error {
	if !isDamaged(row.Data) {
		return nil
	}
	return &Damage{Row: fmt.Sprintf("the %q record %q", row.Kind, row.Key), Shared: !slices.Contains(workflowKinds, row.Kind)}
}

// SpareRunID is the ID under which a run's events are kept while the run has a record of KindMove.
func SpareRunID(runID string) string { return runID + "~" }

// A reader waits up to moveWait for a run that is being rewritten.
const moveWait, movePause = 5 * time.Second, 20 * time.Millisecond

// unlessMoving calls read, and makes sure that a row of a run which it finds missing is really so.
// That is not known while the run's events are being rewritten, so it waits for the end of that.
func (s Store) unlessMoving(ctx context.Context, namespace string, read func() error) error {
	err := read()
	damage := DamageIn(err)
	if damage == nil || !damage.Missing {
		return err
	}
	for range moveWait / movePause {
		move, err := First(s.Records(ctx, store.RecordQuery{Namespace: namespace, Kind: KindMove, Key: damage.RunID, OmitData: true}))
		if err != nil {
			return err
		}
		if move.Version == store.Absent {
			// A move may have ended since the first read.
			return read()
		}
		if !notify.Sleep(ctx, movePause) {
			break
		}
	}
	return fmt.Errorf("%w: the events of run %s are being rewritten", store.ErrUnavailable, damage.RunID)
}
