package client_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func TestWrongTypesDoNotCompile(t *testing.T) {
	const head = `package p
import ("context"; "github.com/reprise-engine/reprise/sdk/client"; "github.com/reprise-engine/reprise/sdk/workflow")
var (ctx context.Context; c *client.Client; text string; n int)
var ref = workflow.Register("length", func(_ context.Context, s string) (int, error) { return len(s), nil })
var w, _ = client.Start(ctx, c, ref, text)
func _() {
`
	// Each has the right variable, and then the wrong one in its place.
	statements := [][3]string{
		{"client.Start(ctx, c, ref, VAR)", "text", "n"},
		{"client.Execute(ctx, c, ref, VAR)", "text", "n"},
		{"client.OrStartRef(ref, VAR)", "text", "n"},
		{"VAR, _ = client.Execute(ctx, c, ref, text)", "n", "text"},
		{"VAR, _ = w.Result(ctx)", "n", "text"},
		{`VAR, _ = client.HandleOf(ref, c.Workflow("a")).Result(ctx)`, "n", "text"},
	}
	source := head
	for _, s := range statements {
		source += strings.Replace(s[0], "VAR", s[1], 1) + "\n" + strings.Replace(s[0], "VAR", s[2], 1) + "\n"
	}
	file := filepath.Join(t.TempDir(), "p.go")
	if err := os.WriteFile(file, []byte(source+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	out, _ := exec.CommandContext(t.Context(), "go", "build", file).CombinedOutput()
	complaints := strings.Split(string(out), "p.go:")[1:]
	if len(complaints) != len(statements) {
		t.Fatalf("want one error for each of %d statements, got\n%s", len(statements), out)
	}
	for i, complaint := range complaints {
		line := strconv.Itoa(strings.Count(head, "\n")+2*i+2) + ":"
		if !strings.HasPrefix(complaint, line) || !strings.Contains(complaint, "string") {
			t.Errorf("want an error of types at line %s got %s", line, complaint)
		}
	}
}

type cents int

func (*cents) MarshalJSON() ([]byte, error) { return []byte(`"its own"`), nil }

func wantTypedInput[In any](t *testing.T, in In, want string) {
	t.Helper()
	c, s := scripted(t, client.Config{}, "201 {}")
	_, err := client.Start(t.Context(), c, workflow.Remote[In, int]("t"), in, client.RequestID("r"))
	if want := `{"workflow_type":"t","input":` + want + `,"request_id":"r"}`; err != nil || s.bodies[0] != want {
		t.Errorf("got %q, %v, want %q", s.bodies, err, want)
	}
}

func TestTypedInputIsOneArgument(t *testing.T) {
	wantTypedInput[any](t, nil, `[null]`)
	wantTypedInput(t, client.Args{1, 2}, `[[1,2]]`)
	wantTypedInput(t, cents(1), `["its own"]`)
	wantTypedInput(t, json.RawMessage("{ }"), `[{ }]`)
	wantTypedInput(t, "<\xff", "[\"<\xff\"]")
}

func TestZeroRefIsRefused(t *testing.T) {
	var zero workflow.Ref[int, int]
	_, startErr := client.Start(t.Context(), c, zero, 1)
	_, executeErr := client.Execute(t.Context(), c, zero, 1)
	signalErr := c.Workflow("a").Signal(t.Context(), "s", nil, client.OrStartRef(zero, 1))
	for i, err := range []error{startErr, executeErr, signalErr} {
		if err == nil || !strings.Contains(err.Error(), "the Ref is zero") {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}
