package rpc

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
)

// LaunchStore starts a store plugin and has it open p.URL. An error from the
// plugin's open function is returned with its text. ctx bounds only the start:
// the process runs, and is restarted if it fails, until the store is closed.
func LaunchStore(ctx context.Context, p Plugin) (store.Store, error) {
	s, err := supervise(ctx, storeKind, p)
	if err != nil {
		return nil, err
	}
	return &storeClient{supervisor: s, committer: startCommitter(s)}, nil
}

type storeClient struct {
	*supervisor
	committer *committer
}

func (c *storeClient) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	return c.committer.commit(ctx, changes)
}

func (c *storeClient) Close() error {
	c.committer.close()
	defer c.committer.wait()
	return c.supervisor.Close()
}

func (c *storeClient) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	return ask[[]store.Workflow](ctx, c.supervisor, workflowsMethod, q)
}

func (c *storeClient) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	return ask[[]store.Run](ctx, c.supervisor, runsMethod, q)
}

func (c *storeClient) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	return ask[[]store.Event](ctx, c.supervisor, eventsMethod, q)
}

func (c *storeClient) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	return ask[[]store.Task](ctx, c.supervisor, tasksMethod, q)
}

func (c *storeClient) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	return ask[[]store.Message](ctx, c.supervisor, messagesMethod, q)
}

func (c *storeClient) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	return ask[[]store.Worker](ctx, c.supervisor, workersMethod, q)
}

func (c *storeClient) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	return ask[[]store.Record](ctx, c.supervisor, recordsMethod, q)
}

func (c *storeClient) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	return ask[int64](ctx, c.supervisor, countTasksMethod, q)
}

func (c *storeClient) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	return ask[int64](ctx, c.supervisor, countMessagesMethod, q)
}
