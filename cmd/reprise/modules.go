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
		switch {
		case err != nil:
			return err
		case server.json:
			return printJSON(modules)
		case len(modules) == 0:
			note("There are no modules.")
			return nil
		}
		t := newTable()
		t.row("MODULE", "STORED", "OPEN RUNS", "BLOCKED", "DEPLOYED FOR")
		for _, m := range modules {
			open := strconv.FormatInt(m.OpenRuns, 10)
			if m.MoreOpenRuns {
				open += "+"
			}
			t.row(shortHash(m.Hash), timeText(m.StoredAt), open, strconv.FormatInt(m.BlockedRuns, 10), strings.Join(m.DeployedFor, ", "))
		}
		return t.Flush()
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
