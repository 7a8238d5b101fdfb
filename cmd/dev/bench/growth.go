package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	shortRunEvents  = 10
	queriesPerRound = 200
)

// measureQueries compares a query on a cached run that has a long history with one on a run that has a short one.
func measureQueries(ctx context.Context, s *site) (*report, error) {
	hosts, err := s.newHosts(ctx, 1)
	if err != nil {
		return nil, err
	}
	var runs [2]*tally
	for i, events := range []int{shortRunEvents, s.longRunEvents} {
		if runs[i], err = tallyWithEvents(ctx, hosts[0], events); err != nil {
			return nil, err
		}
	}
	medians, err := timeBoth(s.rounds*queriesPerRound, func(which int) error { return runs[which].check(ctx, hosts[0]) })
	r := &report{}
	r.addGrowth("query", fmt.Sprintf("with %d events", shortRunEvents), fmt.Sprintf("with %d events", s.longRunEvents),
		medians[0], medians[1])
	return r, err
}

const longRunTurns, shortRunTurns = 100, 10

// measureSends compares the last sends of a long run with its first, and its replay with that of a short run.
func measureSends(ctx context.Context, s *site) (*report, error) {
	hosts, err := s.newHosts(ctx, 1)
	if err != nil {
		return nil, err
	}
	// The short run goes first, and so warms the server up.
	short, shortErr := runSender(ctx, hosts[0].client, shortRunTurns, s.sendsPerTurn)
	long, longErr := runSender(ctx, hosts[0].client, longRunTurns, s.sendsPerTurn)
	if err := errors.Join(shortErr, longErr); err != nil {
		return nil, err
	}
	replays, err := timeBoth(s.rounds, func(which int) error { return []senderRun{short, long}[which].replay(ctx) })
	r, perTurn := &report{}, time.Duration(s.sendsPerTurn)
	r.addGrowth("send",
		fmt.Sprintf("in the first %d turns", shortRunTurns),
		fmt.Sprintf("in the last %d of %d turns", shortRunTurns, longRunTurns),
		median(long.turns[:shortRunTurns])/perTurn, median(long.turns[longRunTurns-shortRunTurns:])/perTurn)
	r.addGrowth("replayed send", fmt.Sprint("in a run of ", short.sent), fmt.Sprint("in a run of ", long.sent),
		replays[0]/time.Duration(short.sent), replays[1]/time.Duration(long.sent))
	return r, err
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
