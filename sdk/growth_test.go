package sdk_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk"
	"github.com/reprise-engine/reprise/wasm/build"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// fuelMeter is an account that only counts fuel.
type fuelMeter struct {
	sandbox.Account
	fuel int64
}

func (m *fuelMeter) Compute(_ context.Context, fuel int64) error {
	m.fuel += fuel
	return nil
}

// wantNearlyLinear fails if each item takes half as much fuel again when there are ten times as many.
func wantNearlyLinear(t *testing.T, module *sandbox.Module, items int, work func(h *host, items int)) {
	t.Helper()
	fuelForEach := func(items int) int64 {
		meter := &fuelMeter{Account: sandbox.AccountOf(t.Context())}
		work(hostOf(sandbox.WithAccount(t.Context(), meter), t, module), items)
		return meter.fuel / int64(items)
	}
	if few, many := fuelForEach(items), fuelForEach(10*items); many > few*3/2 {
		t.Errorf("an item takes %d units of fuel among %d, and %d among ten times as many", few, items, many)
	}
}

func TestWakingACrowdIsLinear(t *testing.T) {
	module, err := guestModule()
	if err != nil {
		t.Fatal(err)
	}
	// Both sizes are too small for the guest's collector to begin.
	wantNearlyLinear(t, module, 200, func(h *host, n int) {
		h.start("crowd", fmt.Sprint([]int{n})).signal("open", "[]").want(fmt.Sprint("complete ", n))
	})
}

const timersInTypeScript = `import { workflow } from "reprise";
workflow("timers", async (n: number) => {
  const fired: number[] = [];
  const delay = (i: number) => 1 + (i * 7919) % 100;
  const numbers = Array.from({ length: n }, (_, i) => i);
  const timers = numbers.map((i) => setTimeout(() => fired.push(i), delay(i)));
  for (const i of numbers) if (i % 3 === 0) clearTimeout(timers[i]);
  await new Promise((resolve) => setTimeout(resolve, 100));
  return fired.join() === numbers.filter((i) => i % 3 > 0).sort((a, b) => delay(a) - delay(b) || a - b).join();
});`

func TestManyTypeScriptTimersFireInOrderAndStayCheap(t *testing.T) {
	testtools.Need(t, testtools.TypeScript)
	dir := t.TempDir()
	for name, text := range map[string]string{"main.ts": timersInTypeScript, "package.json": `{"dependencies": {"reprise": "file:typescript"}}`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.CopyFS(dir, sdk.TypeScriptSource); err != nil {
		t.Fatal(err)
	}
	wasm, err := build.Module(t.Context(), dir, build.Options{})
	if err != nil {
		t.Fatal(err)
	}
	module, err := load(wasm)
	if err != nil {
		t.Fatal(err)
	}
	wantNearlyLinear(t, module, 500, func(h *host, n int) {
		for h.start("timers", fmt.Sprint([]int{n})); h.wakeAt != 0; {
			h.wake()
		}
		h.want("complete true")
	})
}
