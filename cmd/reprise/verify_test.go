//go:build unix

package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/host"
)

func TestVerifyChangesNothingAndNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	sh.run("verify").exits(1, "there is no store at")
	if left, _ := os.ReadDir(sh.dir); len(left) > 0 {
		t.Errorf("it has made %v", left)
	}
	sh.run("run", guest, "echo", "--id", "a\x1b[2J", "--input", "1", "--data", data).prints("1")
	file := filepath.Join(data, "reprise.db")
	sh.run("store", "backup", "saved.db", "--data", data).exits(0)
	execute(t, filepath.Join(sh.dir, "bare.db"), "VACUUM")
	contents := func() (all []byte) {
		for _, path := range []string{file, filepath.Join(sh.dir, "saved.db"), filepath.Join(sh.dir, "bare.db")} {
			content, err := os.ReadFile(path)
			must(t, err)
			all = append(all, content...)
		}
		return all
	}
	before := contents()
	sh.run("verify", "--store", "sqlite:bare.db").exits(1, "none of reprise's tables")
	sh.run("verify", "--data", data).prints(`{"workflows":1,"runs":1,"replayed":1,"events":3,"flaw_count":0}`)
	sh.run("verify", "--store", "sqlite:saved.db", "--no-replay", "--json").shows(`"replayed":0`, `"flaws":[]`)
	sh.run("verify", "--data", data, "--namespace", "other").exits(1, `no namespace "other"`)
	if !bytes.Equal(before, contents()) {
		t.Error("a file has changed")
	}

	execute(t, file, "DELETE FROM reprise_events")
	if o := sh.run("verify", "--data", data); o.status != 1 || !strings.Contains(o.stderr, `workflow "a\x1b[2J", run `) || !strings.Contains(o.stderr, "has 1 flaw") {
		o.fatalf("want the flaw")
	}
	var result struct{ Flaws []host.Flaw }
	o := sh.run("verify", "--data", data, "--json")
	if must(t, json.Unmarshal([]byte(o.stdout), &result)); o.status != 1 || len(result.Flaws) != 1 || !strings.Contains(result.Flaws[0].Message, "event 1") {
		o.fatalf("want the flaw")
	}
}

func TestVerifyMakesNoTablesInAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL} {
		sh := newShell(t).with("REPRISE_STORE=" + testdb.NewDatabase(t, kind))
		for range 2 {
			sh.run("verify").exits(1, "none of reprise's tables")
		}
	}
}

func execute(t *testing.T, sqliteFile, statement string) {
	db, err := sql.Open("sqlite", sqliteFile)
	must(t, err)
	_, err = db.Exec(statement)
	must(t, errors.Join(err, db.Close()))
}
