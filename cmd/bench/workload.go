package main

import (
	"context"
	"fmt"
)

// A workload is a workflow that every engine has under the same name.
type workload struct {
	name string
	// clients lists the numbers of concurrent clients at which it is measured.
	clients []int
	// do makes the nth operation and checks its result.
	do     func(ctx context.Context, e engine, n int64) error
	target target
}

// target is what -check asks of reprise, at one number of clients.
type target struct {
	clients int
	// leastRatio compares its throughput with that of each peer.
	leastRatio  float64
	mostCommits float64
}

var workloads = []workload{
	{name: "W1", clients: []int{64, 1}, do: w1, target: target{clients: 64, leastRatio: 2, mostCommits: 4}},
}

// w1 is 3 activities in sequence, on 100 bytes. Each only adds a mark, so that the result proves that it ran.
func w1(ctx context.Context, e engine, n int64) error {
	input := fmt.Sprintf("%0100d", n)
	output, err := e.run(ctx, "W1", input)
	if err == nil && output != input+"+++" {
		err = fmt.Errorf("the input %q gave the wrong result %q", input, output)
	}
	return err
}
