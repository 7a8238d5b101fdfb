# The part of openapi.yaml that is written by hand. schemas_test.go adds the JSON bodies, from the routes' types.
# x-statuses lists the statuses that come with an operation's own reply, if that is not just 200.
openapi: 3.1.0
info:
  title: reprise
  version: "2"
  license: {name: MIT, identifier: MIT}
  description: |
    Each operation's `x-role` is the role that its token needs. Unknown fields of a request are refused, unless they
    stand beside an `input` or come from a worker. A reply
    may have more fields than are given here. The manual's pages `http.md` and `protocol.md` explain them all.
servers: [{url: "http://127.0.0.1:7420"}]
security: [{token: []}]

paths:
  /:
    get: {summary: The web page, x-role: none, security: [], responses: {"200": {description: HTML}}}
  /web/{name}:
    parameters: &name [{$ref: "#/components/parameters/Name"}]
    get: {summary: A file of the web page, x-role: none, security: [], responses: {"200": {description: The file}}}
  /metrics:
    get: {summary: This host's metrics, x-role: read, responses: {"200": {description: Prometheus text}}}
  /api/openapi.yaml:
    get: {summary: This description, x-role: none, security: [], responses: {"200": {description: YAML}}}
  /api/live:
    get:
      summary: Whether the process answers
      x-role: none
      security: []
  /api/health:
    get: {summary: Whether the store and the broker answer, x-role: none, security: [], x-statuses: [200, 503]}
  /api/ready:
    get: {summary: Whether this host should be sent requests, x-role: none, security: [], x-statuses: [200, 503]}
  /api/stats:
    get: {summary: This host's counts, x-role: read}
  /api/cluster/info:
    get: {summary: The protocol versions and capabilities, x-role: any}
  /api/whoami:
    get: {summary: The caller's own token, x-role: any}

  /api/tokens:
    get: {summary: List the tokens, x-role: admin}
    post:
      summary: Make a token, whose text only this reply has
      x-role: admin
      x-statuses: [201]
  /api/tokens/{name}:
    parameters: *name
    delete: {summary: Revoke a token, x-role: admin}

  /api/namespaces:
    get: {summary: List the namespaces that the token reaches, x-role: read}
    post:
      summary: Make a namespace
      x-role: admin
      x-statuses: [201]
  /api/namespaces/{name}:
    parameters: *name
    get: {summary: Describe a namespace, x-role: read}
    put: {summary: Change a namespace, x-role: admin}
    delete: {summary: Delete a namespace that has no open run, x-role: admin}

  /api/modules:
    parameters: &inNamespace [&ns {$ref: "#/components/parameters/Namespace"}]
    get: {summary: List the modules, x-role: read}
    post:
      summary: Store a module and deploy it
      x-role: admin
      parameters:
        - {name: allow_http, in: query, schema: &texts {type: array, items: {type: string}}}
        - {name: env, in: query, description: K=V, schema: *texts}
        - {name: secret, in: query, schema: *texts}
        - {name: deploy, in: query, schema: {type: boolean, default: true}}
        - {name: drop_settings, in: query, schema: {type: boolean}}
      requestBody: {required: true, content: {application/wasm: {}}}
      x-statuses: [201]
  /api/secrets:
    parameters: *inNamespace
    get: {summary: List the names of the secrets, x-role: admin}
  /api/secrets/{name}:
    parameters: &named [*ns, &nameParameter {$ref: "#/components/parameters/Name"}]
    put: {summary: Set a secret, x-role: admin, requestBody: {content: {application/octet-stream: {}}}}
    delete: {summary: Delete a secret, x-role: admin}
  /api/search-attributes:
    parameters: *inNamespace
    get: {summary: List the attributes that have a type, x-role: read}
    post:
      summary: Give an attribute a type
      x-role: admin
      x-statuses: [201]
  /api/search-attributes/{name}:
    parameters: *named
    delete: {summary: Take an attribute's type away, x-role: admin}
  /api/activity-limits:
    parameters: *inNamespace
    get: {summary: List the limits on activities, x-role: read}
  /api/activity-limits/{name}:
    parameters: *named
    put:
      summary: Limit how many attempts of an activity run at once
      x-role: operate
    delete: {summary: Lift a limit, x-role: operate}

  /api/workflows:
    parameters: *inNamespace
    get:
      summary: List runs, newest first
      x-role: read
      parameters:
        - &type {name: workflow_type, in: query, schema: &text {type: string}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: module, in: query, schema: *text}
        - {name: started_from, in: query, schema: &time {type: string, format: date-time}}
        - {name: started_before, in: query, schema: *time}
        - {name: query, in: query, schema: *text, example: 'Tier = "gold" AND Total >= 100'}
        - &pageSize {name: page_size, in: query, schema: &positive {type: integer, minimum: 1}}
        - &pageToken {name: next_page_token, in: query, schema: *text}
    post:
      summary: Start a workflow, and with wait_seconds wait for its result
      x-role: operate
      parameters: [{name: wait_seconds, in: query, schema: {type: integer, minimum: 0}}]
      x-statuses: [200, 201]
  /api/workflows/{id}:
    parameters: &workflow [*ns, &id {$ref: "#/components/parameters/WorkflowID"}]
    delete: {summary: "Delete a workflow that has no open run, with all its runs and messages", x-role: admin}
    get: &describe
      summary: Describe a run
      x-role: read
  /api/workflows/{id}/runs:
    parameters: *workflow
    get: {summary: List a workflow's runs, x-role: read, parameters: [*pageSize, *pageToken]}
  /api/workflows/{id}/result:
    parameters: *workflow
    get: &result
      summary: Wait for a run to close or be blocked
      x-role: read
      parameters: [{name: wait_seconds, in: query, schema: &seconds {type: number, minimum: 0}}]
      x-statuses: [200, 202]
  /api/workflows/{id}/history:
    parameters: *workflow
    get: &history
      summary: Read a run's events
      x-role: read
      parameters: [*pageSize, *pageToken, {name: wait_new_event, in: query, schema: &flag {type: boolean}}]
  /api/workflows/{id}/history/export:
    parameters: *workflow
    get: &export
      summary: Export a run
      x-role: read
      parameters: [{name: module, in: query, schema: *flag}]
      responses:
        "200": {description: The bundle, content: {application/json: {schema: {$ref: "#/components/schemas/Export"}}}}
  /api/workflows/{id}/logs:
    parameters: *workflow
    get: &logs {summary: What a run's code logged, x-role: read}
  /api/workflows/{id}/stack:
    parameters: *workflow
    get: &stack {summary: Where a run's code waits or was blocked, x-role: read}
  /api/workflows/{id}/query/{name}:
    parameters: &workflowAndName [*ns, *id, *nameParameter]
    post: &query
      summary: Ask a query handler
      x-role: read
  /api/workflows/{id}/signal/{name}:
    parameters: *workflowAndName
    post: &signal
      summary: Send a signal
      x-role: operate
      x-statuses: [202]
  /api/workflows/{id}/update/{name}:
    parameters: *workflowAndName
    post: &update
      summary: Call an update handler
      x-role: operate
      x-statuses: [200, 202, 422]
  /api/workflows/{id}/cancel:
    parameters: *workflow
    post: &cancel
      summary: Cancel a run
      x-role: operate
  /api/workflows/{id}/terminate:
    parameters: *workflow
    post: &terminate {summary: Close a run without running its code, x-role: operate}
  /api/workflows/{id}/repair:
    parameters: *workflow
    post: &repair {summary: Give a stuck run on a worker a new task, x-role: operate}
  /api/workflows/{id}/redrive:
    parameters: *workflow
    post: &redrive
      summary: Take a failed run up again
      x-role: operate
  /api/workflows/{id}/retry:
    parameters: *workflow
    post: &retry
      summary: End the pause before an activity's next attempt
      x-role: operate
  /api/workflows/{id}/upgrade:
    parameters: *workflow
    post: &upgrade
      summary: Move an open run to another module; with settings, this needs an admin
      x-role: operate

  /api/workflows/{id}/runs/{run}:
    parameters: &run [*ns, *id, &runID {$ref: "#/components/parameters/RunID"}]
    get: *describe
    delete: {summary: Delete an earlier run, x-role: admin}
  /api/workflows/{id}/runs/{run}/result: {parameters: *run, get: *result}
  /api/workflows/{id}/runs/{run}/history: {parameters: *run, get: *history}
  /api/workflows/{id}/runs/{run}/history/export: {parameters: *run, get: *export}
  /api/workflows/{id}/runs/{run}/logs: {parameters: *run, get: *logs}
  /api/workflows/{id}/runs/{run}/stack: {parameters: *run, get: *stack}
  /api/workflows/{id}/runs/{run}/query/{name}: {parameters: &runAndName [*ns, *id, *runID, *nameParameter], post: *query}
  /api/workflows/{id}/runs/{run}/signal/{name}: {parameters: *runAndName, post: *signal}
  /api/workflows/{id}/runs/{run}/update/{name}: {parameters: *runAndName, post: *update}
  /api/workflows/{id}/runs/{run}/cancel: {parameters: *run, post: *cancel}
  /api/workflows/{id}/runs/{run}/terminate: {parameters: *run, post: *terminate}
  /api/workflows/{id}/runs/{run}/repair: {parameters: *run, post: *repair}
  /api/workflows/{id}/runs/{run}/redrive: {parameters: *run, post: *redrive}
  /api/workflows/{id}/runs/{run}/retry: {parameters: *run, post: *retry}
  /api/workflows/{id}/runs/{run}/upgrade: {parameters: *run, post: *upgrade}

  /api/workflows/{id}/messages:
    parameters: *workflow
    get: {summary: List a workflow's messages, x-role: read, parameters: [*pageSize, *pageToken]}
  /api/workflows/{id}/message-streams:
    parameters: *workflow
    get: {summary: List a workflow's inbox streams, x-role: read}
  /api/workflows/{id}/message-streams/{name}:
    parameters: *workflowAndName
    get: {summary: Describe an inbox stream, x-role: read}
  /api/workflows/{id}/message-streams/{name}/messages:
    parameters: *workflowAndName
    post:
      summary: Send a message
      x-role: operate
      x-statuses: [200, 202]
  /api/workflows/{id}/streams/{name}:
    parameters: *workflowAndName
    get:
      summary: Follow an output stream
      x-role: read
      parameters: [{name: after, in: query, schema: &count {type: integer, minimum: 0}}, {name: Last-Event-ID, in: header, schema: *count}]
      responses:
        "200":
          description: Server-sent events. The data of each is a Chunk, until the event "end", which has the run's status.
          content: {text/event-stream: {}}

  /api/schedules:
    parameters: *inNamespace
    get:
      summary: List the schedules
      x-role: read
      parameters: [*type, {name: status, in: query, schema: {enum: [active, paused, exhausted]}}, *pageSize, *pageToken]
    post:
      summary: Make a schedule, which needs a spec and an action
      x-role: operate
      x-statuses: [201]
  /api/schedules/{name}:
    parameters: *named
    get: {summary: Describe a schedule, x-role: read}
    put: {summary: Change the fields that are given, x-role: operate}
    delete: {summary: Delete a schedule, x-role: operate}
  /api/schedules/{name}/history:
    parameters: *named
    get:
      summary: Read a schedule's events
      x-role: read
      parameters: [{name: after_sequence, in: query, schema: *count}, {name: limit, in: query, schema: *positive}]
  /api/schedules/{name}/pause:
    parameters: *named
    post:
      summary: Pause a schedule
      x-role: operate
  /api/schedules/{name}/resume:
    parameters: *named
    post: {summary: Have a schedule go on from now, x-role: operate}
  /api/schedules/{name}/trigger:
    parameters: *named
    post:
      summary: Fire a schedule now
      x-role: operate
  /api/schedules/{name}/backfill:
    parameters: *named
    post:
      summary: Fire the past times that have no run
      x-role: operate

  /api/workers:
    parameters: *inNamespace
    get:
      summary: List the workers
      x-role: read
      parameters:
        - {name: task_queue, in: query, schema: *text}
        - {name: build_id, in: query, schema: *text}
        - {name: status, in: query, schema: {enum: [active, stale]}}
  /api/workers/{name}:
    parameters: *named
    get: {summary: Describe a worker, x-role: read}
    delete: {summary: Deregister a worker and free its tasks, x-role: admin}
  /api/task-queues:
    parameters: *inNamespace
    get: {summary: List the task queues, x-role: read}
  /api/task-queues/{name}:
    parameters: *named
    get: {summary: Describe a task queue, x-role: read}
  /api/task-queues/{name}/build-ids:
    parameters: *named
    get: {summary: List the builds of a queue's workers, x-role: read}
  /api/task-queues/{name}/build-ids/drain:
    parameters: *named
    post:
      summary: Start no more runs on a build
      x-role: operate
  /api/task-queues/{name}/build-ids/resume:
    parameters: *named
    post: {summary: Undo a drain, x-role: operate}
  /api/task-queues/{name}/build-ids/promote:
    parameters: *named
    post: {summary: Have new runs start on a build, x-role: operate}

  /api/worker/register:
    parameters: &worker [*ns, &version {$ref: "#/components/parameters/ProtocolVersion"}]
    post:
      summary: Register a worker, replacing any that has its ID
      x-role: worker
      x-statuses: [201]
  /api/worker/heartbeat:
    parameters: *worker
    post:
      summary: Say that a worker lives
      x-role: worker
  /api/worker/registrations/{name}:
    parameters: &task [*ns, *version, *nameParameter]
    delete: {summary: Deregister, x-role: worker, parameters: [{name: registration_token, in: query, schema: *text}]}
  /api/worker/workflow-tasks/poll:
    parameters: *worker
    post: &poll
      summary: Wait for a task
      x-role: worker
  /api/worker/activity-tasks/poll: {parameters: *worker, post: *poll}
  /api/worker/activity-tasks/exchange:
    parameters: *worker
    post: {summary: Report many outcomes and take many activities, x-role: worker}
  /api/worker/activity-tasks/{name}/emit:
    parameters: *task
    post: {summary: Add a chunk to an output stream, x-role: worker}
  /api/worker/query-tasks/poll: {parameters: *worker, post: *poll}
  /api/worker/update-validation-tasks/poll: {parameters: *worker, post: *poll}
  /api/worker/workflow-tasks/{name}/history:
    parameters: *task
    post:
      summary: Read the next page of a task's history
      x-role: worker
  /api/worker/workflow-tasks/{name}/heartbeat:
    parameters: *task
    post: &heartbeat {summary: Renew a task's lease, x-role: worker}
  /api/worker/workflow-tasks/{name}/complete:
    parameters: *task
    post: &complete {summary: Report a task's outcome, x-role: worker}
  /api/worker/workflow-tasks/{name}/fail:
    parameters: *task
    post: &fail {summary: Report a task's failure, x-role: worker}
  /api/worker/activity-tasks/{name}/heartbeat: {parameters: *task, post: *heartbeat}
  /api/worker/activity-tasks/{name}/complete: {parameters: *task, post: *complete}
  /api/worker/activity-tasks/{name}/fail: {parameters: *task, post: *fail}
  /api/worker/query-tasks/{name}/complete: {parameters: *task, post: *complete}
  /api/worker/query-tasks/{name}/fail: {parameters: *task, post: *fail}
  /api/worker/update-validation-tasks/{name}/approve: {parameters: *task, post: *complete}
  /api/worker/update-validation-tasks/{name}/reject: {parameters: *task, post: *fail}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    Namespace: {name: X-Namespace, in: header, schema: {type: string, default: default}}
    ProtocolVersion: {name: X-Durable-Workflow-Protocol-Version, in: header, required: true, schema: *text, example: "1.20"}
    Name: {name: name, in: path, required: true, schema: *text}
    WorkflowID: {name: id, in: path, required: true, schema: *text}
    RunID: {name: run, in: path, required: true, schema: *text}
  schemas:
    Status: {enum: [running, blocked, completed, failed, cancelled, terminated]}
    Export:
      description: A run as the file that `reprise replay` reads. Keep it whole, since a checksum covers it.
      type: object
      required: [schema, schema_version, exported_at, history_complete, workflow, history_events]
      properties:
        schema: *text
        schema_version: {type: integer}
        exported_at: *time
        history_complete: *flag
        workflow:
          type: object
          required: [instance_id, run_id, workflow_type, status]
          properties: {instance_id: *text, run_id: *text, workflow_type: *text, status: *text}
        history_events:
          type: array
          items:
            type: object
            required: [sequence, type, recorded_at, payload]
            properties: {sequence: *positive, type: *text, recorded_at: *time, payload: {type: object}}
