package rpc

import (
	"context"
	"path"

	"google.golang.org/grpc"

	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// The services of plugin.proto.
const (
	backendService = "reprise.plugin.v1.Backend"
	storeService   = "reprise.plugin.v1.Store"
	brokerService  = "reprise.plugin.v1.Broker"
)

// Their methods. The host and the plugin both use these, so the compiler holds them to the same messages.
const (
	openMethod  method[pb.OpenRequest, pb.Empty] = "/" + backendService + "/Open"
	pingMethod  method[pb.Empty, pb.Empty]       = "/" + backendService + "/Ping"
	closeMethod method[pb.Empty, pb.Empty]       = "/" + backendService + "/Close"

	commitStream        stream[pb.CommitRequest, pb.CommitReply]  = "/" + storeService + "/Commit"
	workflowsMethod     method[pb.WorkflowQuery, pb.WorkflowPage] = "/" + storeService + "/Workflows"
	runsMethod          method[pb.RunQuery, pb.RunPage]           = "/" + storeService + "/Runs"
	eventsMethod        method[pb.EventQuery, pb.EventPage]       = "/" + storeService + "/Events"
	tasksMethod         method[pb.TaskQuery, pb.TaskPage]         = "/" + storeService + "/Tasks"
	messagesMethod      method[pb.MessageQuery, pb.MessagePage]   = "/" + storeService + "/Messages"
	workersMethod       method[pb.WorkerQuery, pb.WorkerPage]     = "/" + storeService + "/Workers"
	recordsMethod       method[pb.RecordQuery, pb.RecordPage]     = "/" + storeService + "/Records"
	countTasksMethod    method[pb.TaskQuery, pb.Count]            = "/" + storeService + "/CountTasks"
	countMessagesMethod method[pb.MessageQuery, pb.Count]         = "/" + storeService + "/CountMessages"

	announceMethod     method[pb.Notice, pb.Empty]                  = "/" + brokerService + "/Announce"
	listenStream       stream[pb.Empty, pb.Notice]                  = "/" + brokerService + "/Listen"
	rememberMethod     method[pb.RememberRequest, pb.RememberReply] = "/" + brokerService + "/Remember"
	recallMethod       method[pb.RecallRequest, pb.BrokerRecord]    = "/" + brokerService + "/Recall"
	countRecordsMethod method[pb.Empty, pb.Count]                   = "/" + brokerService + "/CountRecords"
)

// A method is the full name of a call with one request and one reply.
type method[Request, Reply any] string

// invoke makes the call on one connection, and returns gRPC's error as it is.
func (m method[Request, Reply]) invoke(ctx context.Context, conn *grpc.ClientConn, request *Request) (*Reply, error) {
	reply := new(Reply)
	if err := conn.Invoke(ctx, string(m), request, reply); err != nil {
		return nil, err
	}
	return reply, nil
}

// ask makes a call on the process that is running. It converts the request and the reply, and decodes the error.
func ask[Answer, Query, Request, Reply any](ctx context.Context, s *supervisor, m method[Request, Reply], q Query) (none Answer, _ error) {
	p, err := s.current()
	if err != nil {
		return none, err
	}
	reply, err := m.invoke(ctx, p.conn, convert[*Request](q))
	return convert[Answer](reply), p.decode(ctx, err)
}

// servedBy returns the method's entry in its service. A plugin's server has no interceptor, so none is called.
func (m method[Request, Reply]) servedBy(serve func(context.Context, *Request) (*Reply, error)) grpc.MethodDesc {
	handler := func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		request := new(Request)
		if err := decode(request); err != nil {
			return nil, err
		}
		return serve(ctx, request)
	}
	return grpc.MethodDesc{MethodName: path.Base(string(m)), Handler: handler}
}

// A stream is the full name of a call with many replies.
type stream[Request, Reply any] string

// describe returns the stream's entry in its service, without a handler. Only commits have many requests too.
func (s stream[Request, Reply]) describe() grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: path.Base(string(s)), ServerStreams: true, ClientStreams: string(s) == string(commitStream)}
}

// open starts the call, which lasts until ctx or the connection ends.
func (s stream[Request, Reply]) open(ctx context.Context, conn *grpc.ClientConn) (grpc.BidiStreamingClient[Request, Reply], error) {
	desc := s.describe()
	opened, err := conn.NewStream(ctx, &desc, string(s))
	if err != nil {
		return nil, err
	}
	return &grpc.GenericClientStream[Request, Reply]{ClientStream: opened}, nil
}

// servedBy returns the stream's entry in its service.
func (s stream[Request, Reply]) servedBy(serve func(grpc.BidiStreamingServer[Request, Reply]) error) grpc.StreamDesc {
	desc := s.describe()
	desc.Handler = func(_ any, opened grpc.ServerStream) error {
		return serve(&grpc.GenericServerStream[Request, Reply]{ServerStream: opened})
	}
	return desc
}
