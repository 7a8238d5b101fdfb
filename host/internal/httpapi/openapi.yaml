# Generated from testdata/operations.yaml and package sdk/api. Do not edit it, but run
# go test ./host/internal/httpapi -run TestOpenAPIIsUpToDate -update
openapi: 3.1.0
info:
  description: |
    Each operation's `x-role` is the role that its token needs. Unknown fields of a request are refused, unless they
    stand beside an `input` or come from a worker. A reply
    may have more fields than are given here. The manual's pages `http.md` and `protocol.md` explain them all.
  license:
    identifier: MIT
    name: MIT
  title: reprise
  version: "2"
servers:
  - url: http://127.0.0.1:7420
security:
  - token: []
paths:
  /:
    get:
      responses:
        "200":
          description: HTML
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      security: []
      summary: The web page
      x-role: none
  /api/activity-limits:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LimitList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the limits on activities
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
  /api/activity-limits/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangedLimit'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Lift a limit
      x-role: operate
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    put:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LimitRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangedLimit'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Limit how many attempts of an activity run at once
      x-role: operate
  /api/cluster/info:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClusterInfo'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: The protocol versions and capabilities
      x-role: any
  /api/health:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
          description: OK
        "503":
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: '#/components/schemas/Health'
                  - $ref: '#/components/schemas/Refusal'
          description: Service Unavailable
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      security: []
      summary: Whether the store and the broker answer
      x-role: none
  /api/live:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      security: []
      summary: Whether the process answers
      x-role: none
  /api/modules:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModuleList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the modules
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
    post:
      parameters:
        - in: query
          name: allow_http
          schema:
            items:
              type: string
            type: array
        - description: K=V
          in: query
          name: env
          schema:
            items:
              type: string
            type: array
        - in: query
          name: secret
          schema:
            items:
              type: string
            type: array
        - in: query
          name: deploy
          schema:
            default: true
            type: boolean
        - in: query
          name: drop_settings
          schema:
            type: boolean
      requestBody:
        content:
          application/wasm: {}
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deployment'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Store a module and deploy it
      x-role: admin
  /api/namespaces:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamespaceList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the namespaces that the token reaches
      x-role: read
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NamespaceRequest'
        required: false
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamespaceDescription'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Make a namespace
      x-role: admin
  /api/namespaces/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedNamespace'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Delete a namespace that has no open run
      x-role: admin
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamespaceDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe a namespace
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Name'
    put:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NamespaceRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NamespaceDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Change a namespace
      x-role: admin
  /api/openapi.yaml:
    get:
      responses:
        "200":
          description: YAML
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      security: []
      summary: This description
      x-role: none
  /api/ready:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
          description: OK
        "503":
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: '#/components/schemas/Health'
                  - $ref: '#/components/schemas/Refusal'
          description: Service Unavailable
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      security: []
      summary: Whether this host should be sent requests
      x-role: none
  /api/schedules:
    get:
      parameters:
        - in: query
          name: workflow_type
          schema:
            type: string
        - in: query
          name: status
          schema:
            enum:
              - active
              - paused
              - exhausted
        - in: query
          name: page_size
          schema:
            minimum: 1
            type: integer
        - in: query
          name: next_page_token
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the schedules
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
        required: false
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleDescription'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Make a schedule, which needs a spec and an action
      x-role: operate
  /api/schedules/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeletedSchedule'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Delete a schedule
      x-role: operate
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe a schedule
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    put:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Change the fields that are given
      x-role: operate
  /api/schedules/{name}/backfill:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FireRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BackfillReply'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Fire the past times that have no run
      x-role: operate
  /api/schedules/{name}/history:
    get:
      parameters:
        - in: query
          name: after_sequence
          schema:
            minimum: 0
            type: integer
        - in: query
          name: limit
          schema:
            minimum: 1
            type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleHistory'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Read a schedule's events
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
  /api/schedules/{name}/pause:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Pause a schedule
      x-role: operate
  /api/schedules/{name}/resume:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ScheduleDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Have a schedule go on from now
      x-role: operate
  /api/schedules/{name}/trigger:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/FireRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TriggerReply'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Fire a schedule now
      x-role: operate
  /api/search-attributes:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AttributeList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the attributes that have a type
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AttributeRequest'
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Changed'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Give an attribute a type
      x-role: admin
  /api/search-attributes/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Changed'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Take an attribute's type away
      x-role: admin
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
  /api/secrets:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SecretList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the names of the secrets
      x-role: admin
    parameters:
      - $ref: '#/components/parameters/Namespace'
  /api/secrets/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Changed'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Delete a secret
      x-role: admin
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    put:
      requestBody:
        content:
          application/octet-stream: {}
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Changed'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Set a secret
      x-role: admin
  /api/stats:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stats'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: This host's counts
      x-role: read
  /api/task-queues:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QueueList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the task queues
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
  /api/task-queues/{name}:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QueueDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe a task queue
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
  /api/task-queues/{name}/build-ids:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BuildList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the builds of a queue's workers
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
  /api/task-queues/{name}/build-ids/drain:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BuildRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollout'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Start no more runs on a build
      x-role: operate
  /api/task-queues/{name}/build-ids/promote:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BuildRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollout'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Have new runs start on a build
      x-role: operate
  /api/task-queues/{name}/build-ids/resume:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BuildRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Rollout'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Undo a drain
      x-role: operate
  /api/tokens:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the tokens
      x-role: admin
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenRequest'
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewToken'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Make a token, whose text only this reply has
      x-role: admin
  /api/tokens/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Changed'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Revoke a token
      x-role: admin
    parameters:
      - $ref: '#/components/parameters/Name'
  /api/whoami:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Caller'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: The caller's own token
      x-role: any
  /api/worker/activity-tasks/{name}/complete:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ReportReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's outcome
      x-role: worker
  /api/worker/activity-tasks/{name}/emit:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EmitRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/EmitReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Add a chunk to an output stream
      x-role: worker
  /api/worker/activity-tasks/{name}/fail:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ReportReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's failure
      x-role: worker
  /api/worker/activity-tasks/{name}/heartbeat:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ActivityHeartbeat'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ActivityHeartbeatReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Renew a task's lease
      x-role: worker
  /api/worker/activity-tasks/exchange:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExchangeRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ExchangeReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report many outcomes and take many activities
      x-role: worker
  /api/worker/activity-tasks/poll:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PollRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ActivityPollReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Wait for a task
      x-role: worker
  /api/worker/heartbeat:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WorkerRef'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/WorkerHeartbeatReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Say that a worker lives
      x-role: worker
  /api/worker/query-tasks/{name}/complete:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/QueryAnswer'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/AnswerReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's outcome
      x-role: worker
  /api/worker/query-tasks/{name}/fail:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/AnswerReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's failure
      x-role: worker
  /api/worker/query-tasks/poll:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PollRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PollReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Wait for a task
      x-role: worker
  /api/worker/register:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RegisterRequest'
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RegisterReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Register a worker, replacing any that has its ID
      x-role: worker
  /api/worker/registrations/{name}:
    delete:
      parameters:
        - in: query
          name: registration_token
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/DeregisterReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Deregister
      x-role: worker
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
  /api/worker/update-validation-tasks/{name}/approve:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/AnswerReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's outcome
      x-role: worker
  /api/worker/update-validation-tasks/{name}/reject:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/AnswerReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's failure
      x-role: worker
  /api/worker/update-validation-tasks/poll:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PollRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PollReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Wait for a task
      x-role: worker
  /api/worker/workflow-tasks/{name}/complete:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Decision'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/DecisionReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's outcome
      x-role: worker
  /api/worker/workflow-tasks/{name}/fail:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/DecisionReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Report a task's failure
      x-role: worker
  /api/worker/workflow-tasks/{name}/heartbeat:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Report'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RenewedLease'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Renew a task's lease
      x-role: worker
  /api/worker/workflow-tasks/{name}/history:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TaskHistoryRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/TaskHistory'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Read the next page of a task's history
      x-role: worker
  /api/worker/workflow-tasks/poll:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/ProtocolVersion'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PollRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PollReply'
                  - $ref: '#/components/schemas/WorkerFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Wait for a task
      x-role: worker
  /api/workers:
    get:
      parameters:
        - in: query
          name: task_queue
          schema:
            type: string
        - in: query
          name: build_id
          schema:
            type: string
        - in: query
          name: status
          schema:
            enum:
              - active
              - stale
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorkerList'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List the workers
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
  /api/workers/{name}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeregisterReply'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Deregister a worker and free its tasks
      x-role: admin
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorkerDescription'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe a worker
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/Name'
  /api/workflows:
    get:
      parameters:
        - in: query
          name: workflow_type
          schema:
            type: string
        - in: query
          name: status
          schema:
            $ref: '#/components/schemas/Status'
        - in: query
          name: module
          schema:
            type: string
        - in: query
          name: started_from
          schema:
            format: date-time
            type: string
        - in: query
          name: started_before
          schema:
            format: date-time
            type: string
        - example: Tier = "gold" AND Total >= 100
          in: query
          name: query
          schema:
            type: string
        - in: query
          name: page_size
          schema:
            minimum: 1
            type: integer
        - in: query
          name: next_page_token
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunList'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List runs, newest first
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
    post:
      parameters:
        - in: query
          name: wait_seconds
          schema:
            minimum: 0
            type: integer
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StartRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/StartReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        "201":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/StartReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Created
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Start a workflow, and with wait_seconds wait for its result
      x-role: operate
  /api/workflows/{id}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/DeletedRuns'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Delete a workflow that has no open run, with all its runs and messages
      x-role: admin
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunDescription'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe a run
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/cancel:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StopRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Receipt'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Cancel a run
      x-role: operate
  /api/workflows/{id}/history:
    get:
      parameters:
        - in: query
          name: page_size
          schema:
            minimum: 1
            type: integer
        - in: query
          name: next_page_token
          schema:
            type: string
        - in: query
          name: wait_new_event
          schema:
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/History'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Read a run's events
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/history/export:
    get:
      parameters:
        - in: query
          name: module
          schema:
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Export'
          description: The bundle
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Export a run
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/logs:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunLog'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: What a run's code logged
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/message-streams:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/InboxList'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List a workflow's inbox streams
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/message-streams/{name}:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/InboxReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe an inbox stream
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/Name'
  /api/workflows/{id}/message-streams/{name}/messages:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SendRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/SendReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/SendReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Send a message
      x-role: operate
  /api/workflows/{id}/messages:
    get:
      parameters:
        - in: query
          name: page_size
          schema:
            minimum: 1
            type: integer
        - in: query
          name: next_page_token
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/MessageList'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List a workflow's messages
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/query/{name}:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/QueryRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/QueryReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Ask a query handler
      x-role: read
  /api/workflows/{id}/redrive:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RedriveRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RedriveReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Take a failed run up again
      x-role: operate
  /api/workflows/{id}/repair:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Command'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Receipt'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Give a stuck run on a worker a new task
      x-role: operate
  /api/workflows/{id}/result:
    get:
      parameters:
        - in: query
          name: wait_seconds
          schema:
            minimum: 0
            type: number
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ResultReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ResultReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Wait for a run to close or be blocked
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/retry:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetryRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RetryReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: End the pause before an activity's next attempt
      x-role: operate
  /api/workflows/{id}/runs:
    get:
      parameters:
        - in: query
          name: page_size
          schema:
            minimum: 1
            type: integer
        - in: query
          name: next_page_token
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/WorkflowRuns'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: List a workflow's runs
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/runs/{run}:
    delete:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/DeletedRuns'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Delete an earlier run
      x-role: admin
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunDescription'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Describe a run
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
  /api/workflows/{id}/runs/{run}/cancel:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StopRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Receipt'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Cancel a run
      x-role: operate
  /api/workflows/{id}/runs/{run}/history:
    get:
      parameters:
        - in: query
          name: page_size
          schema:
            minimum: 1
            type: integer
        - in: query
          name: next_page_token
          schema:
            type: string
        - in: query
          name: wait_new_event
          schema:
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/History'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Read a run's events
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
  /api/workflows/{id}/runs/{run}/history/export:
    get:
      parameters:
        - in: query
          name: module
          schema:
            type: boolean
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Export'
          description: The bundle
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Export a run
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
  /api/workflows/{id}/runs/{run}/logs:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunLog'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: What a run's code logged
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
  /api/workflows/{id}/runs/{run}/query/{name}:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/QueryRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/QueryReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Ask a query handler
      x-role: read
  /api/workflows/{id}/runs/{run}/redrive:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RedriveRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RedriveReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Take a failed run up again
      x-role: operate
  /api/workflows/{id}/runs/{run}/repair:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Command'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Receipt'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Give a stuck run on a worker a new task
      x-role: operate
  /api/workflows/{id}/runs/{run}/result:
    get:
      parameters:
        - in: query
          name: wait_seconds
          schema:
            minimum: 0
            type: number
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ResultReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/ResultReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Wait for a run to close or be blocked
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
  /api/workflows/{id}/runs/{run}/retry:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetryRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RetryReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: End the pause before an activity's next attempt
      x-role: operate
  /api/workflows/{id}/runs/{run}/signal/{name}:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SignalRequest'
        required: false
      responses:
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/SignalReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Send a signal
      x-role: operate
  /api/workflows/{id}/runs/{run}/stack:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunStack'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Where a run's code waits or was blocked
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
  /api/workflows/{id}/runs/{run}/terminate:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StopRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Receipt'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Close a run without running its code
      x-role: operate
  /api/workflows/{id}/runs/{run}/update/{name}:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UpdateRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/UpdateReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/UpdateReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        "422":
          content:
            application/json:
              schema:
                anyOf:
                  - allOf:
                      - $ref: '#/components/schemas/UpdateReply'
                      - $ref: '#/components/schemas/WorkflowFrame'
                  - $ref: '#/components/schemas/Refusal'
          description: Unprocessable Entity
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Call an update handler
      x-role: operate
  /api/workflows/{id}/runs/{run}/upgrade:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/RunID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UpgradeRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/UpgradeReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Move an open run to another module; with settings, this needs an admin
      x-role: operate
  /api/workflows/{id}/signal/{name}:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SignalRequest'
        required: false
      responses:
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/SignalReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Send a signal
      x-role: operate
  /api/workflows/{id}/stack:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/RunStack'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Where a run's code waits or was blocked
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
  /api/workflows/{id}/streams/{name}:
    get:
      parameters:
        - in: query
          name: after
          schema:
            minimum: 0
            type: integer
        - in: header
          name: Last-Event-ID
          schema:
            minimum: 0
            type: integer
      responses:
        "200":
          content:
            text/event-stream: {}
          description: Server-sent events. The data of each is a Chunk, until the event "end", which has the run's status.
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Follow an output stream
      x-role: read
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/Name'
  /api/workflows/{id}/terminate:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StopRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/Receipt'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Close a run without running its code
      x-role: operate
  /api/workflows/{id}/update/{name}:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
      - $ref: '#/components/parameters/Name'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UpdateRequest'
        required: false
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/UpdateReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        "202":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/UpdateReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: Accepted
        "422":
          content:
            application/json:
              schema:
                anyOf:
                  - allOf:
                      - $ref: '#/components/schemas/UpdateReply'
                      - $ref: '#/components/schemas/WorkflowFrame'
                  - $ref: '#/components/schemas/Refusal'
          description: Unprocessable Entity
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Call an update handler
      x-role: operate
  /api/workflows/{id}/upgrade:
    parameters:
      - $ref: '#/components/parameters/Namespace'
      - $ref: '#/components/parameters/WorkflowID'
    post:
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UpgradeRequest'
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/UpgradeReply'
                  - $ref: '#/components/schemas/WorkflowFrame'
          description: OK
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: Move an open run to another module; with settings, this needs an admin
      x-role: operate
  /metrics:
    get:
      responses:
        "200":
          description: Prometheus text
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      summary: This host's metrics
      x-role: read
  /web/{name}:
    get:
      responses:
        "200":
          description: The file
        default:
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refusal'
          description: After a 4xx status nothing has changed. After 503, send the request again with the same request_id.
      security: []
      summary: A file of the web page
      x-role: none
    parameters:
      - $ref: '#/components/parameters/Name'
