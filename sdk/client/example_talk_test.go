package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// tally starts a workflow that adds numbers up, and sends it some. 0 ends it, and -1 continues it as new.
func tally(ctx context.Context, numbers ...int) *client.Workflow {
	w, err := c.Start(ctx, "tally", 0)
	check(err)
	for _, n := range numbers {
		_, err := w.Send(ctx, "numbers", n)
		check(err)
	}
	return w
}

func ExampleWorkflow_Query() {
	ctx := context.Background()
	var sum int
	check(tally(ctx, 2, 3).Query(ctx, "sum", nil, &sum))
	fmt.Println(sum)
	// Output: 5
}

func ExampleWorkflow_Update() {
	ctx := context.Background()
	w := tally(ctx, 2)
	var sum int
	check(w.Update(ctx, "add", 5, &sum))
	fmt.Println(sum)
	if refusal, ok := errors.AsType[*client.Error](w.Update(ctx, "add", 0, nil)); ok {
		fmt.Println(refusal.Reason, refusal.Failure.Type)
	}
	// Output:
	// 7
	// update_validator_rejected too_small
}

func ExampleWorkflow_StartUpdate() {
	ctx := context.Background()
	update, err := tally(ctx).StartUpdate(ctx, "add", 5, client.RequestID("payment-1"))
	check(err)
	var sum int
	check(update.Result(ctx, &sum))
	fmt.Println(update.ID, sum)
	// Output: payment-1 5
}

func ExampleWorkflow_Send() {
	ctx := context.Background()
	for range 2 {
		sent, err := c.Workflow("till-1").Send(ctx, "numbers", 5, client.Key("receipt-1"),
			client.OrStart("tally", 100, client.RunTimeout(time.Hour)))
		check(err)
		fmt.Println(sent.Position, sent.Started, sent.Duplicate)
	}
	// Output:
	// 1 true false
	// 1 false true
}

func ExampleWorkflow_Messages() {
	ctx := context.Background()
	for m, err := range tally(ctx, 2).Messages(ctx) {
		check(err)
		fmt.Printf("%s %s %s %s\n", m.Direction, m.Stream, m.State, m.Payload)
	}
	// Output:
	// inbound numbers consumed 2
	// outbound sums sent 2
}

func ExampleWorkflow_Follow() {
	ctx := context.Background()
	for chunk, err := range tally(ctx, 2, 3, 4, 0).Follow(ctx, "sums", 1) {
		check(err)
		fmt.Printf("%d: %s\n", chunk.Offset, chunk.Payload)
	}
	// Output:
	// 2: 5
	// 3: 9
}

func ExampleWorkflow_Cancel() {
	ctx := context.Background()
	w := tally(ctx)
	check(w.Cancel(ctx, "closing time"))
	if run, ok := errors.AsType[*client.RunError](w.Result(ctx, nil)); ok {
		fmt.Println(run.Status)
	}
	// Output: cancelled
}

func ExampleWorkflow_Redrive() {
	ctx := context.Background()
	w, err := c.Start(ctx, "locate", nil)
	check(err)
	fmt.Println(w.Result(ctx, nil))

	wasm, err := os.ReadFile(modulePath)
	check(err)
	_, err = c.Deploy(ctx, wasm, client.DeployOptions{Env: map[string]string{"REGION": "eu", "ZONE": "north"}})
	check(err)
	redriven, err := w.Redrive(ctx)
	check(err)
	var zone string
	check(w.Run(redriven.RunID).Result(ctx, &zone))
	fmt.Println(redriven.Step, zone)
	// Output:
	// the workflow failed: ZONE is not set
	// 1 north
}

func ExampleWorkflow_Runs() {
	ctx := context.Background()
	w := tally(ctx, 2, -1, 3, 0)
	var sum int
	check(w.Result(ctx, &sum))
	fmt.Println("result", sum)
	runs, err := w.Runs(ctx)
	check(err)
	for _, run := range runs {
		check(w.Run(run.RunID).Query(ctx, "sum", nil, &sum))
		fmt.Println("run", run.RunNumber, "had", sum)
	}
	// Output:
	// result 5
	// run 1 had 2
	// run 2 had 5
}

func ExampleWorkflow_Logs() {
	ctx := context.Background()
	log, err := tally(ctx, 2, 3).Logs(ctx)
	check(err)
	for _, line := range log.Lines {
		fmt.Println(line.Text)
	}
	// Output:
	// added 2
	// added 3
}

func ExampleWorkflow_Stack() {
	ctx := context.Background()
	stack, err := tally(ctx).Stack(ctx)
	check(err)
	fmt.Println(strings.Contains(stack, "main.tally"))
	// Output: true
}
