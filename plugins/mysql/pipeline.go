package mysql

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/plugins/bunstore"
)

const (
	// maxTripBytes ends a round trip.
	maxTripBytes = 1 << 20
	// packetMargin is what a packet holds besides the values of a row.
	packetMargin = 1 << 10
)

// writerSession has each statement see the latest commits. Its time-outs end the
// transaction of a host that is paused within a packet.
const writerSession = `SET SESSION net_read_timeout = 4, net_write_timeout = 4;
	SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED`

// A pipeline sends many statements as one text, since prepared ones would take
// a round trip each. Bytes go in hexadecimal, which no collation, character set
// or SQL mode alters.
type pipeline struct {
	conn   *sql.Conn
	locks  *commitLocks
	packet int // the session's max_allowed_packet
}

func (d dialect) Pipeline(ctx context.Context, conn *sql.Conn) (bunstore.Pipeline, error) {
	if _, err := conn.ExecContext(ctx, writerSession); err != nil {
		return nil, err
	}
	p := &pipeline{conn: conn, locks: d.locks}
	if err := conn.QueryRowContext(ctx, "SELECT @@max_allowed_packet").Scan(&p.packet); err != nil {
		return nil, err
	}
	return p, nil
}

// Limits asks for one key to a statement. Given several, MySQL may scan what they
// have in common, or a whole small table, whatever the hint, and wait for the
// lock of every row on the way.
func (p *pipeline) Limits() bunstore.Limits {
	return bunstore.Limits{
		OneKey:   true,
		RowBytes: p.packet - packetMargin, RowAdvice: "raise the server's max_allowed_packet, and restart reprise",
	}
}

func (*pipeline) Close() {}

func (p *pipeline) Send(ctx context.Context, calls []bunstore.Call) error {
	room := min(maxTripBytes, p.packet-packetMargin)
	for len(calls) > 0 {
		n, size := 0, 0
		for ; n < len(calls); n++ {
			if size += p.textBytes(calls[n]); size > room {
				break
			}
		}
		var err error
		if n > 0 {
			err = p.trip(ctx, calls[:n], p.script(calls[:n]))
		} else {
			// Too large for a text. As parameters, the bytes are not doubled.
			n, err = 1, p.trip(ctx, calls[:1], calls[0].SQL, calls[0].Args...)
		}
		if err != nil {
			return err
		}
		calls = calls[n:]
	}
	return nil
}

// textBytes is at least what script makes of a call.
func (p *pipeline) textBytes(call bunstore.Call) int {
	return len(p.expand(call.SQL)) + 2*call.Bytes + 4*len(call.Args) + 1
}

// expand adds what goes with the end of a transaction. It is sent in one piece, so a host that is paused holds no commit lock.
func (p *pipeline) expand(statement string) string {
	switch statement {
	case "COMMIT":
		return p.locks.commit + ";" + allowIdling
	case "ROLLBACK":
		return p.locks.rollback + ";" + allowIdling
	}
	return statement
}

func (p *pipeline) script(calls []bunstore.Call) string {
	var text []byte
	for i, call := range calls {
		if i > 0 {
			text = append(text, ';')
		}
		rest := p.expand(call.SQL)
		for _, arg := range call.Args {
			var before string
			before, rest, _ = strings.Cut(rest, "?")
			text = appendLiteral(append(text, before...), arg)
		}
		text = append(text, rest...)
	}
	return string(text)
}

func appendLiteral(text []byte, arg any) []byte {
	switch arg := arg.(type) {
	case []byte:
		return append(hex.AppendEncode(append(text, "x'"...), arg), '\'')
	case int64:
		return strconv.AppendInt(text, arg, 10)
	default:
		return append(text, "NULL"...)
	}
}

// trip runs the text of the calls, and gives each query its rows. The driver
// skips the results of other statements, but not their errors.
func (p *pipeline) trip(ctx context.Context, calls []bunstore.Call, text string, args ...any) error {
	queries := slices.DeleteFunc(slices.Clone(calls), func(c bunstore.Call) bool { return c.Row == nil })
	if len(queries) == 0 {
		_, err := p.conn.ExecContext(ctx, text, args...)
		return err
	}
	rows, err := p.conn.QueryContext(ctx, text, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for i, query := range queries {
		for rows.Next() {
			if err := rows.Scan(query.Into...); err != nil {
				return err
			}
			query.Row()
		}
		if !rows.NextResultSet() && rows.Err() == nil && i < len(queries)-1 {
			return fmt.Errorf("the server answered %d of %d queries", i+1, len(queries))
		}
		if err := rows.Err(); err != nil {
			return err
		}
	}
	return rows.Close()
}
