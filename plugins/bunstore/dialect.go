package bunstore

import (
	"context"
	"database/sql"
)

// Dialect is what the store needs to know of a database beyond bun's dialect.
type Dialect interface {
	// Begin is the statements that start a transaction that will write.
	Begin() []string
	// ForUpdate follows a SELECT to lock its rows until the transaction ends.
	// It is empty if Begin has locked the whole database.
	ForUpdate() string
	// Placeholder is the nth parameter of a statement, counting from 1.
	Placeholder(n int) string
	// Upsert follows an INSERT, so that a row whose key exists has the given
	// columns replaced instead.
	Upsert(key, columns []string) string
	// UseIndex follows a table's alias to make a query use the index, or the
	// primary key if name is "". It is empty if the database takes no such hint.
	UseIndex(name string) string
	// Classify says what kind of failure err is. The driver's error may be
	// wrapped.
	Classify(err error) Fault
}

// Server is the Dialect of a database that is reached over a network, where
// round trips are dear and silence is a way to fail.
type Server interface {
	Dialect
	// Pipeline readies a connection for the writer.
	Pipeline(ctx context.Context, conn *sql.Conn) (Pipeline, error)
	// Probe returns an error if the server does not answer a new connection.
	// The store calls it while a call is slow, and ends the call if it fails.
	Probe() error
	// Writable is a query for one boolean, which is false on a read-only replica.
	Writable() string
}

// Primary is a Server that another may take the place of.
type Primary interface {
	Server
	// Guard runs one try at a read or a transaction. If it learns meanwhile that
	// the server is no longer the primary, it returns an error that is Lost.
	Guard(ctx context.Context, try func(context.Context) error) error
	// Confirm follows a read within its Guard, and returns once a failover can
	// no longer undo what was read.
	Confirm(ctx context.Context, db *sql.DB) error
}

// A Pipeline sends the writer's statements on one connection.
type Pipeline interface {
	// Send runs the calls in order, in as few round trips as it can, and stops
	// at the first that fails.
	Send(ctx context.Context, calls []Call) error
	Limits() Limits
	// Close releases what the pipeline holds, but not the connection.
	Close()
}

// Call is a statement with its parameters, each a []byte, an int64 or nil.
type Call struct {
	SQL  string
	Args []any
	// Bytes is the size of Args.
	Bytes int
	// For a query, each row is scanned into Into, and then Row is called. Into
	// holds *string and *int64, and no column is NULL.
	Into []any
	Row  func()
}

// Limits shape the statements that a Pipeline is given.
type Limits struct {
	// FewTexts asks for rows in powers of two, since each text is prepared.
	FewTexts bool
	// OneKey asks for a statement for each key that is looked up or deleted.
	OneKey bool
	// RowBytes, unless zero, is the most that the database takes in a row, and
	// RowAdvice says where that limit comes from.
	RowBytes  int
	RowAdvice string
}

// Fault is a kind of database error.
type Fault int

// The kinds of database error.
const (
	// Unexpected errors reach the caller as they are.
	Unexpected Fault = iota
	// Contended means that another transaction was in the way. The store tries
	// again.
	Contended
	// Unavailable errors reach the caller wrapped in store.ErrUnavailable.
	Unavailable
	// Refused means that the database will not take some row. The store finds
	// the change that holds it, and rejects that.
	Refused
	// Duplicate means that an inserted key exists. That is Refused for an
	// event, and otherwise a race that another host has won.
	Duplicate
	// Lost means that a connection broke. The store tries others for a moment
	// before it counts as Unavailable.
	Lost
)
