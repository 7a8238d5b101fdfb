package storecopy

import (
	"context"
	"fmt"
	"iter"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A cursor steps through the target's rows beside a walk of the source.
type cursor struct {
	next func() (row, error, bool)
	stop func()
	// at is nil after the last row.
	at *row
}

// openCursor returns a cursor that must be stopped, even with an error.
func openCursor(ctx context.Context, target store.Store) (*cursor, error) {
	c := &cursor{}
	c.next, c.stop = iter.Pull2(allRows(ctx, target))
	return c, c.advance()
}

func (c *cursor) advance() error {
	r, err, ok := c.next()
	if c.at = nil; err != nil {
		return fmt.Errorf("read the target: %w", err)
	} else if ok {
		c.at = &r
	}
	return nil
}

// take passes the row if the cursor is at it, and reports whether it was.
func (c *cursor) take(r row) (bool, error) {
	if c.at == nil || !c.at.equal(r) {
		return false, nil
	}
	return true, c.advance()
}
