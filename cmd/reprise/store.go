package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/storecopy"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/schema"
)

func storeCommand() *cobra.Command {
	cmd := group("store", "Back up, move, upgrade or reseal what a store holds",
		storeBackupCommand(), storeCopyCommand(), storeUpgradeCommand(), storeAddKeyCommand(), storeRotateKeyCommand())
	cmd.SuggestFor = []string{"backup", "restore"}
	return cmd
}

func storeCopyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "copy FROM TO",
		Short: "Copy everything from one store to an empty one, and verify it",
		Long: "Copy everything from one store to an empty one, and verify it.\n\n" +
			"FROM and TO are URLs, or @FILE that holds one. Stop every host first. If the copy is\n" +
			"interrupted, the same command finishes it.",
	}
	var plugins hosting.Plugins
	registerPluginFlags(cmd.Flags(), &plugins)

	return action(cmd, func(ctx context.Context, args []string) error {
		from, to, logger := args[0], args[1], slog.New(&progressLog{out: os.Stderr})
		if err := resolveURLs(logger, &from, &to); err != nil {
			return err
		}
		source, err := plugins.Store(from, logger)
		if err != nil {
			return err
		}
		target, err := plugins.Store(to, logger)
		if err != nil {
			return err
		}
		if err := checkEnds(from, to); err != nil {
			return err
		}
		summary, err := copyStore(ctx, source, target)
		if err != nil && ctx.Err() != nil {
			return errors.New("interrupted: give the same command to finish the copy")
		} else if err != nil {
			return err
		}
		note("Copied and verified %d rows. Secrets and encrypted rows stay sealed: take the secret key file along "+
			"(secret.key in the data folder, or --secret-key-file) to every host of the new store.", summary.Rows)
		return printJSON(summary)
	})
}

// checkEnds refuses a copy onto itself, and a SQLite source that opening would create.
func checkEnds(from, to string) error {
	same := from == to
	if path, ok := sqlitePath(from); ok {
		if err := checkExists(from); err != nil && !same {
			return err
		}
		source, err := os.Stat(path)
		if path, ok := sqlitePath(to); ok && err == nil {
			target, err := os.Stat(path)
			same = same || err == nil && os.SameFile(source, target)
		}
	}
	if same {
		return usagef("FROM and TO are the same store")
	}
	return nil
}

// checkExists refuses a SQLite store that opening would create.
func checkExists(url string) error {
	if path, ok := sqlitePath(url); ok {
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			return fmt.Errorf("there is no store at %s: the file does not exist, or is empty", path)
		}
	}
	return nil
}

func sqlitePath(url string) (string, bool) {
	path, ok := strings.CutPrefix(url, "sqlite:")
	return strings.TrimPrefix(path, "//"), ok
}

func copyStore(ctx context.Context, from, to rpc.Plugin) (_ storecopy.Summary, err error) {
	source, err := rpc.LaunchStore(ctx, hosting.InMode(from, schema.AsIs))
	if err != nil {
		return storecopy.Summary{}, fmt.Errorf("open the source: %w", err)
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	target, err := rpc.LaunchStore(ctx, to)
	if err != nil {
		return storecopy.Summary{}, fmt.Errorf("open the target: %w", err)
	}
	defer func() { err = errors.Join(err, target.Close()) }()

	var shown time.Time
	return storecopy.Copy(ctx, source, target, func(stage string, rows int64) {
		if rows == 0 {
			note("%s", stage)
			shown = time.Now()
		} else if time.Since(shown) >= 2*time.Second {
			note("  %d rows so far", rows)
			shown = time.Now()
		}
	})
}
