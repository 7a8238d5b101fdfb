package examples_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/build"
)

// deployTypeScript starts a server with the project in dir. It skips the test if Node.js or npm does not work.
func deployTypeScript(t *testing.T, dir string, flags ...string) *client.Client {
	t.Helper()
	testtools.Need(t, testtools.TypeScript)
	wasm, err := build.Module(t.Context(), dir, build.Options{})
	must(t, err)
	module, address := filepath.Join(t.TempDir(), "module.wasm"), serve(t).Address
	must(t, os.WriteFile(module, wasm, 0o600))
	reprise(t, append([]string{"deploy", module, "--server", address}, flags...)...)
	c, err := client.New(client.Config{Server: address})
	must(t, err)
	return c
}

func TestOrderInTypeScriptShipsOrIsUndone(t *testing.T) {
	t.Parallel()
	c := deployTypeScript(t, "order-typescript")
	shipped, err := c.Start(t.Context(), "order", nil)
	must(t, err)
	undone, err := c.Start(t.Context(), "order", map[string]any{"item": "piano", "fail_shipping": true})
	must(t, err)

	var receipt struct{ Item, Payment, Reservation, Tracking string }
	must(t, shipped.Result(t.Context(), &receipt))
	if receipt.Item != "teapot" || receipt.Payment != "PAY-1042" || receipt.Reservation != "RES-2077" || receipt.Tracking != "TRK-3319" {
		t.Errorf("the receipt is %+v", receipt)
	}

	err = undone.Result(t.Context(), nil)
	ending, ok := errors.AsType[*client.RunError](err)
	if !ok || ending.Status != client.StatusFailed || ending.Failure.Type != "undeliverable" ||
		ending.Failure.Message != "the order was undone: no carrier will take the piano" {
		t.Errorf("the order that cannot ship ended with %v", err)
	}
	completed := 0
	for event, err := range undone.History(t.Context()) {
		if must(t, err); event.Type == "ActivityCompleted" {
			completed++
		}
	}
	if completed != 4 {
		t.Errorf("%d activities completed, want a charge, a reservation and the undoing of each", completed)
	}
}
