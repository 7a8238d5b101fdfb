package rows

// DefaultNamespace has the records that belong to the whole store.
const DefaultNamespace = "default"

// The kinds of record that a host stores. The values are part of the stored format.
const (
	// KindFormat says how rows are wrapped, and KindMove how far the rewriting of one run has come.
	KindFormat     = "format"
	KindMove       = "move"
	KindNamespace  = "namespace"
	KindToken      = "token"
	KindModule     = "module"
	KindModulePart = "module_part"
	KindDeployment = "deployment"
	// KindRoutes maps a namespace's workflow types to their deployments.
	KindRoutes = "routes"
	KindSecret = "secret"
	// KindSecretKey has a check of the key that secrets are sealed with.
	KindSecretKey = "secret_key"
	// KindAttributes has the types of search attributes.
	KindAttributes    = "search_attributes"
	KindSchedule      = "schedule"
	KindScheduleEvent = "schedule_event"
	// KindLimits has the limits on activities, and KindSlot guards one place under such a limit.
	KindLimits = "activity_limits"
	KindSlot   = "slot"
	// KindBacklog makes a Backlog known.
	KindBacklog = "backlog"

	// KindRoster changes whenever a worker comes or goes.
	KindRoster = "roster"
	// KindWorkerType remembers a workflow type that a worker has listed.
	KindWorkerType = "worker_type"
	// KindWorkerRoute says what a workers' queue is for, since its name is a digest.
	KindWorkerRoute = "worker_route"
	KindRollout     = "rollout"
)

// The kinds of record that belong to one workflow ID. Their keys begin with its Address.Key.
const (
	KindReceipt = "request"
	// KindUpdate has an update's outcome, so that a repeat finds it after the run has gone on.
	KindUpdate = "update"
	// KindKeptOutcome has an outcome that reached a failed run, for a redrive.
	KindKeptOutcome = "held"
	KindStream      = "stream"
	KindSnapshot    = "snapshot"
	// KindPurge marks a workflow whose last run is gone, and whose other rows take more than one change to delete.
	KindPurge = "purge"
)

var workflowKinds = []string{KindReceipt, KindUpdate, KindKeptOutcome, KindStream, KindSnapshot, KindPurge}
