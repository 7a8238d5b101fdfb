// The module that the client's examples run.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("greet", func(_ context.Context, name string) (string, error) {
		if name == "" {
			return "", &workflow.Error{Type: "nameless", Message: "there is nobody to greet"}
		}
		return "Hello, " + name + "!", nil
	})
	workflow.Register("approval", func(context.Context, struct{}) (string, error) {
		return "approved by " + <-workflow.Signal[string]("approve"), nil
	})
}

func main() {}
