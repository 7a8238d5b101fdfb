package rpc

import (
	"context"

	"google.golang.org/grpc"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

func (s *brokerServer) Remember(ctx context.Context, req *pb.RememberRequest) (reply *pb.RememberReply, err error) {
	err = s.backend.use(ctx, func(b broker.Broker) error {
		current, stored, err := b.Remember(ctx, convert[broker.Record](req.GetRecord()), req.GetExpect(), req.GetNow())
		reply = &pb.RememberReply{Current: convert[*pb.BrokerRecord](current), Stored: stored}
		return err
	})
	return reply, err
}

func (s *brokerServer) Recall(ctx context.Context, req *pb.RecallRequest) (reply *pb.BrokerRecord, err error) {
	err = s.backend.use(ctx, func(b broker.Broker) error {
		r, err := b.Recall(ctx, string(req.GetKey()), req.GetNow())
		reply = convert[*pb.BrokerRecord](r)
		return err
	})
	return reply, err
}

func (s *brokerServer) CountRecords(ctx context.Context, _ *pb.Empty) (*pb.Count, error) {
	reply := &pb.Count{}
	err := s.backend.use(ctx, func(b broker.Broker) (err error) {
		reply.Count, err = b.CountRecords(ctx)
		return err
	})
	return reply, err
}

func (c brokerClient) Remember(ctx context.Context, r broker.Record, expect, now int64) (broker.Record, bool, error) {
	var reply *pb.RememberReply
	err := c.call(ctx, func(conn *grpc.ClientConn) (err error) {
		reply, err = pb.NewBrokerClient(conn).Remember(ctx, &pb.RememberRequest{Record: convert[*pb.BrokerRecord](r), Expect: expect, Now: now})
		return err
	})
	return convert[broker.Record](reply.GetCurrent()), reply.GetStored(), err
}

func (c brokerClient) Recall(ctx context.Context, key string, now int64) (broker.Record, error) {
	var reply *pb.BrokerRecord
	err := c.call(ctx, func(conn *grpc.ClientConn) (err error) {
		reply, err = pb.NewBrokerClient(conn).Recall(ctx, &pb.RecallRequest{Key: []byte(key), Now: now})
		return err
	})
	return convert[broker.Record](reply), err
}

func (c brokerClient) CountRecords(ctx context.Context) (int64, error) {
	var reply *pb.Count
	err := c.call(ctx, func(conn *grpc.ClientConn) (err error) {
		reply, err = pb.NewBrokerClient(conn).CountRecords(ctx, &pb.Empty{})
		return err
	})
	return reply.GetCount(), err
}
