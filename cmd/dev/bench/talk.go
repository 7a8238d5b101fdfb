package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"
)

// A conversation is with one open run, which keeps the last number that it was told. Each way of talking
// to it, in the order of waysOfTalking, returns that number.
type conversation [3]func(n int) (int, error)

var waysOfTalking = [...]string{"message and reply", "update", "query"}

type talker interface {
	converse(context.Context, *site) (conversation, error)
}

const exchangesPerRound = 100

func measureTalk(ctx context.Context, s *site) (*report, error) {
	contenders, err := s.open(ctx, repriseGo, repriseRust, temporal)
	conversations := map[string]conversation{}
	for i := 0; i < len(contenders) && err == nil; i++ {
		conversations[contenders[i].name], err = contenders[i].engine.(talker).converse(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	r, told := &report{}, map[string]int{}
	r.line("One client and one run\nway\tengine\tmedian ms\trange\tp99 ms\tMiB after")
	for way, name := range waysOfTalking {
		rounds, err := inTurn(ctx, s, contenders, 1+s.rounds, func(c contender) (times []time.Duration, _ error) {
			for start := time.Now(); len(times) == 0 || (len(times) < exchangesPerRound && time.Since(start) < s.length); {
				if name != "query" {
					told[c.name]++
				}
				began := time.Now()
				if answer, err := conversations[c.name][way](told[c.name]); err != nil || answer != told[c.name] {
					return nil, fmt.Errorf("the %s gave %d for %d: %w", name, answer, told[c.name], err)
				}
				times = append(times, time.Since(began))
			}
			return times, nil
		})
		if err != nil {
			return nil, err
		}
		medians := map[string]time.Duration{}
		for _, c := range contenders {
			var all, ofRounds []time.Duration
			for _, round := range rounds[c.name][1:] { // without the warm-up
				all, ofRounds = append(all, round...), append(ofRounds, median(round))
			}
			slices.Sort(all)
			medians[c.name] = median(all)
			r.line("%s\t%s\t%.2f\t%.2f–%.2f\t%.2f\t%s", name, c.name, ms(median(all)), ms(slices.Min(ofRounds)), ms(slices.Max(ofRounds)),
				ms(percentile(all, 99)), shownMiB(memoryBytes(c.pids...)))
		}
		if name != "update" {
			r.atMost("A "+name+" ÷ Temporal's", ratio(medians[repriseGo], medians[temporal]), 0.2)
		}
	}
	return r, nil
}

// converse sends its messages to the inbox, and follows an output stream for the replies.
func (e *repriseEngine) converse(ctx context.Context, s *site) (conversation, error) {
	w, err := e.client.Start(ctx, "talk", nil)
	if err != nil {
		return conversation{}, err
	}
	next, stop := iter.Pull2(w.Follow(ctx, "out", 0))
	s.atEnd(func() error { stop(); return nil })
	return conversation{
		func(n int) (reply int, _ error) {
			if _, err := w.Send(ctx, "in", n); err != nil {
				return 0, err
			}
			chunk, err, _ := next()
			if err == nil {
				err = json.Unmarshal(chunk.Payload, &reply)
			}
			return reply, err
		},
		func(n int) (reply int, err error) { err = w.Update(ctx, "tell", n, &reply); return reply, err },
		func(int) (reply int, err error) { err = w.Query(ctx, "last", nil, &reply); return reply, err },
	}, nil
}
