package main

import (
	"errors"
	"net"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/examples/billing/ledger"
	"github.com/reprise-engine/reprise/examples/billing/standin"
	"github.com/reprise-engine/reprise/sdk/activity/activitytest"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func TestChargeActsOnceForEachStep(t *testing.T) {
	api := httptest.NewServer(&standin.Payments{})
	defer api.Close()
	try := func(key, email string) (string, error) {
		attempt := activitytest.New(t)
		attempt.Key = key
		attempt.Env = map[string]string{"PAYMENTS_URL": api.URL}
		attempt.Secrets = map[string]string{"payments-key": "test"}
		return chargeCard(attempt.Context(), Invoice{Email: email, Cents: 900})
	}
	for _, c := range []struct{ key, want string }{{"january", "pay-1"}, {"january", "pay-1"}, {"february", "pay-2"}} {
		if got, err := try(c.key, "ada@example.com"); err != nil || got != c.want {
			t.Errorf("%s gave %q, %v; want %s", c.key, got, err, c.want)
		}
	}
	_, err := try("march", "broke@example.com")
	if failure, ok := errors.AsType[*workflow.Error](err); !ok || failure.Type != declined || !failure.NonRetryable {
		t.Errorf("a declined card gave %v", err)
	}
}

func expectTotals(t *testing.T, database string, wantBilled, wantPaid int) {
	t.Helper()
	book, err := ledger.Open(t.Context(), database)
	must(t, err)
	defer book.Close()
	if billed, paid, err := book.Totals(t.Context()); err != nil || billed != wantBilled || paid != wantPaid {
		t.Errorf("%d cents are billed and %d paid, %v; want %d and %d", billed, paid, err, wantBilled, wantPaid)
	}
}

func TestRepeatedAttemptsWriteOneInvoice(t *testing.T) {
	database := filepath.Join(t.TempDir(), "billing.db")
	attempt := activitytest.New(t)
	attempt.Env = map[string]string{"DATABASE": database}
	for range 2 {
		invoice, err := insertInvoice(attempt.Context(), Invoice{Cents: 900, Due: "2030-01-31"})
		must(t, err)
		invoice.Payment = "pay-1"
		_, err = markPaid(attempt.Context(), invoice)
		must(t, err)
	}
	_, err := insertInvoice(attempt.Context(), Invoice{Cents: 500, Due: "2030-02-28"})
	must(t, err)
	expectTotals(t, database, 1400, 900)
}

func TestMailNamesTheInvoice(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	inbox := make(chan standin.Message, 1)
	go standin.ServeMail(listener, func(m standin.Message) { inbox <- m })

	attempt := activitytest.New(t)
	attempt.Env = map[string]string{"SMTP_ADDRESS": listener.Addr().String()}
	_, err = sendMail(attempt.Context(), Mail{"ada@example.com", "Your receipt", Invoice{ID: 7, Cents: 905, Due: "2030-01-31"}})
	must(t, err)
	want := standin.Message{To: "ada@example.com", Subject: "Your receipt", Body: "Invoice 7, due on 2030-01-31, is for $9.05.\n"}
	if got := <-inbox; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
