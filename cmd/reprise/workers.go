package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/client"
)

func workersCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "workers", Short: "List workers, and each task queue's backlog"}
	var server remote
	var queue optional
	cmd.Flags().Var(&queue, "queue", "only the task queue `NAME`, and its workers")

	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, _ []string) error {
		workers, err := c.Workers(ctx)
		if err != nil {
			return err
		}
		queues, err := c.TaskQueues(ctx)
		if err != nil {
			return err
		}
		load, err := c.Load(ctx)
		if err != nil {
			return err
		}
		if queue.given || load.OpenRuns+load.Sandbox.Count+load.Inputs.Count == 0 {
			load = client.Load{}
		}
		if queue.given {
			workers = slices.DeleteFunc(workers, func(w client.Worker) bool { return w.Queue != queue.value })
			queues = slices.DeleteFunc(queues, func(q client.TaskQueue) bool { return q.Name != queue.value })
		}
		if server.json {
			return printJSON(struct {
				Workers []client.Worker    `json:"workers"`
				Queues  []client.TaskQueue `json:"task_queues"`
				Load    client.Load        `json:"load,omitzero"`
			}{append([]client.Worker{}, workers...), append([]client.TaskQueue{}, queues...), load})
		}
		if err := printWorkers(workers); err != nil {
			return err
		}
		if len(queues) > 0 {
			if len(workers) > 0 {
				fmt.Println()
			}
			err = printQueues(queues)
		}
		if err != nil || load == (client.Load{}) {
			return err
		}
		if len(workers)+len(queues) > 0 {
			fmt.Println()
		}
		return printLoad(load)
	})
}

func printLoad(load client.Load) error {
	backlog := func(b client.Backlog) string {
		if b.Count == 0 {
			return "none"
		}
		return fmt.Sprintf("%d, the oldest due for %s", b.Count, time.Duration(b.AgeSeconds*float64(time.Second)).Round(time.Millisecond))
	}
	count := func(all, counted int64) string {
		if counted >= api.MostRunsCounted {
			return fmt.Sprint("at least ", all)
		}
		return fmt.Sprint(all)
	}
	t := newTable()
	open := count(load.OpenRuns, max(load.OpenRuns-load.BlockedRuns, load.BlockedRuns))
	t.row("Runs", fmt.Sprintf("%s open, %s blocked", open, count(load.BlockedRuns, load.BlockedRuns)))
	t.row("Sandbox backlog", backlog(load.Sandbox))
	t.row("Late timers and deliveries", backlog(load.Inputs))
	if m := load.Memory; m != nil {
		var uses []string
		for _, use := range slices.Sorted(maps.Keys(m.Bytes)) {
			uses = append(uses, fmt.Sprint(use, " ", m.Bytes[use]>>20))
		}
		t.row("Host's memory", fmt.Sprintf("%s, of %d MiB", strings.Join(uses, ", "), m.LimitBytes>>20))
		if m.WaitingAttempts > 0 {
			t.row("Attempts that lack memory", fmt.Sprint(m.WaitingAttempts))
		}
	}
	return t.Flush()
}

func printWorkers(workers []client.Worker) error {
	heading := []string{"WORKER", "QUEUE", "STATUS", "RUNTIME", "BUILD", "LAST HEARTBEAT", "WORKFLOWS", "ACTIVITIES"}
	return printTable(itemsOf(workers, nil), "There are no workers.", heading, func(w client.Worker) []string {
		return []string{w.ID, w.Queue, w.Status, w.Runtime, cmp.Or(w.BuildID, "-"), timeText(w.LastHeartbeatAt), someOf(w.Workflows), someOf(w.Activities)}
	})
}

func printQueues(queues []client.TaskQueue) error {
	t := newTable()
	t.row("QUEUE", "BACKLOG", "OLDEST", "RUNNING", "ACTIVE WORKERS")
	for _, q := range queues {
		s, oldest := q.Stats, "-"
		if s.Backlog > 0 {
			oldest = (time.Duration(s.BacklogAgeSeconds) * time.Second).String()
		}
		t.row(q.Name, fmt.Sprint(s.Backlog), oldest, fmt.Sprint(s.WorkflowTasks.Leased+s.ActivityTasks.Leased), fmt.Sprint(s.Workers.Active))
	}
	return t.Flush()
}

// someOf returns as many names as suit a table.
func someOf(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return cmp.Or(strings.Join(names, ", "), "-")
}
