package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/plugins/sqlite"
)

func storeBackupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "backup FILE", Short: "Save a SQLite store in a new file, while its hosts run"}
	var s hosting.Settings
	flags := cmd.Flags()
	flags.StringVar(&s.Data, "data", defaultData, "the data folder `DIR` that holds the store")
	flags.StringVar(&s.Store, "store", "", "the store's `URL`, or @FILE that holds it, if it is elsewhere")
	fromEnvironment(flags, "data", "store")
	registerUnsyncedFlag(flags, &s.Plugins)
	return action(cmd, func(ctx context.Context, args []string) error {
		if err := resolveURLs(slog.New(&progressLog{out: os.Stderr}), &s.Store); err != nil {
			return err
		}
		path, isSQLite := sqlitePath(s.StoreURL())
		if !isSQLite {
			return usagef("only a SQLite store is backed up this way: use the database's own tools, such as pg_dump or mysqldump")
		}
		return noteIfDone(sqlite.Backup(ctx, s.StoreURL(), args[0]), "Saved %s as %s. Its secrets, and all of it if it is encrypted, need the secret key file, which is not in it.", path, args[0])
	})
}
