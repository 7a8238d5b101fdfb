package client_test

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// A program that imports the workflows' package uses what workflow.Register returned there.
var (
	greetRef = workflow.Remote[string, string]("greet")
	tallyRef = workflow.Remote[int, int]("tally")
)

func ExampleStart() {
	ctx := context.Background()
	w, err := client.Start(ctx, c, tallyRef, 40)
	check(err)
	_, err = w.Send(ctx, "numbers", 0)
	check(err)
	sum, err := w.Result(ctx)
	check(err)
	fmt.Println(sum + 2)
	// Output: 42
}

func ExampleExecute() {
	fmt.Println(client.Execute(context.Background(), c, greetRef, "Ada"))
	fmt.Println(client.Execute(context.Background(), c, greetRef, ""))
	// Output:
	// Hello, Ada! <nil>
	//  the workflow failed: there is nobody to greet
}

func ExampleHandleOf() {
	ctx := context.Background()
	w := client.HandleOf(tallyRef, c.Workflow("typed-tally"))
	_, err := w.Send(ctx, "numbers", 0, client.OrStartRef(tallyRef, 7))
	check(err)
	fmt.Println(w.Result(ctx))
	// Output: 7 <nil>
}
