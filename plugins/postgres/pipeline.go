package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/internal/primary"
)

// tripBytes ends a round trip, which is built in memory.
const tripBytes = 4 << 20

var allBinary = []int16{pgx.BinaryFormatCode}

// A pipeline sends prepared statements without waiting for each one's answer.
type pipeline struct{ conn *sql.Conn }

func (dialect) Pipeline(_ context.Context, conn *sql.Conn) (bunstore.Pipeline, error) {
	return pipeline{conn}, nil
}

// Limits asks for one key to a statement: that fixes the order of locks, and
// leaves the planner no choice.
func (pipeline) Limits() bunstore.Limits {
	return bunstore.Limits{
		FewTexts: true, OneKey: true,
		RowBytes: 500 << 20, RowAdvice: "PostgreSQL cannot send a larger one back",
	}
}

func (pipeline) Close() {}

func (p pipeline) Send(ctx context.Context, calls []bunstore.Call) error {
	// A transaction that writes nothing still gives answers, such as that a change was applied before.
	if len(calls) == 1 && calls[0].SQL == "COMMIT" {
		calls = []bunstore.Call{{SQL: "SELECT " + primary.AwaitStandbys}, calls[0]}
	}
	return primary.Raw(p.conn, func(raw driver.Conn, pooled bool) error {
		for len(calls) > 0 {
			n := 0
			for size := 0; n < len(calls) && size < tripBytes; n++ {
				size += calls[n].Bytes
			}
			if err := trip(ctx, raw.(*stdlib.Conn).Conn(), pooled, calls[:n]); err != nil {
				return err
			}
			calls = calls[n:]
		}
		return nil
	})
}

func trip(ctx context.Context, conn *pgx.Conn, pooled bool, calls []bunstore.Call) error {
	var batch pgconn.Batch
	for _, call := range calls {
		// A statement that is prepared stays in its session, which a pooler may give to another client.
		if pooled {
			batch.ExecParams(call.SQL, encode(call.Args), nil, allBinary, allBinary)
			continue
		}
		// This is a round trip only the first time that conn sees the text.
		stmt, err := conn.Prepare(ctx, call.SQL, call.SQL)
		if err != nil {
			return err
		}
		batch.ExecPrepared(stmt.Name, encode(call.Args), allBinary, allBinary)
	}
	results := conn.PgConn().ExecBatch(ctx, &batch)
	for i := 0; results.NextResult(); i++ {
		rows := results.ResultReader()
		for calls[i].Row != nil && rows.NextRow() {
			decode(rows.Values(), calls[i].Into)
			calls[i].Row()
		}
		_, _ = rows.Close() // results keeps the error
	}
	return cmp.Or(results.Close(), primary.CheckWait(conn.PgConn()))
}

func encode(args []any) [][]byte {
	values := make([][]byte, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case []byte:
			values[i] = arg
		case int64:
			values[i] = binary.BigEndian.AppendUint64(nil, uint64(arg))
		}
	}
	return values
}

func decode(values [][]byte, into []any) {
	for i, value := range values {
		switch to := into[i].(type) {
		case *string:
			*to = string(value)
		case *int64:
			*to = int64(binary.BigEndian.Uint64(value))
		}
	}
}
