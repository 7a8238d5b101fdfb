package workers

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Decided is how a run stands after a worker's report on a workflow task.
type Decided struct {
	RunID    string
	Status   machine.Status
	Decision machine.Decision
	// Created names the tasks for workers that the report has led to.
	Created []string
}

// Decide records the commands with which a worker has answered a workflow task. There may be none.
func (s *Service) Decide(ctx context.Context, r Report, commands []machine.Command, streams StreamReport) (Decided, error) {
	continues := len(commands) > 0 && commands[len(commands)-1].Type == history.WorkflowContinuedAsNew
	// The signals that a next run is handed are read from the store.
	return s.endDecision(ctx, r, continues, func(t *engine.Turn, lease *rows.WorkerLease) error {
		answer := machine.Answer{Seen: lease.Seen, Commands: slices.Clone(commands)}
		if err := t.Machine.CheckAnswer(&answer); err != nil {
			return err
		}
		var last *history.Event
		if continues {
			last = &answer.Commands[len(commands)-1].Event
			last.TargetRun = t.NewRunID()
			if err := s.addUnseenSignals(t, &answer); err != nil {
				return err
			}
		}
		if err := takeStreamReport(t, &answer, streams); err != nil {
			return err
		}
		t.Machine.Decide(&answer)
		if continues {
			return t.ContinueAsNew(last)
		}
		return nil
	})
}

func (s *Service) addUnseenSignals(t *engine.Turn, answer *machine.Answer) error {
	m := t.Machine
	return s.store.History(m.Namespace, &m.Run.Summary).Each(t.Context(), answer.Seen, m.LastSeq, func(e *history.Event) error {
		if e.Type == history.SignalReceived && e.Name != machine.StreamSignal {
			answer.Unseen = append(answer.Unseen, *e)
		}
		return nil
	})
}

// FailDecision offers a workflow task again, or if that cannot help, blocks its run.
func (s *Service) FailDecision(ctx context.Context, r Report, failure *abi.Error, hopeless bool) (Decided, error) {
	return s.endDecision(ctx, r, false, func(t *engine.Turn, lease *rows.WorkerLease) error {
		if hopeless {
			t.Machine.BlockDecision(failure)
		} else {
			t.Machine.RetryDecision(failure, lease.Attempt)
		}
		return nil
	})
}

func (s *Service) endDecision(ctx context.Context, r Report, ownTurn bool, end func(*engine.Turn, *rows.WorkerLease) error) (Decided, error) {
	task, err := s.leasedTask(ctx, r)
	if err != nil {
		return Decided{}, err
	}
	needs := engine.Needs{OwnTurn: ownTurn, Uninterrupted: true}
	decided, err := engine.Submit(ctx, s.engine, task.Address(), needs, func(t *engine.Turn) (Decided, error) {
		m := t.Machine
		// A task that has failed keeps its key, so a repeat of that report is told apart by its attempt.
		if !m.AwaitsDecision(task.TaskKey) || m.Decision.Tried >= task.WorkerLease.Attempt {
			return Decided{}, nil
		}
		run, earlier := m.Run, m.WorkerTasks()
		if err := end(t, task.WorkerLease); err != nil {
			return Decided{}, err
		}
		err := t.Drive()
		decided := Decided{RunID: run.RunID, Status: run.Status, Decision: m.Decision, Created: []string{}}
		for key, created := range m.WorkerTasks() {
			if earlier[key] == nil {
				decided.Created = append(decided.Created, created.WireID())
			}
		}
		slices.Sort(decided.Created)
		return decided, err
	})
	if err == nil && decided.RunID == "" {
		err = s.explainGone(ctx, r)
	}
	return decided, err
}

// TaskHistory reads a further page of the history that a workflow task shows.
func (s *Service) TaskHistory(ctx context.Context, r Report, from Place, size int) (WorkerPage, error) {
	t, err := s.leasedTask(ctx, r)
	if err != nil {
		return WorkerPage{}, err
	}
	if from.Shown > t.WorkerLease.Seen {
		return WorkerPage{}, problem.Field("next_history_page_token", "is not one of this task")
	}
	run, err := s.store.Run(ctx, t.Address(), t.RunID)
	if err != nil {
		return WorkerPage{}, err
	}
	return s.readForWorker(ctx, r.Namespace, &run, t.WorkerLease.Seen, from, size, engine.MaxTurnBytes)
}
