// Billing is a monthly subscription. It charges through an HTTP API from the
// sandbox, and writes its own database and sends mail in native activities.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/sdk/worker"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// Subscription is the workflow's input.
type Subscription struct {
	Email string `json:"email"`
	Cents int    `json:"cents"`
	// Months is 0 for a subscription that lasts until the signal cancel.
	Months int `json:"months"`
	// Hurry has a day last 10 ms.
	Hurry bool `json:"hurry"`
}

// Summary is the workflow's result.
type Summary struct {
	PaidMonths int `json:"paid_months"`
	// Ended is "completed", "cancelled" or "unpaid".
	Ended string `json:"ended"`
}

const (
	day = 24 * time.Hour
	// A card that is declined is tried this often, this far apart.
	tries, betweenTries = 3, 3 * day
)

var (
	charge        = workflow.Activity("charge", chargeCard)
	openInvoice   = workflow.NativeActivity("open-invoice", insertInvoice)
	recordPayment = workflow.NativeActivity("record-payment", markPaid)
	mail          = workflow.NativeActivity("mail", sendMail)
)

func init() { workflow.Register("subscription", subscription) }

func main() { worker.Main() }

func subscription(ctx context.Context, s Subscription) (Summary, error) {
	if s == (Subscription{}) {
		s = Subscription{Email: "ada@example.com", Cents: 900, Months: 3, Hurry: true}
	}
	if s.Email == "" || s.Cents <= 0 || s.Months < 0 {
		return Summary{}, errors.New("a subscription needs an email, cents above 0, and months that are not below 0")
	}
	start := time.Now().UTC()
	for month := 0; month < s.Months || s.Months == 0; month++ {
		due := addMonths(start, month)
		if month > 0 && !s.waitUntil(ctx, start, due) {
			return Summary{month, "cancelled"}, ctx.Err()
		}
		ended, err := s.collect(ctx, start, due)
		if ended != "" || err != nil {
			return Summary{month, ended}, err
		}
	}
	return Summary{s.Months, "completed"}, nil
}

// collect bills one month. If it is not paid, collect says how the subscription has ended.
func (s Subscription) collect(ctx context.Context, start, due time.Time) (ended string, err error) {
	for try := range tries {
		if try > 0 && !s.waitUntil(ctx, start, due.Add(time.Duration(try)*betweenTries)) {
			return "cancelled", ctx.Err()
		}
		invoice, err := openInvoice.Run(ctx, Invoice{Email: s.Email, Cents: s.Cents, Due: due.Format(time.DateOnly)})
		if err != nil {
			return "", err
		}
		invoice.Payment, err = charge.Run(ctx, invoice)
		if failure, ok := errors.AsType[*workflow.Error](err); ok && failure.Type == declined {
			if _, err := mail.Run(ctx, Mail{s.Email, "Your card was declined", invoice}); err != nil {
				return "", err
			}
			continue
		} else if err != nil {
			return "", err
		}
		if _, err := recordPayment.Run(ctx, invoice); err != nil {
			return "", err
		}
		_, err = mail.Run(ctx, Mail{s.Email, "Your receipt", invoice})
		return "", err
	}
	return "unpaid", nil
}

// waitUntil reports false if the subscription is cancelled first.
func (s Subscription) waitUntil(ctx context.Context, start, at time.Time) bool {
	if s.Hurry {
		at = start.Add(at.Sub(start) / (day / (10 * time.Millisecond)))
	}
	cancel := workflow.Signal[any]("cancel")
	select {
	case <-cancel:
		return false
	case <-ctx.Done():
		return false
	case <-time.After(time.Until(at)):
		// If the time had passed already, select may have passed over a signal.
		return len(cancel) == 0
	}
}

// addMonths goes from 31 January to the end of February, where AddDate alone goes on into March.
func addMonths(t time.Time, months int) time.Time {
	later := t.AddDate(0, months, 0)
	if later.Day() != t.Day() {
		return later.AddDate(0, 0, -later.Day())
	}
	return later
}
