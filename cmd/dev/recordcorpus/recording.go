package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
	"github.com/reprise-engine/reprise/wasm/history"
)

// goFolder's workflows are in the replay tests' guest, and are exported without it.
const goFolder = "go"

// recording keeps its first error, so that an entry reads as a list of steps.
type recording struct {
	entry
	ctx    context.Context
	client *client.Client
	corpus string
	run    *client.Workflow
	// module is the hash of the folder's own.
	module  string
	answers map[string]answer
	err     error
}

// answer is what the server said to a query. Exports hold no queries.
type answer struct {
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

func (r *recording) record() {
	earlier := r.runs()
	if r.module = r.deploy("module.wat"); r.err == nil {
		r.drive(r)
	}
	r.save(earlier)
}

func (r *recording) check(err error) { r.err = cmp.Or(r.err, err) }

func (r *recording) refused(err error) {
	if err == nil {
		r.check(errors.New("a request that was meant to fail did not"))
	}
}

func (r *recording) deploy(script string) (hash string) {
	wasm, err := r.compile(script)
	if r.check(err); err != nil {
		return ""
	}
	deployment, err := r.client.Deploy(r.ctx, wasm, client.DeployOptions{})
	r.check(err)
	return deployment.Module
}

func (r *recording) compile(script string) ([]byte, error) {
	if r.folder == goFolder {
		return build.Module(r.ctx, filepath.Join(r.corpus, "..", "guest"), build.Options{})
	}
	probe, err := os.ReadFile(filepath.Join(r.corpus, "probe.wat"))
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(r.corpus, r.folder, script))
	if err != nil {
		return nil, err
	}
	assemble := exec.CommandContext(r.ctx, "wat2wasm", "-", "--output=-")
	assemble.Stdin = bytes.NewReader(append(probe, data...))
	return harness.Output(assemble)
}

func (r *recording) start(options ...client.Option) {
	_, err := r.client.Start(r.ctx, r.workflow, value, append(options, client.ID(r.workflow))...)
	r.check(err)
}

func (r *recording) signal(name string) { r.check(r.run.Signal(r.ctx, name, value)) }

func (r *recording) finish(signal string) {
	r.signal(signal)
	r.await(r.run, history.WorkflowCompleted)
}

func (r *recording) send(options ...client.Option) {
	_, err := r.run.Send(r.ctx, "in", value, options...)
	r.check(err)
}

func (r *recording) upgrade() {
	upgraded, err := r.run.Upgrade(r.ctx, r.module, client.UpgradeOptions{})
	if r.check(err); upgraded.Outcome != client.OutcomeUpgraded {
		r.check(fmt.Errorf("the run was not upgraded: %s %+v", upgraded.Outcome, upgraded.Mismatch))
	}
}

func (r *recording) ask(queries ...string) {
	r.answers = map[string]answer{}
	for _, name := range queries {
		var a answer
		err := r.run.Query(r.ctx, name, client.Args{}, &a.Result)
		if refusal, refused := errors.AsType[*client.Error](err); refused {
			a.Error, err = refusal.Message, nil
		}
		r.check(err)
		r.answers[name] = a
	}
}

// await returns once the workflow, which need not have started, has an event of a type.
func (r *recording) await(w *client.Workflow, want history.Type) {
	var have []string
	for deadline := time.Now().Add(15 * time.Second); r.err == nil; time.Sleep(20 * time.Millisecond) {
		have = nil
		for event, err := range w.History(r.ctx) {
			if event.Type == string(want) {
				return
			}
			if have = append(have, event.Type); err != nil {
				have = append(have, err.Error())
			}
		}
		if r.check(r.ctx.Err()); time.Now().After(deadline) {
			r.check(fmt.Errorf("%s has no %s, only %v", w.ID, want, have))
		}
	}
}
