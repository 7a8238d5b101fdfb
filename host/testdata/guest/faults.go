package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	hoard [][]byte
	spins int
)

func init() {
	workflow.Register("busy", func(_ context.Context, rounds int) (none, error) {
		for range workflow.Signal[none]("work") {
			for range rounds {
				spins++
			}
		}
		return none{}, nil
	})
	workflow.Register("misbehave", func(ctx context.Context, how string) (string, error) {
		<-workflow.Signal[none]("go")
		if how == "flood" {
			_, err := parallel(ctx, 101)
			return "", err
		}
		return misbehave(how), nil
	})
}

func misbehave(how string) string {
	switch how {
	case "loop":
		for n := uint64(1); n != 0; n = n*3 | 1 {
			spins++
		}
		return fmt.Sprint(spins)
	case "recurse":
		return fmt.Sprint(recurse(1))
	case "allocate":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "panic":
		panic("the order has no items")
	case "huge":
		return strings.Repeat("x", 5<<20)
	}
	return how
}

func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth+1) + 1
}
