//go:build unix

package main

import (
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

func TestUnsyncedDatabaseNeedsTheFlag(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("REPRISE_ALLOW_UNSYNCED=", "REPRISE_STORE="+testdb.NewDatabase(t, testdb.Postgres))
	sh.run("serve", "--listen", "127.0.0.1:0").exits(1, "fsync is off", "--allow-unsynced")
	sh.run("token", "list", "--data", "data", "--allow-unsynced").exits(0)
	sh.run("verify").exits(0)
}

func TestRunsFinishBehindPgBouncer(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	sh.write("url", testdb.BehindPgBouncer(t, testdb.NewDatabase(t, testdb.Postgres)))
	leaveRunsOpen(sh, data)
	sh.run("store", "copy", "sqlite:"+filepath.Join(data, "reprise.db"), "@url").exits(0)
	finishRuns(sh, data, "@url")
	sh.run("verify", "--store", "@url", "--no-replay").exits(0)
}