components:
  parameters:
    Name:
      in: path
      name: name
      required: true
      schema:
        type: string
    Namespace:
      in: header
      name: X-Namespace
      schema:
        default: default
        type: string
    ProtocolVersion:
      example: "1.20"
      in: header
      name: X-Durable-Workflow-Protocol-Version
      required: true
      schema:
        type: string
    RunID:
      in: path
      name: run
      required: true
      schema:
        type: string
    WorkflowID:
      in: path
      name: id
      required: true
      schema:
        type: string
  schemas:
    Actions:
      description: This says which commands a run would take.
      properties:
        can_archive:
          type: boolean
        can_cancel:
          type: boolean
        can_query:
          type: boolean
        can_repair:
          type: boolean
        can_signal:
          type: boolean
        can_terminate:
          type: boolean
        can_update:
          type: boolean
      required:
        - can_query
        - can_signal
        - can_update
        - can_cancel
        - can_terminate
        - can_repair
        - can_archive
      type: object
    ActivityHeartbeat:
      description: This renews an attempt's lease. Unless `renew_only` is set, it is the activity's heartbeat too.
      properties:
        activity_attempt_id:
          type: string
        details: {}
        failure:
          $ref: '#/components/schemas/TaskFailure'
        lease_owner:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        renew_only:
          type: boolean
        result:
          description: '`result` is an Avro envelope, or plain JSON.'
        update_validation_attempt:
          format: int64
          type: integer
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - lease_owner
      type: object
    ActivityHeartbeatReply:
      description: This says whether an attempt should go on. The statuses are given once its run has closed.
      properties:
        can_continue:
          type: boolean
        cancel_requested:
          type: boolean
        heartbeat_recorded:
          type: boolean
        last_heartbeat_at:
          format: date-time
          type:
            - string
            - "null"
        lease_expires_at:
          format: date-time
          type:
            - string
            - "null"
        lease_owner:
          type: string
        reason:
          type:
            - string
            - "null"
        run_status:
          type: string
        stop_reason:
          type: string
        task_status:
          type: string
      required:
        - can_continue
        - heartbeat_recorded
        - reason
        - lease_owner
        - lease_expires_at
        - last_heartbeat_at
      type: object
    ActivityLimit:
      description: This bounds how many attempts of an activity run at once.
      properties:
        activity:
          type: string
        admitted:
          description: '`admitted` counts the attempts that hold a slot, and `waiting` those that are due and have none.'
          format: int64
          type: integer
        max_concurrent:
          format: int64
          type: integer
        waiting:
          description: '`admitted` counts the attempts that hold a slot, and `waiting` those that are due and have none.'
          format: int64
          type: integer
      required:
        - activity
        - max_concurrent
        - admitted
        - waiting
      type: object
    ActivityPollReply:
      description: This has a task, unless none came in time.
      properties:
        poll_status:
          type: string
        task:
          anyOf:
            - $ref: '#/components/schemas/ActivityTask'
            - type: "null"
      required:
        - task
        - poll_status
      type: object
    ActivityTask:
      description: This is one attempt of an activity, leased to a worker.
      properties:
        activity_attempt_id:
          type: string
        activity_execution_id:
          description: '`activity_execution_id` is the same for every attempt of a step.'
          type: string
        activity_type:
          type: string
        arguments:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        attempt_number:
          format: int64
          type: integer
        deadlines:
          properties:
            heartbeat:
              format: date-time
              type:
                - string
                - "null"
            schedule_to_close:
              format: date-time
              type:
                - string
                - "null"
            start_to_close:
              format: date-time
              type:
                - string
                - "null"
          required:
            - start_to_close
            - heartbeat
            - schedule_to_close
          type: object
        heartbeat_details: {}
        lease_expires_at:
          format: date-time
          type: string
        lease_owner:
          type: string
        payload_codec:
          type: string
        retry_policy:
          properties:
            max_attempts:
              format: int64
              type: integer
          required:
            - max_attempts
          type: object
        run_id:
          type: string
        task_id:
          type: string
        task_queue:
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - task_queue
        - payload_codec
        - lease_owner
        - lease_expires_at
        - task_id
        - activity_attempt_id
        - activity_execution_id
        - attempt_number
        - activity_type
        - arguments
        - heartbeat_details
        - retry_policy
        - deadlines
      type: object
    Admission:
      description: This says whether a queue has a worker. A queue has no limits of its own.
      properties:
        status:
          enum:
            - accepting
            - no_active_workers
          type: string
      required:
        - status
      type: object
    AnswerReply:
      description: This says what became of the answer to a query or a validation. `status` is the HTTP status.
      properties:
        outcome:
          enum:
            - completed
            - failed
            - approved
            - rejected
          type: string
        reason:
          type:
            - string
            - "null"
        status:
          format: int64
          type: integer
      required:
        - outcome
        - reason
        - status
      type: object
    AttributeList:
      description: This has the types of the search attributes, by name.
      properties:
        custom_attributes:
          additionalProperties:
            type: string
          type: object
        system_attributes:
          additionalProperties:
            type: string
          type: object
      required:
        - system_attributes
        - custom_attributes
      type: object
    AttributeRequest:
      description: This gives a search attribute a type.
      properties:
        name:
          type: string
        type:
          enum:
            - keyword
            - keyword_list
            - text
            - string
            - int
            - double
            - float
            - bool
            - datetime
          type: string
      required:
        - name
        - type
      type: object
    BackfillReply:
      description: This is what has become of each time of a backfill.
      properties:
        fires_attempted:
          format: int64
          type: integer
        namespace:
          type: string
        outcome:
          type: string
        results:
          items:
            $ref: '#/components/schemas/FiringResult'
          type: array
        schedule_id:
          type: string
      required:
        - namespace
        - schedule_id
        - outcome
        - fires_attempted
        - results
      type: object
    Backlog:
      description: This is a number of tasks that are due and wait.
      properties:
        age_seconds:
          description: '`age_seconds` is how long the oldest has been due.'
          type: number
        count:
          format: int64
          type: integer
      required:
        - count
        - age_seconds
      type: object
    Blocked:
      description: This says why a run's code cannot go on.
      properties:
        kind:
          description: '`kind` is panic, trap, fuel, memory, stack, limit, mismatch or damaged.'
          type: string
        reason:
          type: string
        stack:
          type: string
      required:
        - kind
        - reason
        - stack
      type: object
    BufferedFiring:
      description: This is a time that waits for an earlier run to close.
      properties:
        fire_time:
          format: date-time
          type: string
        workflow_id:
          type: string
      required:
        - fire_time
        - workflow_id
      type: object
    Build:
      description: This is a Rollout with the build's workers.
      properties:
        active_worker_count:
          format: int64
          type: integer
        build_id:
          type:
            - string
            - "null"
        drain_intent:
          enum:
            - active
            - draining
          type: string
        drained_at:
          format: date-time
          type:
            - string
            - "null"
        draining_worker_count:
          format: int64
          type: integer
        first_seen_at:
          format: date-time
          type:
            - string
            - "null"
        last_heartbeat_at:
          format: date-time
          type:
            - string
            - "null"
        namespace:
          type: string
        new_start_selected:
          type: boolean
        promoted_at:
          format: date-time
          type:
            - string
            - "null"
        rollout_status:
          enum:
            - active
            - draining
            - stale_only
          type: string
        runtimes:
          items:
            type: string
          type: array
        sdk_versions:
          items:
            type: string
          type: array
        stale_worker_count:
          format: int64
          type: integer
        task_queue:
          type: string
        total_worker_count:
          format: int64
          type: integer
      required:
        - namespace
        - task_queue
        - build_id
        - drain_intent
        - drained_at
        - promoted_at
        - new_start_selected
        - rollout_status
        - active_worker_count
        - draining_worker_count
        - stale_worker_count
        - total_worker_count
        - runtimes
        - sdk_versions
        - first_seen_at
        - last_heartbeat_at
      type: object
    BuildList:
      description: This has the builds of a queue's workers.
      properties:
        build_ids:
          items:
            $ref: '#/components/schemas/Build'
          type: array
        namespace:
          type: string
        stale_after_seconds:
          type: number
        task_queue:
          type: string
      required:
        - namespace
        - task_queue
        - stale_after_seconds
        - build_ids
      type: object
    BuildRequest:
      description: This names a build, or with none the workers that have none.
      properties:
        build_id:
          type: string
      type: object
    Caller:
      description: This is the token of a request. It has no `name` on a server without tokens.
      properties:
        created_at:
          format: date-time
          type:
            - string
            - "null"
        name:
          type:
            - string
            - "null"
        namespaces:
          description: '`namespaces` is empty for all of them.'
          items:
            type: string
          type: array
        role:
          description: '`role` is read, worker, operate or admin.'
          type: string
      required:
        - role
        - namespaces
        - created_at
        - name
      type: object
    Changed:
      description: This names what a request has made, changed or removed.
      properties:
        name:
          type: string
        outcome:
          enum:
            - created
            - deleted
            - revoked
          type: string
        type:
          type: string
      required:
        - name
      type: object
    ChangedLimit:
      description: This is a limit that was set, or has the `outcome` "deleted".
      properties:
        activity:
          type: string
        max_concurrent:
          format: int64
          type: integer
        outcome:
          type: string
      required:
        - activity
      type: object
    Chunk:
      description: This is something that a workflow published or one of its activities emitted.
      properties:
        attempt:
          description: '`attempt` is 0 unless an activity emitted the chunk. When it rises the activity has started over: drop the earlier chunks of the same `run_id` and `step`.'
          format: int64
          type: integer
        offset:
          description: '`offset` counts the chunks of the stream from 1.'
          format: int64
          type: integer
        payload: {}
        run_id:
          description: '`attempt` is 0 unless an activity emitted the chunk. When it rises the activity has started over: drop the earlier chunks of the same `run_id` and `step`.'
          type: string
        sent_at:
          format: date-time
          type: string
        step:
          description: '`attempt` is 0 unless an activity emitted the chunk. When it rises the activity has started over: drop the earlier chunks of the same `run_id` and `step`.'
          format: int64
          type: integer
      required:
        - offset
        - payload
        - run_id
        - step
        - sent_at
      type: object
    ClusterInfo:
      description: This has the server's version, and the contracts that Durable Workflow's clients check.
      properties:
        auth_composition_contract:
          type: object
        control_plane:
          type: object
        default_namespace:
          type: string
        implementation:
          type: string
        version:
          type: string
        worker_protocol:
          type: object
      required:
        - version
        - implementation
        - default_namespace
        - control_plane
        - worker_protocol
        - auth_composition_contract
      type: object
    Command:
      description: This is what every request to a run may carry.
      properties:
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
      type: object
    Contract:
      description: This lists the handlers that a worker declared for a workflow type. A list that is nil was not declared.
      properties:
        queries:
          items:
            type: string
          type: array
        query_contracts:
          items:
            $ref: '#/components/schemas/Handler'
          type: array
        signal_contracts:
          items:
            $ref: '#/components/schemas/Handler'
          type: array
        signals:
          items:
            type: string
          type: array
        update_contracts:
          items:
            $ref: '#/components/schemas/Handler'
          type: array
        update_validators:
          items:
            type: string
          type: array
        updates:
          items:
            type: string
          type: array
      type: object
    ControlPlane:
      description: This is the block without which Durable Workflow's command line rejects a reply.
      properties:
        contract:
          type: object
        operation:
          type: string
        operation_name:
          type: string
        operation_name_field:
          type: string
        schema:
          type: string
        version:
          format: int64
          type: integer
        workflow_id:
          type: string
      required:
        - schema
        - version
        - operation
        - contract
      type: object
    Decision:
      description: This has the commands with which a worker answers a workflow task.
      properties:
        activity_attempt_id:
          type: string
        commands:
          description: '`commands` each have a type, and the members of that type.'
          items:
            additionalProperties: {}
            type: object
          type: array
        failure:
          $ref: '#/components/schemas/TaskFailure'
        lease_owner:
          type: string
        message_stream_cursors:
          items:
            $ref: '#/components/schemas/StreamPosition'
          type: array
        message_stream_waits:
          items:
            $ref: '#/components/schemas/StreamPosition'
          type: array
        query_task_attempt:
          format: int64
          type: integer
        result:
          description: '`result` is an Avro envelope, or plain JSON.'
        update_validation_attempt:
          format: int64
          type: integer
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - lease_owner
        - commands
      type: object
    DecisionReply:
      description: This says how a run stands after a workflow task.
      properties:
        created_task_ids:
          items:
            type: string
          type:
            - array
            - "null"
        next_task_id:
          type:
            - string
            - "null"
        outcome:
          type: string
        reason:
          type:
            - string
            - "null"
        recorded:
          type: boolean
        run_id:
          type: string
        run_status:
          type: string
      required:
        - outcome
        - recorded
        - reason
        - next_task_id
        - run_id
        - run_status
        - created_task_ids
      type: object
    DeletedNamespace:
      description: This counts what went with a namespace.
      properties:
        deleted:
          properties:
            search_attribute_definitions:
              format: int64
              type: integer
            workflow_runs:
              format: int64
              type: integer
            workflow_schedules:
              format: int64
              type: integer
            workflow_worker_registrations:
              format: int64
              type: integer
          required:
            - workflow_runs
            - workflow_schedules
            - search_attribute_definitions
            - workflow_worker_registrations
          type: object
        name:
          type: string
        status:
          type: string
      required:
        - name
        - status
        - deleted
      type: object
    DeletedRuns:
      description: This counts the runs that a deletion has removed.
      properties:
        run_count:
          format: int64
          type: integer
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_count
      type: object
    DeletedSchedule:
      description: This says when a schedule was deleted.
      properties:
        deleted_at:
          format: date-time
          type: string
        namespace:
          type: string
        outcome:
          type: string
        schedule_id:
          type: string
      required:
        - namespace
        - schedule_id
        - outcome
        - deleted_at
      type: object
    Deployment:
      description: This is a module that the server has accepted.
      properties:
        activities:
          items:
            type: string
          type: array
        dropped:
          description: '`dropped` names what the workflow types were deployed with before and no longer are, as in "secret api-key".'
          items:
            type: string
          type: array
        kept:
          description: '`kept` names the settings that a deploy which gave none has taken over from the last.'
          items:
            type: string
          type: array
        module:
          description: '`module` is the SHA-256 of the module''s bytes.'
          type: string
        native_activities:
          description: '`native_activities` need the project''s worker. They are not among `activities`.'
          items:
            type: string
          type: array
        workflows:
          items:
            type: string
          type:
            - array
            - "null"
      required:
        - module
        - workflows
        - activities
        - kept
        - dropped
      type: object
    DeregisterReply:
      description: This counts the workflow tasks that were taken back from a worker.
      properties:
        outcome:
          type: string
        recovered_workflow_task_count:
          format: int64
          type: integer
        worker_id:
          type: string
      required:
        - worker_id
        - outcome
        - recovered_workflow_task_count
      type: object
    EmitReply:
      description: This says that a chunk is stored.
      properties:
        recorded:
          type: boolean
      required:
        - recorded
      type: object
    EmitRequest:
      description: This adds a chunk to an output stream of an attempt's workflow.
      properties:
        activity_attempt_id:
          type: string
        chunk: {}
        failure:
          $ref: '#/components/schemas/TaskFailure'
        lease_owner:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        request_id:
          description: '`request_id` makes a repeat act once.'
          type: string
        result:
          description: '`result` is an Avro envelope, or plain JSON.'
        stream:
          type: string
        update_validation_attempt:
          format: int64
          type: integer
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - lease_owner
        - stream
        - chunk
        - request_id
      type: object
    Envelope:
      description: This is a value in Avro, as Durable Workflow's SDKs read it.
      properties:
        blob:
          contentEncoding: base64
          type: string
        codec:
          type: string
      required:
        - codec
        - blob
      type: object
    Event:
      description: This is one entry of a run's history.
      properties:
        event_type:
          type: string
        payload:
          description: '`payload` is an object whose fields depend on `event_type`.'
          type: object
        sequence:
          description: '`sequence` counts from 1.'
          format: int64
          type: integer
        timestamp:
          format: date-time
          type: string
      required:
        - sequence
        - event_type
        - timestamp
        - payload
      type: object
    ExchangeReply:
      description: This has the tasks, and what became of each outcome.
      properties:
        outcomes:
          items:
            $ref: '#/components/schemas/OutcomeReceipt'
          type: array
        poll_status:
          type: string
        tasks:
          items:
            $ref: '#/components/schemas/ExchangedTask'
          type: array
      required:
        - poll_status
        - tasks
        - outcomes
      type: object
    ExchangeRequest:
      description: This hands in the outcomes of attempts, and takes new ones. Its values are plain JSON.
      properties:
        lease_seconds:
          type: number
        outcomes:
          items:
            $ref: '#/components/schemas/Outcome'
          type: array
        poll_request_id:
          description: '`poll_request_id` gets a repeat the same tasks, so that a lost reply loses none. A repeat must say that it is one.'
          type: string
        registration_token:
          type: string
        repeat:
          type: boolean
        room:
          description: '`room` is the most tasks that the worker takes.'
          format: int64
          type: integer
        task_queue:
          type: string
        timeout_seconds:
          description: '`timeout_seconds` is how long to wait for a task. A request with outcomes waits only until they are recorded.'
          type: number
        worker_id:
          type: string
      required:
        - worker_id
        - task_queue
        - poll_request_id
      type: object
    ExchangedTask:
      description: This is one attempt of an activity, leased to a worker.
      properties:
        activity_attempt_id:
          type: string
        activity_type:
          type: string
        arguments:
          description: '`arguments` is a list.'
        attempt_number:
          format: int64
          type: integer
        deadline:
          description: '`deadline` is when the attempt or its step times out.'
          format: date-time
          type: string
        env:
          additionalProperties:
            type: string
          description: '`env` has the settings of the run''s deployment, for a native activity.'
          type: object
        heartbeat_details:
          description: '`heartbeat_details` has the details of an earlier attempt''s last heartbeat.'
        key:
          description: '`key` is the same for every attempt of a step.'
          type: string
        lease_expires_at:
          format: date-time
          type: string
        run_id:
          type: string
        task_id:
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - task_id
        - activity_attempt_id
        - key
        - attempt_number
        - activity_type
        - arguments
        - lease_expires_at
      type: object
    Export:
      description: A run as the file that `reprise replay` reads. Keep it whole, since a checksum covers it.
      properties:
        exported_at:
          format: date-time
          type: string
        history_complete:
          type: boolean
        history_events:
          items:
            properties:
              payload:
                type: object
              recorded_at:
                format: date-time
                type: string
              sequence:
                minimum: 1
                type: integer
              type:
                type: string
            required:
              - sequence
              - type
              - recorded_at
              - payload
            type: object
          type: array
        schema:
          type: string
        schema_version:
          type: integer
        workflow:
          properties:
            instance_id:
              type: string
            run_id:
              type: string
            status:
              type: string
            workflow_type:
              type: string
          required:
            - instance_id
            - run_id
            - workflow_type
            - status
          type: object
      required:
        - schema
        - schema_version
        - exported_at
        - history_complete
        - workflow
        - history_events
      type: object
    Failure:
      description: This is a failure as it crosses the ABI and as history records it.
      properties:
        details: {}
        message:
          type: string
        non_retryable:
          type: boolean
        stack:
          type: string
        step:
          description: '`step`, in a workflow''s failure, is the failed step that caused it, if one did.'
          format: int64
          type: integer
        type:
          type: string
      required:
        - message
      type: object
    FireRequest:
      description: This triggers a schedule. A backfill needs a `start_time`, and takes an `end_time`, such as 2030-01-02T03:04:05Z.
      properties:
        end_time:
          type: string
        overlap_policy:
          enum:
            - skip
            - buffer_one
            - buffer_all
            - cancel_other
            - terminate_other
            - allow_all
          type: string
        request_id:
          type: string
        start_time:
          type: string
      type: object
    FiringResult:
      description: This is a Firing, with the length of the buffer if it has joined that.
      properties:
        buffer_depth:
          format: int64
          type: integer
        fire_time:
          format: date-time
          type: string
        message:
          description: '`outcome` is triggered, buffered, skipped (for a `reason`) or trigger_failed (with a `message`).'
          type: string
        outcome:
          description: '`outcome` is triggered, buffered, skipped (for a `reason`) or trigger_failed (with a `message`).'
          type: string
        reason:
          description: '`outcome` is triggered, buffered, skipped (for a `reason`) or trigger_failed (with a `message`).'
          type:
            - string
            - "null"
        run_id:
          type:
            - string
            - "null"
        workflow_id:
          type: string
      required:
        - fire_time
        - workflow_id
        - run_id
        - outcome
        - reason
      type: object
    Handler:
      description: This is the signature of a query, signal or update.
      properties:
        name:
          type: string
        parameters:
          items:
            $ref: '#/components/schemas/Parameter'
          type: array
      type: object
    Health:
      description: This says whether a host can serve. A check of the process alone has only a `status`.
      properties:
        checks:
          additionalProperties:
            type: string
          description: '`checks` has "ok" or an error, for the store and for the broker.'
          type: object
        message:
          type: string
        reason:
          type: string
        status:
          enum:
            - live
            - serving
            - unavailable
          type: string
        timestamp:
          format: date-time
          type: string
      required:
        - status
      type: object
    History:
      description: This is a page of a run's events.
      properties:
        events:
          items:
            $ref: '#/components/schemas/Event'
          type: array
        next_page_token:
          description: '`next_page_token`, as the parameter next_page_token, gets the next page. The last has none.'
          type:
            - string
            - "null"
        run_id:
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - next_page_token
        - events
      type: object
    Inbox:
      description: This is a stream of a workflow's inbox.
      properties:
        cursor_position:
          description: '`last_position` is the position of the newest message, and `cursor_position` that of the last one consumed.'
          format: int64
          type: integer
        duplicate_count:
          format: int64
          type: integer
        last_input_at:
          format: date-time
          type:
            - string
            - "null"
        last_input_message_id:
          type:
            - string
            - "null"
        last_input_outcome:
          enum:
            - accepted
            - duplicate
            - null
          type:
            - string
            - "null"
        last_position:
          description: '`last_position` is the position of the newest message, and `cursor_position` that of the last one consumed.'
          format: int64
          type: integer
        malformed_count:
          description: '`malformed_count` is always 0, since such a message is refused before it reaches its stream.'
          format: int64
          type: integer
        pending_count:
          format: int64
          type: integer
        pending_wait:
          anyOf:
            - $ref: '#/components/schemas/InboxWait'
            - type: "null"
        stream_name:
          type: string
      required:
        - stream_name
        - last_position
        - cursor_position
        - pending_count
        - duplicate_count
        - malformed_count
        - pending_wait
        - last_input_outcome
        - last_input_message_id
        - last_input_at
      type: object
    InboxList:
      description: This describes all of a workflow's streams.
      properties:
        count:
          format: int64
          type: integer
        streams:
          items:
            $ref: '#/components/schemas/Inbox'
          type: array
        workflow_id:
          type: string
      required:
        - workflow_id
        - count
        - streams
      type: object
    InboxReply:
      description: This describes one stream.
      properties:
        stream:
          $ref: '#/components/schemas/Inbox'
        workflow_id:
          type: string
      required:
        - workflow_id
        - stream
      type: object
    InboxWait:
      description: This is a run's wait for a stream's next message.
      properties:
        after_position:
          format: int64
          type: integer
        run_id:
          type: string
        since:
          format: date-time
          type:
            - string
            - "null"
      required:
        - run_id
        - after_position
        - since
      type: object
    Interval:
      description: This fires at `offset` after each multiple of `every` since the Unix epoch. Each is a length such as "PT30M" or "90s".
      properties:
        every:
          type: string
        offset:
          type: string
      required:
        - every
      type: object
    Lease:
      description: This is a task that a worker has.
      properties:
        attempt_number:
          format: int64
          type: integer
        is_expired:
          type: boolean
        lease_expires_at:
          format: date-time
          type: string
        lease_owner:
          type: string
        run_id:
          type: string
        task_id:
          type: string
        task_type:
          type: string
        workflow_id:
          type: string
        workflow_task_attempt:
          format: int64
          type:
            - integer
            - "null"
      required:
        - workflow_id
        - run_id
        - task_id
        - task_type
        - lease_owner
        - lease_expires_at
        - is_expired
        - attempt_number
        - workflow_task_attempt
      type: object
    LimitList:
      description: This is sorted by activity.
      properties:
        limits:
          items:
            $ref: '#/components/schemas/ActivityLimit'
          type: array
      required:
        - limits
      type: object
    LimitRequest:
      description: This sets the limit on an activity.
      properties:
        max_concurrent:
          description: '`max_concurrent` is from 1 to 1,000.'
          format: int64
          type: integer
      required:
        - max_concurrent
      type: object
    ListedRun:
      description: This is a run in a list.
      properties:
        business_key:
          type:
            - string
            - "null"
        closed_at:
          description: '`closed_at` is nil while the run is open.'
          format: date-time
          type:
            - string
            - "null"
        compatibility:
          description: '`compatibility` is that of the workers which run its code.'
          type:
            - string
            - "null"
        damage:
          description: '`damage` names a damaged row of the run, once one has been found. An open run is then blocked.'
          type: string
        is_current_run:
          description: '`is_current_run` is given in the list of one workflow''s runs.'
          type: boolean
        is_terminal:
          type: boolean
        module:
          description: '`module` is the SHA-256 of the code that the run is pinned to.'
          type:
            - string
            - "null"
        run_id:
          type: string
        run_number:
          description: '`run_number` counts the runs of the workflow ID from 1.'
          format: int64
          type: integer
        search_attributes:
          description: '`search_attributes` is a JSON object, or null.'
          type:
            - object
            - "null"
        started_at:
          format: date-time
          type: string
        status:
          description: '`status` is running, blocked, completed, failed, cancelled or terminated. Durable Workflow''s clients may also be told pending or waiting.'
          type: string
        status_bucket:
          description: '`status_bucket` is "running" for an open run, and otherwise "completed" or "failed".'
          type: string
        task_queue:
          type:
            - string
            - "null"
        workflow_id:
          type: string
        workflow_type:
          type: string
      required:
        - workflow_id
        - run_id
        - run_number
        - workflow_type
        - status
        - status_bucket
        - is_terminal
        - module
        - task_queue
        - business_key
        - search_attributes
        - started_at
        - closed_at
        - compatibility
      type: object
    ListedWait:
      description: This is something that an open run waits for. It has only the members that apply to its kind.
      properties:
        attempt:
          format: int64
          type: integer
        delay:
          description: '`delay` says why that attempt has not begun: "no_slot", "no_memory", "activity_limit", "backing_off" after losses, until `next_retry_at`, or "not_alone" while each host is trying another attempt that has had several.'
          type: string
        fire_at:
          format: date-time
          type:
            - string
            - "null"
        kind:
          description: '`kind` is "activity", "child" or "outgoing_signal", which have a `step`; "signal", "message" or "update", which have only a `name`; or "timer", which has `fire_at`. A run whose code is on a worker may also wait on a "workflow_task" or a "condition", and its timers may have a `name` and a `step`.'
          type: string
        last_error:
          description: '`last_error` is null until an attempt has failed.'
          type:
            - string
            - "null"
        losses:
          description: '`losses` counts the times that an activity''s present attempt was lost with a host or a worker.'
          format: int64
          type: integer
        name:
          type: string
        next_retry_at:
          description: '`last_error` is set once an attempt has failed, and `next_retry_at` while the next is not yet due.'
          format: date-time
          type:
            - string
            - "null"
        step:
          description: '`kind` is "activity", "child" or "outgoing_signal", which have a `step`; "signal", "message" or "update", which have only a `name`; or "timer", which has `fire_at`. A run whose code is on a worker may also wait on a "workflow_task" or a "condition", and its timers may have a `name` and a `step`.'
          format: int64
          type: integer
        task_queue:
          type:
            - string
            - "null"
        unpolled:
          description: '`task_queue` is set for a task that a worker must run. If no live worker serves it, `unpolled` is set, and `warning` says so in a sentence.'
          type: boolean
        warning:
          description: '`task_queue` is set for a task that a worker must run. If no live worker serves it, `unpolled` is set, and `warning` says so in a sentence.'
          type: string
        workflow_id:
          description: '`workflow_id` is that of a child, or of an outgoing signal''s target.'
          type: string
      required:
        - kind
      type: object
    Load:
      description: This is what a namespace has for hosts to do.
      properties:
        blocked_runs:
          description: '`open_runs` includes `blocked_runs`. Counts of thousands may be some seconds old.'
          format: int64
          type: integer
        inputs:
          $ref: '#/components/schemas/Backlog'
          description: '`sandbox` has the attempts that no host has had room for, and `inputs` the timers and deliveries.'
        memory:
          $ref: '#/components/schemas/Memory'
          description: '`memory` is that of the host which answers. It is nil unless the token is for all namespaces.'
        open_runs:
          description: '`open_runs` includes `blocked_runs`. Counts of thousands may be some seconds old.'
          format: int64
          type: integer
        sandbox:
          $ref: '#/components/schemas/Backlog'
          description: '`sandbox` has the attempts that no host has had room for, and `inputs` the timers and deliveries.'
      required:
        - sandbox
        - inputs
        - open_runs
        - blocked_runs
      type: object
    LogLine:
      description: This is one line of a Log.
      properties:
        sequence:
          description: '`sequence` and `timestamp` are those of the event that the code was handling.'
          format: int64
          type: integer
        text:
          type: string
        timestamp:
          description: '`sequence` and `timestamp` are those of the event that the code was handling.'
          format: date-time
          type: string
      required:
        - sequence
        - timestamp
        - text
      type: object
    Memory:
      description: This is how a host's budget stands.
      properties:
        bytes:
          additionalProperties:
            format: int64
            type: integer
          description: '`bytes` has what is used for "attempts", "runs", "requests", "modules" and the "pool" of unused instances.'
          type: object
        limit_bytes:
          format: int64
          type: integer
        waiting_attempts:
          description: '`waiting_attempts` counts those that have a slot and wait for memory.'
          format: int64
          type: integer
      required:
        - limit_bytes
        - bytes
        - waiting_attempts
      type: object
    Message:
      description: This is an entry of a workflow's inbox or outbox.
      properties:
        channel:
          type: string
        correlation_id:
          type: string
        direction:
          description: '`direction` is "inbound" or "outbound".'
          type: string
        expires_at:
          format: date-time
          type: string
        from:
          description: '`from` is the workflow `id` that sent it, and `target` the one that it was sent to.'
          type: string
        id:
          type: string
        key:
          type: string
        metadata: {}
        payload: {}
        position:
          description: '`position` counts from 1 in an inbox stream, or among what a stream has published.'
          format: int64
          type: integer
        reference:
          type: string
        sent_at:
          format: date-time
          type: string
        state:
          description: '`state` is "pending", "consumed" or "expired" if inbound, and otherwise "sent".'
          type: string
        stream:
          type: string
        target:
          description: '`from` is the workflow `id` that sent it, and `target` the one that it was sent to.'
          type: string
      required:
        - id
        - direction
        - stream
        - state
        - payload
        - sent_at
      type: object
    MessageList:
      description: This is a page of a workflow's messages, oldest first.
      properties:
        messages:
          items:
            $ref: '#/components/schemas/Message'
          type: array
        next_page_token:
          description: '`next_page_token`, as the parameter next_page_token, gets the next page. The last has none.'
          type:
            - string
            - "null"
        workflow_id:
          type: string
      required:
        - next_page_token
        - workflow_id
        - messages
      type: object
    Mismatch:
      description: This says where and how a module fails to replay a run.
      properties:
        around:
          description: '`around` has a line for each event nearby, which begins with its number.'
          items:
            type: string
          type:
            - array
            - "null"
        cause:
          description: '`cause` is the same for all runs that fail for the same reason.'
          type: string
        code:
          description: '`history` and `code` say what each side has at that step.'
          type: string
        event:
          description: '`step` is the first that differs, and `event` the one that the code was answering.'
          format: int64
          type: integer
        history:
          description: '`history` and `code` say what each side has at that step.'
          type: string
        kind:
          description: '`kind` is command, arguments or refused, or else how the code crashed, such as panic.'
          type: string
        location:
          description: '`location` is the file and line of the code, and `stack` how it got there.'
          type: string
        stack:
          description: '`location` is the file and line of the code, and `stack` how it got there.'
          type: string
        step:
          description: '`step` is the first that differs, and `event` the one that the code was answering.'
          format: int64
          type: integer
      required:
        - kind
        - step
        - event
        - history
        - code
        - location
        - stack
        - cause
        - around
      type: object
    Module:
      description: This is one that the server has.
      properties:
        activities:
          items:
            type: string
          type: array
        blocked_runs:
          description: '`open_runs` includes `blocked_runs`. `more_open_runs` means that the server stopped counting.'
          format: int64
          type: integer
        bytes:
          format: int64
          type: integer
        deployed_for:
          description: '`deployed_for` lists the workflow types whose new runs use it.'
          items:
            type: string
          type: array
        module:
          type: string
        more_open_runs:
          description: '`open_runs` includes `blocked_runs`. `more_open_runs` means that the server stopped counting.'
          type: boolean
        native_activities:
          description: '`native_activities` need the project''s worker. They are not among `activities`.'
          items:
            type: string
          type: array
        open_runs:
          description: '`open_runs` includes `blocked_runs`. `more_open_runs` means that the server stopped counting.'
          format: int64
          type: integer
        stored_at:
          format: date-time
          type:
            - string
            - "null"
        workflows:
          items:
            type: string
          type: array
      required:
        - module
        - bytes
        - stored_at
        - workflows
        - activities
        - deployed_for
        - open_runs
        - blocked_runs
        - more_open_runs
      type: object
    ModuleList:
      description: This has the newest first.
      properties:
        modules:
          items:
            $ref: '#/components/schemas/Module'
          type: array
      required:
        - modules
      type: object
    NamespaceDescription:
      description: This is a namespace with its times.
      properties:
        created_at:
          format: date-time
          type:
            - string
            - "null"
        description:
          type:
            - string
            - "null"
        name:
          type: string
        retention_days:
          description: '`retention_days` is how long closed runs are kept. Zero means for ever.'
          type:
            - number
            - "null"
        status:
          description: '`status` is active, or deleting.'
          type: string
        updated_at:
          format: date-time
          type:
            - string
            - "null"
      required:
        - name
        - description
        - status
        - retention_days
        - created_at
        - updated_at
      type: object
    NamespaceList:
      description: This has those that the caller's token reaches.
      properties:
        namespaces:
          items:
            $ref: '#/components/schemas/NamespaceDescription'
          type: array
      required:
        - namespaces
      type: object
    NamespaceRequest:
      description: This makes or changes a namespace. What it leaves out stays as it is.
      properties:
        description:
          type: string
        name:
          type: string
        request_id:
          type: string
        retention_days:
          description: '`retention_days` is how long closed runs are kept. Zero means for ever.'
          type: number
      type: object
    NewToken:
      description: This is a token with its text, which cannot be had again.
      properties:
        created_at:
          format: date-time
          type:
            - string
            - "null"
        name:
          type: string
        namespaces:
          description: '`namespaces` is empty for all of them.'
          items:
            type: string
          type: array
        role:
          description: '`role` is read, worker, operate or admin.'
          type: string
        token:
          type: string
      required:
        - name
        - role
        - namespaces
        - created_at
        - token
      type: object
    Outcome:
      description: 'This is how an attempt ended: with an error, or else with a result.'
      properties:
        activity_attempt_id:
          type: string
        emitted:
          description: '`emitted` says that the attempt has sent a chunk.'
          type: boolean
        error:
          $ref: '#/components/schemas/Failure'
        result: {}
        task_id:
          type: string
      required:
        - task_id
        - activity_attempt_id
      type: object
    OutcomeReceipt:
      description: This says what became of the outcome at the same place in the request.
      properties:
        message:
          type: string
        reason:
          type: string
        status:
          enum:
            - recorded
            - refused
            - pending
          type: string
      required:
        - status
      type: object
    Parameter:
      description: This is one argument of a Handler. `type` is in the worker's own language.
      properties:
        name:
          type: string
        required:
          type: boolean
        type:
          type: string
        variadic:
          type: boolean
      type: object
    PollReply:
      description: This has a task, unless none came in time.
      properties:
        poll_status:
          type: string
        task:
          anyOf:
            - $ref: '#/components/schemas/RunTask'
            - type: "null"
      required:
        - task
        - poll_status
      type: object
    PollRequest:
      description: This waits for a task.
      properties:
        build_id:
          type: string
        history_page_size:
          format: int64
          type: integer
        lease_seconds:
          type: number
        poll_request_id:
          description: '`poll_request_id` gets a repeat the same answer, so that a lost reply loses no task.'
          type: string
        registration_token:
          type: string
        task_kinds:
          description: '`task_kinds` lets a poll for workflow tasks take update_validation tasks too.'
          items:
            type: string
          type: array
        task_queue:
          type: string
        timeout_seconds:
          type: number
        worker_id:
          type: string
      required:
        - worker_id
        - task_queue
      type: object
    QueryAnswer:
      description: This has a query's result, as JSON or in an `result_envelope`.
      properties:
        activity_attempt_id:
          type: string
        failure:
          $ref: '#/components/schemas/TaskFailure'
        lease_owner:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        result:
          description: '`result` is an Avro envelope, or plain JSON.'
        result_envelope: {}
        update_validation_attempt:
          format: int64
          type: integer
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - lease_owner
      type: object
    QueryReply:
      description: This has a query's answer.
      properties:
        query_name:
          type: string
        result: {}
        result_envelope:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        run_id:
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - query_name
        - result
      type: object
    QueryRequest:
      description: This asks a query handler.
      properties:
        at_sequence:
          description: '`at_sequence` asks the run as it stood after the event with that sequence number.'
          format: int64
          type: integer
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
      type: object
    QueueDescription:
      description: This is a queue with its workers.
      properties:
        admission:
          additionalProperties:
            $ref: '#/components/schemas/Admission'
          description: '`admission` is by kind of task: workflow_tasks, activity_tasks and query_tasks.'
          type: object
        current_leases:
          description: '`current_leases` are at most 100. A list of queues leaves them out.'
          items:
            $ref: '#/components/schemas/Lease'
          type: array
        name:
          type: string
        namespace:
          type: string
        pollers:
          items:
            $ref: '#/components/schemas/WorkerDescription'
          type: array
        stats:
          $ref: '#/components/schemas/QueueTotals'
      required:
        - name
        - namespace
        - pollers
        - stats
        - admission
      type: object
    QueueList:
      description: This is sorted by name.
      properties:
        load:
          $ref: '#/components/schemas/Load'
        namespace:
          type: string
        task_queues:
          items:
            $ref: '#/components/schemas/QueueDescription'
          type: array
      required:
        - namespace
        - task_queues
        - load
      type: object
    QueueTotals:
      description: This is QueueStats, with the members that the Go client does not read.
      properties:
        activity_tasks:
          $ref: '#/components/schemas/TaskTotals'
        approximate_backlog_age:
          type: string
        approximate_backlog_age_seconds:
          description: '`approximate_backlog_count` counts the tasks that wait for a worker, and `approximate_backlog_age_seconds` is how long the oldest has waited.'
          type: number
        approximate_backlog_count:
          description: '`approximate_backlog_count` counts the tasks that wait for a worker, and `approximate_backlog_age_seconds` is how long the oldest has waited.'
          format: int64
          type: integer
        pollers:
          $ref: '#/components/schemas/WorkerCounts'
        workflow_tasks:
          $ref: '#/components/schemas/TaskTotals'
      required:
        - approximate_backlog_count
        - approximate_backlog_age_seconds
        - pollers
        - approximate_backlog_age
        - workflow_tasks
        - activity_tasks
      type: object
    Receipt:
      description: This is an Acceptance with its run.
      properties:
        command_id:
          type:
            - string
            - "null"
        command_status:
          type: string
        outcome:
          type:
            - string
            - "null"
        reason:
          type:
            - string
            - "null"
        run_id:
          type:
            - string
            - "null"
        workflow_id:
          type: string
      required:
        - workflow_id
        - command_id
        - command_status
        - outcome
        - reason
        - run_id
      type: object
    RedriveReply:
      description: This names the new run, and the first step that it makes anew.
      properties:
        command_id:
          type:
            - string
            - "null"
        command_status:
          type: string
        outcome:
          type:
            - string
            - "null"
        reason:
          type:
            - string
            - "null"
        resume_step_sequence:
          format: int64
          type: integer
        run_id:
          type:
            - string
            - "null"
        workflow_id:
          type: string
      required:
        - workflow_id
        - command_id
        - command_status
        - outcome
        - reason
        - run_id
        - resume_step_sequence
      type: object
    RedriveRequest:
      description: This takes a failed run up again.
      properties:
        dry_run:
          type: boolean
        from_step:
          description: '`from_step` counts from 1. The default is the step that failed.'
          format: int64
          type: integer
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
      type: object
    Refusal:
      description: This is the reply to a request that failed. Some reasons bring further members.
      properties:
        accepted:
          type: boolean
        command_status:
          type: string
        error:
          description: '`reason` is what to branch on. `message` is for people, and `error` repeats it.'
          type: string
        errors:
          additionalProperties:
            items:
              type: string
            type: array
          description: '`errors` has the messages by the field that is at fault.'
          type: object
        failure:
          $ref: '#/components/schemas/Failure'
        message:
          description: '`reason` is what to branch on. `message` is for people, and `error` repeats it.'
          type: string
        outcome:
          type: string
        reason:
          description: '`reason` is what to branch on. `message` is for people, and `error` repeats it.'
          type: string
        rejection_reason:
          type: string
        run_id:
          description: '`run_id` names the run that stood in the way.'
          type: string
        update_status:
          type: string
        validation_errors: {}
        workflow_id:
          type: string
      required:
        - reason
        - message
        - error
      type: object
    RegisterReply:
      description: This is a worker that has just registered.
      properties:
        build_id:
          type:
            - string
            - "null"
        capabilities:
          items:
            type: string
          type: array
        heartbeat_interval_seconds:
          type: number
        is_stale:
          type: boolean
        last_heartbeat_at:
          format: date-time
          type: string
        max_concurrent_activity_tasks:
          format: int64
          type: integer
        max_concurrent_workflow_tasks:
          format: int64
          type: integer
        namespace:
          type: string
        registered:
          type: boolean
        registered_at:
          format: date-time
          type: string
        registration_token:
          type: string
        runtime:
          description: '`runtime` is a language, such as "go" or "python".'
          type: string
        sdk_version:
          type:
            - string
            - "null"
        status:
          description: '`status` is "active", or "stale" once its heartbeats have stopped.'
          type: string
        supported_activity_types:
          items:
            type: string
          type: array
        supported_workflow_types:
          items:
            type: string
          type: array
        task_queue:
          type: string
        updated_at:
          format: date-time
          type: string
        worker_id:
          type: string
      required:
        - worker_id
        - namespace
        - task_queue
        - runtime
        - sdk_version
        - build_id
        - status
        - supported_workflow_types
        - supported_activity_types
        - last_heartbeat_at
        - registered_at
        - is_stale
        - capabilities
        - max_concurrent_workflow_tasks
        - max_concurrent_activity_tasks
        - updated_at
        - registration_token
        - heartbeat_interval_seconds
        - registered
      type: object
    RegisterRequest:
      description: This registers a worker, in place of any that has its `worker_id`.
      properties:
        build_id:
          type: string
        capabilities:
          items:
            type: string
          type: array
        max_concurrent_activity_tasks:
          format: int64
          type: integer
        max_concurrent_workflow_tasks:
          format: int64
          type: integer
        native_workflow_types:
          description: '`native_workflow_types` makes `supported_activity_types` the native activities of these workflow types.'
          items:
            type: string
          type: array
        runtime:
          enum:
            - php
            - python
            - rust
            - typescript
            - go
            - java
            - external
          type: string
        sdk_version:
          type: string
        supported_activity_types:
          items:
            type: string
          type: array
        supported_workflow_types:
          items:
            type: string
          type: array
        task_queue:
          type: string
        worker_id:
          type: string
        workflow_command_contracts:
          additionalProperties:
            $ref: '#/components/schemas/Contract'
          description: '`workflow_command_contracts` list the handlers of each workflow type.'
          type: object
        workflow_definition_fingerprints:
          additionalProperties:
            type: string
          type: object
      required:
        - task_queue
        - runtime
      type: object
    Rehearsal:
      description: This is what an update would return and do, up to where the code would next wait.
      properties:
        commands:
          description: '`commands` are those of the handler, and of any other code that it would wake.'
          items:
            $ref: '#/components/schemas/RehearsedCommand'
          type: array
        failure:
          $ref: '#/components/schemas/Failure'
        outcome:
          description: '`outcome` is would_complete, would_fail, or would_wait for a handler that needs a later event.'
          type: string
        result: {}
        wake_at:
          description: '`wake_at` is set if the run would then sleep.'
          format: date-time
          type: string
      required:
        - outcome
        - commands
      type: object
    RehearsedCommand:
      description: This is something that a run would do. `type` is that of the event which would record it.
      properties:
        name:
          type: string
        step:
          format: int64
          type: integer
        target:
          type: string
        type:
          type: string
        value: {}
      required:
        - type
      type: object
    RenewedLease:
      description: This is the reply to a workflow task's heartbeat.
      properties:
        lease_expires_at:
          format: date-time
          type: string
        lease_owner:
          type: string
        reason:
          type:
            - string
            - "null"
        renewed:
          type: boolean
        run_status:
          type: string
        task_status:
          type: string
      required:
        - renewed
        - reason
        - lease_owner
        - lease_expires_at
        - run_status
        - task_status
      type: object
    Report:
      description: This is what every request about a task may carry. It needs the attempt of its kind of task.
      properties:
        activity_attempt_id:
          type: string
        failure:
          $ref: '#/components/schemas/TaskFailure'
        lease_owner:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        result:
          description: '`result` is an Avro envelope, or plain JSON.'
        update_validation_attempt:
          format: int64
          type: integer
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - lease_owner
      type: object
    ReportReply:
      description: This says what became of a report on an activity or a workflow task.
      properties:
        next_task_id:
          type:
            - string
            - "null"
        outcome:
          type: string
        reason:
          type:
            - string
            - "null"
        recorded:
          type: boolean
      required:
        - outcome
        - recorded
        - reason
        - next_task_id
      type: object
    ResultReply:
      description: This is the reply to a wait for a run.
      properties:
        blocked:
          $ref: '#/components/schemas/Blocked'
        failure:
          $ref: '#/components/schemas/Failure'
        is_terminal:
          type: boolean
        output:
          description: '`output` is the result of a completed run.'
        output_envelope:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        run_id:
          type: string
        status:
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - status
        - is_terminal
      type: object
    RetryReply:
      description: This counts the activities that were pausing.
      properties:
        activities:
          format: int64
          type: integer
        command_id:
          type:
            - string
            - "null"
        command_status:
          type: string
        outcome:
          type:
            - string
            - "null"
        reason:
          type:
            - string
            - "null"
        run_id:
          type:
            - string
            - "null"
        workflow_id:
          type: string
      required:
        - workflow_id
        - command_id
        - command_status
        - outcome
        - reason
        - run_id
        - activities
      type: object
    RetryRequest:
      description: This ends the pause before the next attempt of the activity at a `step`, or of all activities.
      properties:
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
        step:
          format: int64
          type: integer
      type: object
    Rollout:
      description: This says whether new runs of a queue start on a build.
      properties:
        build_id:
          type:
            - string
            - "null"
        drain_intent:
          enum:
            - active
            - draining
          type: string
        drained_at:
          format: date-time
          type:
            - string
            - "null"
        namespace:
          type: string
        new_start_selected:
          type: boolean
        promoted_at:
          format: date-time
          type:
            - string
            - "null"
        task_queue:
          type: string
      required:
        - namespace
        - task_queue
        - build_id
        - drain_intent
        - drained_at
        - promoted_at
        - new_start_selected
      type: object
    RunDescription:
      description: This is a Description, with the members that the Go client does not read.
      properties:
        actions:
          $ref: '#/components/schemas/Actions'
        blocked:
          anyOf:
            - $ref: '#/components/schemas/Blocked'
            - type: "null"
        business_key:
          type:
            - string
            - "null"
        cancel_requested:
          type: boolean
        closed_at:
          description: '`closed_at` is nil while the run is open.'
          format: date-time
          type:
            - string
            - "null"
        closed_reason:
          type:
            - string
            - "null"
        compatibility:
          type:
            - string
            - "null"
        continued_from_run_id:
          type:
            - string
            - "null"
        continued_to_run_id:
          description: '`parent_workflow_id` is set for a child. A run that continued as new is completed, and has `continued_to_run_id`.'
          type:
            - string
            - "null"
        damage:
          description: '`damage` names a damaged row of the run, once one has been found. An open run is then blocked.'
          type: string
        execution_deadline_at:
          format: date-time
          type:
            - string
            - "null"
        execution_timeout_seconds:
          type:
            - number
            - "null"
        failure:
          $ref: '#/components/schemas/Failure'
        input:
          description: '`input` is the list of arguments. `output` is the result of a completed run.'
        input_envelope:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        is_current_run:
          type: boolean
        is_terminal:
          type: boolean
        last_progress_at:
          format: date-time
          type:
            - string
            - "null"
        memo:
          type:
            - object
            - "null"
        module:
          description: '`module` is the SHA-256 of the code that the run is pinned to.'
          type:
            - string
            - "null"
        namespace:
          type: string
        open_steps:
          description: '`waiting_on` has at most 1,000 entries, so it may lack some of the `open_steps`.'
          format: int64
          type: integer
        output:
          description: '`input` is the list of arguments. `output` is the result of a completed run.'
        output_envelope:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        parent_workflow_id:
          description: '`parent_workflow_id` is set for a child. A run that continued as new is completed, and has `continued_to_run_id`.'
          type:
            - string
            - "null"
        payload_codec:
          enum:
            - json
            - avro
          type: string
        run_count:
          format: int64
          type: integer
        run_deadline_at:
          format: date-time
          type:
            - string
            - "null"
        run_id:
          type: string
        run_number:
          description: '`run_number` counts the runs of the workflow ID from 1.'
          format: int64
          type: integer
        run_timeout_seconds:
          type:
            - number
            - "null"
        search_attributes:
          description: '`search_attributes` is a JSON object, or null.'
          type:
            - object
            - "null"
        skipped_signals:
          items:
            $ref: '#/components/schemas/SkippedSignals'
          type:
            - array
            - "null"
        started_at:
          format: date-time
          type: string
        status:
          description: '`status` is running, blocked, completed, failed, cancelled or terminated. Durable Workflow''s clients may also be told pending or waiting.'
          type: string
        status_bucket:
          description: '`status_bucket` is "running" for an open run, and otherwise "completed" or "failed".'
          type: string
        task_queue:
          type:
            - string
            - "null"
        unread_signals:
          additionalProperties:
            format: int64
            type: integer
          description: '`unread_signals` counts, by name, those that the code has not read. It and the next two are set only for a workflow''s current run, in the sandbox.'
          type:
            - object
            - "null"
        wait_kind:
          description: '`waiting_on` has at most 1,000 entries. `wait_kind` and `wait_reason` are the kind and name of the first.'
          type:
            - string
            - "null"
        wait_reason:
          description: '`waiting_on` has at most 1,000 entries. `wait_kind` and `wait_reason` are the kind and name of the first.'
          type:
            - string
            - "null"
        waiting_on:
          description: '`waiting_on` has at most 1,000 entries. `wait_kind` and `wait_reason` are the kind and name of the first.'
          items:
            $ref: '#/components/schemas/ListedWait'
          type: array
        warnings:
          description: '`warnings` tell of faults in the code that have not stopped the run.'
          items:
            type: string
          type:
            - array
            - "null"
        workflow_id:
          type: string
        workflow_type:
          type: string
      required:
        - workflow_id
        - run_id
        - run_number
        - workflow_type
        - status
        - status_bucket
        - is_terminal
        - module
        - task_queue
        - business_key
        - search_attributes
        - started_at
        - closed_at
        - namespace
        - run_count
        - is_current_run
        - parent_workflow_id
        - continued_from_run_id
        - continued_to_run_id
        - cancel_requested
        - input
        - output
        - blocked
        - open_steps
        - unread_signals
        - skipped_signals
        - warnings
        - memo
        - compatibility
        - payload_codec
        - closed_reason
        - waiting_on
        - wait_kind
        - wait_reason
        - run_timeout_seconds
        - run_deadline_at
        - execution_timeout_seconds
        - execution_deadline_at
        - last_progress_at
        - actions
      type: object
    RunList:
      description: This is a page of a namespace's runs, newest first.
      properties:
        next_page_token:
          description: '`next_page_token`, as the parameter next_page_token, gets the next page. The last has none.'
          type:
            - string
            - "null"
        workflow_count:
          format: int64
          type: integer
        workflows:
          items:
            $ref: '#/components/schemas/ListedRun'
          type: array
      required:
        - next_page_token
        - workflows
        - workflow_count
      type: object
    RunLog:
      description: This is a Log with its run.
      properties:
        lines:
          items:
            $ref: '#/components/schemas/LogLine'
          type: array
        run_id:
          type: string
        truncated:
          description: '`truncated` means that there is more than the server sends.'
          type: boolean
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - lines
        - truncated
      type: object
    RunStack:
      description: This is where a run's code waits, or was blocked.
      properties:
        run_id:
          type: string
        stack:
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - stack
      type: object
    RunTask:
      description: 'This has a worker run a workflow''s code: to go on, to answer a query, or to validate an update. It has only the members that apply to its `task_kind`.'
      properties:
        arguments:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        compatibility:
          type:
            - string
            - "null"
        history_events:
          items:
            $ref: '#/components/schemas/TaskEvent'
          type: array
        history_export:
          description: '`history_export` is always null.'
        last_history_sequence:
          format: int64
          type: integer
        lease_expires_at:
          format: date-time
          type: string
        lease_owner:
          type: string
        next_history_page_token:
          type:
            - string
            - "null"
        payload_codec:
          type: string
        query_arguments:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        query_name:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        query_task_id:
          type: string
        run_id:
          type: string
        run_status:
          type: string
        task_id:
          type: string
        task_kind:
          type: string
        task_queue:
          type: string
        total_history_events:
          format: int64
          type: integer
        update_arguments:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        update_id:
          type: string
        update_name:
          type: string
        update_validation_attempt:
          format: int64
          type: integer
        update_validation_task_id:
          type: string
        workflow_arguments:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        workflow_id:
          type: string
        workflow_task_attempt:
          format: int64
          type: integer
        workflow_type:
          type: string
        workflow_update_id:
          type:
            - string
            - "null"
      required:
        - workflow_id
        - run_id
        - task_queue
        - payload_codec
        - lease_owner
        - lease_expires_at
        - history_events
        - total_history_events
        - next_history_page_token
        - task_kind
        - workflow_type
        - compatibility
        - run_status
        - last_history_sequence
      type: object
    ScheduleAction:
      description: This is the start that a schedule makes.
      properties:
        execution_timeout_seconds:
          type:
            - number
            - "null"
        input:
          description: '`input` is the list of arguments.'
        run_timeout_seconds:
          type:
            - number
            - "null"
        task_queue:
          type:
            - string
            - "null"
        workflow_type:
          type: string
      required:
        - workflow_type
        - task_queue
        - input
        - run_timeout_seconds
        - execution_timeout_seconds
      type: object
    ScheduleDescription:
      description: This is a Schedule, with the members that the Go client does not read.
      properties:
        action:
          $ref: '#/components/schemas/ScheduleAction'
        catch_up_window_seconds:
          description: '`catch_up_window_seconds` is how late a time may still fire, after an outage. The default is a day.'
          type:
            - number
            - "null"
        created_at:
          format: date-time
          type: string
        failures_count:
          format: int64
          type: integer
        fires_count:
          format: int64
          type: integer
        info:
          $ref: '#/components/schemas/ScheduleInfo'
        jitter_seconds:
          type: number
        last_fire:
          format: date-time
          type:
            - string
            - "null"
        last_fired_at:
          format: date-time
          type:
            - string
            - "null"
        latest_workflow_instance_id:
          type:
            - string
            - "null"
        max_runs:
          format: int64
          type:
            - integer
            - "null"
        memo:
          type:
            - object
            - "null"
        namespace:
          type: string
        next_fire:
          format: date-time
          type:
            - string
            - "null"
        next_fire_at:
          format: date-time
          type:
            - string
            - "null"
        next_fire_times:
          description: '`next_fire_times` are up to five, from `next_fire_at` on. There are none unless it is active.'
          items:
            format: date-time
            type: string
          type: array
        note:
          type:
            - string
            - "null"
        outcome:
          description: '`outcome` is given in the reply to a change.'
          enum:
            - created
            - updated
            - paused
            - resumed
          type: string
        overlap_policy:
          description: '`overlap_policy` is skip (the default), buffer_one, buffer_all, cancel_other, terminate_other or allow_all.'
          type: string
        paused:
          description: '`paused` creates a schedule paused. An update cannot pause one, and false does not resume it.'
          type: boolean
        paused_at:
          format: date-time
          type:
            - string
            - "null"
        remaining_actions:
          format: int64
          type:
            - integer
            - "null"
        resumed_at:
          format: date-time
          type: string
        schedule_id:
          type: string
        search_attributes:
          type:
            - object
            - "null"
        spec:
          $ref: '#/components/schemas/ScheduleSpec'
        status:
          description: '`status` is active, paused, or exhausted once it has had its `max_runs`.'
          type: string
        updated_at:
          format: date-time
          type: string
        workflow_type:
          type: string
      required:
        - schedule_id
        - spec
        - action
        - overlap_policy
        - jitter_seconds
        - catch_up_window_seconds
        - max_runs
        - note
        - memo
        - search_attributes
        - paused
        - status
        - next_fire_at
        - last_fired_at
        - latest_workflow_instance_id
        - fires_count
        - failures_count
        - next_fire_times
        - namespace
        - workflow_type
        - remaining_actions
        - next_fire
        - last_fire
        - created_at
        - updated_at
        - paused_at
        - info
      type: object
    ScheduleEvent:
      description: This is an entry of a schedule's history.
      properties:
        event_type:
          type: string
        id:
          type: string
        payload:
          additionalProperties: {}
          type: object
        recorded_at:
          format: date-time
          type: string
        sequence:
          format: int64
          type: integer
        workflow_instance_id:
          type:
            - string
            - "null"
        workflow_run_id:
          type:
            - string
            - "null"
      required:
        - id
        - sequence
        - event_type
        - recorded_at
        - workflow_instance_id
        - workflow_run_id
        - payload
      type: object
    ScheduleHistory:
      description: This is a page of a schedule's events.
      properties:
        events:
          items:
            $ref: '#/components/schemas/ScheduleEvent'
          type: array
        has_more:
          type: boolean
        namespace:
          type: string
        next_cursor:
          description: '`next_cursor`, as the parameter after_sequence, gets the next page.'
          format: int64
          type:
            - integer
            - "null"
        schedule_id:
          type: string
      required:
        - namespace
        - schedule_id
        - events
        - has_more
        - next_cursor
      type: object
    ScheduleInfo:
      description: This tells of buffered and skipped times, and of the last failure.
      properties:
        buffered_actions:
          items:
            $ref: '#/components/schemas/BufferedFiring'
          type: array
        last_error:
          type:
            - string
            - "null"
        last_skip_reason:
          type:
            - string
            - "null"
        skipped_trigger_count:
          format: int64
          type: integer
      required:
        - buffered_actions
        - skipped_trigger_count
        - last_skip_reason
        - last_error
      type: object
    ScheduleList:
      description: This is a page of schedules, by ID. Its items are descriptions, which the Go client reads as Schedule.
      properties:
        namespace:
          type: string
        next_page_token:
          description: '`next_page_token`, as the parameter next_page_token, gets the next page. The last has none.'
          type:
            - string
            - "null"
        schedules:
          items:
            $ref: '#/components/schemas/ScheduleDescription'
          type: array
      required:
        - next_page_token
        - namespace
        - schedules
      type: object
    ScheduleRequest:
      description: This makes a schedule, which needs a `spec` and an `action`, or changes the members that it has. To pause or resume one, it has at most a `note`.
      properties:
        action:
          $ref: '#/components/schemas/StartRequest'
          description: '`action` takes only workflow_type, task_queue, input and the two time-outs.'
        catch_up_window_seconds:
          description: '`catch_up_window_seconds` is how late a time may still fire: at least 10, and a day by default.'
          type: number
        jitter_seconds:
          type: number
        max_runs:
          format: int64
          type: integer
        memo:
          type: object
        note:
          type: string
        overlap_policy:
          enum:
            - skip
            - buffer_one
            - buffer_all
            - cancel_other
            - terminate_other
            - allow_all
          type: string
        paused:
          type: boolean
        request_id:
          type: string
        schedule_id:
          type: string
        search_attributes:
          type: object
        spec:
          $ref: '#/components/schemas/ScheduleSpec'
      type: object
    ScheduleSpec:
      description: 'This says when a schedule fires: at each time that any of its rules gives.'
      properties:
        cron_expressions:
          description: '`cron_expressions` holds expressions of five fields, which are read in `timezone`. That is UTC by default.'
          items:
            type: string
          type: array
        intervals:
          items:
            $ref: '#/components/schemas/Interval'
          type: array
        timezone:
          description: '`cron_expressions` holds expressions of five fields, which are read in `timezone`. That is UTC by default.'
          type: string
      type: object
    SecretList:
      description: This has the names of a namespace's secrets.
      properties:
        secrets:
          items:
            type: string
          type: array
      required:
        - secrets
      type: object
    SendReply:
      description: This is the reply to a message.
      properties:
        accepted:
          type: boolean
        cursor_position:
          format: int64
          type: integer
        duplicate:
          description: '`duplicate` means that the inbox had the message already.'
          type: boolean
        message_id:
          type: string
        outcome:
          enum:
            - accepted
            - duplicate
          type: string
        position:
          description: '`position` counts the messages of the stream from 1.'
          format: int64
          type: integer
        reason:
          type:
            - string
            - "null"
        run_id:
          type: string
        started:
          description: '`started` means that OrStart opened a run.'
          type: boolean
        stream_name:
          type: string
        workflow_id:
          type: string
      required:
        - message_id
        - run_id
        - position
        - duplicate
        - started
        - workflow_id
        - stream_name
        - accepted
        - outcome
        - reason
        - cursor_position
      type: object
    SendRequest:
      description: This puts a message in a stream of a workflow's inbox.
      properties:
        channel:
          type: string
        correlation_id:
          type: string
        expires_at:
          description: '`expires_at` is a time such as 2030-01-02T03:04:05Z.'
          type: string
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        message_id:
          description: '`message_id` has the stream store the message once, however often it is sent.'
          type: string
        metadata:
          type: object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        reference:
          type: string
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
        start:
          $ref: '#/components/schemas/StartRequest'
          description: '`start` opens a run if none is open.'
      type: object
    Settings:
      description: This say what a module's activities may reach.
      properties:
        allow_http:
          items:
            type: string
          type: array
        env:
          additionalProperties:
            type: string
          type: object
        secrets:
          items:
            type: string
          type: array
      type: object
    SignalReply:
      description: This is the reply to a signal.
      properties:
        command_id:
          type:
            - string
            - "null"
        command_status:
          type: string
        listening:
          description: '`warning` is set if the signal is kept unread, since the run has not asked for signals of its name. `listening` then has the names that it has asked for.'
          items:
            type: string
          type: array
        outcome:
          type:
            - string
            - "null"
        reason:
          type:
            - string
            - "null"
        run_id:
          type:
            - string
            - "null"
        signal_name:
          type: string
        started:
          description: '`started` means that the signal began the run.'
          type: boolean
        warning:
          description: '`warning` is set if the signal is kept unread, since the run has not asked for signals of its name. `listening` then has the names that it has asked for.'
          type: string
        workflow_id:
          type: string
      required:
        - workflow_id
        - command_id
        - command_status
        - outcome
        - reason
        - run_id
        - started
        - signal_name
      type: object
    SignalRequest:
      description: This sends a signal.
      properties:
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
        start:
          $ref: '#/components/schemas/StartRequest'
          description: '`start` opens a run if none is open.'
      type: object
    SkippedSignals:
      description: This counts the signals of one name that came before their listener, and turned out not to fit it.
      properties:
        count:
          format: int64
          type: integer
        name:
          type: string
        reason:
          description: '`reason` says what was wrong with the last.'
          type: string
      required:
        - name
        - count
        - reason
      type: object
    StartReply:
      description: This names the run of a start. It has the run's result if that came within the wait.
      properties:
        blocked:
          $ref: '#/components/schemas/Blocked'
        failure:
          $ref: '#/components/schemas/Failure'
        namespace:
          type: string
        outcome:
          enum:
            - started_new
            - returned_existing_active
          type: string
        output:
          description: '`output` is the result of a completed run.'
        output_envelope:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        payload_codec:
          enum:
            - json
            - avro
          type: string
        run_id:
          type: string
        status:
          type: string
        workflow_id:
          type: string
        workflow_type:
          type: string
      required:
        - workflow_id
        - run_id
        - status
        - workflow_type
        - namespace
        - payload_codec
        - outcome
      type: object
    StartRequest:
      description: This opens a run.
      properties:
        build_id:
          type: string
        business_key:
          type: string
        compatibility:
          type: string
        duplicate_policy:
          enum:
            - fail
            - use-existing
            - reuse-closed
            - reuse-failed
            - terminate-existing
          type: string
        execution_timeout_seconds:
          type: number
        fairness_key:
          description: '`priority`, `fairness_key` and `fairness_weight` have no effect. Durable Workflow''s clients may send them.'
        fairness_weight:
          description: '`priority`, `fairness_key` and `fairness_weight` have no effect. Durable Workflow''s clients may send them.'
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        memo:
          type: object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        priority:
          description: '`priority`, `fairness_key` and `fairness_weight` have no effect. Durable Workflow''s clients may send them.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
        run_timeout_seconds:
          type: number
        search_attributes:
          type: object
        task_queue:
          type: string
        workflow_id:
          type: string
        workflow_type:
          type: string
      required:
        - workflow_type
      type: object
    Stats:
      description: This has one host's counts.
      properties:
        cached_bytes:
          format: int64
          type: integer
        cached_runs:
          format: int64
          type: integer
        commits:
          format: int64
          type: integer
        conflicts:
          format: int64
          type: integer
        expired_runs:
          format: int64
          type: integer
        replayed_events:
          format: int64
          type: integer
        restored_snapshots:
          format: int64
          type: integer
        waiting_polls:
          format: int64
          type: integer
      required:
        - commits
        - conflicts
        - replayed_events
        - cached_runs
        - cached_bytes
        - waiting_polls
        - restored_snapshots
        - expired_runs
      type: object
    Status:
      enum:
        - running
        - blocked
        - completed
        - failed
        - cancelled
        - terminated
    StopRequest:
      description: This cancels or terminates a run.
      properties:
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        reason:
          type: string
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
      type: object
    StreamPosition:
      description: This says how far a run has read a stream, or after which message it waits.
      properties:
        after_position:
          format: int64
          type: integer
        stream_name:
          type: string
        through_position:
          format: int64
          type: integer
      required:
        - stream_name
      type: object
    TaskEvent:
      description: This is an event as a worker replays it.
      properties:
        event_type:
          type: string
        id:
          type: string
        payload:
          description: '`payload` is an object whose members depend on `event_type`.'
          type: object
        recorded_at:
          format: date-time
          type: string
        sequence:
          format: int64
          type: integer
      required:
        - id
        - sequence
        - event_type
        - recorded_at
        - payload
      type: object
    TaskFailure:
      description: This is the error of a worker's code.
      properties:
        class:
          type: string
        code: {}
        details: {}
        message:
          type: string
        non_retryable:
          type: boolean
        reason:
          type: string
        stack_trace:
          type: string
        type:
          type: string
        validation_errors: {}
      type: object
    TaskHistory:
      description: This is a page of the history that a worker replays.
      properties:
        history_events:
          items:
            $ref: '#/components/schemas/TaskEvent'
          type: array
        next_history_page_token:
          type:
            - string
            - "null"
        total_history_events:
          format: int64
          type: integer
      required:
        - history_events
        - total_history_events
        - next_history_page_token
      type: object
    TaskHistoryRequest:
      description: This asks for the next page of a task's history.
      properties:
        activity_attempt_id:
          type: string
        failure:
          $ref: '#/components/schemas/TaskFailure'
        history_page_size:
          format: int64
          type: integer
        lease_owner:
          type: string
        next_history_page_token:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        result:
          description: '`result` is an Avro envelope, or plain JSON.'
        update_validation_attempt:
          format: int64
          type: integer
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - lease_owner
        - next_history_page_token
      type: object
    TaskTotals:
      description: 'This counts the tasks of one kind. `expired_lease_count` is always 0: a lease that runs out is taken back at once.'
      properties:
        expired_lease_count:
          format: int64
          type: integer
        leased_count:
          format: int64
          type: integer
        ready_count:
          format: int64
          type: integer
      required:
        - ready_count
        - leased_count
        - expired_lease_count
      type: object
    Token:
      description: This is what the server knows of one.
      properties:
        created_at:
          format: date-time
          type:
            - string
            - "null"
        name:
          type: string
        namespaces:
          description: '`namespaces` is empty for all of them.'
          items:
            type: string
          type: array
        role:
          description: '`role` is read, worker, operate or admin.'
          type: string
      required:
        - name
        - role
        - namespaces
        - created_at
      type: object
    TokenList:
      description: This is sorted by name.
      properties:
        tokens:
          items:
            $ref: '#/components/schemas/Token'
          type: array
      required:
        - tokens
      type: object
    TokenRequest:
      description: This makes a token.
      properties:
        name:
          type: string
        namespaces:
          items:
            type: string
          type: array
        role:
          enum:
            - read
            - worker
            - operate
            - admin
          type: string
      required:
        - name
        - role
      type: object
    TriggerReply:
      description: This is what has become of a trigger.
      properties:
        buffer_depth:
          format: int64
          type: integer
        fire_time:
          format: date-time
          type: string
        message:
          description: '`outcome` is triggered, buffered, skipped (for a `reason`) or trigger_failed (with a `message`).'
          type: string
        namespace:
          type: string
        outcome:
          description: '`outcome` is triggered, buffered, skipped (for a `reason`) or trigger_failed (with a `message`).'
          type: string
        reason:
          description: '`outcome` is triggered, buffered, skipped (for a `reason`) or trigger_failed (with a `message`).'
          type:
            - string
            - "null"
        run_id:
          type:
            - string
            - "null"
        schedule_id:
          type: string
        workflow_id:
          type: string
      required:
        - namespace
        - schedule_id
        - fire_time
        - workflow_id
        - run_id
        - outcome
        - reason
      type: object
    UpdateReply:
      description: This has the state of an update, or else what a dry run of it would do.
      properties:
        blocked:
          $ref: '#/components/schemas/Blocked'
        command_id:
          type:
            - string
            - "null"
        command_status:
          type: string
        dry_run:
          $ref: '#/components/schemas/Rehearsal'
        failure:
          $ref: '#/components/schemas/Failure'
        failure_message:
          type: string
        message:
          type: string
        outcome:
          type:
            - string
            - "null"
        reason:
          type:
            - string
            - "null"
        result: {}
        result_envelope:
          anyOf:
            - $ref: '#/components/schemas/Envelope'
            - type: "null"
        run_id:
          type: string
        update_id:
          type: string
        update_name:
          type: string
        update_status:
          enum:
            - accepted
            - completed
            - failed
          type: string
        wait_for:
          type: string
        wait_timed_out:
          type: boolean
        workflow_id:
          type: string
      required:
        - workflow_id
        - run_id
        - update_name
      type: object
    UpdateRequest:
      description: This calls an update handler.
      properties:
        dry_run:
          type: boolean
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
        wait_for:
          enum:
            - accepted
            - completed
          type: string
        wait_timeout_seconds:
          type: number
      type: object
    UpgradeReply:
      description: This is what came of an upgrade, with what it was asked.
      properties:
        blocked_again:
          description: '`blocked_again` means that the run has moved, and a later input among those that waited has blocked it.'
          type: boolean
        mismatch:
          $ref: '#/components/schemas/Mismatch'
          description: '`mismatch` is set if the module does not replay the run, which then stays as it was.'
        module:
          type: string
        outcome:
          type: string
        previous_module:
          type: string
        run_id:
          type: string
        was_blocked:
          type: boolean
        workflow_id:
          type: string
      required:
        - run_id
        - outcome
        - previous_module
        - was_blocked
        - blocked_again
        - workflow_id
        - module
      type: object
    UpgradeRequest:
      description: This moves an open run to another module.
      properties:
        allow_changed_args:
          type: boolean
        drop_settings:
          type: boolean
        dry_run:
          type: boolean
        input:
          description: '`input` is the list of arguments, or an Avro envelope of it.'
          type:
            - array
            - object
        module:
          type: string
        observability_context:
          description: '`observability_context` is ignored. Traces come from the header traceparent.'
        request_id:
          description: '`request_id` makes the request act once, however often it is sent.'
          type: string
        settings:
          $ref: '#/components/schemas/Settings'
      required:
        - module
      type: object
    WorkerCounts:
      description: This has a queue's workers by their status.
      properties:
        active_count:
          format: int64
          type: integer
        stale_count:
          format: int64
          type: integer
      required:
        - active_count
        - stale_count
      type: object
    WorkerDescription:
      description: This is a Worker, with the members that the Go client does not read.
      properties:
        build_id:
          type:
            - string
            - "null"
        capabilities:
          items:
            type: string
          type: array
        is_stale:
          type: boolean
        last_heartbeat_at:
          format: date-time
          type: string
        max_concurrent_activity_tasks:
          format: int64
          type: integer
        max_concurrent_workflow_tasks:
          format: int64
          type: integer
        namespace:
          type: string
        registered_at:
          format: date-time
          type: string
        runtime:
          description: '`runtime` is a language, such as "go" or "python".'
          type: string
        sdk_version:
          type:
            - string
            - "null"
        status:
          description: '`status` is "active", or "stale" once its heartbeats have stopped.'
          type: string
        supported_activity_types:
          items:
            type: string
          type: array
        supported_workflow_types:
          items:
            type: string
          type: array
        task_queue:
          type: string
        updated_at:
          format: date-time
          type: string
        worker_id:
          type: string
      required:
        - worker_id
        - namespace
        - task_queue
        - runtime
        - sdk_version
        - build_id
        - status
        - supported_workflow_types
        - supported_activity_types
        - last_heartbeat_at
        - registered_at
        - is_stale
        - capabilities
        - max_concurrent_workflow_tasks
        - max_concurrent_activity_tasks
        - updated_at
      type: object
    WorkerFrame:
      description: This has the members that every reply to a worker has beside its own. The reply to a report repeats the report's task and attempt.
      properties:
        activity_attempt_id:
          type: string
        protocol_version:
          type: string
        query_task_attempt:
          format: int64
          type: integer
        query_task_id:
          type: string
        server_capabilities:
          type: object
        task_id:
          type: string
        update_id:
          type: string
        update_validation_attempt:
          format: int64
          type: integer
        update_validation_task_id:
          type: string
        workflow_task_attempt:
          format: int64
          type: integer
      required:
        - protocol_version
        - server_capabilities
      type: object
    WorkerHeartbeatReply:
      description: This says that a worker is still registered.
      properties:
        acknowledged:
          type: boolean
        heartbeat_interval_seconds:
          type: number
        registration_token:
          type: string
        stale_after_seconds:
          type: number
        worker_id:
          type: string
      required:
        - registration_token
        - heartbeat_interval_seconds
        - worker_id
        - acknowledged
        - stale_after_seconds
      type: object
    WorkerList:
      description: This has a namespace's workers, stale ones included.
      properties:
        namespace:
          type: string
        stale_after_seconds:
          type: number
        workers:
          items:
            $ref: '#/components/schemas/WorkerDescription'
          type: array
      required:
        - namespace
        - workers
        - stale_after_seconds
      type: object
    WorkerRef:
      description: This names a worker, and with a `registration_token` one registration of it.
      properties:
        registration_token:
          type: string
        worker_id:
          type: string
      required:
        - worker_id
      type: object
    WorkflowFrame:
      description: This has the members that every reply under /workflows has beside its own.
      properties:
        control_plane:
          $ref: '#/components/schemas/ControlPlane'
      required:
        - control_plane
      type: object
    WorkflowRuns:
      description: This is a page of one workflow's runs, oldest first.
      properties:
        next_page_token:
          description: '`next_page_token`, as the parameter next_page_token, gets the next page. The last has none.'
          type:
            - string
            - "null"
        run_count:
          format: int64
          type: integer
        runs:
          items:
            $ref: '#/components/schemas/ListedRun'
          type: array
        workflow_id:
          type: string
      required:
        - next_page_token
        - workflow_id
        - runs
        - run_count
      type: object
  securitySchemes:
    token:
      scheme: bearer
      type: http
