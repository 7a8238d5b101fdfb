package schedule

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// keptScheduleEvents bounds a schedule's history.
	keptScheduleEvents = 1000
)

// Service stores schedules and fires them. It is safe for concurrent use.
type Service struct {
	engine *engine.Engine
	store  rows.Store
}

// NewService returns a service that fires nothing by itself until Run is called.
func NewService(e *engine.Engine) *Service { return &Service{e, e.Store} }

// errUnchanged ends an edit of a schedule that has nothing to store.
var errUnchanged = errors.New("the schedule is unchanged")

func scheduleKey(id string) store.RecordKey { return store.RecordKey{Kind: rows.KindSchedule, Key: id} }

func scheduleEventKey(id string, seq int64) store.RecordKey {
	return store.RecordKey{Kind: rows.KindScheduleEvent, Key: fmt.Sprintf("%s/%020d", rows.Digest(id), seq)}
}

// Find reads a schedule.
func (v *Service) Find(ctx context.Context, namespace, id string) (*Schedule, int64, error) {
	s, version, err := rows.Load[Schedule](ctx, v.store, namespace, scheduleKey(id))
	if err == nil && version == store.Absent {
		err = problem.New(problem.ScheduleNotFound, "there is no schedule %q", id)
	}
	return &s, version, err
}

// Each visits the schedules whose IDs sort after the given one.
func (v *Service) Each(ctx context.Context, namespace, afterID string, visit func(*Schedule) error) error {
	const page = 200
	return v.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindSchedule, After: scheduleKey(afterID), Limit: page}, func(record store.Record) error {
		s, err := rows.Decode[Schedule](record)
		if err != nil {
			return err
		}
		return visit(&s)
	})
}

// Create stores a new schedule. After a repeat of the request, s is as the store has it.
func (v *Service) Create(ctx context.Context, namespace string, s *Schedule) error {
	created, err := v.save(ctx, namespace, s, store.Absent)
	if err != nil || created {
		return err
	}
	stored, _, err := v.Find(ctx, namespace, s.ID)
	if (err == nil && (s.Request == "" || s.Request != stored.Request)) || problem.IsRefusal(err) {
		return problem.New(problem.ScheduleExists, "there is a schedule %q already", s.ID)
	}
	if err == nil {
		*s = *stored
	}
	return err
}

// Edit changes a schedule, and starts again if another host has changed it meanwhile.
func (v *Service) Edit(ctx context.Context, namespace, id string, edit func(*Schedule) error) (*Schedule, error) {
	for {
		s, version, err := v.Find(ctx, namespace, id)
		if err == nil {
			err = edit(s)
		}
		if err != nil {
			return s, err
		}
		if saved, err := v.save(ctx, namespace, s, version); saved || err != nil {
			return s, err
		}
	}
}

// save writes the record as due when it next has work, together with its new events.
func (v *Service) save(ctx context.Context, namespace string, s *Schedule, version int64) (bool, error) {
	writes := []store.RecordWrite{rows.PutJSON(scheduleKey(s.ID), version, s)}
	due := &writes[0].DueAt
	if *due = s.NextFireAt(); s.Starting != nil || len(s.Waiting()) > 0 {
		if soon := v.engine.Now() + notify.Recheck.Microseconds(); *due == 0 || soon < *due {
			*due = soon
		}
	}
	for _, event := range s.Unsaved {
		if event.Seq > s.Events-keptScheduleEvents {
			writes = append(writes, rows.PutJSON(scheduleEventKey(s.ID, event.Seq), store.Any, event))
		}
		if event.Seq > keptScheduleEvents {
			writes = append(writes, rows.Delete(scheduleEventKey(s.ID, event.Seq-keptScheduleEvents)))
		}
	}
	return v.store.Write(ctx, namespace, writes...)
}

// Delete removes a schedule with its history. Its runs go on.
func (v *Service) Delete(ctx context.Context, namespace, id string) error {
	for {
		_, version, err := v.Find(ctx, namespace, id)
		if rows.UnlessDamaged(err) != nil {
			return err
		}
		writes := []store.RecordWrite{rows.Delete(scheduleKey(id))}
		writes[0].Expect = version
		events := store.RecordQuery{Namespace: namespace, Kind: rows.KindScheduleEvent, KeyPrefix: rows.Digest(id) + "/", OmitData: true}
		err = v.store.EachRecord(ctx, events, func(event store.Record) error {
			writes = append(writes, rows.Delete(event.RecordKey))
			return nil
		})
		if err != nil {
			return err
		}
		if deleted, err := v.store.Write(ctx, namespace, writes...); deleted || err != nil {
			return err
		}
	}
}

// History reads up to limit events of a schedule, after the given number.
func (v *Service) History(ctx context.Context, namespace, id string, afterSeq int64, limit int) (events []Event, err error) {
	records, err := v.store.Records(ctx, store.RecordQuery{
		Namespace: namespace, Kind: rows.KindScheduleEvent, KeyPrefix: rows.Digest(id) + "/", After: scheduleEventKey(id, afterSeq), Limit: limit,
	})
	events = make([]Event, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		events[i], err = rows.Decode[Event](records[i])
	}
	return events, err
}
