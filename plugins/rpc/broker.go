package rpc

import (
	"context"
	"errors"

	"google.golang.org/grpc"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// ServeBroker is ServeStore for a broker. It never returns.
func ServeBroker(open func(ctx context.Context, url string) (broker.Broker, error)) {
	s := &backendServer[broker.Broker]{kind: brokerKind, open: open}
	s.serve(brokerServer{s}.service())
}

// LaunchBroker is LaunchStore for a broker. When the plugin dies, Listen
// returns broker.ErrUnavailable, and it is for the caller to listen again.
func LaunchBroker(ctx context.Context, p Plugin) (broker.Broker, error) {
	s, err := supervise(ctx, brokerKind, p)
	if err != nil {
		return nil, err
	}
	return brokerClient{s}, nil
}

type brokerServer struct{ backend *backendServer[broker.Broker] }

func (s brokerServer) service() *grpc.ServiceDesc {
	return &grpc.ServiceDesc{
		ServiceName: brokerService,
		Streams:     []grpc.StreamDesc{listenStream.servedBy(s.listen)},
		Methods: []grpc.MethodDesc{
			answer(s.backend, announceMethod, serveAnnounce),
			answer(s.backend, rememberMethod, serveRemember),
			answer(s.backend, recallMethod, serveRecall),
			answer(s.backend, countRecordsMethod, serveCountRecords),
		},
	}
}

func serveAnnounce(b broker.Broker, ctx context.Context, n broker.Notice) (struct{}, error) {
	return struct{}{}, b.Announce(ctx, n)
}

func serveRemember(b broker.Broker, ctx context.Context, req *pb.RememberRequest) (*pb.RememberReply, error) {
	current, stored, err := b.Remember(ctx, convert[broker.Record](req.GetRecord()), req.GetExpect(), req.GetNow())
	return &pb.RememberReply{Current: convert[*pb.BrokerRecord](current), Stored: stored}, err
}

func serveRecall(b broker.Broker, ctx context.Context, req *pb.RecallRequest) (broker.Record, error) {
	return b.Recall(ctx, string(req.GetKey()), req.GetNow())
}

func serveCountRecords(b broker.Broker, ctx context.Context, _ struct{}) (int64, error) {
	return b.CountRecords(ctx)
}

func (s brokerServer) listen(stream grpc.BidiStreamingServer[pb.Empty, pb.Notice]) error {
	if _, err := stream.Recv(); err != nil {
		return err
	}
	ctx := stream.Context()
	return s.backend.use(ctx, func(b broker.Broker) error {
		// A failed send ends ctx, and so the listening.
		err := b.Listen(ctx, func(n broker.Notice) { _ = stream.Send(convert[*pb.Notice](n)) })
		if err == nil {
			err = errors.New("the broker stopped listening")
		}
		return err
	})
}

type brokerClient struct{ *supervisor }

func (c brokerClient) Announce(ctx context.Context, n broker.Notice) error {
	_, err := ask[struct{}](ctx, c.supervisor, announceMethod, n)
	return err
}

func (c brokerClient) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	request := &pb.RememberRequest{Record: convert[*pb.BrokerRecord](r), Expect: expect, Now: now}
	reply, err := ask[*pb.RememberReply](ctx, c.supervisor, rememberMethod, request)
	return convert[broker.Record](reply.GetCurrent()), reply.GetStored(), err
}

func (c brokerClient) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	return ask[broker.Record](ctx, c.supervisor, recallMethod, &pb.RecallRequest{Key: []byte(key), Now: now})
}

func (c brokerClient) CountRecords(ctx context.Context) (int64, error) {
	return ask[int64](ctx, c.supervisor, countRecordsMethod, struct{}{})
}

func (c brokerClient) Listen(ctx context.Context, onNotice func(broker.Notice)) error {
	p, err := c.current()
	if err != nil {
		return err
	}
	return p.decode(ctx, receiveNotices(ctx, p.conn, onNotice))
}

func receiveNotices(ctx context.Context, conn *grpc.ClientConn, onNotice func(broker.Notice)) error {
	stream, err := listenStream.open(ctx, conn)
	if err != nil {
		return err
	}
	// This is the stream's only request, so gRPC closes our side with it.
	if err := stream.Send(&pb.Empty{}); err != nil {
		return err
	}
	for {
		n, err := stream.Recv()
		if err != nil {
			return err
		}
		onNotice(convert[broker.Notice](n))
	}
}
