//go:build !wasip1

// Package ledger keeps invoices in SQLite. Each write is safe to repeat, as an activity's must be.
//
// The driver does not compile to WASM, so the module has sandbox.go in place of this file.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // It registers the driver.
)

const schema = `
PRAGMA busy_timeout = 10000;
CREATE TABLE IF NOT EXISTS invoices (
	id INTEGER PRIMARY KEY,
	subscription TEXT NOT NULL,
	due TEXT NOT NULL,
	cents INTEGER NOT NULL,
	payment TEXT,
	UNIQUE (subscription, due)
)`

// A Ledger is an open database.
type Ledger struct{ db *sql.DB }

// Open opens the database in the file at path, and makes it if need be.
func Open(ctx context.Context, path string) (*Ledger, error) {
	if path == "" {
		return nil, errors.New("the ledger's file has no name: set DATABASE")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // The pragma holds for one connection.
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return &Ledger{db}, nil
}

// Close closes the database. Every write is committed already.
func (l *Ledger) Close() { _ = l.db.Close() }

// Invoice returns the number of the subscription's invoice for a day, and adds the invoice if it is new.
func (l *Ledger) Invoice(ctx context.Context, subscription, due string, cents int) (id int64, err error) {
	err = l.db.QueryRowContext(ctx, `INSERT INTO invoices (subscription, due, cents) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET cents = cents RETURNING id`, subscription, due, cents).Scan(&id)
	return id, err
}

// MarkPaid records the payment of an invoice, which must exist.
func (l *Ledger) MarkPaid(ctx context.Context, id int64, payment string) error {
	err := l.db.QueryRowContext(ctx, `UPDATE invoices SET payment = ? WHERE id = ? RETURNING id`, payment, id).Scan(&id)
	if err != nil {
		return fmt.Errorf("mark invoice %d as paid: %w", id, err)
	}
	return nil
}

// Totals returns the cents of all invoices, and of those that are paid.
func (l *Ledger) Totals(ctx context.Context) (billed, paid int, err error) {
	err = l.db.QueryRowContext(ctx, `SELECT coalesce(sum(cents), 0), coalesce(sum(cents * (payment IS NOT NULL)), 0)
		FROM invoices`).Scan(&billed, &paid)
	return billed, paid, err
}
