package rpc

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	"google.golang.org/protobuf/proto"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// crosses checks that random values come back from the wire as they went, but for lists that are empty.
func crosses[Value, Message any, M interface {
	*Message
	proto.Message
}](t *testing.T) {
	t.Helper()
	same := func(sent Value) bool {
		wire, err := proto.Marshal(convert[M](sent))
		received := M(new(Message))
		return err == nil && proto.Unmarshal(wire, received) == nil && alike(reflect.ValueOf(convert[Value](received)), reflect.ValueOf(sent))
	}
	if err := quick.Check(same, &quick.Config{MaxCount: 20, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Errorf("%.500v", err)
	}
}

func alike(a, b reflect.Value) bool {
	same := true
	switch a.Kind() {
	case reflect.Pointer:
		return a.IsNil() == b.IsNil() && (a.IsNil() || alike(a.Elem(), b.Elem()))
	case reflect.Struct:
		for i := range a.NumField() {
			same = same && alike(a.Field(i), b.Field(i))
		}
	case reflect.Slice:
		same = a.Len() == b.Len()
		for i := range a.Len() {
			same = same && alike(a.Index(i), b.Index(i))
		}
	default:
		return a.Equal(b)
	}
	return same
}

func TestEveryFieldOfTheContractsCrossesTheWire(t *testing.T) {
	crosses[store.Change, pb.Change](t)
	crosses[store.WorkflowQuery, pb.WorkflowQuery](t)
	crosses[store.RunQuery, pb.RunQuery](t)
	crosses[store.EventQuery, pb.EventQuery](t)
	crosses[store.TaskQuery, pb.TaskQuery](t)
	crosses[store.MessageQuery, pb.MessageQuery](t)
	crosses[store.WorkerQuery, pb.WorkerQuery](t)
	crosses[store.RecordQuery, pb.RecordQuery](t)
	crosses[[]store.Event, pb.EventPage](t)
	crosses[int64, pb.Count](t)
	crosses[broker.Notice, pb.Notice](t)
	crosses[broker.Record, pb.BrokerRecord](t)
}

func TestAnIDOfTheWrongLengthIsNoID(t *testing.T) {
	if got := convert[store.Change](&pb.Change{Id: []byte("short")}); got.ID != [16]byte{} {
		t.Errorf("got the ID %q", got.ID)
	}
}
