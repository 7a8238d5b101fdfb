//go:build unix

package main

import (
	"bytes"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

var flips = flag.Int("flips", 40, "how many times one bit of the set is changed")

const databaseFile = "reprise.db"

func command(ctx context.Context, reprise, store string, args ...string) ([]byte, error) {
	return harness.Output(harness.WithStore(harness.Command(ctx, reprise, args...), store))
}

func awaitRewrite(t *testing.T, server *harness.Server) {
	for deadline := time.Now().Add(patience); !strings.Contains(server.Stderr.String(), "rows have been rewritten"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the rows were not rewritten")
		}
	}
}

// switchFormat takes a set that a release without checksums has saved through the step that ends its use by that release.
func switchFormat(t *testing.T, server *harness.Server, set *manifest, current, data, store string) {
	released := filepath.Join(*base, "reprise")
	if help, _ := command(t.Context(), released, "", "store", "--help"); bytes.Contains(help, []byte("rotate-key")) {
		return
	}
	if store == "" || strings.HasPrefix(store, "sqlite:") {
		awaitRewrite(t, server)
	} else {
		// Until the step, an old host reads what a new one writes.
		old, err := harness.Serve(t.Context(), released, data, store)
		must(t, err)
		_, err = (&session{address: server.Address, token: set.Token}).take(t.Context(), start("mixed", "return fleet"), ends("mixed", "first: fleet"))
		must(t, err)
		_, err = (&session{address: old.Address, token: set.Token}).take(t.Context(), ends("mixed", "first: fleet"))
		must(t, err)
		must(t, old.Stop())
		_, err = command(t.Context(), current, store, "store", "upgrade", "--data", data)
		must(t, err)
	}
	if old, err := harness.Serve(t.Context(), released, data, store); err == nil {
		t.Fatal("the released host has started", old.Stop())
	} else if !strings.Contains(err.Error(), "schema version 2") {
		t.Fatal(err)
	}
}

func openSQLite(t *testing.T, data string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(data, databaseFile))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

var tablesWithData = []string{"workflows", "runs", "events", "tasks", "messages", "workers", "records"}

// checkSealed wants every row's data to be a sealed envelope, but for those that hold no user's value in the clear.
func checkSealed(t *testing.T, data string) {
	db := openSQLite(t, data)
	for _, table := range tablesWithData {
		query := "SELECT count(*) FROM reprise_" + table + " WHERE substr(data, 1, 1) IS NOT x'E2'"
		if table == "records" {
			query += " AND CAST(kind AS TEXT) NOT IN ('schema', 'format', 'secret', 'secret_key')"
		}
		var exposed int
		if must(t, db.QueryRow(query).Scan(&exposed)); exposed > 0 {
			t.Errorf("%d rows of %s are not sealed", exposed, table)
		}
	}
}

// changeBits changes one bit at a time in the file, and wants verify to name a row for each.
func changeBits(t *testing.T, reprise, data string) {
	server, err := harness.Serve(t.Context(), reprise, data, "")
	must(t, err)
	if *base != "" {
		_, err = command(t.Context(), reprise, "", "store", "upgrade", "--data", data)
	}
	must(t, err)
	must(t, server.Stop())
	db, random := openSQLite(t, data), rand.New(rand.NewPCG(1, 2))
	places := [][2]string{{"runs", "attributes"}, {"runs", "status"}, {"runs", "workflow_id"}, {"events", "run_id"}, {"tasks", "queue"}, {"messages", "state"}}
	for _, table := range tablesWithData {
		places = append(places, [2]string{table, "data"})
	}
	for i := range *flips {
		table, column := "reprise_"+places[i%len(places)][0], places[i%len(places)][1]
		var count, row int
		var stored []byte
		from := fmt.Sprintf(" FROM %s WHERE length(%s) > 0", table, column)
		must(t, db.QueryRow("SELECT count(*)"+from).Scan(&count))
		must(t, db.QueryRow("SELECT rowid, "+column+from+" LIMIT 1 OFFSET ?", random.IntN(count)).Scan(&row, &stored))
		write := func(value []byte) {
			_, err := db.Exec("UPDATE "+table+" SET "+column+" = ? WHERE rowid = ?", value, row)
			must(t, err)
		}
		changed := bytes.Clone(stored)
		changed[random.IntN(len(changed))] ^= 1 << random.IntN(8)
		write(changed)
		wantFlaw(t, reprise, data, fmt.Sprintf("%s of row %d of %s", column, row, table))
		write(stored)
	}
	_, err = command(t.Context(), reprise, "", "verify", "--no-replay", "--data", data)
	must(t, err)
	_, err = db.Exec("UPDATE reprise_attributes SET value = CAST(value || 'x' AS BLOB)")
	must(t, err)
	wantFlaw(t, reprise, data, "the search index")
}

func wantFlaw(t *testing.T, reprise, data, place string) {
	_, err := command(t.Context(), reprise, "", "verify", "--no-replay", "--data", data)
	if text := fmt.Sprint(err); !strings.Contains(text, "flaw") || (!strings.Contains(text, "is damaged") && !strings.Contains(text, "is missing")) {
		t.Errorf("after a change in %s, verify says %v", place, err)
	}
}

func copyOfData(t *testing.T, dir string) string {
	data := filepath.Join(t.TempDir(), dataFolder)
	must(t, os.CopyFS(data, os.DirFS(filepath.Join(dir, dataFolder))))
	return data
}
