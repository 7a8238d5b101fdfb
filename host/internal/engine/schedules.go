package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/schedule"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	kindSchedule      = "schedule"
	kindScheduleEvent = "schedule_event"
	// keptScheduleEvents bounds a schedule's history.
	keptScheduleEvents = 1000
)

// errUnchanged ends an edit of a schedule that has nothing to store.
var errUnchanged = errors.New("the schedule is unchanged")

func scheduleKey(id string) store.RecordKey { return store.RecordKey{Kind: kindSchedule, Key: id} }

func scheduleEventKey(id string, seq int64) store.RecordKey {
	return store.RecordKey{Kind: kindScheduleEvent, Key: fmt.Sprintf("%s/%020d", storage.Digest(id), seq)}
}

// Schedule reads one.
func (e *Engine) Schedule(ctx context.Context, namespace, id string) (*schedule.Schedule, int64, error) {
	s, version, err := storage.Load[schedule.Schedule](ctx, e.Storage, namespace, scheduleKey(id))
	if err == nil && version == store.Absent {
		err = problem.New(problem.ScheduleNotFound, "there is no schedule %q", id)
	}
	return &s, version, err
}

// EachSchedule visits those whose IDs sort after one.
func (e *Engine) EachSchedule(ctx context.Context, namespace, afterID string, visit func(*schedule.Schedule) error) error {
	const page = 200
	return e.Storage.EachRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: kindSchedule, After: scheduleKey(afterID), Limit: page}, func(record store.Record) error {
		s, err := storage.Decode[schedule.Schedule](record)
		if err != nil {
			return err
		}
		return visit(&s)
	})
}

// CreateSchedule stores a new one. After a repeat of the request, s is as the store has it.
func (e *Engine) CreateSchedule(ctx context.Context, namespace string, s *schedule.Schedule) error {
	created, err := e.saveSchedule(ctx, namespace, s, store.Absent)
	if err != nil || created {
		return err
	}
	stored, _, err := e.Schedule(ctx, namespace, s.ID)
	if (err == nil && (s.Request == "" || s.Request != stored.Request)) || problem.IsRefusal(err) {
		return problem.New(problem.ScheduleExists, "there is a schedule %q already", s.ID)
	}
	if err == nil {
		*s = *stored
	}
	return err
}

// EditSchedule changes one, starting again if another host has meanwhile.
func (e *Engine) EditSchedule(ctx context.Context, namespace, id string, edit func(*schedule.Schedule) error) (*schedule.Schedule, error) {
	for {
		s, version, err := e.Schedule(ctx, namespace, id)
		if err == nil {
			err = edit(s)
		}
		if err != nil {
			return s, err
		}
		if saved, err := e.saveSchedule(ctx, namespace, s, version); saved || err != nil {
			return s, err
		}
	}
}

// saveSchedule writes the record as due when it next has work, together with its new events.
func (e *Engine) saveSchedule(ctx context.Context, namespace string, s *schedule.Schedule, version int64) (bool, error) {
	writes := []store.RecordWrite{storage.PutJSON(scheduleKey(s.ID), version, s)}
	due := &writes[0].DueAt
	if *due = s.NextFireAt(); s.Starting != nil || len(s.Waiting()) > 0 {
		if soon := e.now() + sweepEvery.Microseconds(); *due == 0 || soon < *due {
			*due = soon
		}
	}
	for _, event := range s.Unsaved {
		if event.Seq > s.Events-keptScheduleEvents {
			writes = append(writes, storage.PutJSON(scheduleEventKey(s.ID, event.Seq), store.Any, event))
		}
		if event.Seq > keptScheduleEvents {
			writes = append(writes, storage.Delete(scheduleEventKey(s.ID, event.Seq-keptScheduleEvents)))
		}
	}
	return e.Storage.Write(ctx, namespace, writes...)
}

// DeleteSchedule removes one with its history. Its runs go on.
func (e *Engine) DeleteSchedule(ctx context.Context, namespace, id string) error {
	for {
		s, version, err := e.Schedule(ctx, namespace, id)
		if err != nil {
			return err
		}
		writes := []store.RecordWrite{storage.Delete(scheduleKey(id))}
		writes[0].Expect = version
		for seq := max(s.Events-keptScheduleEvents, 0) + 1; seq <= s.Events; seq++ {
			writes = append(writes, storage.Delete(scheduleEventKey(id, seq)))
		}
		if deleted, err := e.Storage.Write(ctx, namespace, writes...); deleted || err != nil {
			return err
		}
	}
}

// ScheduleHistory reads up to limit events after one.
func (e *Engine) ScheduleHistory(ctx context.Context, namespace, id string, afterSeq int64, limit int) (events []schedule.Event, err error) {
	records, err := e.Storage.Records(ctx, store.RecordQuery{
		Namespace: namespace, Kind: kindScheduleEvent, KeyPrefix: storage.Digest(id) + "/", After: scheduleEventKey(id, afterSeq), Limit: limit,
	})
	events = make([]schedule.Event, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		events[i], err = storage.Decode[schedule.Event](records[i])
	}
	return events, err
}
