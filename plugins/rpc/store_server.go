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
	s := &backendServer[store.Store]{kind: storeKind, open: open}
	s.serve(storeServer{s}.service())
}

type storeServer struct{ backend *backendServer[store.Store] }

func (s storeServer) service() *grpc.ServiceDesc {
	return &grpc.ServiceDesc{
		ServiceName: storeService,
		Streams:     []grpc.StreamDesc{commitStream.servedBy(s.commit)},
		Methods: []grpc.MethodDesc{
			answer(s.backend, workflowsMethod, store.Store.Workflows),
			answer(s.backend, runsMethod, store.Store.Runs),
			answer(s.backend, eventsMethod, store.Store.Events),
			answer(s.backend, tasksMethod, store.Store.Tasks),
			answer(s.backend, messagesMethod, store.Store.Messages),
			answer(s.backend, workersMethod, store.Store.Workers),
			answer(s.backend, recordsMethod, store.Store.Records),
			answer(s.backend, countTasksMethod, store.Store.CountTasks),
			answer(s.backend, countMessagesMethod, store.Store.CountMessages),
		},
	}
}

func (s storeServer) commit(stream grpc.BidiStreamingServer[pb.CommitRequest, pb.CommitReply]) error {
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
