package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func namespaceCommand() *cobra.Command {
	return group("namespace", "Make, change, list and delete namespaces",
		namespaceSetCommand("create NAME", "Make a namespace", (*client.Client).CreateNamespace),
		namespaceSetCommand("update NAME", "Change a namespace's retention or description", (*client.Client).UpdateNamespace),
		namespaceListCommand(), namespaceDeleteCommand())
}

func namespaceSetCommand(use, short string, set func(*client.Client, context.Context, string, client.NamespaceSettings) (client.Namespace, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	var retention span
	flags := cmd.Flags()
	flags.Var(&retention, "retention", "delete runs that have been closed for this `LENGTH` of time, such as 30d; 0, the default, keeps them")
	description := flags.String("description", "", "what it is for")
	return new(remote).storeAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		n, err := set(c, ctx, args[0], client.NamespaceSettings{
			Description: ifGiven(flags, "description", *description), Retention: ifGiven(flags, "retention", time.Duration(retention)),
		})
		return printIfDone(n, err)
	})
}

func namespaceListCommand() *cobra.Command {
	var server remote
	return server.storeAction(&cobra.Command{Use: "list", Short: "List the namespaces"}, func(ctx context.Context, c *client.Client, _ []string) error {
		heading := []string{"NAME", "STATUS", "RETENTION", "DESCRIPTION"}
		return printList(server.json, itemsOf(c.Namespaces(ctx)), "There are no namespaces.", heading, func(n client.Namespace) []string {
			retention := "for ever"
			if n.RetentionDays > 0 {
				retention = fmt.Sprintf("%.4gd", n.RetentionDays)
			}
			return []string{n.Name, n.Status, retention, cmp.Or(n.Description, "-")}
		})
	})
}

func namespaceDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete NAME --yes", Short: "Delete a namespace that has no open run, and all that it holds"}
	confirmed := cmd.Flags().Bool("yes", false, "go ahead: this cannot be undone")
	return new(remote).storeAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if !*confirmed {
			return usagef("this deletes the namespace's runs, modules, secrets and schedules for good: add --yes to go ahead")
		}
		return noteIfDone(c.DeleteNamespace(ctx, args[0]), "Deleted the namespace %s", args[0])
	})
}
