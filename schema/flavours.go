package schema

import "github.com/uptrace/bun/dialect"

// A flavour is all that differs between databases.
type flavour struct {
	types                     map[columnType]string
	tableSuffix, narrowSuffix string
	partialIndexes            bool
	// steersByPredicate hides each index from the queries that it is not for,
	// with a predicate that is always true. PostgreSQL takes no hints, and in a
	// small table it may find a row by any index that starts with the namespace,
	// and keep that plan as the table grows.
	steersByPredicate bool
	// countTables counts the tables with the name that it is given.
	countTables string
	// countIndexes is given a table's name and an index's. It is set where DDL
	// cannot be rolled back, so that every step must be safe to repeat.
	countIndexes string
	// lock, and then tryLock until it answers true, hold off other migrations
	// until the connection runs unlock or ends. A server ends the connection of
	// a host that is paused meanwhile.
	lock, unlock []string
	tryLock      string
}

// MySQL's locks belong to the server, not to a database, and their names have at
// most 64 characters.
const mysqlLock = "concat('reprise.', sha2(database(), 224))"

var flavours = map[dialect.Name]flavour{
	dialect.SQLite: {
		types:          map[columnType]string{integer: "INTEGER", shortKey: "BLOB", longKey: "BLOB", payload: "BLOB"},
		narrowSuffix:   " WITHOUT ROWID",
		partialIndexes: true,
		countTables:    "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ?",
		lock:           []string{"BEGIN IMMEDIATE"},
		unlock:         []string{"COMMIT"},
	},
	dialect.PG: {
		types:             map[columnType]string{integer: "bigint", shortKey: "bytea", longKey: "bytea", payload: "bytea"},
		partialIndexes:    true,
		steersByPredicate: true,
		countTables:       "SELECT count(*) FROM pg_tables WHERE schemaname = ANY (current_schemas(false)) AND tablename = ?",
		lock: []string{
			"BEGIN ISOLATION LEVEL READ COMMITTED",
			"SET LOCAL idle_in_transaction_session_timeout = '4s'; SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0",
			"SELECT pg_advisory_xact_lock(x'72657072697365'::bigint)", // "reprise"
		},
		unlock: []string{"COMMIT"},
	},
	dialect.MySQL: {
		types:        map[columnType]string{integer: "BIGINT", shortKey: "VARBINARY(128)", longKey: "VARBINARY(1024)", payload: "LONGBLOB"},
		tableSuffix:  " ENGINE = InnoDB ROW_FORMAT = DYNAMIC",
		countTables:  "SELECT count(*) FROM information_schema.tables WHERE table_schema = database() AND table_name = ?",
		countIndexes: "SELECT count(*) FROM information_schema.statistics WHERE table_schema = database() AND table_name = ? AND index_name = ?",
		lock:         []string{"SET SESSION wait_timeout = 4"},
		tryLock:      "SELECT get_lock(" + mysqlLock + ", 10)",
		unlock:       []string{"DO release_lock(" + mysqlLock + ")", "SET SESSION wait_timeout = DEFAULT"},
	},
}
