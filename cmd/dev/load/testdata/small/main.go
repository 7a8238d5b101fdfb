// A module without net/http, so that many editions of it fit in a host.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// edition is what load.Edition replaces.
var edition = "edition 00000000"

var name = workflow.Activity("name", func(context.Context, struct{}) (string, error) { return edition, nil })

func init() {
	workflow.Register("edition", func(ctx context.Context, in struct{}) (string, error) { return name.Run(ctx, in) })
}

func main() {}
