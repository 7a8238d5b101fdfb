package postgres

import (
	"context"
	"database/sql"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/sqlpool"
)

type dialect struct {
	connector *sqlpool.Connector
	barrier   *primary.Barrier
}

// settings last for one transaction, so that they hold behind a pooler, and
// whatever the URL, the role or the database has set.
//
//   - Locks outlast idleness, so that a waiter gets those of a paused host.
//   - A host that is paused in the middle of sending is not idle. Only
//     transaction_timeout, new in PostgreSQL 17, ends its transaction.
//   - Each statement goes by a key, and one plan serves it for good, provided
//     that a table which is still small is not scanned.
const settings = `SELECT
	set_config('idle_in_transaction_session_timeout', '4s', true),
	set_config('lock_timeout', '5s', true),
	CASE WHEN current_setting('transaction_timeout', true) = '0' THEN set_config('transaction_timeout', '30s', true) END,
	` + primary.SyncCommit + `,
	set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('enable_seqscan', 'off', true),
	set_config('jit', 'off', true)`

func (dialect) Begin() []string          { return []string{"BEGIN ISOLATION LEVEL READ COMMITTED", settings} }
func (dialect) ForUpdate() string        { return "FOR UPDATE" }
func (dialect) Placeholder(n int) string { return "$" + strconv.Itoa(n) }
func (dialect) UseIndex(string) string   { return "" }
func (d dialect) Probe() error           { return d.connector.Probe() }

func (d dialect) Guard(ctx context.Context, try func(context.Context) error) error {
	return d.connector.Guard(ctx, try)
}

func (d dialect) Confirm(ctx context.Context, db *sql.DB) error { return d.barrier.Wait(ctx, db) }

func (dialect) Upsert(key, columns []string) string {
	set := make([]string, len(columns))
	for i, c := range columns {
		set[i] = c + " = excluded." + c
	}
	return "ON CONFLICT (" + strings.Join(key, ", ") + ") DO UPDATE SET " + strings.Join(set, ", ")
}
