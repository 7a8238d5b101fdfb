// Command edits holds one workflow under many names. In the second edition each
// name has another edit of it.
package main

import (
	"context"
	"log"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// edition is overwritten in the built module, which spares the test a second compilation.
var edition = "this is edition 1"

type none = struct{}

func activity(name string) workflow.ActivityRef[int, int] {
	return workflow.Activity(name, func(_ context.Context, n int) (int, error) { return n, nil })
}

var reserve, charge, ship, audit, bill = activity("reserve"), activity("charge"), activity("ship"), activity("audit"), activity("bill")

func init() {
	for name, edited := range edits {
		workflow.Register(name, func(ctx context.Context, _ none) (string, error) { // early
			workflow.OnQuery("steps", func(none) (int, error) { return steps, nil })
			workflow.OnUpdate("audit", func(ctx context.Context, n int) (int, error) { return audit.Run(ctx, n) }, nil)
			if strings.HasSuffix(edition, "1") {
				return original(ctx), nil
			}
			return edited(ctx), nil
		})
	}
}

func main() {}

var steps int

func must[T any](_ T, err error) {
	if steps++; err != nil {
		panic(err)
	}
}

func tell(target string) { must(workflow.Outbox[int]("news").Send(target, 1)) }

func finish() string { return <-workflow.Signal[string]("finish") }

// The steps are 1 reserve, 2 charge, 3 the send and 4 ship.
func original(ctx context.Context) string {
	must(reserve.Run(ctx, 1))
	must(charge.Run(ctx, 10))
	log.Print("charged")
	time.Sleep(time.Millisecond)
	return afterSleep(ctx)
}

func afterSleep(ctx context.Context) string {
	tell("ledger")
	must(ship.Run(ctx, 1))
	return finish()
}

// A comment marks the line that a mismatch is to name. For code that has returned, that is its function's.
var edits = map[string]func(context.Context) string{
	"added": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		must(audit.Run(ctx, 1)) // added
		must(charge.Run(ctx, 10))
		return ""
	},
	"removed": func(ctx context.Context) string {
		must(charge.Run(ctx, 10)) // removed
		return ""
	},
	"renamed": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		must(bill.Run(ctx, 10)) // renamed
		return ""
	},
	"reordered": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		must(charge.Run(ctx, 10))
		time.Sleep(time.Millisecond)
		must(ship.Run(ctx, 1)) // reordered
		tell("ledger")
		return finish()
	},
	"arguments": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		must(charge.Run(ctx, 11)) // arguments
		time.Sleep(time.Millisecond)
		return afterSleep(ctx)
	},
	"sleepless": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		must(charge.Run(ctx, 10))
		must(workflow.Outbox[int]("news").Send("ledger", 1)) // sleepless
		return ""
	},
	"retargeted": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		must(charge.Run(ctx, 10))
		time.Sleep(time.Millisecond)
		must(workflow.Outbox[int]("news").Send("archive", 1)) // retargeted
		return ""
	},
	"early": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		return "enough"
	},
	"waiting": func(ctx context.Context) string {
		must(reserve.Run(ctx, 1))
		return <-workflow.Signal[string]("approve") // waiting
	},

	"logged": func(ctx context.Context) string {
		log.Print("a new line")
		return original(ctx)
	},
	"refactored": func(ctx context.Context) string {
		done := make(chan none)
		go func() {
			defer close(done)
			for i, step := range []workflow.ActivityRef[int, int]{reserve, charge} {
				must(step.Run(ctx, 1+9*i))
			}
		}()
		<-done
		<-time.After(time.Millisecond)
		return afterSleep(ctx)
	},
	"extended": func(ctx context.Context) string {
		result := original(ctx)
		must(audit.Run(ctx, 1))
		return result + " and audited"
	},
	"patched": func(ctx context.Context) string {
		if workflow.Patched("audit first") {
			must(audit.Run(ctx, 1))
		}
		return original(ctx)
	},
}
