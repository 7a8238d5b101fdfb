package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"strings"

	"github.com/reprise-engine/reprise/plugins/internal/sqlpool"
)

type dialect struct {
	connector *sqlpool.Connector
	locks     *commitLocks
}

// MySQL has no limit on an idle transaction, so one runs under a short limit on
// idle connections, which pipeline lifts when it ends.
const (
	limitIdling = "SET SESSION wait_timeout = 4"
	allowIdling = "SET SESSION wait_timeout = DEFAULT"
)

func (dialect) Begin() []string        { return []string{limitIdling, "START TRANSACTION"} }
func (dialect) ForUpdate() string      { return "FOR UPDATE" }
func (dialect) Placeholder(int) string { return "?" }
func (d dialect) Probe() error         { return d.connector.Probe() }

func (d dialect) Guard(ctx context.Context, try func(context.Context) error) error {
	return d.connector.Guard(ctx, try)
}

func (dialect) Confirm(context.Context, *sql.DB) error { return nil }

func (dialect) UseIndex(name string) string { return "FORCE INDEX (" + cmp.Or(name, "PRIMARY") + ")" }

// Upsert uses VALUES(), which MySQL deprecates, because it has had another way only since 8.0.19.
func (dialect) Upsert(_, columns []string) string {
	set := make([]string, len(columns))
	for i, c := range columns {
		set[i] = c + " = VALUES(" + c + ")"
	}
	return "ON DUPLICATE KEY UPDATE " + strings.Join(set, ", ")
}
