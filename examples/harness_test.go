package examples_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// binary is the built program, through which the examples are tested as a user runs them.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "examples")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	binary = filepath.Join(dir, "reprise.exe")
	status := 1
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/reprise").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, out)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") })
	return cmd
}

// reprise runs a command that must succeed, and returns its standard output.
func reprise(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := command(t, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("reprise %q: %v\n%s", args, err, &stderr)
	}
	return out
}

// serve starts a server that lasts as long as the test, and returns its address.
func serve(t *testing.T) string {
	t.Helper()
	server := command(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir())
	log, err := server.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, ok := strings.Cut(lines.Text(), "listening addr="); ok {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address
		}
		t.Log(lines.Text())
	}
	t.Fatal("the server ended before it listened")
	return ""
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
