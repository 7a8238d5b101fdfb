package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

const longRunTurns, shortRunTurns = 100, 10

// measureSends compares the last sends of a long run with its first, and its replay with that of a short run.
func measureSends(ctx context.Context, e *repriseEngine, o options) ([]growth, error) {
	// The short run goes first, and so warms the server up.
	short, err := runSender(ctx, e.client, shortRunTurns, o.sendsPerTurn)
	if err != nil {
		return nil, err
	}
	long, err := runSender(ctx, e.client, longRunTurns, o.sendsPerTurn)
	if err != nil {
		return nil, err
	}
	replays, err := alternate(o.rounds, [2]func() error{
		func() error { return short.replay(ctx) },
		func() error { return long.replay(ctx) },
	})
	perTurn := time.Duration(o.sendsPerTurn)
	return []growth{{
		operation: "send",
		short:     cost{fmt.Sprintf("in the first %d turns", shortRunTurns), median(long.turns[:shortRunTurns]) / perTurn},
		long:      cost{fmt.Sprintf("in the last %d of %d turns", shortRunTurns, longRunTurns), median(long.turns[longRunTurns-shortRunTurns:]) / perTurn},
	}, {
		operation: "replayed send",
		short:     cost{fmt.Sprintf("in a run of %d", short.sent), replays[0] / time.Duration(short.sent)},
		long:      cost{fmt.Sprintf("in a run of %d", long.sent), replays[1] / time.Duration(long.sent)},
	}}, err
}

// senderRun is a run that has made its sends.
type senderRun struct {
	workflow *client.Workflow
	sent     int
	turns    []time.Duration
}

// runSender times each turn until its sends are committed. They are delivered
// after that, to a workflow ID that has no run, while the next turns go on.
func runSender(ctx context.Context, c *client.Client, turns, perTurn int) (r senderRun, err error) {
	if r.workflow, err = c.Start(ctx, "sender", rand.Text()); err != nil {
		return r, err
	}
	for turn := range turns {
		began := time.Now()
		if err := r.workflow.Update(ctx, "send", perTurn, &r.sent); err != nil {
			return r, err
		}
		r.turns = append(r.turns, time.Since(began))
		if r.sent != (turn+1)*perTurn {
			return r, fmt.Errorf("turn %d gave the wrong result %d", turn+1, r.sent)
		}
	}
	return r, nil
}

// replay asks for the log, which the server makes by replaying the run from its start.
func (r senderRun) replay(ctx context.Context) error {
	log, err := r.workflow.Logs(ctx)
	if err == nil && (len(log.Lines) != len(r.turns) || log.Lines[len(log.Lines)-1].Text != strconv.Itoa(r.sent)) {
		err = fmt.Errorf("the replay of %d sends gave the wrong log %v", r.sent, log.Lines)
	}
	return err
}
