package rpc

import (
	"github.com/reprise-engine/reprise/plugins/rpc/internal/pb"
	"github.com/reprise-engine/reprise/plugins/store"
)

func encodeChange(v store.Change) *pb.Change {
	return &pb.Change{
		Id:             v.ID[:],
		Namespace:      []byte(v.Namespace),
		Workflow:       encodeOptional(v.Workflow, encodeWorkflowWrite),
		Runs:           each(v.Runs, encodeRun),
		Events:         each(v.Events, encodeEvent),
		Messages:       each(v.Messages, encodeMessage),
		Tasks:          each(v.Tasks, encodeTaskWrite),
		Records:        each(v.Records, encodeRecordWrite),
		Worker:         encodeOptional(v.Worker, encodeWorkerWrite),
		DeleteRuns:     each(v.DeleteRuns, toBytes),
		DeleteMessages: each(v.DeleteMessages, encodeMessageKey),
		Checks:         each(v.Checks, encodeRecordCheck),
		Fence:          encodeOptional(v.Fence, encodeFence),
	}
}

func decodeChange(m *pb.Change) store.Change {
	return store.Change{
		ID:             decodeID(m.GetId()),
		Namespace:      string(m.GetNamespace()),
		Workflow:       decodeOptional(m.GetWorkflow(), decodeWorkflowWrite),
		Runs:           each(m.GetRuns(), decodeRun),
		Events:         each(m.GetEvents(), decodeEvent),
		Messages:       each(m.GetMessages(), decodeMessage),
		Tasks:          each(m.GetTasks(), decodeTaskWrite),
		Records:        each(m.GetRecords(), decodeRecordWrite),
		Worker:         decodeOptional(m.GetWorker(), decodeWorkerWrite),
		DeleteRuns:     each(m.GetDeleteRuns(), toString),
		DeleteMessages: each(m.GetDeleteMessages(), decodeMessageKey),
		Checks:         each(m.GetChecks(), decodeRecordCheck),
		Fence:          decodeOptional(m.GetFence(), decodeFence),
	}
}

func encodeWorkflowWrite(v store.WorkflowWrite) *pb.WorkflowWrite {
	return &pb.WorkflowWrite{Workflow: encodeWorkflow(v.Workflow), Expect: v.Expect, Delete: v.Delete}
}

func decodeWorkflowWrite(m *pb.WorkflowWrite) store.WorkflowWrite {
	return store.WorkflowWrite{Workflow: decodeWorkflow(m.GetWorkflow()), Expect: m.GetExpect(), Delete: m.GetDelete()}
}

func encodeTaskWrite(v store.TaskWrite) *pb.TaskWrite {
	return &pb.TaskWrite{Task: encodeTask(v.Task), Expect: v.Expect, Delete: v.Delete}
}

func decodeTaskWrite(m *pb.TaskWrite) store.TaskWrite {
	return store.TaskWrite{Task: decodeTask(m.GetTask()), Expect: m.GetExpect(), Delete: m.GetDelete()}
}

func encodeRecordWrite(v store.RecordWrite) *pb.RecordWrite {
	return &pb.RecordWrite{Record: encodeRecord(v.Record), Expect: v.Expect, Delete: v.Delete}
}

func decodeRecordWrite(m *pb.RecordWrite) store.RecordWrite {
	return store.RecordWrite{Record: decodeRecord(m.GetRecord()), Expect: m.GetExpect(), Delete: m.GetDelete()}
}

func encodeWorkerWrite(v store.WorkerWrite) *pb.WorkerWrite {
	return &pb.WorkerWrite{Worker: encodeWorker(v.Worker), Expect: v.Expect, Delete: v.Delete}
}

func decodeWorkerWrite(m *pb.WorkerWrite) store.WorkerWrite {
	return store.WorkerWrite{Worker: decodeWorker(m.GetWorker()), Expect: m.GetExpect(), Delete: m.GetDelete()}
}

func encodeMessageKey(v store.MessageKey) *pb.MessageKey {
	return &pb.MessageKey{WorkflowId: []byte(v.WorkflowID), Seq: v.Seq}
}

func decodeMessageKey(m *pb.MessageKey) store.MessageKey {
	return store.MessageKey{WorkflowID: string(m.GetWorkflowId()), Seq: m.GetSeq()}
}

func encodeRecordCheck(v store.RecordCheck) *pb.RecordCheck {
	return &pb.RecordCheck{RecordKey: encodeRecordKey(v.RecordKey), Expect: v.Expect}
}

func decodeRecordCheck(m *pb.RecordCheck) store.RecordCheck {
	return store.RecordCheck{RecordKey: decodeRecordKey(m.GetRecordKey()), Expect: m.GetExpect()}
}

func encodeFence(v store.Fence) *pb.Fence {
	return &pb.Fence{
		Worker:      []byte(v.Worker),
		Incarnation: v.Incarnation,
		PollKey:     []byte(v.PollKey),
		Now:         v.Now,
	}
}

func decodeFence(m *pb.Fence) store.Fence {
	return store.Fence{
		Worker:      string(m.GetWorker()),
		Incarnation: m.GetIncarnation(),
		PollKey:     string(m.GetPollKey()),
		Now:         m.GetNow(),
	}
}

// decodeID gives the zero ID, which no change has, if id has the wrong length.
func decodeID(id []byte) [16]byte {
	if len(id) != 16 {
		return [16]byte{}
	}
	return [16]byte(id)
}

func encodeResult(v store.Result) *pb.Result {
	return &pb.Result{Outcome: pb.Outcome(v.Outcome), Reason: []byte(v.Reason)}
}

func decodeResult(m *pb.Result) store.Result {
	return store.Result{Outcome: store.Outcome(m.GetOutcome()), Reason: string(m.GetReason())}
}
