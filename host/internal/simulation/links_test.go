package simulation

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/store"
)

var (
	errStore  = fmt.Errorf("%w: a simulated fault", store.ErrUnavailable)
	errBroker = fmt.Errorf("%w: a simulated fault", broker.ErrUnavailable)
)

// storeLink is the store as a host sees it.
type storeLink struct{ *node }

func (l storeLink) reach() bool { return l.travel() && !time.Now().Before(l.world.storeUpAt) }

func (l storeLink) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	w := l.world
	if w.strikes(crashBeforeCommit) {
		l.crash()
	}
	if w.strikes(pauseInCommit) {
		l.pause()
	}
	switch {
	case !l.reach() || w.strikes(commitLost):
		return nil, errStore
	case w.strikes(commitLate):
		w.running.Go(func() {
			if w.sleep(randomly(0, oneOf(50*time.Millisecond, longestDelay))) {
				l.apply(changes)
			}
		})
		return nil, errStore
	case w.strikes(commitReplyLost):
		// Each change of a call stands by itself.
		l.apply(changes[:between(1, len(changes))])
		return nil, errStore
	}
	results := l.apply(changes)
	if w.strikes(crashAfterCommit) {
		l.crash()
	}
	if w.strikes(pauseInCommit) {
		l.pause()
	}
	if !l.travel() {
		return nil, errStore
	}
	return results, ctx.Err()
}

func (l storeLink) apply(changes []store.Change) (results []store.Result) {
	w := l.world
	for i := range changes {
		result, _ := w.store.Commit(w.ctx, []store.Change{l.withBug(changes[i])}) // It never fails.
		results = append(results, result[0])
		w.note(fmt.Sprint(l.name, " commits: ", result[0].Outcome), shownChange{&changes[i]})
		w.checkCommit(&changes[i], result[0])
	}
	return results
}

func read[Query, Rows any](ctx context.Context, l storeLink, what string, call func(context.Context, Query) (Rows, error), q Query) (none Rows, _ error) {
	if !l.reach() || l.world.strikes(readFails) {
		return none, errStore
	}
	found, _ := call(ctx, q) // It never fails.
	if l.world.note(l.name+" reads "+what, &q); !l.travel() {
		return none, errStore
	}
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	return found, nil
}

func (l storeLink) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	return read(ctx, l, "workflows", l.world.store.Workflows, q)
}

func (l storeLink) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	return read(ctx, l, "runs", l.world.store.Runs, q)
}

func (l storeLink) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	return read(ctx, l, "events", l.world.store.Events, q)
}

func (l storeLink) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	tasks, err := read(ctx, l, "tasks", l.world.store.Tasks, q)
	return tasksWithBug(q, tasks), err
}

func (l storeLink) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	return read(ctx, l, "messages", l.world.store.Messages, q)
}

func (l storeLink) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	return read(ctx, l, "workers", l.world.store.Workers, q)
}

func (l storeLink) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	return read(ctx, l, "records", l.world.store.Records, q)
}

func (l storeLink) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	return read(ctx, l, "a count of tasks", l.world.store.CountTasks, q)
}

func (l storeLink) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	return read(ctx, l, "a count of messages", l.world.store.CountMessages, q)
}

func (storeLink) Ping(context.Context) error { return nil }
func (storeLink) Close() error               { return nil }

// brokerLink is the broker as a host sees it.
type brokerLink struct{ *node }

func (l brokerLink) reach() bool { return l.travel() && !l.world.strikes(brokerFails) }

func (l brokerLink) Announce(ctx context.Context, notice broker.Notice) error {
	if !l.reach() {
		return errBroker
	}
	return l.world.broker.Announce(ctx, notice)
}

func (l brokerLink) Listen(ctx context.Context, deliver func(broker.Notice)) error {
	w := l.world
	ctx, fail := context.WithCancel(ctx)
	defer fail()
	return w.broker.Listen(ctx, func(notice broker.Notice) {
		if !l.reach() {
			fail()
			return
		}
		if w.strikes(noticeLost) {
			return
		}
		w.note(l.name+" hears", notice.Topics)
		if deliver(notice); w.strikes(noticeRepeated) {
			w.running.Go(func() {
				if w.sleep(randomly(0, 2*time.Second)) {
					_ = w.broker.Announce(w.ctx, broker.Notice{From: notice.From, Topics: notice.Topics[:(len(notice.Topics)+1)/2]})
				}
			})
		}
	})
}

func (l brokerLink) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	if !l.reach() {
		return broker.Record{}, false, errBroker
	}
	r.Key += fmt.Sprint("/", l.world.brokerEpoch)
	current, stored, err := l.world.broker.Remember(ctx, r, expect, now)
	if !l.reach() {
		return broker.Record{}, false, errBroker
	}
	return current, stored, err
}

func (l brokerLink) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	if !l.reach() {
		return broker.Record{}, errBroker
	}
	return l.world.broker.Recall(ctx, fmt.Sprint(key, "/", l.world.brokerEpoch), now)
}

func (l brokerLink) CountRecords(ctx context.Context) (int64, error) {
	return l.world.broker.CountRecords(ctx)
}

func (brokerLink) Ping(context.Context) error { return nil }
func (brokerLink) Close() error               { return nil }
