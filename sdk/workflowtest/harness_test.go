package workflowtest_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

// childVariable is set for a test process that one of these tests has started.
const childVariable = "WORKFLOWTEST_CHILD"

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run runs the tests in the guest's folder, as a user's are, with this checkout's program.
func run(m *testing.M) error {
	if os.Getenv(childVariable) == "" {
		binary, err := harness.Binary()
		if err != nil {
			return err
		}
		if err := os.Setenv("REPRISE_BIN", binary); err != nil {
			return err
		}
		if err := os.Chdir("testdata/guest"); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

// failingChild runs one of these tests in a process of its own, and returns its output.
func failingChild(t *testing.T, pattern string, env ...string) string {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self, "-test.run", pattern)
	cmd.Env = append(append(os.Environ(), childVariable+"=1"), env...)
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("%s passed:\n%s", pattern, out)
	}
	return string(out)
}

// recorder is a test whose log and failure are kept, and not reported.
type recorder struct {
	testing.TB
	text   strings.Builder
	failed bool
}

func (r *recorder) Output() io.Writer { return &r.text }

func (r *recorder) Fatalf(format string, args ...any) {
	fmt.Fprintf(&r.text, format, args...)
	r.failed = true
	runtime.Goexit()
}

func record(t *testing.T, test func(testing.TB)) *recorder {
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t testing.TB, text any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(text), want) {
			t.Errorf("%q is missing from:\n%v", want, text)
		}
	}
}
