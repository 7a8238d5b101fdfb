// Fanout counts the primes below a million with 1,000 child workflows at once.
//
//	reprise run ./examples/fanout
//	reprise run ./examples/fanout --input '{"from": 100, "to": 20000}'
package main

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// Range is the workflow's input: the numbers from From up to, but not including, To.
type Range struct {
	From int `json:"from"`
	To   int `json:"to"`
}

const (
	maxChildren = 1000
	// smallRange is the most that a run counts by itself.
	smallRange = 1000
)

// It is set in init because the workflow refers to itself.
var primes workflow.Ref[Range, int]

func init() { primes = workflow.Register("primes", countPrimes) }
func main() {}

func countPrimes(ctx context.Context, r Range) (total int, _ error) {
	r.To = cmp.Or(r.To, 1_000_000)
	if r.From < 0 || r.To < r.From {
		return 0, errors.New("the range must have 0 <= from <= to")
	}
	if r.To-r.From <= smallRange {
		return countHere(r), nil
	}

	// The first failure cancels the other children.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var failure error
	var wg sync.WaitGroup
	size := max(smallRange, (r.To-r.From-1)/maxChildren+1)
	for from := r.From; from < r.To; {
		part := Range{from, from + min(size, r.To-from)}
		from = part.To
		wg.Go(func() {
			n, err := primes.Run(ctx, part, workflow.OnParentClose(workflow.Terminate))
			// A workflow's goroutines take turns, so these need no lock.
			total += n
			if err != nil && failure == nil {
				failure = err
				cancel()
			}
		})
	}
	wg.Wait()
	return total, failure
}

func countHere(r Range) (count int) {
	for n := max(r.From, 2); n < r.To; n++ {
		divisor := 2
		for divisor*divisor <= n && n%divisor != 0 {
			divisor++
		}
		if divisor*divisor > n {
			count++
		}
	}
	return count
}
