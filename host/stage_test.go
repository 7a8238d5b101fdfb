package host_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

var full = flag.Bool("full", false, "run the long tests at their full size")

func sized(quick, whole int) int {
	if *full {
		return whole
	}
	return quick
}

// stage is a host that runs scripts, whose language is in testdata/guest/script.go.
type stage struct {
	*node
	service *service
	// watched is the store as the current host sees it.
	watched *watchedStore
	options []option
}

// change is the input of a script's update. The validator runs Check, and the handler Do.
type change struct{ Check, Do string }

func newStage(t *testing.T, options ...option) *stage {
	t.Helper()
	s := &stage{service: newService(t), watched: &watchedStore{}, options: options}
	s.node = newNode(t, append(slices.Clone(options), s.watched.wrap)...)
	if *full {
		s.ctx = t.Context()
	}
	return s
}

// staged is cachedAndEvicted for scripts. A host that is restarted stays of its kind.
func staged(t *testing.T, test func(*stage), options ...option) {
	t.Run("cached", func(t *testing.T) { test(newStage(t, options...)) })
	t.Run("evicted", func(t *testing.T) { test(newStage(t, append(slices.Clone(options), evictAlways)...)) })
}

// restart replaces the host. A handle from before it is then good only for its IDs.
func (s *stage) restart(options ...option) {
	s.t.Helper()
	s.stop()
	s.watched = &watchedStore{}
	s.node = s.startHost(slices.Concat(s.options, options, []option{s.watched.wrap})...)
}

// expand points a script's calls at the service.
func (s *stage) expand(script string) string {
	return strings.ReplaceAll(script, "call ", "call "+s.service.URL+"/")
}

func (s *stage) run(id, script string) *client.Workflow {
	s.t.Helper()
	return s.start("script", s.expand(script), client.ID(id))
}

// do has a script that is at "serve" run another.
func (s *stage) do(w *client.Workflow, script string) {
	s.t.Helper()
	s.signal(w, "do", s.expand(script))
}

// ask runs a script in a query, and returns what it noted.
func (s *stage) ask(w *client.Workflow, script string) (notes string) {
	s.t.Helper()
	s.check(s.Workflow(w.ID).Query(s.ctx, "do", script, &notes))
	return notes
}

func (s *stage) tryUpdate(w *client.Workflow, c change, options ...client.Option) (notes string, err error) {
	err = s.Workflow(w.ID).Update(s.ctx, "do", c, &notes, options...)
	return notes, err
}

func (s *stage) update(w *client.Workflow, script string) string {
	s.t.Helper()
	notes, err := s.tryUpdate(w, change{Do: s.expand(script)})
	s.check(err)
	return notes
}

func (s *stage) trace(w *client.Workflow) (trace string) {
	s.t.Helper()
	s.check(s.Workflow(w.ID).Query(s.ctx, "trace", nil, &trace))
	return trace
}

func (s *stage) traceOfRun(id, runID string) (trace string) {
	s.t.Helper()
	s.check(s.Workflow(id).Run(runID).Query(s.ctx, "trace", nil, &trace))
	return trace
}

func (s *stage) untilTrace(w *client.Workflow, want string) {
	s.t.Helper()
	var got string
	s.until("the trace is "+want, func() bool {
		got = s.trace(w)
		return got == want || !strings.HasPrefix(want, got)
	})
	s.equal("trace", got, want)
}

func (s *stage) untilStatus(id, status string) {
	s.t.Helper()
	s.until(id+" is "+status, func() bool {
		description, err := s.Workflow(id).Describe(s.ctx)
		return err == nil && description.Status == status
	})
}

func (s *stage) untilFailed(w *client.Workflow) {
	s.t.Helper()
	s.equal("status", s.failureOf(w).Status, client.StatusFailed)
}

func (s *stage) untilCalled(name string, times int) {
	s.t.Helper()
	s.until(name+" is called", func() bool { return len(s.service.keys(name)) >= times })
}

// settle waits until nothing is on its way from one workflow to another.
func (s *stage) settle() {
	s.t.Helper()
	s.until("all is delivered", func() bool {
		tasks, err := s.store.Tasks(s.ctx, store.TaskQuery{Namespace: "default", Limit: 32})
		s.check(err)
		return !slices.ContainsFunc(tasks, func(t store.Task) bool { return t.Lane != "" })
	})
}

func (s *stage) result(w *client.Workflow) string {
	s.t.Helper()
	return resultOf[string](s.node, w)
}

func (s *stage) runs(w *client.Workflow) []client.Run {
	s.t.Helper()
	runs, err := s.Workflow(w.ID).Runs(s.ctx)
	s.check(err)
	return runs
}

func (s *stage) logLines(w *client.Workflow) (lines []string) {
	s.t.Helper()
	log, err := s.Workflow(w.ID).Logs(s.ctx)
	s.check(err)
	for _, line := range log.Lines {
		lines = append(lines, line.Text)
	}
	return lines
}

// redrive returns the step from which the run resumes.
func (s *stage) redrive(w *client.Workflow, options ...client.Option) int64 {
	s.t.Helper()
	redriven, err := s.Workflow(w.ID).Redrive(s.ctx, options...)
	s.check(err)
	return redriven.Step
}

func (s *stage) tryRedrive(w *client.Workflow, options ...client.Option) error {
	_, err := w.Redrive(s.ctx, options...)
	return err
}

func (s *stage) send(w *client.Workflow, stream string, payload any, options ...client.Option) client.Sent {
	s.t.Helper()
	sent, err := s.Workflow(w.ID).Send(s.ctx, stream, payload, options...)
	s.check(err)
	return sent
}

func (s *stage) post(w *client.Workflow, stream string, texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		s.send(w, stream, text)
	}
}

func (s *stage) messages(id string) (messages []client.Message) {
	s.t.Helper()
	for message, err := range s.Workflow(id).Messages(s.ctx) {
		s.check(err)
		messages = append(messages, message)
	}
	return messages
}

// mail lists the references or payloads of a workflow's messages that are in a state.
func (s *stage) mail(id, state string) (texts []string) {
	s.t.Helper()
	for _, m := range s.messages(id) {
		if m.State == state {
			texts = append(texts, cmp.Or(m.Reference, s.text(m.Payload)))
		}
	}
	return texts
}

func (s *stage) text(payload json.RawMessage) string {
	s.t.Helper()
	var value any
	s.check(json.Unmarshal(payload, &value))
	return fmt.Sprint(value)
}

func (s *stage) hasMail(id, state string, want ...string) {
	s.t.Helper()
	s.equal(state+" messages of "+id, s.mail(id, state), want)
}

// answers sends a raw request, and checks the status and some fields of its reply.
func (s *stage) answers(method, path, body string, status int, fields map[string]any) map[string]any {
	s.t.Helper()
	got, reply := s.raw(method, path, body)
	s.equal(fmt.Sprint("the status of ", reply), got, status)
	s.has(reply, fields)
	return reply
}

func (s *stage) has(object any, fields map[string]any) {
	s.t.Helper()
	for name, want := range fields {
		s.equal(fmt.Sprint(name, " in ", object), object.(map[string]any)[name], want)
	}
}
