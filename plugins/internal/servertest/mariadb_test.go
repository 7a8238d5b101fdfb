package servertest

import (
	"errors"
	"strings"
	"testing"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

func TestMariaDBOpensOnlyToBeRead(t *testing.T) {
	url := testdb.NewDatabase(t, testdb.MariaDB)
	requireRefusal := func() {
		t.Helper()
		// A host would wait for a store that is unavailable.
		_, err := openURL(t.Context(), url)
		if err == nil || errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "store copy") {
			t.Fatalf("got %v, want a refusal that says what to do", err)
		}
	}
	db := raw(t, url)
	requireRefusal()
	if n := number(t, db, "SELECT count(*) FROM information_schema.tables WHERE table_schema = database()"); n != 0 {
		t.Errorf("the refusal left %d tables", n)
	}

	must(t, schema.Migrate(t.Context(), bun.NewDB(db, mysqldialect.New())))
	exec(t, db, "INSERT INTO reprise_workflows VALUES ('', 'w', 1, 'kept')")
	requireRefusal()
	s, err := openURL(schema.WithMode(t.Context(), schema.AsIs), url)
	must(t, err)
	defer func() { _ = s.Close() }()
	if got := readData(t, s.Workflows, store.WorkflowQuery{}); len(got) != 1 || string(got[0]) != "kept" {
		t.Errorf("read %q", got)
	}
}
