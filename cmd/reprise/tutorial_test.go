//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// TestTutorial does what a reader does: it types each command, saves the program and makes each edit, in the page's order.
func TestTutorial(t *testing.T) {
	testtools.Long(t, "the tutorial")
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(checkout, "docs/tutorial.md"))
	must(t, err)
	// The shell has a home of its own, where Go would start with an empty cache.
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	must(t, err)
	sh := newShell(t).withSharedCompileCache().
		with("PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"), "GOCACHE="+strings.TrimSpace(string(goCache)))
	r := &tutorialReader{t: t, sh: sh, data: newData(t)}
	for _, block := range fencedBlock.FindAllStringSubmatch(string(page), -1) {
		switch language, text := block[1], block[2]; language {
		case "go":
			r.sh.save("main.go", []byte(text))
		case "diff":
			r.edit(text)
		case "console":
			for _, entry := range strings.Split("\n"+text, "\n$ ")[1:] {
				command, output, _ := strings.Cut(entry, "\n")
				r.enter(command, output)
			}
		default:
			t.Fatalf("the test cannot follow a block of %q", language)
		}
	}
	if r.starts != 2 || r.server != nil {
		t.Errorf("the tutorial must start the server twice and stop it; it started it %d times", r.starts)
	}
}

type tutorialReader struct {
	t    *testing.T
	sh   shell
	data string
	// server is the one that is running, and starts counts them all.
	server *process
	starts int
}

var startedID = regexp.MustCompile(`^reprise start .*--id (\S+)`)

// enter runs one command, and checks that it prints what the page shows.
func (r *tutorialReader) enter(command, shown string) {
	// The test keeps the shell's own state, so that each server can have a free port.
	switch command {
	case "cd shop":
		r.sh.dir = filepath.Join(r.sh.dir, "shop")
		return
	case "reprise serve 2>server.log &":
		r.server, r.sh = r.sh.serve(r.data)
		r.starts++
		return
	case "kill -9 $!":
		r.server.kill()
		r.server.wait()
		r.server = nil
		return
	case "kill $!":
		r.server.signal(syscall.SIGTERM)
		r.server.wait().exits(0)
		r.server = nil
		return
	}

	typed := r.sh
	typed.program = "sh"
	out := typed.run("-c", command)
	status := 0
	if strings.HasPrefix(shown, "FAIL") {
		status = exitFailed
	}
	if out.status != status || !outputPattern(shown).MatchString(out.stdout+out.stderr) {
		out.fatalf("want status %d and the output\n%s", status, shown)
	}

	// A reader types more slowly than an activity runs.
	if started := startedID.FindStringSubmatch(command); started != nil {
		eventually(r.t, started[1]+" to wait for a signal", func() bool {
			return strings.Contains(r.sh.run("describe", started[1]).exits(0).stdout, "Waiting on  signal")
		})
	}
}

// outputPattern matches output that holds shown, where … stands for any text and the width of white space is free.
func outputPattern(shown string) *regexp.Regexp {
	words := strings.Fields(regexp.QuoteMeta(shown))
	return regexp.MustCompile("(?s)" + strings.ReplaceAll(strings.Join(words, `\s+`), "…", ".*"))
}

// edit applies a diff to main.go.
func (r *tutorialReader) edit(diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	source, err := os.ReadFile(filepath.Join(r.sh.dir, "main.go"))
	must(r.t, err)
	if places := strings.Count(string(source), before); places != 1 {
		r.t.Fatalf("this edit fits %d places of main.go:\n%s", places, diff)
	}
	r.sh.save("main.go", []byte(strings.Replace(string(source), before, after, 1)))
}
