package replay_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

var (
	buildModule = harness.Module("testdata/guest")
	loadModule  = sync.OnceValues(func() (*sandbox.Module, error) { return loadWith(nil) })
)

// loadWith loads the guest with more bytes at its end.
func loadWith(section []byte) (*sandbox.Module, error) {
	wasm, err := buildModule()
	if err != nil {
		return nil, err
	}
	runtime, err := sandbox.New(context.Background(), sandbox.Config{CacheDir: harness.CompileCache()})
	if err != nil {
		return nil, err
	}
	return runtime.Load(context.Background(), slices.Concat(wasm, section))
}

func newGuest(t *testing.T) *replay.Guest {
	t.Helper()
	return guestOf(t, loadModule)
}

func guestOf(t *testing.T, load func() (*sandbox.Module, error)) *replay.Guest {
	t.Helper()
	module, err := load()
	if err != nil {
		t.Fatal(err)
	}
	instance, err := module.NewInstance(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	guest := replay.New(instance, replay.Options{})
	t.Cleanup(guest.Close)
	return guest
}

// recorder plays the host: it completes each activity and fires each timer at once.
type recorder struct {
	events []history.Event
	log    strings.Builder
}

func (r *recorder) Command(command *history.Event) error {
	r.add(*command)
	return nil
}

func (r *recorder) Log(text []byte) { r.log.Write(text) }

func (r *recorder) add(e history.Event) {
	e.RunID, e.Seq = "run", int64(len(r.events)+1)
	if e.Time == 0 {
		e.Time = r.events[len(r.events)-1].Time + 1
	}
	r.events = append(r.events, e)
}

func (r *recorder) finish(t *testing.T, guest *replay.Guest, next history.Event) {
	t.Helper()
	for {
		r.add(next)
		input := r.events[len(r.events)-1]
		reaction, err := guest.Live(t.Context(), &input, r)
		if err != nil {
			t.Fatal(err)
		}
		switch last := r.events[len(r.events)-1]; {
		case last.Type.Closes():
			return
		case last.Type == history.ActivityScheduled:
			next = completion(last.Step)
		default:
			next = history.Event{Type: history.TimerFired, Time: reaction.WakeAt}
		}
	}
}

func completion(step int64) history.Event {
	return history.Event{Type: history.ActivityCompleted, Step: step, Payload: history.JSONPayload([]byte("null"))}
}

func scriptInput(script string) history.Payload {
	input, _ := json.Marshal([][]string{strings.Fields(script)})
	return history.JSONPayload(input)
}

func record(t *testing.T, script, seed string) *recorder {
	r := &recorder{}
	r.finish(t, newGuest(t), history.Event{
		Type: history.WorkflowStarted, Name: "script", Time: 1e15, Payload: scriptInput(script), Start: &history.Start{Seed: []byte(seed)},
	})
	return r
}

func replayAll(t *testing.T, guest *replay.Guest, events []history.Event) error {
	// One at a time, so that an input and its commands never share a page.
	for i := range events {
		if err := guest.Feed(t.Context(), events[i:i+1]); err != nil {
			return err
		}
	}
	return guest.Settle(t.Context())
}

func TestReplayedGuestGoesOnAsTheLiveOneDid(t *testing.T) {
	live := record(t, "a 1h b c", "seed")
	for cut, next := range live.events {
		if cut == 0 || !next.IsInput() {
			continue
		}
		original := newGuest(t)
		if err := replayAll(t, original, live.events[:cut]); err != nil {
			t.Fatal(err)
		}
		clone, err := original.Clone(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, guest := range []*replay.Guest{original, clone} {
			resumed := &recorder{events: slices.Clone(live.events[:cut])}
			resumed.finish(t, guest, next)
			if !reflect.DeepEqual(resumed.events, live.events) {
				t.Fatalf("after replaying %d events: got\n%+v\nwant\n%+v", cut, resumed.events, live.events)
			}
			if log := resumed.log.String(); strings.Contains(log, "running a") || !strings.HasSuffix(live.log.String(), log) {
				t.Fatalf("after replaying %d events the log has %q", cut, log)
			}
		}
		clone.Close()
	}
}

func TestRandomNumbersComeFromTheSeed(t *testing.T) {
	noise := func(seed string) string { return string(record(t, "a", seed).events[1].Payload.Data) }
	if first, again, other := noise("one"), noise("one"), noise("two"); first != again || first == other {
		t.Fatalf("the seed one gave %s and %s, and the seed two %s", first, again, other)
	}
}

func TestChangedCodeIsReportedWhereItDiffers(t *testing.T) {
	recorded := record(t, "a 1h b", "seed").events
	for script, want := range map[string]string{
		"x 1h b":    `event 1: history has ActivityScheduled "a" (step 1), the code made ActivityScheduled "x" (step 1)`,
		"1s a 1h b": `event 1: history has ActivityScheduled "a" (step 1), the code made no further command`,
		"a b":       `event 3: history has no further command, the code made ActivityScheduled "b" (step 2)`,
		"a 2h b":    `event 4: history has ActivityScheduled "b" (step 2), the code made no further command`,
		"a 1h":      `event 4: history has ActivityScheduled "b" (step 2), the code made WorkflowCompleted`,
		"a 1h b c":  `event 6: history has WorkflowCompleted, the code made ActivityScheduled "c" (step 3)`,
	} {
		events := slices.Clone(recorded)
		events[0].Payload = scriptInput(script)
		err := replayAll(t, newGuest(t), events)
		if _, isMismatch := errors.AsType[*replay.Mismatch](err); !isMismatch || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

func TestReplayStopsWhereTheRunWasBlocked(t *testing.T) {
	r := &recorder{events: record(t, "a b", "seed").events[:3]}
	// The completion of a would be answered with b, which is not in this history.
	r.add(history.Event{Type: history.WorkflowBlocked, Blocked: &history.Blocked{Handled: 2}})
	if err := replayAll(t, newGuest(t), r.events); err != nil {
		t.Fatal(err)
	}
	r.events[3].Blocked.Handled = 3
	if err := replayAll(t, newGuest(t), r.events); err == nil {
		t.Fatal("an input that history marks as handled was not replayed")
	}
}
