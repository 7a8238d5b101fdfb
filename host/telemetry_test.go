package host_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

func TestLoadIsShownToWhoMaySeeIt(t *testing.T) {
	g := newGate(t)
	n := newNode(t, func(c *host.Config) { c.Limits.Activities = 1 })
	n.startAtGate(g, "get")
	w := n.start("sequence", 3)
	n.equal("delay", n.describe(w).WaitingOn[0].Delay, "no_slot")
	load, err := n.Load(n.ctx)
	n.check(err)
	n.equal("backlog, and whether attempts have memory", []any{load.Sandbox.Count, load.Memory.Bytes["attempts"] > 0}, []any{int64(1), true})
	_, text := n.fetch(http.MethodGet, "/metrics", "")
	for _, line := range []string{`sandbox_backlog{namespace="default"} 1`, `runs_open{namespace="default"} 2`, `memory_bytes{use="attempts"} `, "memory_refusals_total 0"} {
		n.contains(text, "\nreprise_"+line)
	}
	n = n.startHost(withRootToken)
	status, text := n.fetch(http.MethodGet, "/api/task-queues", n.newToken("own", "read", "default"))
	n.equal("status, and whether a namespace's token sees the host's memory", []any{status, strings.Contains(text, "memory")}, []any{http.StatusOK, false})
}

func TestAttemptThatLacksMemorySaysSo(t *testing.T) {
	g := newGate(t)
	n := newNode(t, func(c *host.Config) { c.Limits.MemoryBytes = 32 << 20 })
	n.startAtGate(g, "get")
	w := n.start("sequence", 1)
	n.until("it lacks memory", func() bool { return n.describe(w).WaitingOn[0].Delay == "no_memory" })
	load, err := n.Load(n.ctx)
	n.check(err)
	n.equal("the attempts that wait", load.Memory.WaitingAttempts, int64(1))
}

func TestBudgetInTheWrongUnitIsRefused(t *testing.T) {
	if _, err := (host.Limits{MemoryBytes: 2048}).Resolve(); err == nil || !strings.Contains(err.Error(), "it is in bytes") {
		t.Errorf("got %v", err)
	}
}

func TestMetricsCountNothingTwice(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("b", broken)
		s.result(s.run("a", "call a; call a; try { call b }"))
		s.untilFailed(s.run("b", "fail"))
		s.run("c", "misbehave panic")
		s.trace(s.Workflow("a"))
		status, text := s.fetch(http.MethodGet, "/metrics", "")
		s.equal("status", status, http.StatusOK)
		for _, line := range []string{
			`reprise_runs_started_total{namespace="default",workflow_type="script"} 3`,
			`reprise_runs_closed_total{namespace="default",status="completed",workflow_type="script"} 1`,
			`reprise_runs_closed_total{namespace="default",status="failed",workflow_type="script"} 1`,
			`reprise_runs_blocked{namespace="default"} 1`,
			`reprise_runs_blocked_total{namespace="default",workflow_type="script"} 1`,
			`reprise_activity_attempts_total{activity="call",namespace="default",outcome="completed"} 2`,
			`reprise_activity_attempts_total{activity="call",namespace="default",outcome="failed"} 1`,
			`reprise_http_requests_total{code="201",route="POST /api/workflows"} 3`,
		} {
			s.contains(text, line+"\n")
		}
		for line := range strings.Lines(text) {
			s.equal("the prefix of "+line, line[0] == '#' || strings.HasPrefix(line, "reprise_"), true)
		}
	})
}

func TestOneTraceCoversClientWorkflowAndActivities(t *testing.T) {
	var mu sync.Mutex
	var spans []*tracepb.Span
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var batch collector.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		if err != nil || proto.Unmarshal(body, &batch) != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("the collector got %s %q: %v", r.URL, body, err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, resource := range batch.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				spans = append(spans, scope.GetSpans()...)
			}
		}
	}))
	t.Cleanup(sink.Close)
	s := newStage(t, evictAlways, func(c *host.Config) { c.OTLPEndpoint = sink.URL })
	const traceID, callerID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	s.service.set("b", broken)
	body := fmt.Sprintf(`{"workflow_type":"script","workflow_id":"w","input":[%q]}`, s.expand("call a; wait go; child kid { try { call b } }"))
	status, _ := s.raw(http.MethodPost, "/workflows", body, "traceparent", "00-"+traceID+"-"+callerID+"-01")
	s.equal("status", status, http.StatusCreated)
	w := s.Workflow("w")
	s.untilTrace(w, "a")
	s.restart()
	s.signal(w, "go", "")
	s.untilStatus("w", client.StatusCompleted)
	s.stop()

	mu.Lock()
	defer mu.Unlock()
	var pathTo func(id []byte) string
	pathTo = func(id []byte) string {
		i := slices.IndexFunc(spans, func(span *tracepb.Span) bool { return slices.Equal(span.GetSpanId(), id) })
		if i < 0 {
			return hex.EncodeToString(id)
		}
		return pathTo(spans[i].GetParentSpanId()) + " > " + spans[i].GetName() + spans[i].GetStatus().GetMessage()
	}
	var paths []string
	for _, span := range spans {
		if hex.EncodeToString(span.GetTraceId()) == traceID {
			paths = append(paths, strings.TrimPrefix(pathTo(span.GetSpanId()), callerID+" > POST /api/workflows"))
		}
	}
	slices.Sort(paths)
	s.equal("spans", paths, []string{
		"", " > workflow script", " > workflow script > activity call", " > workflow script > workflow script",
		" > workflow script > workflow script > activity call" + "broken: the service is broken",
	})
}
