package main

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// These play the services that a real shop would call with activityhttp,
// passing activity.Key so that a repeated attempt acts once.
var (
	charge  = workflow.Activity("charge", chargeCard)
	refund  = workflow.Activity("refund", refundPayment)
	reserve = workflow.Activity("reserve", reserveStock)
	release = workflow.Activity("release", releaseStock)
	ship    = workflow.Activity("ship", shipParcel)
)

func chargeCard(ctx context.Context, _ Order) (string, error) {
	if activity.Attempt(ctx) == 1 {
		return "", errors.New("the payment service is busy") // so that you see a retry
	}
	return "PAY-1042", nil
}

func refundPayment(_ context.Context, payment string) (struct{}, error) {
	workflow.Logger().Info("refunded", "payment", payment)
	return struct{}{}, nil
}

func reserveStock(context.Context, Order) (string, error) {
	return "RES-2077", nil
}

func releaseStock(_ context.Context, reservation string) (struct{}, error) {
	workflow.Logger().Info("released", "reservation", reservation)
	return struct{}{}, nil
}

func shipParcel(_ context.Context, o Order) (string, error) {
	if o.FailShipping {
		return "", &workflow.Error{Type: "undeliverable", Message: "no carrier will take the " + o.Item, NonRetryable: true}
	}
	return "TRK-3319", nil
}
