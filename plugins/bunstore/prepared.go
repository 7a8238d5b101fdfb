package bunstore

import (
	"context"
	"database/sql"
)

// prepared is the Pipeline of a database within this process, where a round
// trip costs nothing: it runs prepared statements one by one.
type prepared struct {
	conn  *sql.Conn
	stmts map[string]*sql.Stmt
}

func (*prepared) Limits() Limits { return Limits{FewTexts: true} }

func (p *prepared) Send(ctx context.Context, calls []Call) error {
	for _, call := range calls {
		if err := p.run(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

func (p *prepared) run(ctx context.Context, call Call) (err error) {
	stmt, ok := p.stmts[call.SQL]
	if !ok {
		if stmt, err = p.conn.PrepareContext(ctx, call.SQL); err != nil {
			return err
		}
		p.stmts[call.SQL] = stmt
	}
	if call.Row == nil {
		_, err := stmt.ExecContext(ctx, call.Args...)
		return err
	}
	rows, err := stmt.QueryContext(ctx, call.Args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(call.Into...); err != nil {
			return err
		}
		call.Row()
	}
	return rows.Err()
}

func (p *prepared) Close() {
	for _, stmt := range p.stmts {
		_ = stmt.Close()
	}
}
