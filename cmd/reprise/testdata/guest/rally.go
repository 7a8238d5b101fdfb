package main

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() { workflow.Register("rally", rally) }

type side struct {
	Peer string
	// First is 1 for the side that serves, and 2 for the other. Balls is even.
	First, Balls int
}

// rally sends every other number up to Balls, each only after it has received the one before.
// The side that serves keeps below the signal "allow". It returns how many it received.
func rally(ctx context.Context, s side) (received int, _ error) {
	allowed := 0
	for ball := 1; ball <= s.Balls; ball++ {
		if ball%2 == s.First%2 {
			for s.First == 1 && ball > allowed {
				allowed = <-workflow.Signal[int]("allow")
			}
			if _, err := workflow.Outbox[int]("ball").Send(s.Peer, ball); err != nil {
				return 0, err
			}
			continue
		}
		m, err := workflow.Inbox[int]("ball").Receive(ctx)
		if err != nil {
			return 0, err
		}
		if received++; m.Payload != ball || m.From != s.Peer {
			return 0, fmt.Errorf("got %d from %q, want %d", m.Payload, m.From, ball)
		}
	}
	return received, nil
}
