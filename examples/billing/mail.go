package main

import (
	"context"
	"fmt"
	"net/smtp"

	"github.com/reprise-engine/reprise/examples/billing/standin"
	"github.com/reprise-engine/reprise/sdk/activity"
)

const sender = "billing@example.com"

// Mail is a message about an invoice.
type Mail struct {
	To      string  `json:"to"`
	Subject string  `json:"subject"`
	Invoice Invoice `json:"invoice"`
}

// sendMail may send twice, if an attempt is cut off. The Message-ID then tells that it is the same mail.
func sendMail(ctx context.Context, m Mail) (_ struct{}, err error) {
	server := activity.Env(ctx, "SMTP_ADDRESS")
	if server == "" {
		if server, err = standin.MailAddress(); err != nil {
			return struct{}{}, err
		}
	}
	message := fmt.Sprintf("From: %s\nTo: %s\nSubject: %s\nMessage-ID: <%x@example.com>\n\nInvoice %d, due on %s, is for $%d.%02d.\n",
		sender, m.To, m.Subject, activity.Key(ctx), m.Invoice.ID, m.Invoice.Due, m.Invoice.Cents/100, m.Invoice.Cents%100)
	return struct{}{}, smtp.SendMail(server, nil, sender, []string{m.To}, []byte(message))
}
