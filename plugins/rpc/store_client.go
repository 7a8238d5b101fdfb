package rpc

import (
	"context"

	"google.golang.org/grpc"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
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

// ask makes one of the store's unary calls.
func ask[Request, Reply, Query any](
	ctx context.Context, c *storeClient, call func(pb.StoreClient, context.Context, Request, ...grpc.CallOption) (Reply, error), q Query,
) (reply Reply, err error) {
	err = c.call(ctx, func(conn *grpc.ClientConn) (err error) {
		reply, err = call(pb.NewStoreClient(conn), ctx, convert[Request](q))
		return err
	})
	return reply, err
}

func (c *storeClient) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	page, err := ask(ctx, c, pb.StoreClient.Workflows, q)
	return convert[[]store.Workflow](page.GetRows()), err
}

func (c *storeClient) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	page, err := ask(ctx, c, pb.StoreClient.Runs, q)
	return convert[[]store.Run](page.GetRows()), err
}

func (c *storeClient) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	page, err := ask(ctx, c, pb.StoreClient.Events, q)
	return convert[[]store.Event](page.GetRows()), err
}

func (c *storeClient) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	page, err := ask(ctx, c, pb.StoreClient.Tasks, q)
	return convert[[]store.Task](page.GetRows()), err
}

func (c *storeClient) Messages(ctx context.Context, q store.MessageQuery) ([]store.Message, error) {
	page, err := ask(ctx, c, pb.StoreClient.Messages, q)
	return convert[[]store.Message](page.GetRows()), err
}

func (c *storeClient) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	page, err := ask(ctx, c, pb.StoreClient.Workers, q)
	return convert[[]store.Worker](page.GetRows()), err
}

func (c *storeClient) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	page, err := ask(ctx, c, pb.StoreClient.Records, q)
	return convert[[]store.Record](page.GetRows()), err
}

func (c *storeClient) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	n, err := ask(ctx, c, pb.StoreClient.CountTasks, q)
	return n.GetCount(), err
}

func (c *storeClient) CountMessages(ctx context.Context, q store.MessageQuery) (int64, error) {
	n, err := ask(ctx, c, pb.StoreClient.CountMessages, q)
	return n.GetCount(), err
}
