package host_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/redis"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
	"github.com/reprise-engine/reprise/plugins/store"
)

// hostPair is two hosts on one store and broker. Cases use it one after
// another, because a store for each would cost more than the cases do.
type hostPair struct {
	*cluster
	a, b   *node
	faults *brokerFaults
	// claims is the store as a sees it.
	claims *claimStore
}

// onEveryBroker runs a test on each broker that works with the suite's store.
func onEveryBroker(t *testing.T, test func(*hostPair)) {
	t.Parallel()
	brokers := []string{"memory", "redis"}
	if !onMainStore() && *storeName != "bolt" {
		brokers = append(brokers, "sql")
	}
	for _, name := range brokers {
		t.Run(name, func(t *testing.T) { test(newHostPair(t, name)) })
	}
}

func newHostPair(t *testing.T, brokerName string, options ...option) *hostPair {
	c := newCluster(t)
	open, url := memory.Open, "memory"
	switch brokerName {
	case "sql":
		open, url = sqlbroker.Open, c.storeURL
	case "redis":
		// On a shared server, a test whose clock is ahead would retire this one's records.
		open, url = redis.Open, testdb.Start(t, testdb.Redis).NewDatabase(t)
	}
	p := &hostPair{cluster: c, faults: &brokerFaults{}, claims: &claimStore{}}
	connect := func() broker.Broker {
		b, err := open(c.ctx, url)
		c.check(err)
		t.Cleanup(func() { _ = b.Close() })
		return faultyBroker{b, p.faults}
	}
	longPolls := func(c *host.Config) { c.Limits.LongPollMillis = hourMS }
	c.broker = connect()
	p.a = c.startHost(append(options, longPolls, p.claims.wrap)...)
	if brokerName != "memory" {
		c.broker = connect()
	}
	p.b = c.startHost(longPolls)
	c.until("both hosts listen", func() bool { return p.faults.listeners.Load() >= 2 })
	return p
}

// run is a subtest. Its requests and faults end with it.
func (p *hostPair) run(name string, test func(*hostPair)) {
	p.t.Run(name, func(t *testing.T) {
		c, a, b := *p.cluster, *p.a, *p.b
		ctx, cancel := context.WithCancel(p.ctx)
		c.t, c.ctx, a.cluster, b.cluster = t, ctx, &c, &c
		defer func() {
			cancel()
			p.faults.mute.Store(false)
			p.faults.down.Store(false)
			p.claims.next.Store(nil)
			p.claims.every.Store(nil)
			c.ctx = p.ctx
			a.untilWaiting(0)
			b.untilWaiting(0)
		}()
		test(&hostPair{&c, &a, &b, p.faults, p.claims})
	})
}

func (n *node) untilWaiting(polls int) {
	n.t.Helper()
	n.until(fmt.Sprint(polls, " polls wait"), func() bool { return n.stat("waiting_polls") == polls })
}

// sweep spares a test that has lost its notices the wait for the hosts' next look at the store.
func (p *hostPair) sweep() {
	if p.faults.mute.Load() {
		p.clock.skip(time.Second)
	}
}

var taskKinds = []taskKind{queryTasks, workflowTasks, activityTasks, validationTasks, exchangedTasks}

// forKinds runs a case on a new desk for each kind of task.
func (p *hostPair) forKinds(name string, test func(*desk)) {
	for _, kind := range taskKinds {
		p.run(name+"/"+string(kind), func(p *hostPair) { test(p.newDesk(kind)) })
	}
}

// desk makes tasks of one kind for a worker, in a namespace of its own.
type desk struct {
	*hostPair
	kind  taskKind
	build string
	// worker talks to host a. Its peer is registered alike, talks to b, and runs the workflows that tasks need.
	worker, peer rawWorker
	// idleRun takes the queries and updates.
	idleRun string
}

var deskNames atomic.Int64

func freshName(prefix string) string { return fmt.Sprint(prefix, deskNames.Add(1)) }

func (p *hostPair) newDesk(kind taskKind) *desk {
	return p.deskAt(kind, p.newNamespace(), "q", "v1")
}

func (p *hostPair) newNamespace() string {
	name := freshName("space")
	p.must(p.a.rawWorker("", "").post("/namespaces", object{"name": name}))
	return name
}

func (p *hostPair) deskAt(kind taskKind, namespace, queue, build string) *desk {
	d := &desk{hostPair: p, kind: kind, build: build, worker: p.a.rawWorker("worker", queue), peer: p.b.rawWorker("peer", queue)}
	d.worker.namespace, d.peer.namespace = namespace, namespace
	d.must(d.register(d.peer))
	d.must(d.register(d.worker))
	return d
}

// register gives w all that the desk's tasks need, unless the changes take it away.
func (d *desk) register(w rawWorker, changes ...object) rawReply {
	return w.register(append([]object{{
		"build_id": d.build, "supported_workflow_types": []string{"order"}, "supported_activity_types": []string{"charge"},
		"capabilities":                     []string{"query_tasks", "workflow_updates", "update_validation_tasks"},
		"workflow_definition_fingerprints": object{"order": "code1"},
		"workflow_command_contracts": object{"order": object{
			"queries": []string{"state"}, "updates": []string{"set"}, "update_validators": []string{"set"},
		}},
	}}, changes...)...)
}

// replace registers a new process under the worker's ID, through host b.
func (d *desk) replace(changes ...object) rawReply { return d.register(d.worker.on(d.b), changes...) }

