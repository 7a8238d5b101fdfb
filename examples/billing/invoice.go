package main

import (
	"context"

	"github.com/reprise-engine/reprise/examples/billing/ledger"
	"github.com/reprise-engine/reprise/examples/billing/standin"
	"github.com/reprise-engine/reprise/sdk/activity"
)

// Invoice is the bill for one month.
type Invoice struct {
	ID    int64  `json:"id"`
	Email string `json:"email"`
	Cents int    `json:"cents"`
	// Due is a day, such as 2030-01-31.
	Due     string `json:"due"`
	Payment string `json:"payment,omitempty"`
	// StandIn is the URL of the payment API if no real one is set.
	StandIn string `json:"stand_in,omitempty"`
}

func insertInvoice(ctx context.Context, invoice Invoice) (Invoice, error) {
	book, err := ledger.Open(ctx, activity.Env(ctx, "DATABASE"))
	if err != nil {
		return invoice, err
	}
	defer book.Close()
	invoice.ID, err = book.Invoice(ctx, activity.WorkflowID(ctx), invoice.Due, invoice.Cents)
	if err == nil && activity.Env(ctx, "PAYMENTS_URL") == "" {
		invoice.StandIn, err = standin.PaymentsURL()
	}
	return invoice, err
}

func markPaid(ctx context.Context, invoice Invoice) (struct{}, error) {
	book, err := ledger.Open(ctx, activity.Env(ctx, "DATABASE"))
	if err != nil {
		return struct{}{}, err
	}
	defer book.Close()
	return struct{}{}, book.MarkPaid(ctx, invoice.ID, invoice.Payment)
}
