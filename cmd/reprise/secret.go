package main

import (
	"bytes"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func secretCommand() *cobra.Command {
	return group("secret", "Set, list and delete the secrets that activities read",
		secretSetCommand(), secretListCommand(), secretDeleteCommand(), secretResetCommand())
}

func secretSetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "set NAME", Short: "Store a secret, whose value comes from standard input"}
	cmd.Long = cmd.Short + ".\n\nOne final line end is dropped, unless you give --raw. No command prints a secret's value."
	raw := cmd.Flags().Bool("raw", false, "keep a line end that ends the value, and allow an empty one")
	server := remote{needsKey: true}
	server.storeAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		value, err := readStdin(ctx, "the value")
		if err != nil {
			return err
		}
		if !*raw {
			if line, ok := bytes.CutSuffix(value, []byte("\n")); ok {
				value = bytes.TrimSuffix(line, []byte("\r"))
			}
			if len(value) == 0 {
				return usagef("standard input is empty: pipe the value in, or give --raw to store an empty one")
			}
		}
		return noteIfDone(c.SetSecret(ctx, args[0], value), "Set the secret %s", args[0])
	})
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 { // The usual message would repeat the value.
			return errors.New("give only the NAME: the value comes from standard input")
		}
		return argsFromUse(cmd, args)
	}
	return cmd
}

func secretListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Print the names of the secrets"}
	return new(remote).storeAction(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		return printIfDone(c.Secrets(ctx))
	})
}

func secretDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME", Short: "Delete a secret"}
	return new(remote).storeAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		return noteIfDone(c.DeleteSecret(ctx, args[0]), "Deleted the secret %s", args[0])
	})
}
