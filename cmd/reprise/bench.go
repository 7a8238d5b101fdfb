package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/loadtest"
	"github.com/reprise-engine/reprise/sdk/client"
)

const mostBenchClients = 10_000

type benchFlags struct {
	server   remote
	input    inputFlags
	clients  count
	duration time.Duration
}

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench [TYPE]",
		Short: "Measure how many workflows a server finishes, and how soon",
		Long: "Measure how many workflows a server finishes, and how soon: with one client, and then with many.\n\n" +
			"With no TYPE it runs a workflow of 3 empty activities, in a namespace that it makes and then deletes. That needs Go,\n" +
			"and an admin's token if the server has tokens. With TYPE it runs your workflow, whose effects are real and whose runs stay.",
	}
	b := benchFlags{clients: count{value: 64, least: 1}}
	cmd.Flags().Var(&b.clients, "clients", "keep `N` workflows in flight")
	spanVar(cmd.Flags(), &b.duration, "duration", 10*time.Second, "how long to measure each number of clients")
	b.input.register(cmd)
	return b.server.clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		input, err := b.input.read(ctx)
		switch {
		case err != nil:
			return err
		case b.duration <= 0:
			return usagef("--duration is %s: it must be more than zero", b.duration)
		case b.clients.value > mostBenchClients:
			return usagef("--clients is %d: it can be at most %d", b.clients.value, mostBenchClients)
		case len(args) == 0 && (input != nil || cmd.Flags().Changed("namespace")):
			return usagef("--input, --args and --namespace need a TYPE: the built-in workflow has its own")
		case len(args) == 0:
			return b.measureW1(ctx, c)
		}
		return b.measure(ctx, func(ctx context.Context) error {
			w, err := c.Execute(ctx, args[0], input, nil)
			if err != nil && w != nil {
				return fmt.Errorf("%s: %w", w.ID, err)
			}
			return err
		})
	})
}

func (b *benchFlags) measureW1(ctx context.Context, admin *client.Client) (err error) {
	namespace := "bench-" + strings.ToLower(rand.Text()[:10])
	b.server.config.Namespace = namespace
	c, err := b.server.connect()
	if err != nil {
		return err
	}
	if _, err := admin.CreateNamespace(ctx, namespace, client.NamespaceSettings{Description: new("Made by reprise bench")}); err != nil {
		return err
	}
	defer func() {
		note("Deleting the namespace %s", namespace)
		if failure := discardNamespace(context.WithoutCancel(ctx), c, namespace); failure != nil {
			err = errors.Join(err, fmt.Errorf("the namespace %s is left: %w", namespace, failure))
		}
	}()
	note("Building the workflow, and deploying it to the namespace %s", namespace)
	module, err := loadtest.BuildW1(ctx)
	if err == nil {
		_, err = c.Deploy(ctx, module, client.DeployOptions{})
	}
	if err != nil {
		return err
	}
	return b.measure(ctx, func(ctx context.Context) error { return loadtest.RunW1(ctx, c) })
}

// discardNamespace first ends the runs that an interrupt has left open.
func discardNamespace(ctx context.Context, c *client.Client, namespace string) (err error) {
	for range 3 {
		for run, err := range c.List(ctx, client.Filter{Status: client.StatusRunning}) {
			if err != nil {
				return err
			}
			_ = c.Workflow(run.WorkflowID).Terminate(ctx, "the benchmark is over") // The deletion tells if it is still open.
		}
		if err = c.DeleteNamespace(ctx, namespace); err == nil {
			break
		}
	}
	return err
}

func (b *benchFlags) measure(ctx context.Context, run func(context.Context) error) error {
	// The first run may have to load the module.
	if err := run(ctx); err != nil {
		return err
	}
	var all []loadtest.Figures
	for _, clients := range slices.Compact([]int{1, int(b.clients.value)}) {
		note("Measuring for %s, clients: %d", b.duration, clients)
		figures, err := loadtest.Measure(ctx, clients, b.duration, run)
		if all = append(all, figures); err != nil {
			return err
		}
	}
	heading := []string{"CLIENTS", "WORKFLOWS", "PER SECOND", "MEDIAN MS", "P99 MS"}
	return printList(b.server.json, itemsOf(all, nil), "", heading, func(f loadtest.Figures) []string {
		return []string{fmt.Sprint(f.Clients), fmt.Sprint(f.Workflows), fmt.Sprintf("%.1f", f.PerSecond), fmt.Sprintf("%.1f", f.MedianMS), fmt.Sprintf("%.1f", f.P99MS)}
	})
}
