//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

// moveFromMariaDB takes the changelog's step with a set that the base commit saves on MariaDB.
func moveFromMariaDB(t *testing.T, reprise string) {
	refused := func(err error) bool { return strings.Contains(fmt.Sprint(err), "the server is MariaDB") }
	source, dir := testdb.NewDatabase(t, testdb.MariaDB), filepath.Join(t.TempDir(), "set")
	err := saveWithBase(source, dir)
	if refused(err) {
		t.Log("the base commit stores nothing on MariaDB")
		return
	}
	must(t, err)

	data := filepath.Join(dir, dataFolder)
	server, err := harness.Serve(t.Context(), reprise, data, source)
	if err == nil {
		err = server.Stop()
	}
	if !refused(err) {
		t.Fatalf("a host on MariaDB ends with the error %v", err)
	}
	_, err = harness.Output(harness.WithStore(harness.Command(t.Context(), reprise, "verify", "--data", data), source))
	must(t, err)
	target := "sqlite:" + filepath.Join(t.TempDir(), "copy.db")
	_, err = harness.Output(harness.Command(t.Context(), reprise, "store", "copy", source, target))
	must(t, err)
	open(t, reprise, dir, target)
}
