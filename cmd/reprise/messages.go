package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func messagesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "messages ID", Short: "List a workflow's inbox and outbox, oldest first"}
	var server remote
	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		heading := []string{"TIME", "DIRECTION", "STREAM", "STATE", "PEER", "PAYLOAD"}
		return printList(server.json, c.Workflow(args[0]).Messages(ctx), "There are no messages.", heading,
			func(m client.Message) []string {
				peer, content := m.From, brief(m.Payload)
				if m.Direction == "outbound" {
					peer = m.Target
				}
				if m.Reference != "" && content == "null" {
					content = "reference " + m.Reference
				}
				return []string{timeText(m.SentAt), m.Direction, m.Stream, m.State, cmp.Or(peer, "-"), content}
			})
	})
}
