package bunstore

import (
	"context"
	"database/sql"
	"strconv"
	"sync"

	"github.com/uptrace/bun"
	bunschema "github.com/uptrace/bun/schema"
)

// maxPreparedReads is several times the shapes that the host's reads have.
const maxPreparedReads = 256

// A rowSource runs a SELECT.
type rowSource func(*bun.SelectQuery, context.Context) (*sql.Rows, error)

// reader runs the reads whose plan does not depend on their values. In a database
// within this process, parsing such a read costs more than running it, so it is prepared.
type reader struct {
	db *bun.DB

	mu         sync.Mutex // guards statements
	statements map[string]*sql.Stmt
}

func newReader(db *bun.DB, d Dialect) rowSource {
	if _, isServer := d.(Server); isServer {
		return (*bun.SelectQuery).Rows
	}
	return (&reader{db: db, statements: map[string]*sql.Stmt{}}).rows
}

func (r *reader) rows(q *bun.SelectQuery, ctx context.Context) (*sql.Rows, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The read is short, and watching ctx would take two goroutines.
	ctx = context.WithoutCancel(ctx)
	bound := &binder{Dialect: r.db.Dialect()}
	text, err := q.AppendQuery(bunschema.NewQueryGen(bound), make([]byte, 0, 512))
	if err != nil {
		return nil, err
	}
	statement, err := r.prepare(ctx, text)
	switch {
	case err != nil:
		return nil, err
	case statement == nil:
		return r.db.DB.QueryContext(ctx, string(text), bound.args...)
	}
	return statement.QueryContext(ctx, bound.args...)
}

// prepare returns nil if there is no room for another statement. Closing the database closes them.
func (r *reader) prepare(ctx context.Context, text []byte) (statement *sql.Stmt, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if statement = r.statements[string(text)]; statement == nil && len(r.statements) < maxPreparedReads {
		if statement, err = r.db.DB.PrepareContext(ctx, string(text)); err == nil {
			r.statements[string(text)] = statement
		}
	}
	return statement, err
}

// binder is a dialect that makes parameters of the keys and numbers which bun would write into the text.
type binder struct {
	bunschema.Dialect
	args []any
}

func (b *binder) AppendBytes(text, key []byte) []byte {
	b.args = append(b.args, blob(key))
	return append(text, '?')
}

// number is an integer that a binder can see.
type number int64

func (n number) AppendQuery(gen bunschema.QueryGen, text []byte) ([]byte, error) {
	b, binds := gen.Dialect().(*binder)
	if !binds {
		return strconv.AppendInt(text, int64(n), 10), nil
	}
	b.args = append(b.args, int64(n))
	// Without the sign, SQLite would plan a statement again for each value of its LIMIT.
	return append(text, "+?"...), nil
}