func (d *desk) startRun(n *node) (id string) {
	d.t.Helper()
	id = freshName("run")
	d.must(d.peer.on(n).startRun("order", id, object{"build_id": d.build}))
	return id
}

func (d *desk) decision() rawTask {
	d.t.Helper()
	return d.leased(d.peer.poll(workflowTasks, noWait))
}

func (d *desk) idle() string {
	d.t.Helper()
	if d.idleRun == "" {
		d.idleRun = d.startRun(d.b)
		d.must(d.peer.decide(d.decision()))
	}
	return d.idleRun
}

func charge(policy object) object {
	return object{"type": "schedule_activity", "activity_type": "charge", "arguments": sealed("[]"), "retry_policy": policy}
}

// prepare does all but the last step towards a task. The function that it
// returns takes that step through a host, and waits until the task is stored.
func (d *desk) prepare() (ready func(*node)) {
	d.t.Helper()
	switch d.kind {
	case workflowTasks:
		return func(n *node) { d.startRun(n) }
	case activityTasks, exchangedTasks:
		d.startRun(d.b)
		decision := d.decision()
		return func(n *node) { d.must(d.peer.on(n).decide(decision, charge(object{"max_attempts": 2}))) }
	}
	path := "/workflows/" + d.idle() + map[taskKind]string{queryTasks: "/query/state", validationTasks: "/update/set"}[d.kind]
	return func(n *node) {
		earlier := d.taskRows()
		caller := inBackground(func() rawReply { return d.peer.on(n).post(path, object{"request_id": freshName("request")}) })
		d.until("the task is stored", func() bool {
			if len(caller) > 0 {
				d.t.Fatalf("the caller got %s", <-caller)
			}
			for key := range d.taskRows() {
				if !earlier[key] {
					return true
				}
			}
			return false
		})
	}
}

func (d *desk) taskRows() map[store.TaskKey]bool {
	keys := map[store.TaskKey]bool{}
	for query := (store.TaskQuery{Namespace: d.worker.namespace}); ; {
		rows, err := d.store.Tasks(d.ctx, query)
		if d.check(err); len(rows) == 0 {
			return keys
		}
		for _, row := range rows {
			keys[row.TaskKey], query.After = true, row.TaskKey
		}
	}
}

func (d *desk) addTask(n *node) { d.prepare()(n) }

// finish sends the report that ends a task, and leaves no other of its kind behind.
func (d *desk) finish(w rawWorker, task rawTask) rawReply {
	switch d.kind {
	case workflowTasks:
		return w.decide(task, object{"type": "complete_workflow", "result": sealed("1")})
	case validationTasks:
		return w.report(task, "reject", object{"failure": object{"message": "no"}})
	case exchangedTasks:
		r := w.exchange(outcomes(object{"result": 1}, task), object{"room": 0})
		if words := r.receipts(); len(words) == 1 && words[0] != "recorded" {
			r.body["reason"], r.status = words[0], map[bool]int{true: http.StatusNotFound, false: http.StatusConflict}[words[0] == "task_not_found"]
		}
		return r
	default:
		return w.report(task, "complete", object{"result": sealed("1")})
	}
}

// pass skips time, in which both workers stay alive.
func (d *desk) pass(span time.Duration) {
	d.t.Helper()
	for step := 30 * time.Second; span > 0; span -= step {
		d.clock.skip(min(span, step))
		d.must(d.worker.on(d.b).heartbeat())
		d.must(d.peer.heartbeat())
	}
}

var (
	noWait = object{"timeout_seconds": 0}
	// longWait outlasts a test's patience, so a reply to such a poll was not its time-out.
	longWait = object{"timeout_seconds": hourMS / 1000}
)

func requestID(id string) object { return object{"poll_request_id": id} }

// poll is the worker's, through a host.
func (d *desk) poll(n *node, id string, fields ...object) rawReply {
	return d.worker.on(n).poll(d.kind, append(fields, requestID(id))...)
}

// wait returns once a new poll of the worker waits on the host.
func (d *desk) wait(n *node, id string, fields ...object) <-chan rawReply {
	d.t.Helper()
	before := n.stat("waiting_polls")
	reply := inBackground(func() rawReply { return d.poll(n, id, append([]object{longWait}, fields...)...) })
	n.untilWaiting(before + 1)
	return reply
}

// ended checks that a poll got no task, and why.
func (c *cluster) ended(r rawReply, pollStatus string) {
	c.t.Helper()
	if r.failure() != nil || r.task() != nil || r.tasks() != nil || r.body["poll_status"] != pollStatus {
		c.t.Fatalf("got %s, want a poll that is %s", r, pollStatus)
	}
}

func (c *cluster) leasedAs(r rawReply, attempt int) rawTask {
	c.t.Helper()
	task := c.leased(r)
	c.equal("attempt", task.attempt(), attempt)
	return task
}

func (t rawTask) id() string {
	_, id, _ := t.identity()
	return id
}

// sameLease checks that a poll got the task again, under the lease that it had.
func (c *cluster) sameLease(r rawReply, want rawTask) {
	c.t.Helper()
	lease := func(t rawTask) []any { return []any{t.id(), t.attempt(), t["lease_owner"], t["lease_expires_at"]} }
	c.equal("lease", lease(c.leased(r)), lease(want))
}

// another checks that a poll got a task that nobody has had, and not the one given.
func (c *cluster) another(r rawReply, than rawTask) {
	c.t.Helper()
	if c.leasedAs(r, 1).id() == than.id() {
		c.t.Fatalf("got the task %s again", than.id())
	}
}
