package rpc

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// ServeStore serves the store that open returns to the host that started this
// process, and exits when the host is done or gone. It never returns.
//
// open is called once, with the host's URL and a context that ends when open
// returns. What the plugin logs through slog's default logger, or prints,
// reaches the host's log. Standard input belongs to ServeStore.
func ServeStore(open func(ctx context.Context, url string) (store.Store, error)) {
	b := &backendServer[store.Store]{kind: storeKind, open: open}
	b.serve(func(server *grpc.Server) { pb.RegisterStoreServer(server, &storeServer{backend: b}) })
}

type storeServer struct {
	pb.UnimplementedStoreServer
	backend *backendServer[store.Store]
}

func (s *storeServer) Commit(stream pb.Store_CommitServer) error {
	ctx := stream.Context()
	for {
		req, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var reply pb.CommitReply
		err = s.backend.use(ctx, func(st store.Store) error {
			results, err := st.Commit(ctx, convert[[]store.Change](req.GetChanges()))
			reply.Results = convert[[]*pb.Result](results)
			return err
		})
		if err != nil {
			st := status.Convert(err)
			reply.Failure = &pb.Failure{Text: []byte(st.Message()), Unavailable: st.Code() == codes.Unavailable}
		}
		if err := stream.Send(&reply); err != nil {
			return err
		}
	}
}

// answer runs one of the store's reads.
func answer[Query, Answer, Request any](
	ctx context.Context, s *storeServer, read func(store.Store, context.Context, Query) (Answer, error), request Request,
) (a Answer, err error) {
	err = s.backend.use(ctx, func(st store.Store) (err error) {
		a, err = read(st, ctx, convert[Query](request))
		return err
	})
	return a, err
}

func (s *storeServer) Workflows(ctx context.Context, q *pb.WorkflowQuery) (*pb.WorkflowPage, error) {
	rows, err := answer(ctx, s, store.Store.Workflows, q)
	return &pb.WorkflowPage{Rows: convert[[]*pb.Workflow](rows)}, err
}

func (s *storeServer) Runs(ctx context.Context, q *pb.RunQuery) (*pb.RunPage, error) {
	rows, err := answer(ctx, s, store.Store.Runs, q)
	return &pb.RunPage{Rows: convert[[]*pb.Run](rows)}, err
}

func (s *storeServer) Events(ctx context.Context, q *pb.EventQuery) (*pb.EventPage, error) {
	rows, err := answer(ctx, s, store.Store.Events, q)
	return &pb.EventPage{Rows: convert[[]*pb.Event](rows)}, err
}

func (s *storeServer) Tasks(ctx context.Context, q *pb.TaskQuery) (*pb.TaskPage, error) {
	rows, err := answer(ctx, s, store.Store.Tasks, q)
	return &pb.TaskPage{Rows: convert[[]*pb.Task](rows)}, err
}

func (s *storeServer) Messages(ctx context.Context, q *pb.MessageQuery) (*pb.MessagePage, error) {
	rows, err := answer(ctx, s, store.Store.Messages, q)
	return &pb.MessagePage{Rows: convert[[]*pb.Message](rows)}, err
}

func (s *storeServer) Workers(ctx context.Context, q *pb.WorkerQuery) (*pb.WorkerPage, error) {
	rows, err := answer(ctx, s, store.Store.Workers, q)
	return &pb.WorkerPage{Rows: convert[[]*pb.Worker](rows)}, err
}

func (s *storeServer) Records(ctx context.Context, q *pb.RecordQuery) (*pb.RecordPage, error) {
	rows, err := answer(ctx, s, store.Store.Records, q)
	return &pb.RecordPage{Rows: convert[[]*pb.Record](rows)}, err
}

func (s *storeServer) CountTasks(ctx context.Context, q *pb.TaskQuery) (*pb.Count, error) {
	n, err := answer(ctx, s, store.Store.CountTasks, q)
	return &pb.Count{Count: n}, err
}

func (s *storeServer) CountMessages(ctx context.Context, q *pb.MessageQuery) (*pb.Count, error) {
	n, err := answer(ctx, s, store.Store.CountMessages, q)
	return &pb.Count{Count: n}, err
}
