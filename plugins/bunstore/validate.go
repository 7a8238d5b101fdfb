package bunstore

import (
	"fmt"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A validator finds what makes a change impossible whatever the database
// holds. Its zero value is ready for use, on one change after another.
type validator struct{ rows map[rowKey]struct{} }

// check returns why c must be rejected, or "".
func (v *validator) check(c *store.Change) string {
	if reason := c.Malformed(); reason != "" {
		return reason
	}
	if v.rows == nil {
		v.rows = map[rowKey]struct{}{}
	}
	clear(v.rows)
	for row := range writtenRows(c) {
		if _, twice := v.rows[row]; twice {
			return fmt.Sprintf("the change names a row of %s twice, under %q", row.table.name, row.a)
		}
		v.rows[row] = struct{}{}
	}
	return ""
}
