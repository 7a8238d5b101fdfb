package workers

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

// WorkerPage is a part of a history, in the order in which workers are shown it.
//
// An SDK replays inputs where they stand in the history. One that was recorded
// while a task was with a worker stands before that task's commands, and yet
// the code had not seen it. So it is shown after them, and every replay then
// goes as the first pass did.
type WorkerPage struct {
	Events []history.Event
	// Skipped counts the events before the page, and Total those of the whole history.
	Skipped, Total int64
	// Next is nil on the last page.
	Next *Place
}

// Place is a point in that order.
type Place struct {
	// Shown counts the events before it.
	Shown int64
	// Settled is a count, at most Shown, up to which both orders hold the same events.
	Settled int64
}

var errPageFull = errors.New("the page is full")

// readForWorker reads a page of the first total events. A size of zero leaves only the bound on bytes.
func (s *Service) readForWorker(ctx context.Context, namespace string, run *machine.Summary, total int64, from Place, size int, maxBytes int64) (WorkerPage, error) {
	page := WorkerPage{Skipped: from.Shown, Total: total}
	at, highest, bytes := Place{Shown: from.Settled, Settled: from.Settled}, from.Settled, int64(0)
	show := func(events ...history.Event) error {
		for _, event := range events {
			if bytes >= maxBytes || (size > 0 && len(page.Events) == size) {
				page.Next = &at
				return errPageFull
			}
			if at.Shown >= from.Shown {
				page.Events, bytes = append(page.Events, event), bytes+event.Size()
			}
			at.Shown, highest = at.Shown+1, max(highest, event.Seq)
			if highest == at.Shown {
				at.Settled = highest
			}
		}
		return nil
	}
	// undecided are the inputs whose place depends on the next command.
	var undecided []history.Event
	err := s.store.History(namespace, run).EachPage(ctx, from.Settled, total, func(events []history.Event) error {
		for _, event := range events {
			if !event.IsCommand() {
				undecided = append(undecided, event)
				continue
			}
			seen := 0
			for seen < len(undecided) && undecided[seen].Seq <= event.Cause {
				seen++
			}
			if err := errors.Join(show(undecided[:seen]...), show(event)); err != nil {
				return err
			}
			undecided = undecided[seen:]
		}
		return nil
	})
	if err == nil {
		err = show(undecided...)
	}
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return page, err
}
