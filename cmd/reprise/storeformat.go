package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/schema"
)

func storeUpgradeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "upgrade", Short: "Give checksums to the rows of a store that an older release has made"}
	cmd.Long = cmd.Short + ".\n\nHosts of this release may go on running. Older ones must be gone, and cannot use the store again.\n" +
		"If the command is interrupted, hosts finish its work, and so does the same command."
	return rewritingAction(cmd, schema.Upgrade, func(ctx context.Context, _ *hosting.Settings, c host.Config) error {
		return noteIfDone(host.UpgradeStore(ctx, c, noteRewritten), "Every row has a checksum.")
	})
}

func storeAddKeyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "add-key", Short: "Add a new key to the secret key file, for rotate-key"}
	var s hosting.Settings
	cmd.Flags().StringVar(&s.Data, "data", defaultData, "the data folder `DIR` that holds the key file")
	fromEnvironment(cmd.Flags(), "data")
	registerSecretKeyFlag(cmd.Flags(), &s)
	return action(cmd, func(context.Context, []string) error {
		return noteIfDone(s.AddSecretKey(), "Added a key to %s. Give that file to every host, and then run reprise store rotate-key.", s.KeyFile())
	})
}

func storeRotateKeyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rotate-key", Short: "Seal all secrets and encrypted rows with the last key of the secret key file"}
	cmd.Long = cmd.Short + ".\n\nHosts may go on running, if their key files have that key too.\n" +
		"If the command is interrupted, hosts finish its work, and so does the same command."
	return rewritingAction(cmd, schema.Keep, func(ctx context.Context, s *hosting.Settings, c host.Config) error {
		if len(c.SecretKey) == 0 {
			return fmt.Errorf("there is no key file %s: name it with --secret-key-file", s.KeyFile())
		}
		err := host.RotateKey(ctx, c, noteRewritten)
		if errors.Is(err, host.ErrNoNewKey) {
			return fmt.Errorf("%w of %s: add one with reprise store add-key", err, s.KeyFile())
		}
		return noteIfDone(err, "The store needs only the last key of %s. Keep the others for as long as you keep older backups.", s.KeyFile())
	})
}

// rewritingAction is action for a command that opens a store beside its hosts, with its keys.
func rewritingAction(cmd *cobra.Command, mode schema.Mode, do func(context.Context, *hosting.Settings, host.Config) error) *cobra.Command {
	s := hosting.Settings{Logger: slog.New(&progressLog{out: os.Stderr})}
	cmd.Flags().StringVar(&s.Data, "data", defaultData, "the data folder `DIR` that holds the store and its key")
	fromEnvironment(cmd.Flags(), "data")
	registerStoreFlag(cmd.Flags(), &s)
	registerSecretKeyFlag(cmd.Flags(), &s)
	return action(cmd, func(ctx context.Context, _ []string) error {
		return withStore(ctx, &s, mode, func(c host.Config) error { return do(ctx, &s, c) })
	})
}

func noteRewritten(r host.Rewritten) { note("  %d runs so far, and %d rows rewritten", r.Runs, r.Rows) }
