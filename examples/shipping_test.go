package examples_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func TestShippingUsesAGoAndAPythonWorker(t *testing.T) {
	testtools.Need(t, testtools.Python)
	python := os.Getenv("REPRISE_TEST_PYTHON")
	packer := filepath.Join(t.TempDir(), "packer.exe")
	if out, err := exec.Command("go", "build", "-o", packer, "./shipping/packer").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	server := "http://" + serve(t)
	// A worker that ends early ends the wait for the result.
	ctx, workerEnded := context.WithCancel(t.Context())
	defer workerEnded()
	for _, args := range [][]string{{packer}, {python, "shipping/labeller.py"}} {
		worker := exec.CommandContext(ctx, args[0], args[1:]...)
		worker.Env = append(command(t).Env, "REPRISE_SERVER="+server)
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
