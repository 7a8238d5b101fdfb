package host_test

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestFailedPollRecordsAreWarnedOfOnceAMinute(t *testing.T) {
	p := newHostPair(t, "memory")
	d := p.newDesk(activityTasks)
	warnings := func() int { return strings.Count(p.a.log.String(), `level=WARN msg="could not remember a poll`) }

	p.faults.down.Store(true)
	began := p.clock.Now()
	for range 3 {
		d.ended(d.poll(p.a, freshName("poll"), noWait), "empty")
	}
	first := warnings()
	p.equal("has warned", first > 0, true)
	p.atMost("warnings", first, 1+int(p.clock.Now().Sub(began)/time.Minute))

	d.pass(time.Minute)
	d.ended(d.poll(p.a, freshName("poll"), noWait), "empty")
	p.equal("warnings a minute later", warnings(), first+1)
}

func TestAPollCountsAsAHeartbeatOnceTheLastIsOld(t *testing.T) {
	n := newCluster(t).startHost()
	w := n.rawWorker("w", "q")
	n.must(w.register(orderWorker))
	shown := func(field string) any { return n.must(w.send(http.MethodGet, "/workers/w"))[field] }

	registered := shown("last_heartbeat_at")
	n.clock.skip(20 * time.Second)
	n.ended(w.poll(activityTasks, noWait), "empty")
	n.equal("the poll has counted", shown("last_heartbeat_at") != registered, true)

	n.clock.skip(61 * time.Second)
	n.ended(w.poll(activityTasks, noWait), "stale_worker_registration")
	n.equal("status after a poll", shown("status"), "stale")
	n.must(w.heartbeat())
	n.equal("status after a heartbeat", shown("status"), "active")
}
