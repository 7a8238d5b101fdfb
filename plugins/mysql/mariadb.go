package mysql

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/reprise-engine/reprise/schema"
)

var errMariaDB = errors.New("the server is MariaDB, which deletes committed rows when its disk is full, so reprise does not " +
	"write to it: use MySQL 8, PostgreSQL or SQLite, and move what is stored here with `reprise store copy`")

// refuseMariaDB lets MariaDB be opened only to be read. When a row grows and the disk has no room for another page,
// MariaDB fails the statement and loses the row. No order of writes avoids that: InnoDB turns a delete and an insert
// of one key into an update, and the rollback of a row that shrank makes it grow.
func refuseMariaDB(ctx context.Context, pool *sql.DB) error {
	if schema.ModeOf(ctx) == schema.AsIs {
		return nil
	}
	var version string
	if err := pool.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); err != nil {
		return err
	}
	if strings.Contains(version, "MariaDB") {
		return errMariaDB
	}
	return nil
}
