// Package telemetry keeps a host's Prometheus metrics, and sends its OpenTelemetry spans.
package telemetry

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

const prefix = "reprise_"

// Users choose the names of workflows and activities, and each would be a series for as long as the host lives.
const (
	maxNames  = 1000
	otherName = "(other)"
)

// Metrics counts what one host has done. It is safe for concurrent use.
type Metrics struct {
	// Commits counts the changes that were applied. The help texts in NewMetrics explain the rest.
	Commits, Conflicts, ReplayedEvents, RestoredSnapshots, ExpiredRuns, OverloadRefusals atomic.Int64

	registry *prometheus.Registry
	factory  promauto.Factory

	started, closed, blocked, attempts, requests *prometheus.CounterVec
	runSeconds, attemptSeconds, requestSeconds   *prometheus.HistogramVec
	timerLateSeconds                             *prometheus.HistogramVec
	commitSeconds                                prometheus.Observer

	mu    sync.Mutex
	names map[[2]string]bool
}

// NewMetrics returns metrics that are all zero.
func NewMetrics() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry(), names: map[[2]string]bool{}}
	prefixed := prometheus.WrapRegistererWithPrefix(prefix, m.registry)
	prefixed.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.factory = promauto.With(prefixed)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return m.factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, longest time.Duration, labels ...string) *prometheus.HistogramVec {
		buckets := prometheus.ExponentialBucketsRange(0.001, longest.Seconds(), 14)
		return m.factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m.started = counter("runs_started_total", "Runs that have started.", "namespace", "workflow_type")
	m.closed = counter("runs_closed_total", "Runs that have closed.", "namespace", "workflow_type", "status")
	m.blocked = counter("runs_blocked_total", "Times that a run has become blocked.", "namespace", "workflow_type")
	m.attempts = counter("activity_attempts_total", "Attempts whose outcome has been recorded.", "namespace", "activity", "outcome")
	m.requests = counter("http_requests_total", "Requests that have been answered.", "route", "code")
	m.runSeconds = histogram("run_seconds", "The time from a run's start to its close.", 30*24*time.Hour, "namespace", "workflow_type")
	m.attemptSeconds = histogram("activity_attempt_seconds", "The time from when an attempt was due to its outcome.", time.Hour, "namespace", "activity")
	m.requestSeconds = histogram("http_request_seconds", "The time to answer a request.", time.Minute, "route")
	m.timerLateSeconds = histogram("timer_late_seconds", "The time from when a timer was due until its firing was committed.", time.Hour, "namespace")
	m.commitSeconds = histogram("commit_seconds", "The time that the store takes to commit a turn.", 10*time.Second).WithLabelValues()
	m.Watch("commits_total", "Changes that were applied: turns, claims and lease renewals.", m.Commits.Load)
	m.Watch("conflicts_total", "Turns that lost to another host, and were done again.", m.Conflicts.Load)
	m.Watch("replayed_events_total", "Events that were replayed to wake a run.", m.ReplayedEvents.Load)
	m.Watch("restored_snapshots_total", "Times that a run was woken from a snapshot.", m.RestoredSnapshots.Load)
	m.Watch("expired_runs_total", "Runs that retention has deleted.", m.ExpiredRuns.Load)
	m.Watch("overload_refusals_total", "Requests that were refused because too many runs were in a turn.", m.OverloadRefusals.Load)
	return m
}

// Watch adds a figure that is read at each scrape. A name that ends in _total is a counter's.
func (m *Metrics) Watch(name, help string, read func() int64) {
	value := func() float64 { return float64(read()) }
	if strings.HasSuffix(name, "_total") {
		m.factory.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, value)
	} else {
		m.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
}

// Handler answers scrapes.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *Metrics) label(namespace, name string) string {
	key := [2]string{namespace, strings.ToValidUTF8(name, "\uFFFD")}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.names[key] && len(m.names) >= maxNames {
		return otherName
	}
	m.names[key] = true
	return key[1]
}

// Answered counts a request.
func (m *Metrics) Answered(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.requestSeconds.WithLabelValues(route).Observe(took.Seconds())
}

// TimerFired counts how late a timer was.
func (m *Metrics) TimerFired(namespace string, lateMicros int64) {
	m.timerLateSeconds.WithLabelValues(namespace).Observe(secondsOf(lateMicros))
}

// Committed counts what a turn has stored. A replay stores nothing, and so counts nothing twice.
func (m *Metrics) Committed(namespace string, effects *machine.Effects, took time.Duration) {
	m.Commits.Add(1)
	m.commitSeconds.Observe(took.Seconds())
	for event, run := range effects.Milestones() {
		switch name := m.label(namespace, run.Type); event.Type {
		case history.WorkflowStarted:
			m.started.WithLabelValues(namespace, name).Inc()
		case history.WorkflowBlocked:
			m.blocked.WithLabelValues(namespace, name).Inc()
		default:
			m.closed.WithLabelValues(namespace, name, string(run.Status)).Inc()
			m.runSeconds.WithLabelValues(namespace, name).Observe(secondsOf(run.ClosedAt - run.StartedAt))
		}
	}
	for _, a := range effects.Attempts {
		name, outcome := m.label(namespace, a.Name), "completed"
		if a.Error != nil {
			outcome = "failed"
		}
		m.attempts.WithLabelValues(namespace, name, outcome).Inc()
		m.attemptSeconds.WithLabelValues(namespace, name).Observe(secondsOf(a.EndedAt - a.DueAt))
	}
}

func secondsOf(micros int64) float64 { return float64(micros) / 1e6 }
