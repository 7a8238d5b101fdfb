package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func tokenCommand() *cobra.Command {
	return group("token", "Make, list and revoke the tokens that open the server", tokenCreateCommand(), tokenListCommand(), tokenRevokeCommand())
}

func tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME --role ROLE", Short: "Make a token, and print it this once"}
	var token client.Token
	cmd.Flags().StringVar(&token.Role, "role", "", "read, worker, operate or admin")
	cmd.Flags().StringSliceVar(&token.Namespaces, "for", nil, "the only `NAMESPACE` that it opens; repeatable; all by default")
	return new(remote).storeAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if token.Name = args[0]; token.Role == "" {
			return usagef("give the token a --role: read, worker, operate or admin")
		}
		if len(token.Namespaces) == 0 && (cmd.Flags().Changed("for") || cmd.Flags().Changed("namespace")) {
			return usagef("the token would open every namespace: name its own with --for NAMESPACE")
		}
		text, err := c.CreateToken(ctx, token)
		if err != nil {
			return err
		}
		note("Keep the token: it cannot be shown again. Every request to the server now needs one.")
		return printJSON(struct {
			Name  string `json:"name"`
			Token string `json:"token"`
		}{token.Name, text})
	})
}

func tokenListCommand() *cobra.Command {
	var server remote
	return server.storeAction(&cobra.Command{Use: "list", Short: "List the tokens"}, func(ctx context.Context, c *client.Client, _ []string) error {
		return printList(server.json, itemsOf(c.Tokens(ctx)), "There are no tokens.", []string{"NAME", "ROLE", "NAMESPACES", "CREATED"}, func(t client.Token) []string {
			return []string{t.Name, t.Role, cmp.Or(strings.Join(t.Namespaces, ", "), "(all)"), timeText(t.CreatedAt)}
		})
	})
}

func tokenRevokeCommand() *cobra.Command {
	return new(remote).storeAction(&cobra.Command{Use: "revoke NAME", Short: "Delete a token"}, func(ctx context.Context, c *client.Client, args []string) error {
		return noteIfDone(c.RevokeToken(ctx, args[0]), "Revoked the token %s", args[0])
	})
}
