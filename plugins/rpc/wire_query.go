package rpc

import (
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

func encodeWorkflowQuery(v store.WorkflowQuery) *pb.WorkflowQuery {
	return &pb.WorkflowQuery{
		Namespace: []byte(v.Namespace),
		Id:        []byte(v.ID),
		AfterId:   []byte(v.AfterID),
		Limit:     int64(v.Limit),
	}
}

func decodeWorkflowQuery(m *pb.WorkflowQuery) store.WorkflowQuery {
	return store.WorkflowQuery{
		Namespace: string(m.GetNamespace()),
		ID:        string(m.GetId()),
		AfterID:   string(m.GetAfterId()),
		Limit:     int(m.GetLimit()),
	}
}

func encodeRunQuery(v store.RunQuery) *pb.RunQuery {
	return &pb.RunQuery{
		Namespace:   []byte(v.Namespace),
		Id:          []byte(v.ID),
		WorkflowId:  []byte(v.WorkflowID),
		Type:        []byte(v.Type),
		Module:      []byte(v.Module),
		Statuses:    each(v.Statuses, toBytes),
		Attributes:  each(v.Attributes, encodeAttributeRange),
		AfterId:     []byte(v.AfterID),
		BeforeId:    []byte(v.BeforeID),
		OldestFirst: v.OldestFirst,
		Limit:       int64(v.Limit),
	}
}

func decodeRunQuery(m *pb.RunQuery) store.RunQuery {
	return store.RunQuery{
		Namespace:   string(m.GetNamespace()),
		ID:          string(m.GetId()),
		WorkflowID:  string(m.GetWorkflowId()),
		Type:        string(m.GetType()),
		Module:      string(m.GetModule()),
		Statuses:    each(m.GetStatuses(), toString),
		Attributes:  each(m.GetAttributes(), decodeAttributeRange),
		AfterID:     string(m.GetAfterId()),
		BeforeID:    string(m.GetBeforeId()),
		OldestFirst: m.GetOldestFirst(),
		Limit:       int(m.GetLimit()),
	}
}

func encodeAttributeRange(v store.AttributeRange) *pb.AttributeRange {
	return &pb.AttributeRange{Name: []byte(v.Name), Min: []byte(v.Min), Max: []byte(v.Max)}
}

func decodeAttributeRange(m *pb.AttributeRange) store.AttributeRange {
	return store.AttributeRange{Name: string(m.GetName()), Min: string(m.GetMin()), Max: string(m.GetMax())}
}

func encodeEventQuery(v store.EventQuery) *pb.EventQuery {
	return &pb.EventQuery{
		Namespace: []byte(v.Namespace),
		RunId:     []byte(v.RunID),
		AfterSeq:  v.AfterSeq,
		Limit:     int64(v.Limit),
	}
}

func decodeEventQuery(m *pb.EventQuery) store.EventQuery {
	return store.EventQuery{
		Namespace: string(m.GetNamespace()),
		RunID:     string(m.GetRunId()),
		AfterSeq:  m.GetAfterSeq(),
		Limit:     int(m.GetLimit()),
	}
}

func encodeTaskQuery(v store.TaskQuery) *pb.TaskQuery {
	return &pb.TaskQuery{
		Queues:    each(v.Queues, toBytes),
		DueBy:     v.DueBy,
		Namespace: []byte(v.Namespace),
		Lane:      []byte(v.Lane),
		Worker:    []byte(v.Worker),
		PollKey:   []byte(v.PollKey),
		RunId:     []byte(v.RunID),
		Id:        []byte(v.ID),
		After:     encodeTaskKey(v.After),
		Limit:     int64(v.Limit),
	}
}

func decodeTaskQuery(m *pb.TaskQuery) store.TaskQuery {
	return store.TaskQuery{
		Queues:    each(m.GetQueues(), toString),
		DueBy:     m.GetDueBy(),
		Namespace: string(m.GetNamespace()),
		Lane:      string(m.GetLane()),
		Worker:    string(m.GetWorker()),
		PollKey:   string(m.GetPollKey()),
		RunID:     string(m.GetRunId()),
		ID:        string(m.GetId()),
		After:     decodeTaskKey(m.GetAfter()),
		Limit:     int(m.GetLimit()),
	}
}

func encodeMessageQuery(v store.MessageQuery) *pb.MessageQuery {
	return &pb.MessageQuery{
		Namespace:  []byte(v.Namespace),
		WorkflowId: []byte(v.WorkflowID),
		Stream:     []byte(v.Stream),
		State:      []byte(v.State),
		Key:        []byte(v.Key),
		LiveAt:     v.LiveAt,
		AfterSeq:   v.AfterSeq,
		Limit:      int64(v.Limit),
	}
}

func decodeMessageQuery(m *pb.MessageQuery) store.MessageQuery {
	return store.MessageQuery{
		Namespace:  string(m.GetNamespace()),
		WorkflowID: string(m.GetWorkflowId()),
		Stream:     string(m.GetStream()),
		State:      string(m.GetState()),
		Key:        string(m.GetKey()),
		LiveAt:     m.GetLiveAt(),
		AfterSeq:   m.GetAfterSeq(),
		Limit:      int(m.GetLimit()),
	}
}

func encodeWorkerQuery(v store.WorkerQuery) *pb.WorkerQuery {
	return &pb.WorkerQuery{
		Namespace: []byte(v.Namespace),
		Id:        []byte(v.ID),
		AfterId:   []byte(v.AfterID),
		Limit:     int64(v.Limit),
	}
}

func decodeWorkerQuery(m *pb.WorkerQuery) store.WorkerQuery {
	return store.WorkerQuery{
		Namespace: string(m.GetNamespace()),
		ID:        string(m.GetId()),
		AfterID:   string(m.GetAfterId()),
		Limit:     int(m.GetLimit()),
	}
}

func encodeRecordQuery(v store.RecordQuery) *pb.RecordQuery {
	return &pb.RecordQuery{
		Namespace: []byte(v.Namespace),
		Kind:      []byte(v.Kind),
		Key:       []byte(v.Key),
		KeyPrefix: []byte(v.KeyPrefix),
		After:     encodeRecordKey(v.After),
		DueBy:     v.DueBy,
		OmitData:  v.OmitData,
		Limit:     int64(v.Limit),
	}
}

func decodeRecordQuery(m *pb.RecordQuery) store.RecordQuery {
	return store.RecordQuery{
		Namespace: string(m.GetNamespace()),
		Kind:      string(m.GetKind()),
		Key:       string(m.GetKey()),
		KeyPrefix: string(m.GetKeyPrefix()),
		After:     decodeRecordKey(m.GetAfter()),
		DueBy:     m.GetDueBy(),
		OmitData:  m.GetOmitData(),
		Limit:     int(m.GetLimit()),
	}
}
