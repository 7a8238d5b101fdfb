package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/reprise-engine/reprise/sdk/client"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleClient_Deploy() {
	wasm, err := os.ReadFile(modulePath) // from `reprise build`
	check(err)
	// Without DropSettings, a deploy that lacks a setting of the last one is refused.
	options := client.DeployOptions{Env: map[string]string{"REGION": "eu"}, DropSettings: true}
	d, err := c.Deploy(context.Background(), wasm, options)
	check(err)
	fmt.Println(len(d.Workflows), "workflows")
	// Output: 4 workflows
}

func ExampleClient_Start() {
	ctx := context.Background()
	w, err := c.Start(ctx, "greet", "Ada")
	check(err)
	var greeting string
	check(w.Result(ctx, &greeting))
	fmt.Println(greeting)
	// Output: Hello, Ada!
}

func ExampleClient_Execute() {
	var greeting string
	_, err := c.Execute(context.Background(), "greet", "Ada", &greeting)
	check(err)
	fmt.Println(greeting)
	// Output: Hello, Ada!
}

func ExampleError() {
	ctx := context.Background()
	first, err := c.Start(ctx, "approval", nil, client.ID("invoice-1"))
	check(err)
	_, err = c.Start(ctx, "approval", nil, client.ID("invoice-1"))
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		fmt.Println(refusal.Status, refusal.Reason, refusal.RunID == first.RunID)
	}
	// Output: 409 instance_already_started true
}

func ExampleRunError() {
	ctx := context.Background()
	w, err := c.Start(ctx, "greet", "")
	check(err)
	if run, ok := errors.AsType[*client.RunError](w.Result(ctx, nil)); ok && run.Failure != nil {
		fmt.Println(run.Status, run.Failure.Type)
	}
	// Output: failed nameless
}

func ExampleWorkflow_Signal() {
	ctx := context.Background()
	_, err := c.Start(ctx, "approval", nil, client.ID("invoice-2"))
	check(err)

	w := c.Workflow("invoice-2")
	check(w.Signal(ctx, "approve", "Grace"))
	var verdict string
	check(w.Result(ctx, &verdict))
	fmt.Println(verdict)
	// Output: approved by Grace
}

func ExampleWorkflow_Describe() {
	ctx := context.Background()
	w, err := c.Start(ctx, "approval", nil, client.BusinessKey("order-7"),
		client.Memo(map[string]int{"cents": 950}), client.SearchAttributes(map[string]string{"region": "eu"}))
	check(err)
	d, err := w.Describe(ctx)
	check(err)
	fmt.Printf("%s %s %s %s %s\n", d.Type, d.Status, d.BusinessKey, d.Memo, d.SearchAttributes)
	// Output: approval running order-7 {"cents":950} {"region":"eu"}
}

func ExampleWorkflow_History() {
	ctx := context.Background()
	w, err := c.Start(ctx, "greet", "Ada")
	check(err)
	for event, err := range w.History(ctx) {
		check(err)
		fmt.Println(event.Sequence, event.Type)
	}
	// Output:
	// 1 StartAccepted
	// 2 WorkflowStarted
	// 3 WorkflowCompleted
}

func ExampleClient_List() {
	ctx := context.Background()
	w, err := c.Start(ctx, "approval", nil, client.ID("invoice-3"))
	check(err)
	check(w.Terminate(ctx, "sent twice"))
	for run, err := range c.List(ctx, client.Filter{Type: "approval", Status: client.StatusTerminated}) {
		check(err)
		fmt.Println(run.WorkflowID, run.Status)
	}
	// Output: invoice-3 terminated
}

func ExampleClient_SetSecret() {
	ctx := context.Background()
	check(c.SetSecret(ctx, "api-key", []byte("hunter2")))
	fmt.Println(c.Secrets(ctx))
	check(c.DeleteSecret(ctx, "api-key"))
	fmt.Println(c.Secrets(ctx))
	// Output:
	// [api-key] <nil>
	// [] <nil>
}
