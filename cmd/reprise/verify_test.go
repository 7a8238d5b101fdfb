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
	before, err := os.ReadFile(file)
	must(t, err)
	sh.run("verify", "--data", data).prints(`{"workflows":1,"runs":1,"replayed":1,"events":3,"flaw_count":0}`)
	sh.run("verify", "--store", "sqlite:"+file, "--no-replay", "--json").shows(`"replayed":0`, `"flaws":[]`)
	sh.run("verify", "--data", data, "--namespace", "other").exits(1, `no namespace "other"`)
	if after, err := os.ReadFile(file); err != nil || !bytes.Equal(before, after) {
		t.Errorf("the file has changed (%v)", err)
	}

	db, err := sql.Open("sqlite", file)
	must(t, err)
	_, err = db.Exec("DELETE FROM reprise_events WHERE seq = 2")
	must(t, errors.Join(err, db.Close()))
	if o := sh.run("verify", "--data", data); o.status != 1 || !strings.Contains(o.stderr, `workflow "a\x1b[2J", run `) || !strings.Contains(o.stderr, "has 1 flaw") {
		o.fatalf("want the flaw")
	}
	var result struct{ Flaws []host.Flaw }
	o := sh.run("verify", "--data", data, "--json")
	if must(t, json.Unmarshal([]byte(o.stdout), &result)); o.status != 1 || len(result.Flaws) != 1 || !strings.Contains(result.Flaws[0].Message, "event 2") {
		o.fatalf("want the flaw")
	}
}
