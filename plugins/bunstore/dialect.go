package bunstore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// Dialect is what the store needs to know of a database beyond bun's dialect.
type Dialect interface {
	// Begin is the statement that starts a transaction that will write.
	Begin() string
	// ForUpdate follows a SELECT to lock its rows until the transaction ends.
	// It is empty if Begin has locked the whole database.
	ForUpdate() string
	// Placeholder is the nth parameter of a statement, counting from 1.
	Placeholder(n int) string
	// Upsert follows an INSERT, so that a row whose key exists has the given
	// columns replaced instead.
	Upsert(key, columns []string) string
	// UseIndex follows a table's alias to make a query use the index. It is
	// empty if the database takes no hints.
	UseIndex(name string) string
	// Classify says what kind of failure err is. The driver's error may be
	// wrapped.
	Classify(err error) Fault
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
	// Refused means that the database will not take some row, such as one whose
	// key exists. The store finds the change that holds it, and rejects that.
	Refused
)

// maxContention is how long Retry waits for other transactions to make way.
const maxContention = 30 * time.Second

// Retry calls try until it ends with anything but a Contended error. It gives
// up when ctx ends, or with store.ErrUnavailable after 30 seconds. It wraps
// Unavailable errors in store.ErrUnavailable too.
func Retry(ctx context.Context, d Dialect, try func() error) error {
	deadline := time.Now().Add(maxContention)
	for {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		switch d.Classify(err) {
		case Contended:
			if time.Now().After(deadline) {
				return fmt.Errorf("%w: another process has kept the database to itself for %s", store.ErrUnavailable, maxContention)
			}
			// The pause does not grow: a waiter that backed off would starve
			// behind a busy writer, which leaves only short gaps.
			time.Sleep(rand.N(time.Millisecond))
		case Unavailable:
			return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
		default:
			return err
		}
	}
}
