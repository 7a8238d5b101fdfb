package schema

import (
	"context"
	"database/sql/driver"
	"fmt"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect"

	"github.com/reprise-engine/reprise/plugins/store"
)

var migrationsTable = table{name: "reprise_migrations", key: 1, columns: []column{{"version", integer}}}

// NewerError means that a later release has migrated the database.
type NewerError struct {
	Found, Known int
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("the database has schema version %d, and this reprise knows only up to %d: upgrade reprise, or use another database", e.Found, e.Known)
}

// Version returns the version of the database's schema, which is zero if it
// has none, or a *NewerError. It writes nothing.
func Version(ctx context.Context, db bun.IDB) (int, error) {
	f, err := flavourOf(db)
	if err != nil {
		return 0, err
	}
	var tables, version int
	if err := db.NewRaw(f.countTables, migrationsTable.name).Scan(ctx, &tables); err != nil {
		return 0, fmt.Errorf("look for the schema: %w", err)
	}
	if tables == 0 {
		return 0, nil
	}
	if err := db.NewSelect().Model((*Migration)(nil)).ColumnExpr("coalesce(max(version), 0)").Scan(ctx, &version); err != nil {
		return 0, fmt.Errorf("read the schema's version: %w", err)
	}
	if version > len(migrations) {
		return 0, &NewerError{Found: version, Known: len(migrations)}
	}
	return version, nil
}

// Migrate brings the database to the latest version, or as far as the Mode of ctx lets
// it. Several processes may call it at once, and it can be called again after a failure. It neither
// locks nor writes a database that is newer, for which it returns a *NewerError, nor,
// except in the mode Upgrade, one that is up to date.
func Migrate(ctx context.Context, db *bun.DB) error {
	version, err := Version(ctx, db)
	switch {
	case err != nil:
		return err
	case version == len(migrations) && ModeOf(ctx) == Upgrade:
		// This goes on, since on MySQL an earlier one may have been cut short before it published the version.
	case version == len(migrations):
		return nil
	case ModeOf(ctx) == AsIs && version == 0:
		return errNoTables
	case ModeOf(ctx) == AsIs && !migrations[version].optional:
		return fmt.Errorf("the database has schema version %d, and this reprise would migrate it to %d: use the reprise that wrote it, or serve a copy with this one first", version, len(migrations))
	case ModeOf(ctx) == AsIs:
		return nil
	}
	f, err := flavourOf(db)
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("connect to migrate: %w", err)
	}
	defer func() { _ = conn.Close() }()

	if err := f.migrateLocked(ctx, conn); err != nil {
		// The lock ends with its connection, and so does any transaction.
		_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		return err
	}
	return nil
}

func (f flavour) migrateLocked(ctx context.Context, conn bun.Conn) error {
	if err := f.acquire(ctx, conn); err != nil {
		return fmt.Errorf("lock the schema: %w", err)
	}
	// Another process may have migrated while this one waited for the lock.
	version, err := Version(ctx, conn)
	if err != nil {
		return err
	}
	mode := ModeOf(ctx)
	takesAll := version == 0 || mode == Upgrade || (mode == "" && conn.Dialect().Name() == dialect.SQLite)
	for ; version < len(migrations) && (takesAll || !migrations[version].optional); version++ {
		if err := f.apply(ctx, conn, version); err != nil {
			return fmt.Errorf("migrate to schema version %d: %w", version+1, err)
		}
	}
	if err := publishVersion(ctx, conn, version); err != nil {
		return fmt.Errorf("record the schema's version: %w", err)
	}
	if err := execAll(ctx, conn, f.unlock); err != nil {
		return fmt.Errorf("finish the migration: %w", err)
	}
	return nil
}

// publishVersion shows hosts the version, as store.SchemaNamespace describes. The caller has the lock.
func publishVersion(ctx context.Context, conn bun.Conn, version int) error {
	record := &Record{Namespace: []byte(store.SchemaNamespace), Kind: []byte("schema"), RecordKey: []byte("version"), Version: int64(version), Data: []byte{}}
	exists, err := conn.NewSelect().Model(record).WherePK().Exists(ctx)
	if err == nil && exists {
		_, err = conn.NewUpdate().Model(record).Column("version").WherePK().Exec(ctx)
	} else if err == nil {
		_, err = conn.NewInsert().Model(record).Exec(ctx)
	}
	return err
}

func (f flavour) acquire(ctx context.Context, conn bun.Conn) error {
	if err := execAll(ctx, conn, f.lock); err != nil {
		return err
	}
	for locked := f.tryLock == ""; !locked; {
		if err := conn.QueryRowContext(ctx, f.tryLock).Scan(&locked); err != nil {
			return err
		}
	}
	return nil
}

func execAll(ctx context.Context, conn bun.Conn, statements []string) error {
	for _, sql := range statements {
		if _, err := conn.ExecContext(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// run takes a step, unless a migration that was cut short has taken it.
func (f flavour) run(ctx context.Context, conn bun.Conn, s step) error {
	if s.index != nil && f.countIndexes != "" {
		var found int
		if err := conn.NewRaw(f.countIndexes, s.index.table, s.index.name).Scan(ctx, &found); err != nil || found > 0 {
			return err
		}
	}
	_, err := conn.ExecContext(ctx, s.sql)
	return err
}

func (f flavour) apply(ctx context.Context, conn bun.Conn, from int) error {
	steps := f.steps(migrations[from])
	if from == 0 {
		steps = append([]step{{sql: f.createTable(migrationsTable)}}, steps...)
	}
	for _, s := range steps {
		if err := f.run(ctx, conn, s); err != nil {
			return err
		}
	}
	_, err := conn.NewInsert().Model(&Migration{Version: int64(from + 1)}).Exec(ctx)
	return err
}

func flavourOf(db bun.IDB) (flavour, error) {
	f, ok := flavours[db.Dialect().Name()]
	if !ok {
		return f, fmt.Errorf("there is no schema for %s", db.Dialect().Name())
	}
	return f, nil
}
