// Command other is a second version of the workflow "version".
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("version", func(_ context.Context, name string) (string, error) { return "second " + name, nil })
}

func main() {}
