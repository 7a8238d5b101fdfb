package main

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/schema"
)

func secretResetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset --data DIR --yes",
		Short: "Delete every secret of a store whose key is lost",
		Long: "Delete the secrets of every namespace, and print their names. The store then takes a new key.\n\n" +
			"It needs neither a server nor the old key.",
	}
	s := hosting.Settings{Logger: slog.New(&progressLog{out: os.Stderr}), NoSecretKey: true}
	flags := cmd.Flags()
	flags.StringVar(&s.Data, "data", "", "the data folder `DIR` that holds the store")
	registerStoreFlag(flags, &s)
	confirmed := flags.Bool("yes", false, "go ahead: this cannot be undone")

	return action(cmd, func(ctx context.Context, _ []string) (err error) {
		if s.Data == "" && s.Store == "" {
			return usagef("name the store, with --data DIR or --store URL")
		}
		if !*confirmed {
			return usagef("this deletes the secrets of every namespace for good: add --yes to go ahead")
		}
		return withStore(ctx, &s, schema.Keep, func(c host.Config) error {
			deleted, err := host.ResetSecrets(ctx, c.Store)
			if err != nil && len(deleted) == 0 {
				return err
			}
			note("Deleted %s. Set each again before runs need it.", plural(len(deleted), "secret"))
			return errors.Join(err, printJSON(deleted))
		})
	})
}
