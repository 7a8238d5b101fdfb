package history_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/history"
)

func TestPayloadIsStoredExactly(t *testing.T) {
	event := history.Event{
		RunID: "r", Seq: 7, Type: history.SignalReceived, Time: 12, Name: "a\x00<b>",
		Payload: history.JSONPayload([]byte("[ \"\xff<\\u0000\",\n 9007199254740993, 7.0 ]")),
	}
	data, err := event.Encode()
	if err != nil {
		t.Fatal(err)
	}
	got, err := history.Decode("r", 7, data)
	if err != nil || !reflect.DeepEqual(got, event) {
		t.Fatalf("got %+v, %v; want %+v", got, err, event)
	}
}

func TestStoredFormatIsStable(t *testing.T) {
	const stored = "\x01\x01\x30" + `{"type":"ActivityCompleted","time":123,"step":2}` + `"ok"`
	got, err := history.Decode("r", 4, []byte(stored))
	want := history.Event{
		RunID: "r", Seq: 4, Type: history.ActivityCompleted, Time: 123, Step: 2,
		Payload: history.JSONPayload([]byte(`"ok"`)),
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestDamagedEventSaysWhy(t *testing.T) {
	for data, want := range map[string]string{
		"":               "cut short",
		"\x01\x01\x7f{}": "cut short",
		"\x02\x01\x02{}": "version 2",
		"\x01\x00\x1a" + `{"type":"WorkflowStarted"}`: "lacks the details",
	} {
		if _, err := history.Decode("r", 1, []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}
