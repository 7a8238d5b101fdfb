// Packer is the Go worker of the shipping example.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/reprise-engine/reprise/sdk/worker"
)

type order struct {
	Address string   `json:"address"`
	Items   []string `json:"items"`
}

type parcel struct {
	ID      string `json:"id"`
	Address string `json:"address"`
	Grams   int    `json:"grams"`
}

func main() {
	w := worker.New(worker.Config{Server: os.Getenv("REPRISE_SERVER"), Token: os.Getenv("REPRISE_TOKEN"), Queue: "warehouse"})
	worker.Activity(w, "pack", pack)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := w.Run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func pack(ctx context.Context, o order) (parcel, error) {
	if len(o.Items) == 0 {
		return parcel{}, &worker.Error{Type: "empty_order", Message: "there is nothing to pack", NonRetryable: true}
	}
	// The key is the same on every attempt, so a retry makes no second parcel.
	return parcel{ID: worker.Key(ctx), Address: o.Address, Grams: 250 * len(o.Items)}, nil
}
