// Shipping is a sandboxed workflow whose two activities run on workers: pack in
// Go, and label in Python. README.md says how to run it.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// Order is the workflow's input.
type Order struct {
	Address string   `json:"address"`
	Items   []string `json:"items"`
}

// Parcel is a packed order.
type Parcel struct {
	ID      string `json:"id"`
	Address string `json:"address"`
	Grams   int    `json:"grams"`
}

// Label is the workflow's result.
type Label struct {
	Tracking string `json:"tracking"`
	// Printable is bytes in Python.
	Printable workflow.Bytes `json:"printable"`
}

var (
	pack  = workflow.RemoteActivity[Order, Parcel]("pack")
	label = workflow.RemoteActivity[Parcel, Label]("label")
)

func init() { workflow.Register("shipping", shipping) }
func main() {}

func shipping(ctx context.Context, o Order) (Label, error) {
	parcel, err := pack.Run(ctx, o, workflow.Queue("warehouse"))
	if err != nil {
		return Label{}, err
	}
	return label.Run(ctx, parcel, workflow.Queue("labels"))
}
