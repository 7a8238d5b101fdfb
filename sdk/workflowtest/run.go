package workflowtest

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/sdk/client"
)

// Run is a handle on a workflow's current run, so it outlasts continue-as-new.
// Its inputs, outputs and errors are those of [client.Workflow].
type Run struct {
	// ID is the workflow's ID.
	ID string

	env *Env
}

func (r *Run) workflow() *client.Workflow { return r.env.client.Workflow(r.ID) }

// Result lets time pass until the workflow has ended, and decodes its result into
// out, which may be nil. A workflow that has no result gives a [*client.RunError].
// One that cannot end fails the test, with what it waits for.
func (r *Run) Result(out any) error {
	r.env.t.Helper()
	r.env.reach(goal{WorkflowID: r.ID}, fmt.Sprintf("workflow %q", r.ID))
	return r.workflow().Result(background, out)
}

// Update calls an update handler, and lets time pass until that has ended.
func (r *Run) Update(name string, input, out any) error {
	e := r.env
	e.t.Helper()
	e.updates++
	u, err := r.workflow().StartUpdate(background, name, input, client.RequestID(fmt.Sprint("update-", e.updates)))
	if r.sent("update "+name, err) != nil {
		return err
	}
	e.reach(goal{WorkflowID: r.ID, UpdateID: u.ID}, fmt.Sprintf("update %q of workflow %q", name, r.ID))
	return u.Result(background, out)
}

// Query calls a query handler. It lets nothing happen first: see [Env.Advance].
func (r *Run) Query(name string, input, out any) error {
	return r.workflow().Query(background, name, input, out)
}

// Signal sends a signal, and returns once the workflow's code has reacted.
func (r *Run) Signal(name string, input any) error {
	r.env.t.Helper()
	return r.sent("signal "+name, r.workflow().Signal(background, name, input))
}

// Send puts a message in the workflow's inbox, and returns once its code has reacted.
func (r *Run) Send(stream string, payload any, opts ...client.Option) error {
	r.env.t.Helper()
	_, err := r.workflow().Send(background, stream, payload, opts...)
	return r.sent("message on "+stream, err)
}

// Cancel cancels the workflow's context, and returns once its code has reacted.
func (r *Run) Cancel() error {
	r.env.t.Helper()
	return r.sent("cancellation", r.workflow().Cancel(background, ""))
}

// sent follows each input. It logs a refusal, which tests often leave unchecked.
func (r *Run) sent(what string, err error) error {
	r.env.t.Helper()
	r.env.trace(what + " to " + r.ID)
	if err != nil {
		r.env.log(fmt.Sprintf("[%s] %s was refused: %v", r.ID, what, err))
	}
	r.env.look(goal{})
	return err
}

// History returns the events that the run has so far.
func (r *Run) History() []client.Event {
	r.env.t.Helper()
	return collect(r.env, r.workflow().History(background))
}

// Messages returns the messages that the workflow has been sent and has sent.
func (r *Run) Messages() []client.Message {
	r.env.t.Helper()
	return collect(r.env, r.workflow().Messages(background))
}

// Chunks returns all of an output stream. It fails the test if the workflow has not ended.
func (r *Run) Chunks(stream string) []client.Chunk {
	r.env.t.Helper()
	if !r.env.look(goal{WorkflowID: r.ID}) {
		r.env.t.Fatalf("workflowtest: workflow %q has not ended, so its stream may go on: call Result before Chunks", r.ID)
	}
	return collect(r.env, r.workflow().Follow(background, stream, 0))
}

func collect[T any](e *Env, items iter.Seq2[T, error]) (all []T) {
	e.t.Helper()
	for item, err := range items {
		e.must(err)
		all = append(all, item)
	}
	return all
}

// Export saves the run for [Replay], without its module. It makes the file's folder if need be.
func (r *Run) Export(path string) {
	e := r.env
	e.t.Helper()
	var export bytes.Buffer
	e.must(r.workflow().Export(background, &export, client.ExportOptions{NoModule: true}))
	e.must(os.MkdirAll(filepath.Dir(path), 0o777))
	e.must(os.WriteFile(path, export.Bytes(), 0o666))
}
