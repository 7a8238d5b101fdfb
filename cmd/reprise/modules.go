package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func modulesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "modules", Short: "List the server's modules, and how many open runs each has"}
	cmd.Long = cmd.Short + ".\n\nThe newest is first. Open and blocked runs are counted up to 10,000."
	var server remote
	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		modules, err := c.Modules(ctx)
		if server.json {
			return printIfDone(modules, err)
		}
		heading := []string{"MODULE", "STORED", "OPEN RUNS", "BLOCKED", "DEPLOYED FOR"}
		return printTable(itemsOf(modules, err), "There are no modules.", heading, func(m client.Module) []string {
			open := strconv.FormatInt(m.OpenRuns, 10)
			if m.MoreOpenRuns {
				open += "+"
			}
			return []string{shortHash(m.Hash), timeText(m.StoredAt), open, fmt.Sprint(m.BlockedRuns), strings.Join(m.DeployedFor, ", ")}
		})
	})
}

// findModule returns the one module whose hash begins so.
func findModule(ctx context.Context, c *client.Client, prefix string) (client.Module, error) {
	modules, err := c.Modules(ctx)
	modules = slices.DeleteFunc(modules, func(m client.Module) bool { return !strings.HasPrefix(m.Hash, prefix) })
	if err == nil && len(modules) != 1 {
		err = fmt.Errorf("the server has %s whose hash begins with %q: see `reprise modules`", plural(len(modules), "module"), prefix)
	}
	if err != nil {
		return client.Module{}, err
	}
	return modules[0], nil
}
