package rpc

import (
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
)

// each converts a slice, and gives nil for an empty one.
func each[From, To any](from []From, convert func(From) To) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = convert(v)
	}
	return to
}

func encodeOptional[V, M any](v *V, encode func(V) *M) *M {
	if v == nil {
		return nil
	}
	return encode(*v)
}

func decodeOptional[M, V any](m *M, decode func(*M) V) *V {
	if m == nil {
		return nil
	}
	return new(decode(m))
}

func toBytes(s string) []byte  { return []byte(s) }
func toString(b []byte) string { return string(b) }

func encodeNotice(v broker.Notice) *pb.Notice {
	return &pb.Notice{From: []byte(v.From), Topics: each(v.Topics, toBytes)}
}

func decodeNotice(m *pb.Notice) broker.Notice {
	return broker.Notice{From: string(m.GetFrom()), Topics: each(m.GetTopics(), toString)}
}
