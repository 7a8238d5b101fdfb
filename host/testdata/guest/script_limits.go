package main

import (
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	ship    = workflow.RemoteActivity[none, int]("ship")
	shipped int
)

//nolint:unparam // All verbs have one type.
func init() {
	// effect BYTES records a text of that size, in one command.
	verbs["effect"] = func(_ *player, s statement) error {
		_, err := workflow.SideEffect(func() string { return strings.Repeat("x", s.number(0)) })
		return err
	}
	// spin ROUNDS only computes.
	verbs["spin"] = func(_ *player, s statement) error {
		for range s.number(0) {
			spins++
		}
		return nil
	}
	// reserve MIB allocates memory, and touch writes to each of its pages for very little fuel.
	verbs["reserve"] = func(_ *player, s statement) error {
		hoard = append(hoard, make([]byte, s.number(0)<<20))
		return nil
	}
	verbs["touch"] = func(*player, statement) error {
		for block, i := hoard[len(hoard)-1], 0; i < len(block); i += 4 << 10 {
			block[i] = 1
		}
		return nil
	}
	// open COUNT schedules activities for the queue "dock", and shipped notes the sum of their results after join.
	verbs["open"] = func(p *player, s statement) error {
		for range s.number(0) {
			goroutines.Go(func() {
				n, _ := ship.Run(p.ctx, none{}, workflow.Queue("dock")) // A failure leaves the sum short.
				shipped += n
			})
		}
		return nil
	}
	verbs["shipped"] = func(p *player, _ statement) error { return p.note(strconv.Itoa(shipped), nil) }
}
