package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

// runs returns the server's runs by their IDs.
func (r *recording) runs() map[string]client.Run {
	runs := map[string]client.Run{}
	for current, err := range r.client.List(r.ctx, client.Filter{}) {
		r.check(err)
		all, err := r.client.Workflow(current.WorkflowID).Runs(r.ctx)
		r.check(err)
		for _, run := range all {
			runs[run.RunID] = run
		}
	}
	return runs
}

// save writes the files of the runs that are new, unless there is a reason against any of them.
func (r *recording) save(earlier map[string]client.Run) {
	files := map[string][]byte{}
	for id, run := range r.runs() {
		if _, old := earlier[id]; old {
			continue
		}
		name := run.WorkflowID
		if run.RunNumber > 1 {
			name += fmt.Sprint("-", run.RunNumber)
		}
		var export bytes.Buffer
		r.check(r.client.Workflow(run.WorkflowID).Run(id).Export(r.ctx, &export, client.ExportOptions{NoModule: r.folder == goFolder}))
		files[name+".json"] = export.Bytes()
	}
	if r.answers != nil {
		text, err := json.MarshalIndent(r.answers, "", "  ")
		r.check(err)
		files[r.workflow+".answers"] = append(text, '\n')
	}
	scratch := filepath.Join(os.TempDir(), "reprise-")
	for name, data := range files {
		if bytes.Contains(data, []byte(harness.Checkout())) || bytes.Contains(data, []byte(scratch)) {
			r.check(fmt.Errorf("%s would hold a path of this machine", name))
		}
		if _, err := os.Stat(filepath.Join(r.corpus, r.folder, name)); err == nil {
			r.check(fmt.Errorf("%s exists, and is never rewritten", name))
		}
	}
	for name, data := range files {
		if r.err == nil {
			path := filepath.Join(r.corpus, r.folder, name)
			fmt.Println(path)
			r.check(os.WriteFile(path, data, 0o644))
		}
	}
}
