package schema

// The secondary indexes, for queries that name the one they rely on.
const (
	RunsByWorkflow    = "reprise_runs_by_workflow"
	RunsByType        = "reprise_runs_by_type"
	RunsByStatus      = "reprise_runs_by_status"
	RunsByModule      = "reprise_runs_by_module"
	AttributesByValue = "reprise_attributes_by_value"
	TasksByQueue      = "reprise_tasks_by_queue"
	TasksByLane       = "reprise_tasks_by_lane"
	TasksByWorker     = "reprise_tasks_by_worker"
	MessagesByStream  = "reprise_messages_by_stream"
	MessagesByKey     = "reprise_messages_by_key"
	RecordsByDueAt    = "reprise_records_by_due_at"
)

// A migration is the tables and indexes that one version adds.
type migration struct {
	tables  []table
	indexes []index
	// optional is set if hosts work without it. It is then taken only as the Mode says, since it shuts out earlier releases.
	optional bool
}

// migrations[i] brings a database from version i to i+1. A released entry
// never changes, which is why none is derived from the models.
//
// No key or index holds more than two longKey columns: MySQL's limit is 3072
// bytes. Payloads come last, so that reading a version does not walk them.
var migrations = []migration{{
	tables: []table{
		{name: "reprise_workflows", key: 2, columns: []column{
			{"namespace", shortKey}, {"id", longKey},
			{"version", integer}, {"data", payload},
		}},
		{name: "reprise_runs", key: 2, columns: []column{
			{"namespace", shortKey}, {"id", shortKey},
			{"workflow_id", longKey}, {"type", longKey}, {"status", shortKey}, {"module", shortKey},
			{"attributes", payload}, {"data", payload},
		}},
		{name: "reprise_attributes", key: 4, narrow: true, columns: []column{
			{"namespace", shortKey}, {"run_id", shortKey}, {"name", longKey}, {"value", longKey},
		}},
		{name: "reprise_events", key: 3, columns: []column{
			{"namespace", shortKey}, {"run_id", shortKey}, {"seq", integer},
			{"data", payload},
		}},
		{name: "reprise_tasks", key: 3, nullable: []string{"lane", "worker"}, columns: []column{
			{"namespace", shortKey}, {"run_id", shortKey}, {"id", shortKey},
			{"version", integer}, {"queue", shortKey}, {"due_at", integer},
			{"lane", shortKey}, {"lane_position", integer},
			{"worker", longKey}, {"incarnation", integer}, {"poll_key", shortKey},
			{"data", payload},
		}},
		{name: "reprise_messages", key: 3, nullable: []string{"message_key"}, columns: []column{
			{"namespace", shortKey}, {"workflow_id", longKey}, {"seq", integer},
			{"stream", longKey}, {"state", shortKey}, {"message_key", longKey}, {"expires_at", integer},
			{"data", payload},
		}},
		{name: "reprise_workers", key: 2, columns: []column{
			{"namespace", shortKey}, {"id", longKey},
			{"incarnation", integer}, {"data", payload},
		}},
		{name: "reprise_records", key: 3, nullable: []string{"due_at"}, columns: []column{
			{"namespace", shortKey}, {"kind", shortKey}, {"record_key", longKey},
			{"version", integer}, {"due_at", integer}, {"data", payload},
		}},
		{name: "reprise_receipts", key: 1, narrow: true, columns: []column{
			{"id", shortKey},
			{"applied_at", integer},
		}},
	},
	indexes: []index{
		{name: RunsByWorkflow, table: "reprise_runs", columns: "namespace, workflow_id, id", onlyFor: "workflow_id"},
		{name: RunsByType, table: "reprise_runs", columns: "namespace, type, id", onlyFor: "type"},
		{name: RunsByStatus, table: "reprise_runs", columns: "namespace, status, id", onlyFor: "status"},
		{name: RunsByModule, table: "reprise_runs", columns: "namespace, module, id", onlyFor: "module"},
		{name: AttributesByValue, table: "reprise_attributes", columns: "namespace, name, value, run_id", onlyFor: "name"},
		{name: TasksByQueue, table: "reprise_tasks", columns: "queue, due_at"},
		{name: TasksByLane, table: "reprise_tasks", columns: "namespace, lane, lane_position", unlessNull: "lane"},
		{name: TasksByWorker, table: "reprise_tasks", columns: "namespace, worker, poll_key", unlessNull: "worker"},
		{name: MessagesByStream, table: "reprise_messages", columns: "namespace, workflow_id, stream, state, seq", onlyFor: "stream"},
		{name: MessagesByKey, table: "reprise_messages", columns: "namespace, workflow_id, message_key, seq", unlessNull: "message_key"},
		{name: RecordsByDueAt, table: "reprise_records", columns: "kind, due_at", unlessNull: "due_at"},
	},
}, {
	// Rows may have checksums from here on, which earlier releases cannot read.
	optional: true,
}}
