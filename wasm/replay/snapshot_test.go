package replay_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

func snapshotAfter(t *testing.T, events []history.Event) []byte {
	t.Helper()
	guest := newGuest(t)
	defer guest.Close()
	if err := replayAll(t, guest, events); err != nil {
		t.Fatal(err)
	}
	snapshot, err := guest.AppendSnapshot(nil)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestWakingFromASnapshotAtAnyEventGivesTheSameCommands(t *testing.T) {
	words := []string{"a", "b", "c", "1h", "1s", "grow", "grow", "drop", "later"}
	for seed := range uint64(6) {
		random, script := rand.New(rand.NewPCG(seed, 0)), "a"
		for range 16 {
			script += " " + words[random.IntN(len(words))]
		}
		live := record(t, script+" grow b c", script)
		for cut, next := range live.events {
			if cut == 0 || !next.IsInput() {
				continue
			}
			woken := newGuest(t)
			if err := woken.Restore(t.Context(), snapshotAfter(t, live.events[:cut])); err != nil {
				t.Fatal(err)
			}
			resumed := &recorder{events: slices.Clone(live.events[:cut])}
			resumed.finish(t, woken, next)
			if woken.Close(); !reflect.DeepEqual(resumed.events, live.events) {
				t.Fatalf("seed %d, %q, woken after event %d: got\n%+v\nwant\n%+v", seed, script, cut, resumed.events, live.events)
			}
		}
	}
}

func TestASnapshotThatIsDamagedOrOfAnotherModuleIsRefused(t *testing.T) {
	snapshot := snapshotAfter(t, record(t, "grow a b", "seed").events[:2])
	customSection := []byte{0, 2, 1, 'x'}
	other := guestOf(t, func() (*sandbox.Module, error) { return loadWith(customSection) })
	if err := other.Restore(t.Context(), snapshot); !errors.Is(err, sandbox.ErrSnapshot) || !strings.Contains(err.Error(), "another module") {
		t.Fatalf("another module: got %v", err)
	}

	flipped := slices.Clone(snapshot)
	flipped[len(flipped)*3/4] ^= 1
	for name, damaged := range map[string][]byte{"empty": nil, "start": snapshot[:20], "half": snapshot[:len(snapshot)/2], "end": snapshot[:len(snapshot)-1], "bit": flipped} {
		guest := newGuest(t)
		if err := guest.Restore(t.Context(), damaged); err == nil {
			t.Errorf("%s: it was restored", name)
		}
		guest.Close()
	}
}
