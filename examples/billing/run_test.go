package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

func TestOneCommandRunsItAll(t *testing.T) {
	database := filepath.Join(t.TempDir(), "billing.db")
	cmd := harness.Command(t.Context(), os.Getenv("REPRISE_BIN"), "run", "examples/billing",
		"--data", harness.ShareCompileCache(t.TempDir()), "--env", "DATABASE="+database)
	var log bytes.Buffer
	cmd.Dir, cmd.Stderr = harness.Checkout(), &log
	result, err := cmd.Output()
	if err != nil || string(result) != `{"paid_months":3,"ended":"completed"}`+"\n" || strings.Count(log.String(), "Your receipt") != 3 {
		t.Fatalf("got %s, %v after:\n%s", result, err, &log)
	}
	expectTotals(t, database, 2700, 2700)
}
