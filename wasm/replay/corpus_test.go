package replay_test

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

const corpus = "testdata/corpus"

// coverage holds the types of event that were replayed, and the functions that were called.
type coverage map[string]bool

func TestCorpusReplays(t *testing.T) {
	files, err := replay.Files(corpus)
	if err != nil {
		t.Fatal(err)
	}
	fresh, err := buildModule()
	if err != nil {
		t.Fatal(err)
	}
	onOwnModule, onFreshBuild := newChecker(t, nil), newChecker(t, fresh)
	covered := coverage{}
	for _, file := range files {
		checker := onOwnModule
		if filepath.Base(filepath.Dir(file)) == "go" {
			checker, covered["a Go guest"] = onFreshBuild, true
		}
		for run, err := range replay.ReadFile(file) {
			if err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			report := checker.Check(t.Context(), run)
			if report.Verdict != replay.Passed {
				t.Errorf("%s: %s: %s %+v", file, report.Verdict, report.Reason, report.Finding)
			}
			covered.add(run, report.Log)
			checkAnswers(t, checker, run, strings.TrimSuffix(file, ".json")+".answers", covered)
		}
	}
	if covered["replaying false"] {
		t.Error("a guest was told that it was not replaying")
	}
	for _, want := range slices.Concat(sandboxEventTypes(t), workflowFuncs(), []string{"a Go guest", "an Avro value"}) {
		if !covered[want] {
			t.Errorf("no run has %s: add one, as %s/README.md says", want, corpus)
		}
	}
}

func newChecker(t *testing.T, module []byte) *replay.Checker {
	t.Helper()
	checker, err := replay.NewChecker(t.Context(), replay.Config{Module: module, KeepLog: true, CacheDir: harness.CompileCache()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = checker.Close() })
	return checker
}

// add reads the calls from the log, where the corpus's modules put each with its reply.
func (c coverage) add(run *history.Export, log []replay.LogLine) {
	for _, e := range run.Events {
		if c[string(e.Type)] = true; e.Payload.Codec == history.Avro {
			c["an Avro value"] = true
		}
	}
	for _, line := range log {
		name, reply, _ := strings.Cut(line.Text, " ")
		if c[string(abi.FuncLog)] = true; !strings.Contains(reply, abi.ErrorWrongContext) {
			c[name], c[line.Text] = true, true
		}
		if reply != "" {
			c[abi.ImportRead] = true
		}
	}
}

// checkAnswers repeats the queries that the server was asked, if there were any.
func checkAnswers(t *testing.T, checker *replay.Checker, run *history.Export, file string, covered coverage) {
	t.Helper()
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	type answer struct{ Result, Error string }
	var answers map[string]answer
	if err = errors.Join(err, json.Unmarshal(text, &answers)); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	for name, want := range answers {
		var got answer
		result, err := checker.Query(t.Context(), run, replay.Question{Name: name})
		if failure, failed := errors.AsType[*abi.Error](err); failed {
			if got.Error, err = failure.Message, nil; failure.Type == abi.ErrorUnknownName {
				covered[string(abi.FuncRefuse)] = true
			}
		} else if err == nil {
			err, covered[string(abi.FuncAnswer)] = json.Unmarshal(result, &got.Result), true
		}
		if err != nil || got != want {
			t.Errorf("%s: query %s: got %+v, %v, want %+v", file, name, got, err, want)
		}
	}
}

// sandboxEventTypes reads the source, so that a new type needs no entry in a list.
func sandboxEventTypes(t *testing.T) (types []string) {
	t.Helper()
	files, _ := filepath.Glob("../history/*.go")
	for _, path := range files {
		if filepath.Base(path) == "workers.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				kind, _ := spec.Type.(*ast.Ident)
				if literal, ok := spec.Values[0].(*ast.BasicLit); ok && kind != nil && kind.Name == "Type" {
					name, _ := strconv.Unquote(literal.Value)
					types = append(types, name)
				}
			}
		}
	}
	if !slices.Contains(types, string(history.WorkflowStarted)) {
		t.Fatalf("the source gave only the types %v", types)
	}
	return types
}

func workflowFuncs() []string {
	forActivities := []abi.Func{abi.FuncHeartbeat, abi.FuncSecret, abi.FuncEmit, abi.FuncHTTPSend, abi.FuncHTTPRequest, abi.FuncHTTPRead, abi.FuncHTTPClose}
	names := []string{abi.ImportRead, abi.ImportNow, abi.ImportRandom, "clock_time_get", "random_get"}
	for _, fn := range abi.Funcs {
		if !slices.Contains(forActivities, fn) {
			names = append(names, string(fn))
		}
	}
	return names
}
