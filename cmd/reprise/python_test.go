//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// allPassed does not match a run with no tests, or with a skip.
var allPassed = regexp.MustCompile(`\nRan [1-9]\d* tests? in .*\n\nOK\n`)

// The cases are in testdata/python/test_sdk.py.
func TestPythonSDK(t *testing.T) {
	testtools.Need(t, testtools.Python)
	python := os.Getenv("REPRISE_TEST_PYTHON")
	suite := filepath.Join(checkout, "cmd/reprise/testdata/python")
	server, sh := newShell(t).serve(newData(t))
	sh.run("deploy", filepath.Join(suite, "guest")).exits(0)

	sh = sh.with("REPRISE_SERVER=http://"+server.address(), "PYTHONDONTWRITEBYTECODE=1")
	sh.program, sh.dir = python, suite
	result := sh.run("-m", "unittest", "--verbose", "--failfast", "test_sdk")
	if result.status != 0 || !allPassed.MatchString(result.stderr) {
		t.Fatalf("%s\nThe server's log:\n%s", result.stderr, server.stderr.String())
	}
	t.Log(result.stderr)
}
