// Order is a saga: it charges a card and reserves stock at the same time, waits
// a moment, and ships. If a step fails, it undoes those that succeeded.
//
//	reprise run ./examples/order
//	reprise run ./examples/order --input '{"fail_shipping": true}'
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// Order is the workflow's input. Every field may be left out.
type Order struct {
	Item         string `json:"item"`
	FailShipping bool   `json:"fail_shipping"`
}

// Receipt is the workflow's result.
type Receipt struct {
	Item        string `json:"item"`
	Payment     string `json:"payment"`
	Reservation string `json:"reservation"`
	Tracking    string `json:"tracking"`
}

func init() { workflow.Register("order", order) }
func main() {}

func order(ctx context.Context, o Order) (Receipt, error) {
	o.Item = cmp.Or(o.Item, "teapot")
	r := Receipt{Item: o.Item}

	var wg sync.WaitGroup
	var chargeErr, reserveErr error
	wg.Go(func() { r.Payment, chargeErr = charge.Run(ctx, o, workflow.Backoff(200*time.Millisecond, time.Minute)) })
	wg.Go(func() { r.Reservation, reserveErr = reserve.Run(ctx, o) })
	wg.Wait()
	if err := errors.Join(chargeErr, reserveErr); err != nil {
		return Receipt{}, compensate(ctx, r, err)
	}

	// Time for the customer to cancel. A day would cost the host no more.
	if err := workflow.Sleep(ctx, 500*time.Millisecond); err != nil {
		return Receipt{}, compensate(ctx, r, err)
	}

	var err error
	if r.Tracking, err = ship.Run(ctx, o); err != nil {
		return Receipt{}, compensate(ctx, r, err)
	}
	return r, nil
}

// compensate undoes the steps in r, even if the run was cancelled.
func compensate(ctx context.Context, r Receipt, cause error) error {
	ctx = context.WithoutCancel(ctx)
	var releaseErr, refundErr error
	if r.Reservation != "" {
		_, releaseErr = release.Run(ctx, r.Reservation)
	}
	if r.Payment != "" {
		_, refundErr = refund.Run(ctx, r.Payment)
	}
	if err := errors.Join(releaseErr, refundErr); err != nil {
		return fmt.Errorf("%w; undoing the order failed too: %w", cause, err)
	}
	return fmt.Errorf("the order was undone: %w", cause)
}
