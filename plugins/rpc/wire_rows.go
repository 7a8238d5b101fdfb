package rpc

import (
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

func encodeWorkflow(v store.Workflow) *pb.Workflow {
	return &pb.Workflow{Id: []byte(v.ID), Version: v.Version, Data: v.Data}
}

func decodeWorkflow(m *pb.Workflow) store.Workflow {
	return store.Workflow{ID: string(m.GetId()), Version: m.GetVersion(), Data: m.GetData()}
}

func encodeRun(v store.Run) *pb.Run {
	return &pb.Run{
		Id:         []byte(v.ID),
		WorkflowId: []byte(v.WorkflowID),
		Type:       []byte(v.Type),
		Status:     []byte(v.Status),
		Module:     []byte(v.Module),
		Attributes: each(v.Attributes, encodeAttribute),
		Data:       v.Data,
	}
}

func decodeRun(m *pb.Run) store.Run {
	return store.Run{
		ID:         string(m.GetId()),
		WorkflowID: string(m.GetWorkflowId()),
		Type:       string(m.GetType()),
		Status:     string(m.GetStatus()),
		Module:     string(m.GetModule()),
		Attributes: each(m.GetAttributes(), decodeAttribute),
		Data:       m.GetData(),
	}
}

func encodeAttribute(v store.Attribute) *pb.Attribute {
	return &pb.Attribute{Name: []byte(v.Name), Value: []byte(v.Value)}
}

func decodeAttribute(m *pb.Attribute) store.Attribute {
	return store.Attribute{Name: string(m.GetName()), Value: string(m.GetValue())}
}

func encodeEvent(v store.Event) *pb.Event {
	return &pb.Event{RunId: []byte(v.RunID), Seq: v.Seq, Data: v.Data}
}

func decodeEvent(m *pb.Event) store.Event {
	return store.Event{RunID: string(m.GetRunId()), Seq: m.GetSeq(), Data: m.GetData()}
}

func encodeTaskKey(v store.TaskKey) *pb.TaskKey {
	return &pb.TaskKey{RunId: []byte(v.RunID), Id: []byte(v.ID)}
}

func decodeTaskKey(m *pb.TaskKey) store.TaskKey {
	return store.TaskKey{RunID: string(m.GetRunId()), ID: string(m.GetId())}
}

func encodeTask(v store.Task) *pb.Task {
	return &pb.Task{
		Namespace:   []byte(v.Namespace),
		TaskKey:     encodeTaskKey(v.TaskKey),
		Version:     v.Version,
		Queue:       []byte(v.Queue),
		DueAt:       v.DueAt,
		Lane:        []byte(v.Lane),
		Position:    v.Position,
		Worker:      []byte(v.Worker),
		Incarnation: v.Incarnation,
		PollKey:     []byte(v.PollKey),
		Data:        v.Data,
	}
}

func decodeTask(m *pb.Task) store.Task {
	return store.Task{
		Namespace:   string(m.GetNamespace()),
		TaskKey:     decodeTaskKey(m.GetTaskKey()),
		Version:     m.GetVersion(),
		Queue:       string(m.GetQueue()),
		DueAt:       m.GetDueAt(),
		Lane:        string(m.GetLane()),
		Position:    m.GetPosition(),
		Worker:      string(m.GetWorker()),
		Incarnation: m.GetIncarnation(),
		PollKey:     string(m.GetPollKey()),
		Data:        m.GetData(),
	}
}

func encodeMessage(v store.Message) *pb.Message {
	return &pb.Message{
		WorkflowId: []byte(v.WorkflowID),
		Seq:        v.Seq,
		Stream:     []byte(v.Stream),
		State:      []byte(v.State),
		Key:        []byte(v.Key),
		ExpiresAt:  v.ExpiresAt,
		Data:       v.Data,
	}
}

func decodeMessage(m *pb.Message) store.Message {
	return store.Message{
		WorkflowID: string(m.GetWorkflowId()),
		Seq:        m.GetSeq(),
		Stream:     string(m.GetStream()),
		State:      string(m.GetState()),
		Key:        string(m.GetKey()),
		ExpiresAt:  m.GetExpiresAt(),
		Data:       m.GetData(),
	}
}

func encodeWorker(v store.Worker) *pb.Worker {
	return &pb.Worker{Id: []byte(v.ID), Incarnation: v.Incarnation, Data: v.Data}
}

func decodeWorker(m *pb.Worker) store.Worker {
	return store.Worker{ID: string(m.GetId()), Incarnation: m.GetIncarnation(), Data: m.GetData()}
}

func encodeRecordKey(v store.RecordKey) *pb.RecordKey {
	return &pb.RecordKey{Kind: []byte(v.Kind), Key: []byte(v.Key)}
}

func decodeRecordKey(m *pb.RecordKey) store.RecordKey {
	return store.RecordKey{Kind: string(m.GetKind()), Key: string(m.GetKey())}
}

func encodeRecord(v store.Record) *pb.Record {
	return &pb.Record{
		Namespace: []byte(v.Namespace),
		RecordKey: encodeRecordKey(v.RecordKey),
		Version:   v.Version,
		DueAt:     v.DueAt,
		Data:      v.Data,
	}
}

func decodeRecord(m *pb.Record) store.Record {
	return store.Record{
		Namespace: string(m.GetNamespace()),
		RecordKey: decodeRecordKey(m.GetRecordKey()),
		Version:   m.GetVersion(),
		DueAt:     m.GetDueAt(),
		Data:      m.GetData(),
	}
}
