//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/examples/billing/standin"
)

// stripeStub names each payment after its amount.
func stripeStub(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/payment_intents" || r.Header.Get("Authorization") != "Bearer sk_test_stub" || r.Header.Get("Idempotency-Key") == "" {
		http.Error(w, `{"error": {"message": "an unexpected request"}}`, http.StatusBadRequest)
		return
	}
	_, _ = fmt.Fprintf(w, `{"id": "pi_%s", "object": "payment_intent"}`, r.PostFormValue("amount"))
}

func TestUsersModuleReachesPostgresMailAndStripe(t *testing.T) {
	testtools.Need(t, testtools.GoModules)
	t.Parallel()
	database := testdb.NewDatabase(t, testdb.Postgres)
	conn, err := pgx.Connect(t.Context(), database)
	must(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	_, err = conn.Exec(t.Context(), "CREATE TABLE payments (workflow text, payment text)")
	must(t, err)

	stripe := httptest.NewServer(http.HandlerFunc(stripeStub))
	defer stripe.Close()
	smtp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = smtp.Close() }()
	inbox := make(chan string, 10)
	go standin.ServeMail(smtp, func(m standin.Message) { inbox <- m.Subject })

	sh, data := newShell(t), newData(t)
	goTool := sh
	goTool.program = "go"
	mod, err := os.ReadFile("testdata/service/go.mod.tmpl")
	must(t, err)
	source, err := os.ReadFile("testdata/service/main.go.tmpl")
	must(t, err)
	sh.write("go.mod", string(mod))
	sh.write("main.go", string(source))
	sh.write("reprise.yaml", fmt.Sprintf("allow_http: %s\nsecrets: [stripe-key]\nenv: {STRIPE_URL: %q, DATABASE_URL: %q, SMTP_ADDRESS: %q}",
		stripe.Listener.Addr(), stripe.URL, database, smtp.Addr()))
	sh.run("init", ".").exits(0, "reprise run .")
	goTool.run("mod", "tidy").exits(0)
	sh.typing("sk_test_stub").run("secret", "set", "stripe-key", "--data", data).exits(0)

	bill := func(cents string, native ...string) outcome {
		edited := string(source)
		for _, name := range native {
			edited = strings.Replace(edited, `Activity("`+name, `NativeActivity("`+name, 1)
		}
		sh.write("main.go", edited)
		return sh.run("run", ".", "--data", data, "--id", "bill-"+cents, "--input", cents)
	}
	bill("100").exits(1, "native activity")
	bill("200", "save", "mail").prints(`"pi_200"`)
	bill("300", "save", "mail", "charge").prints(`"pi_300"`)

	rows, err := conn.Query(t.Context(), "SELECT workflow || ' ' || payment FROM payments ORDER BY 1")
	must(t, err)
	saved, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if want := []string{"bill-200 pi_200", "bill-300 pi_300"}; err != nil || !slices.Equal(saved, want) {
		t.Errorf("the database has %q, %v; want %q", saved, err, want)
	}
	if len(inbox) != 2 || <-inbox != "pi_200" || <-inbox != "pi_300" {
		t.Error("want one mail for each run that finished")
	}
}
