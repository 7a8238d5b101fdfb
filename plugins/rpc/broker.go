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
	b := &backendServer[broker.Broker]{kind: brokerKind, open: open}
	b.serve(func(server *grpc.Server) { pb.RegisterBrokerServer(server, &brokerServer{backend: b}) })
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

type brokerServer struct {
	pb.UnimplementedBrokerServer
	backend *backendServer[broker.Broker]
}

func (s *brokerServer) Announce(ctx context.Context, n *pb.Notice) (*pb.Empty, error) {
	return &pb.Empty{}, s.backend.use(ctx, func(b broker.Broker) error { return b.Announce(ctx, convert[broker.Notice](n)) })
}

func (s *brokerServer) Listen(_ *pb.Empty, stream pb.Broker_ListenServer) error {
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
	return c.call(ctx, func(conn *grpc.ClientConn) error {
		_, err := pb.NewBrokerClient(conn).Announce(ctx, convert[*pb.Notice](n))
		return err
	})
}

func (c brokerClient) Listen(ctx context.Context, onNotice func(broker.Notice)) error {
	return c.call(ctx, func(conn *grpc.ClientConn) error {
		stream, err := pb.NewBrokerClient(conn).Listen(ctx, &pb.Empty{})
		if err != nil {
			return err
		}
		for {
			n, err := stream.Recv()
			if err != nil {
				return err
			}
			onNotice(convert[broker.Notice](n))
		}
	})
}
