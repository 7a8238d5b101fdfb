package sdk_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func nothing(context.Context, int) (int, error) { return 0, nil }

var (
	_      = workflow.Register("taken", nothing)
	native = workflow.Activity("taken", nothing)
)

func TestMisuseOutsideTheSandbox(t *testing.T) {
	ctx := t.Context()
	const outside = "…but was called outside the sandbox…"
	for want, call := range map[string]func() error{
		`…the workflow "taken" is registered twice`:  panics(func() { workflow.Register("taken", nothing) }),
		`…the activity "taken" is registered twice`:  panics(func() { workflow.Activity("taken", nothing) }),
		`…the workflow's name is blank`:              panics(func() { workflow.Register(" ", nothing) }),
		`…the activity's name is blank`:              panics(func() { workflow.RemoteActivity[int, int]("") }),
		"ActivityRef.Run" + outside:                  func() error { _, err := native.Run(ctx, 1); return err },
		"workflow.Sleep" + outside:                   func() error { return workflow.Sleep(ctx, 1) },
		"workflow.Signal" + outside:                  panics(func() { workflow.Signal[int]("s") }),
		"workflow.Info" + outside:                    panics(func() { workflow.Info() }),
		`…the activity "taken" is registered twice…`: panics(func() { workflow.NativeActivity("taken", nothing) }),
		"activity.Heartbeat…activitytest":            func() error { return activity.Heartbeat(ctx, nil) },
	} {
		if got := complaint(call); !matches(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// panics adapts a call that has no error to return.
func panics(call func()) func() error { return func() error { call(); return nil } }

// complaint returns the text of call's error or panic.
func complaint(call func() error) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = fmt.Sprint(r)
		}
	}()
	return fmt.Sprint(call())
}

func TestWorkflowCallInInitFails(t *testing.T) {
	newHost(t).start("misuse", `["init"]`).want(`complete "workflow.Sleep works only in a workflow, but was called during the module's initialisation"`)
}

func TestModuleWithoutTheOverlayIsRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "stock.wasm")
	cmd := exec.Command("go", "build", "-buildmode=c-shared", "-o", file, "../examples/order")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=-buildvcs=false")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wasm, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := load(wasm); err == nil || !strings.Contains(err.Error(), "reprise build") {
		t.Errorf("got %v", err)
	}
}

func TestWorkflowsDoNotCarryTheNetwork(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./workflow", "./activity").Output()
	if err != nil {
		t.Fatal(err)
	}
	for pkg := range strings.FieldsSeq(string(out)) {
		if pkg == "net" || pkg == "regexp" || strings.HasPrefix(pkg, "crypto") {
			t.Errorf("every module would carry %s", pkg)
		}
	}
}
