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
      responses: &done {"200": &object {$ref: "#/components/responses/Object"}, default: &error {$ref: "#/components/responses/Error"}}
  /api/health:
    get: {summary: Whether the store and the broker answer, x-role: none, security: [], responses: *done}
  /api/ready:
    get: {summary: Whether this host should be sent requests, x-role: none, security: [], responses: *done}
  /api/stats:
    get: {summary: This host's counts, x-role: read, responses: *done}
  /api/cluster/info:
    get: {summary: The protocol versions and capabilities, x-role: any, responses: *done}
  /api/whoami:
    get: {summary: The caller's own token, x-role: any, responses: *done}

  /api/tokens:
    get: {summary: List the tokens, x-role: admin, responses: *done}
    post:
      summary: Make a token, whose text only this reply has
      x-role: admin
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
      responses: &created {"201": *object, default: *error}
  /api/tokens/{name}:
    parameters: *name
    delete: {summary: Revoke a token, x-role: admin, responses: *done}

  /api/namespaces:
    get: {summary: List the namespaces that the token reaches, x-role: read, responses: *done}
    post:
      summary: Make a namespace
      x-role: admin
      requestBody: &namespace {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Namespace"}}}}
      responses: *created
  /api/namespaces/{name}:
    parameters: *name
    get: {summary: Describe a namespace, x-role: read, responses: *done}
    put: {summary: Change a namespace, x-role: admin, requestBody: *namespace, responses: *done}
    delete: {summary: Delete a namespace that has no open run, x-role: admin, responses: *done}

  /api/modules:
    parameters: &inNamespace [&ns {$ref: "#/components/parameters/Namespace"}]
    get: {summary: List the modules, x-role: read, responses: *done}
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
      responses: *created
  /api/secrets:
    parameters: *inNamespace
    get: {summary: List the names of the secrets, x-role: admin, responses: *done}
  /api/secrets/{name}:
    parameters: &named [*ns, &nameParameter {$ref: "#/components/parameters/Name"}]
    put: {summary: Set a secret, x-role: admin, requestBody: {content: {application/octet-stream: {}}}, responses: *done}
    delete: {summary: Delete a secret, x-role: admin, responses: *done}
  /api/search-attributes:
    parameters: *inNamespace
    get: {summary: List the attributes that have a type, x-role: read, responses: *done}
    post:
      summary: Give an attribute a type
      x-role: admin
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Attribute"}}}}
      responses: *created
  /api/search-attributes/{name}:
    parameters: *named
    delete: {summary: Take an attribute's type away, x-role: admin, responses: *done}
  /api/activity-limits:
    parameters: *inNamespace
    get: {summary: List the limits on activities, x-role: read, responses: *done}
  /api/activity-limits/{name}:
    parameters: *named
    put:
      summary: Limit how many attempts of an activity run at once
      x-role: operate
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Limit"}}}}
      responses: *done
    delete: {summary: Lift a limit, x-role: operate, responses: *done}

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
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/Runs"}}}}
        default: *error
    post:
      summary: Start a workflow, and with wait_seconds wait for its result
      x-role: operate
      parameters: [{name: wait_seconds, in: query, schema: {type: integer, minimum: 0}}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Start"}}}}
      responses: {"200": *object, "201": *object, default: *error}
  /api/workflows/{id}:
    parameters: &workflow [*ns, &id {$ref: "#/components/parameters/WorkflowID"}]
    get: &describe
      summary: Describe a run
      x-role: read
      responses:
        "200": {description: The run, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: *error
  /api/workflows/{id}/runs:
    parameters: *workflow
    get: {summary: List a workflow's runs, x-role: read, parameters: [*pageSize, *pageToken], responses: *done}
  /api/workflows/{id}/result:
    parameters: *workflow
    get: &result
      summary: Wait for a run to close or be blocked
      x-role: read
      parameters: [{name: wait_seconds, in: query, schema: &seconds {type: number, minimum: 0}}]
      responses: &doneOrAccepted {"200": *object, "202": *object, default: *error}
  /api/workflows/{id}/history:
    parameters: *workflow
    get: &history
      summary: Read a run's events
      x-role: read
      parameters: [*pageSize, *pageToken, {name: wait_new_event, in: query, schema: &flag {type: boolean}}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: *error
  /api/workflows/{id}/history/export:
    parameters: *workflow
    get: &export {summary: Export a run, x-role: read, parameters: [{name: module, in: query, schema: *flag}], responses: *done}
  /api/workflows/{id}/logs:
    parameters: *workflow
    get: &logs {summary: What a run's code logged, x-role: read, responses: *done}
  /api/workflows/{id}/stack:
    parameters: *workflow
    get: &stack {summary: Where a run's code waits or was blocked, x-role: read, responses: *done}
  /api/workflows/{id}/query/{name}:
    parameters: &workflowAndName [*ns, *id, *nameParameter]
    post: &query
      summary: Ask a query handler
      x-role: read
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Query"}}}}
      responses: *done
  /api/workflows/{id}/signal/{name}:
    parameters: *workflowAndName
    post: &signal
      summary: Send a signal
      x-role: operate
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Signal"}}}}
      responses: {"202": *object, default: *error}
  /api/workflows/{id}/update/{name}:
    parameters: *workflowAndName
    post: &update
      summary: Call an update handler
      x-role: operate
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Update"}}}}
      responses: *doneOrAccepted
  /api/workflows/{id}/cancel:
    parameters: *workflow
    post: &cancel
      summary: Cancel a run
      x-role: operate
      requestBody: &stop {content: {application/json: {schema: {$ref: "#/components/schemas/Stop"}}}}
      responses: *done
  /api/workflows/{id}/terminate:
    parameters: *workflow
    post: &terminate {summary: Close a run without running its code, x-role: operate, requestBody: *stop, responses: *done}
  /api/workflows/{id}/repair:
    parameters: *workflow
    post: &repair {summary: Give a stuck run on a worker a new task, x-role: operate, responses: *done}
  /api/workflows/{id}/redrive:
    parameters: *workflow
    post: &redrive
      summary: Take a failed run up again
      x-role: operate
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Redrive"}}}}
      responses: *done
  /api/workflows/{id}/retry:
    parameters: *workflow
    post: &retry
      summary: End the pause before an activity's next attempt
      x-role: operate
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Retry"}}}}
      responses: *done
  /api/workflows/{id}/upgrade:
    parameters: *workflow
    post: &upgrade
      summary: Move an open run to another module; with settings, this needs an admin
      x-role: operate
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Upgrade"}}}}
      responses: *done

  /api/workflows/{id}/runs/{run}: {parameters: &run [*ns, *id, &runID {$ref: "#/components/parameters/RunID"}], get: *describe}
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
    get: {summary: List a workflow's messages, x-role: read, parameters: [*pageSize, *pageToken], responses: *done}
  /api/workflows/{id}/message-streams:
    parameters: *workflow
    get: {summary: List a workflow's inbox streams, x-role: read, responses: *done}
  /api/workflows/{id}/message-streams/{name}:
    parameters: *workflowAndName
    get: {summary: Describe an inbox stream, x-role: read, responses: *done}
  /api/workflows/{id}/message-streams/{name}/messages:
    parameters: *workflowAndName
    post:
      summary: Send a message
      x-role: operate
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}}
      responses: *doneOrAccepted
  /api/workflows/{id}/streams/{name}:
    parameters: *workflowAndName
    get:
      summary: Follow an output stream
      x-role: read
      parameters: [{name: after, in: query, schema: &count {type: integer, minimum: 0}}, {name: Last-Event-ID, in: header, schema: *count}]
      responses: {"200": {description: Server-sent events, content: {text/event-stream: {}}}, default: *error}

  /api/schedules:
    parameters: *inNamespace
    get:
      summary: List the schedules
      x-role: read
      parameters: [*type, {name: status, in: query, schema: {enum: [active, paused, exhausted]}}, *pageSize, *pageToken]
      responses: *done
    post:
      summary: Make a schedule, which needs a spec and an action
      x-role: operate
      requestBody: &schedule {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}}
      responses: *created
  /api/schedules/{name}:
    parameters: *named
    get: {summary: Describe a schedule, x-role: read, responses: *done}
    put: {summary: Change the fields that are given, x-role: operate, requestBody: *schedule, responses: *done}
    delete: {summary: Delete a schedule, x-role: operate, responses: *done}
  /api/schedules/{name}/history:
    parameters: *named
    get:
      summary: Read a schedule's events
      x-role: read
      parameters: [{name: after_sequence, in: query, schema: *count}, {name: limit, in: query, schema: *positive}]
      responses: *done
  /api/schedules/{name}/pause:
    parameters: *named
    post:
      summary: Pause a schedule
      x-role: operate
      requestBody: &note {content: {application/json: {schema: {type: object, properties: {note: *text}}}}}
      responses: *done
  /api/schedules/{name}/resume:
    parameters: *named
    post: {summary: Have a schedule go on from now, x-role: operate, requestBody: *note, responses: *done}
  /api/schedules/{name}/trigger:
    parameters: *named
    post:
      summary: Fire a schedule now
      x-role: operate
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Trigger"}}}}
      responses: *done
  /api/schedules/{name}/backfill:
    parameters: *named
    post:
      summary: Fire the past times that have no run
      x-role: operate
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Backfill"}}}}
      responses: *done

  /api/workers:
    parameters: *inNamespace
    get:
      summary: List the workers
      x-role: read
      parameters:
        - {name: task_queue, in: query, schema: *text}
        - {name: build_id, in: query, schema: *text}
        - {name: status, in: query, schema: {enum: [active, stale]}}
      responses: *done
  /api/workers/{name}:
    parameters: *named
    get: {summary: Describe a worker, x-role: read, responses: *done}
    delete: {summary: Deregister a worker and free its tasks, x-role: admin, responses: *done}
  /api/task-queues:
    parameters: *inNamespace
    get: {summary: List the task queues, x-role: read, responses: *done}
  /api/task-queues/{name}:
    parameters: *named
    get: {summary: Describe a task queue, x-role: read, responses: *done}
  /api/task-queues/{name}/build-ids:
    parameters: *named
    get: {summary: List the builds of a queue's workers, x-role: read, responses: *done}
  /api/task-queues/{name}/build-ids/drain:
    parameters: *named
    post:
      summary: Start no more runs on a build
      x-role: operate
      requestBody: &build {content: {application/json: {schema: {type: object, properties: {build_id: *text}}}}}
      responses: *done
  /api/task-queues/{name}/build-ids/resume:
    parameters: *named
    post: {summary: Undo a drain, x-role: operate, requestBody: *build, responses: *done}
  /api/task-queues/{name}/build-ids/promote:
    parameters: *named
    post: {summary: Have new runs start on a build, x-role: operate, requestBody: *build, responses: *done}

  /api/worker/register:
    parameters: &worker [*ns, &version {$ref: "#/components/parameters/ProtocolVersion"}]
    post:
      summary: Register a worker, replacing any that has its ID
      x-role: worker
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Registration"}}}}
      responses: *created
  /api/worker/heartbeat:
    parameters: *worker
    post:
      summary: Say that a worker lives
      x-role: worker
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Worker"}}}}
      responses: *done
  /api/worker/registrations/{name}:
    parameters: &task [*ns, *version, *nameParameter]
    delete: {summary: Deregister, x-role: worker, parameters: [{name: registration_token, in: query, schema: *text}], responses: *done}
  /api/worker/workflow-tasks/poll:
    parameters: *worker
    post: &poll
      summary: Wait for a task
      x-role: worker
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Poll"}}}}
      responses: *done
  /api/worker/activity-tasks/poll: {parameters: *worker, post: *poll}
  /api/worker/query-tasks/poll: {parameters: *worker, post: *poll}
  /api/worker/update-validation-tasks/poll: {parameters: *worker, post: *poll}
  /api/worker/workflow-tasks/{name}/history:
    parameters: *task
    post:
      summary: Read the next page of a task's history
      x-role: worker
      requestBody: &report {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
      responses: *done
  /api/worker/workflow-tasks/{name}/heartbeat:
    parameters: *task
    post: &heartbeat {summary: Renew a task's lease, x-role: worker, requestBody: *report, responses: *done}
  /api/worker/workflow-tasks/{name}/complete:
    parameters: *task
    post: &complete {summary: Report a task's outcome, x-role: worker, requestBody: *report, responses: *done}
  /api/worker/workflow-tasks/{name}/fail:
    parameters: *task
    post: &fail {summary: Report a task's failure, x-role: worker, requestBody: *report, responses: *done}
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
  responses:
    Object: {description: Done, content: {application/json: {schema: &any {type: object}}}}
    Error:
      description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      content:
        application/json:
          schema: {type: object, required: [reason, message], properties: {reason: *text, message: *text, errors: *any}}
  schemas:
    Input: {description: "The list of arguments, or an Avro envelope of it", type: [array, object]}
    Status: {enum: [running, blocked, completed, failed, cancelled, terminated]}
    Overlap: {enum: [skip, buffer_one, buffer_all, cancel_other, terminate_other, allow_all]}
    Token:
      type: object
      required: [name, role]
      properties: {name: *text, role: {enum: [read, worker, operate, admin]}, namespaces: *texts}
    Namespace:
      type: object
      properties: {name: *text, request_id: *text, description: *text, retention_days: {type: number, minimum: 0, description: 0 keeps closed runs for ever}}
    Attribute:
      type: object
      required: [name, type]
      properties: {name: *text, type: {enum: [keyword, keyword_list, text, string, int, double, float, bool, datetime]}}
    Limit: {type: object, required: [max_concurrent], properties: {max_concurrent: {type: integer, minimum: 1, maximum: 1000}}}
    Start:
      type: object
      required: [workflow_type]
      properties:
        workflow_type: *text
        workflow_id: *text
        input: &input {$ref: "#/components/schemas/Input"}
        request_id: *text
        duplicate_policy: {enum: [fail, use-existing, reuse-closed, reuse-failed, terminate-existing]}
        run_timeout_seconds: *seconds
        execution_timeout_seconds: *seconds
        task_queue: *text
        build_id: *text
        business_key: *text
        memo: *any
        search_attributes: *any
    Query: {type: object, properties: {input: *input, at_sequence: *positive}}
    Signal: {type: object, properties: {input: *input, request_id: *text, start: &start {$ref: "#/components/schemas/Start"}}}
    Update:
      type: object
      properties: {input: *input, request_id: *text, wait_for: {enum: [accepted, completed]}, wait_timeout_seconds: *seconds, dry_run: *flag}
    Stop: {type: object, properties: {reason: *text, request_id: *text}}
    Redrive: {type: object, properties: {from_step: *positive, dry_run: *flag, request_id: *text}}
    Retry: {type: object, properties: {step: *positive, request_id: *text}}
    Upgrade:
      type: object
      required: [module]
      properties:
        module: *text
        dry_run: *flag
        allow_changed_args: *flag
        drop_settings: *flag
        request_id: *text
        settings: {type: object, properties: {allow_http: *texts, env: {type: object, additionalProperties: *text}, secrets: *texts}}
    Message:
      type: object
      properties:
        input: *input
        message_id: *text
        correlation_id: *text
        channel: *text
        reference: *text
        metadata: *any
        expires_at: *time
        request_id: *text
        start: *start
    Run:
      type: object
      required: [workflow_id, run_id, workflow_type, status]
      properties:
        workflow_id: *text
        run_id: *text
        run_number: *positive
        workflow_type: *text
        status: {type: string, description: "A Status; or, with the control plane's version header, pending or waiting"}
        status_bucket: {enum: [running, completed, failed]}
        is_terminal: *flag
        module: &textOrNull {type: [string, "null"]}
        task_queue: *textOrNull
        business_key: *textOrNull
        search_attributes: &objectOrNull {type: [object, "null"]}
        started_at: *time
        closed_at: {type: [string, "null"], format: date-time}
        input: {}
        output: {}
        failure: *objectOrNull
        blocked: *objectOrNull
        waiting_on: {type: array, items: *any}
    Runs:
      type: object
      properties: {workflows: {type: array, items: {$ref: "#/components/schemas/Run"}}, next_page_token: *textOrNull}
    History:
      type: object
      properties:
        events: {type: array, items: {type: object, properties: {sequence: *positive, event_type: *text, timestamp: *time, payload: *any}}}
        next_page_token: *textOrNull
    Schedule:
      type: object
      properties:
        schedule_id: *text
        request_id: *text
        spec:
          type: object
          properties:
            cron_expressions: *texts
            intervals: {type: array, items: {type: object, required: [every], properties: {every: *text, offset: *text}}}
            timezone: *text
        action:
          type: object
          required: [workflow_type]
          properties: {workflow_type: *text, task_queue: *text, input: *input, run_timeout_seconds: *seconds, execution_timeout_seconds: *seconds}
        overlap_policy: &overlap {$ref: "#/components/schemas/Overlap"}
        jitter_seconds: *seconds
        catch_up_window_seconds: {type: number, minimum: 10, default: 86400}
        max_runs: *count
        memo: *any
        search_attributes: *any
        note: *text
        paused: *flag
    Trigger: {type: object, properties: {overlap_policy: *overlap, request_id: *text}}
    Backfill: {type: object, required: [start_time], properties: {start_time: *time, end_time: *time, overlap_policy: *overlap}}
    Worker: {type: object, required: [worker_id], properties: {worker_id: *text, registration_token: *text}}
    Registration:
      type: object
      required: [task_queue, runtime]
      properties:
        worker_id: *text
        task_queue: *text
        runtime: *text
        sdk_version: *text
        build_id: *text
        supported_workflow_types: *texts
        supported_activity_types: *texts
        capabilities: *texts
        workflow_definition_fingerprints: *any
        workflow_command_contracts: *any
    Poll:
      type: object
      required: [worker_id, task_queue]
      properties:
        worker_id: *text
        task_queue: *text
        registration_token: *text
        build_id: *text
        poll_request_id: *text
        timeout_seconds: *seconds
        lease_seconds: *seconds
        task_kinds: *texts
        history_page_size: *positive
    Report:
      description: Has the attempt field of its kind of task, and the fields of its action.
      type: object
      required: [lease_owner]
      properties:
        lease_owner: *text
        workflow_task_attempt: *positive
        activity_attempt_id: *text
        query_task_attempt: *positive
        update_validation_attempt: *positive
        commands: {type: array, items: *any}
        result: {}
        failure: *any
        details: {}
        renew_only: *flag
        next_history_page_token: *text
