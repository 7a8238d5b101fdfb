package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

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
		if queue.given {
			workers = slices.DeleteFunc(workers, func(w client.Worker) bool { return w.Queue != queue.value })
			queues = slices.DeleteFunc(queues, func(q client.TaskQueue) bool { return q.Name != queue.value })
		}
		if server.json {
			return printJSON(struct {
				Workers []client.Worker    `json:"workers"`
				Queues  []client.TaskQueue `json:"task_queues"`
			}{append([]client.Worker{}, workers...), append([]client.TaskQueue{}, queues...)})
		}
		if err := printWorkers(workers); err != nil || len(queues) == 0 {
			return err
		}
		if len(workers) > 0 {
			fmt.Println()
		}
		return printQueues(queues)
	})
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
