package examples_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestTheEdgesOfTheRustSDK(t *testing.T) {
	module := rustModule(t, func(src string) error { return os.CopyFS(src, os.DirFS("../sdk/rust/testdata/edges")) })
	server := serve(t).Address
	run := func(t *testing.T, line string) []byte {
		t.Helper()
		return reprise(t, append(strings.Fields(line), "--server", server)...)
	}
	fails := func(t *testing.T, line, want string) {
		t.Helper()
		out, err := command(t, append(strings.Fields(line), "--server", server)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: want a failure with %q, got %v:\n%s", line, want, err, out)
		}
	}
	reprise(t, "deploy", module, "--server", server)

	t.Run("signals", func(t *testing.T) {
		run(t, `start payments --id p`)
		run(t, `signal p pay --input {"cents":"early"}`)
		run(t, `signal p go`)
		fails(t, `signal p pay --input {"cents":"late"}`, "field cents")
		var d struct {
			Unread  json.RawMessage `json:"unread_signals"`
			Skipped json.RawMessage `json:"skipped_signals"`
		}
		run(t, `signal p pya`)
		run(t, `signal p pya`)
		must(t, json.Unmarshal(run(t, `describe p --json`), &d))
		printsJSON(t, d.Unread, `{"pya":2}`)
		printsJSON(t, d.Skipped,
			`[{"name":"pay","count":1,"reason":"field cents: invalid type: string \"early\", expected i64"}]`)
	})
	t.Run("a wait that lost its race takes no signal", func(t *testing.T) {
		run(t, `start payments --id q`)
		run(t, `signal q go`)
		run(t, `signal q pay --input {"cents":5}`)
		run(t, `signal q pay --input {"cents":7}`)
		run(t, `signal q go`)
		printsJSON(t, run(t, `result q`), `[5,7]`)
	})
	t.Run("a number that JSON lacks is refused", func(t *testing.T) {
		printsJSON(t, run(t, `start measure --input 2 --wait`), `{"note":null,"means":{"june":[0.5]}}`)
		fails(t, `start measure --input 0 --wait`, "field means.june: JSON has no inf")
	})
	t.Run("the error of a task that nothing awaits is shown", func(t *testing.T) {
		run(t, `start background --id b`)
		shown := string(run(t, `describe b --json`))
		if !strings.Contains(shown, "nobody hears this") || strings.Contains(shown, "this is handled") {
			t.Errorf("got %s", shown)
		}
	})
}
