package host_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// lossyProxy sends each request to one of two hosts, and drops 30% of the replies to polls.
type lossyProxy struct {
	url     string
	dropped atomic.Int64

	mu     sync.Mutex // guards random
	random *rand.Rand
}

func (p *hostPair) newLossyProxy(seed uint64) *lossyProxy {
	p.t.Logf("the proxy's seed is %d", seed)
	proxy := &lossyProxy{random: rand.New(rand.NewPCG(seed, 0))}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Transport: rawClient.Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", strings.TrimPrefix([]string{p.a.url, p.b.url}[proxy.draw(2)], "http://")
		},
		ModifyResponse: func(r *http.Response) error {
			if !strings.HasSuffix(r.Request.URL.Path, "/poll") || proxy.draw(10) >= 3 {
				return nil
			}
			proxy.dropped.Add(1)
			return http.ErrAbortHandler
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	p.t.Cleanup(server.Close)
	proxy.url = server.URL
	return proxy
}

func (p *lossyProxy) draw(below int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.random.IntN(below)
}

// workThrough has workers poll through a proxy and answer count tasks, while cause makes them.
// A task that waited for its lease to run out would come as a second attempt, or not at all.
func (d *desk) workThrough(count int, cause func(), answer func(rawTask) object) {
	const workers = 4
	proxy := d.newLossyProxy(*firstSeed)
	polling, stop := context.WithCancel(d.ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	var seen sync.Map
	var answered atomic.Int64
	for range workers {
		w := d.worker
		w.id, w.url = freshName("worker"), proxy.url
		d.must(d.register(w))
		poller := w
		poller.ctx = polling
		working.Go(func() {
			for id := freshName("poll"); polling.Err() == nil; {
				r := poller.poll(d.kind, requestID(id))
				if r.status == 0 {
					continue
				}
				id = freshName("poll")
				task, err := r.task(), r.failure()
				if task != nil {
					if _, again := seen.LoadOrStore(task.id(), true); again || task.attempt() != 1 {
						d.t.Errorf("the task %s came again, as attempt %d", task.id(), task.attempt())
					}
					err = w.report(task, "complete", answer(task)).failure()
					answered.Add(1)
				}
				if err != nil && polling.Err() == nil {
					d.t.Error(err)
				}
			}
		})
	}
	cause()
	d.until("all tasks are answered", func() bool { return d.t.Failed() || answered.Load() == int64(count) })
	if d.t.Logf("%d replies were dropped", proxy.dropped.Load()); proxy.dropped.Load() == 0 {
		d.t.Fatal("the proxy dropped nothing")
	}
}

func TestLostPollRepliesCostNoLease(t *testing.T) {
	count := sized(50, 1000)
	onEveryBroker(t, func(p *hostPair) {
		p.run("activities", func(p *hostPair) {
			const perRun = 25
			d := p.newDesk(activityTasks)
			var runs []string
			var decisions []rawTask
			for range count / perRun {
				runs, decisions = append(runs, d.startRun(d.b)), append(decisions, d.decision())
			}
			commands := make([]object, perRun)
			for i := range commands {
				commands[i] = charge(nil)
			}
			d.workThrough(count, func() {
				for _, decision := range decisions {
					d.must(d.peer.decide(decision, commands...))
				}
			}, func(rawTask) object { return object{"result": sealed("1")} })
			for _, id := range runs {
				history := d.must(d.peer.send(http.MethodGet, "/workflows/"+id+"/history?page_size=1000"))
				d.equal("activities completed", strings.Count(fmt.Sprint(history["events"]), "event_type:ActivityCompleted"), perRun)
			}
		})
		p.run("queries", func(p *hostPair) {
			d := p.newDesk(queryTasks)
			path := "/workflows/" + d.idle() + "/query/state"
			d.workThrough(count, func() {
				d.inParallel(count, 8, func(i int) error {
					arguments := fmt.Sprintf("[%d]", i)
					r := d.peer.on([]*node{d.a, d.b}[i%2]).post(path, object{"input": sealed(arguments)})
					if r.failure() != nil || r.body["result"] != arguments {
						return fmt.Errorf("query %d got %s", i, r)
					}
					return nil
				})
			}, func(task rawTask) object { return object{"result": unsealed(task["query_arguments"])} })
		})
	})
}
