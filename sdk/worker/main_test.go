package worker_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

var (
	nativeProgram = harness.Program("sdk/worker/testdata/guest")
	nativeModule  = harness.Module("testdata/guest")
)

// startMain runs the guest as a worker, in a namespace of the test's own. Closing input stops it.
func startMain(t *testing.T, env ...string) (_ *client.Client, _ *harness.Process, input io.Closer) {
	t.Parallel()
	program, err := nativeProgram()
	must(t, err)
	wasm, err := nativeModule()
	must(t, err)
	namespace := strings.ToLower(strings.ReplaceAll(t.Name(), "/", "-"))
	_, err = c.CreateNamespace(t.Context(), namespace, client.NamespaceSettings{})
	must(t, err)
	own, err := client.New(client.Config{Server: serverURL, Namespace: namespace})
	must(t, err)
	_, err = own.Deploy(t.Context(), wasm, client.DeployOptions{Env: map[string]string{"REGION": "eu"}})
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	cmd := harness.Command(ctx, program)
	cmd.Env = slices.Concat(cmd.Env, []string{"REPRISE_SERVER=" + serverURL, "REPRISE_NAMESPACE=" + namespace, "REPRISE_WORKER_SUPERVISED=1"}, env)
	input, err = cmd.StdinPipe()
	must(t, err)
	p, err := harness.Start(cmd)
	must(t, err)
	t.Cleanup(func() {
		cancel()
		<-p.Exited
	})
	return own, p, input
}

func TestBothKindsCarryTheSameValues(t *testing.T) {
	own, _, _ := startMain(t)
	var got string
	_, err := own.Execute(t.Context(), "both", nil, &got)
	must(t, err)
	const want = `18446744073709551615 "<\xff\x00>" {"b":1e999,"a":"<"}`
	if got != want+"\n"+want {
		t.Errorf("got\n%s\nwant twice\n%s", got, want)
	}
}

func TestPackageActivityWorksNatively(t *testing.T) {
	own, p, _ := startMain(t, "exact-name=sesame", "API_KEY=open sesame")
	for secret, length := range map[string]int{"exact-name": 6, "api-key": 11} {
		var got, seen string
		w, err := own.Execute(t.Context(), "probe", secret, &got)
		must(t, err)
		if want := fmt.Sprintln(w.ID, "eu", length, 999, "limit_exceeded"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		for chunk, err := range w.Follow(t.Context(), "out", 0) {
			must(t, err)
			seen += string(chunk.Payload)
		}
		for event, err := range w.History(t.Context()) {
			must(t, err)
			seen += string(event.Payload)
		}
		if !strings.HasPrefix(seen, `"chunk"`) || !strings.Contains(seen, "and [secret]") || strings.Contains(seen+p.Stderr.String(), "sesame") {
			t.Errorf("want the chunk, and errors without the secret:\n%s\n%s", seen, &p.Stderr)
		}
	}
	_, err := own.Execute(t.Context(), "probe", "no-such", nil)
	if e, ok := errors.AsType[*client.RunError](err); !ok || !strings.Contains(e.Error(), "set NO_SUCH there") {
		t.Errorf("a secret that the environment lacks gave %v", err)
	}
}

func TestSupervisedWorkerStopsWithItsInput(t *testing.T) {
	own, p, input := startMain(t)
	_, err := own.Execute(t.Context(), "both", nil, nil)
	must(t, errors.Join(err, input.Close()))
	<-p.Exited
	workers, err := own.Workers(t.Context())
	if must(t, err); !p.Cmd.ProcessState.Success() || len(workers) > 0 {
		t.Errorf("it ended with %v, and left the registrations %v", p.Cmd.ProcessState, workers)
	}
}

func TestMainRefusesWrongSettings(t *testing.T) {
	for name, setting := range map[string]string{"concurrency": "REPRISE_WORKER_CONCURRENCY=0", "grace": "REPRISE_WORKER_GRACE=10"} {
		t.Run(name, func(t *testing.T) {
			_, p, _ := startMain(t, setting)
			<-p.Exited
			if variable, _, _ := strings.Cut(setting, "="); p.Cmd.ProcessState.ExitCode() != 1 || !strings.Contains(p.Stderr.String(), variable) {
				t.Errorf("it ended with %v: %s", p.Cmd.ProcessState, &p.Stderr)
			}
		})
	}
}

func TestModuleLeavesOutWhatOnlyTheWorkerReaches(t *testing.T) {
	t.Parallel()
	wasm, err := nativeModule()
	must(t, err)
	for text, want := range map[string]bool{"native-echo": true, "only native code has this text": false, "net/http.": false} {
		if bytes.Contains(wasm, []byte(text)) != want {
			t.Errorf("that the module has %q is %v", text, !want)
		}
	}
}
