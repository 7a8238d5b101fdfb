package examples_test

import (
	"context"
	"os"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func TestShippingUsesAGoAndAPythonWorker(t *testing.T) {
	testtools.Need(t, testtools.Python)
	python := os.Getenv("REPRISE_TEST_PYTHON")
	packer, err := harness.Program("examples/shipping/packer")()
	must(t, err)
	server := "http://" + serve(t).Address
	// A worker that ends early ends the wait for the result.
	ctx, workerEnded := context.WithCancel(t.Context())
	defer workerEnded()
	for _, args := range [][]string{{packer}, {python, "shipping/labeller.py"}} {
		worker := harness.Command(ctx, args[0], args[1:]...)
		worker.Env = append(worker.Env, "REPRISE_SERVER="+server)
		worker.Stderr = t.Output()
		must(t, worker.Start())
		ended := make(chan struct{})
		go func() {
			_ = worker.Wait()
			workerEnded()
			close(ended)
		}()
		t.Cleanup(func() { <-ended })
	}
	reprise(t, "deploy", "./shipping", "--server", server)

	c, err := client.New(client.Config{Server: server})
	must(t, err)
	w, err := c.Start(ctx, "shipping", map[string]any{"address": "1 Kö St", "items": []string{"kettle", "cup"}})
	must(t, err)
	var label struct {
		Tracking  string
		Printable workflow.Bytes
	}
	must(t, w.Result(ctx, &label))
	if want := "\x1b@1 Kö St\n500 g\n" + label.Tracking + "\n"; label.Tracking == "" || string(label.Printable) != want {
		t.Errorf("got the label %q, want %q", label.Printable, want)
	}
}
