package history_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/wasm/history"
)

// FuzzExport reads its input as a file of exports, in each encoding, and as a stored event.
func FuzzExport(f *testing.F) {
	file := written(f, sample(), module)
	f.Add(file)
	f.Add(slices.Concat([]byte("\uFEFF["), file, []byte(","), written(f, sample(), nil), []byte("]")))
	f.Add(asUTF16("\uFEFF[{\"😀\":1}]", binary.BigEndian))
	const small = `{"reprise":{"inbox":["1"],"module":"m"},"workflow":{"run_id":"é😀"},"history_events":[{"sequence":1,"reprise":{"event":"{}","codec":1,"value":"7"}}]}`
	for _, change := range [][2]string{{}, {`"codec":1`, `"codec":256`}, {`"codec":1`, `"codec":0.5`}, {`"1"`, `{"base64":"/w=="}`}} {
		f.Add([]byte(strings.Replace(small, change[0], change[1], 1)))
	}
	for _, e := range sample().Events {
		stored, _ := e.Encode()
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		readAndWriteBack(t, file)
		file = history.WithChecksum(file)
		want := readAndWriteBack(t, file)
		if text := string(file); utf8.Valid(file) && strings.IndexAny(text, "[{") == 0 && !strings.Contains(text, "\x00") {
			for i, saved := range [][]byte{
				[]byte("\uFEFF" + text), asUTF16("\uFEFF"+text, binary.LittleEndian), asUTF16("\uFEFF"+text, binary.BigEndian),
			} {
				if runs, err := read(saved); fmt.Sprint(describe(t, runs...), err) != want {
					t.Fatalf("encoding %d reads as\n%s %v\nwant\n%s", i, describe(t, runs...), err, want)
				}
			}
		}
		if e, err := history.Decode("run", 1, file); err == nil {
			stored := encoded(t, &e)
			if back, err := history.Decode("run", 1, stored); err != nil || !bytes.Equal(encoded(t, &back), stored) || !bytes.Equal(back.Payload.Data, e.Payload.Data) {
				t.Fatalf("the event %q came back as %+v, %v", stored, back, err)
			}
		}
	})
}

func TestAMatchingChecksumDoesNotExcuseBadMembers(t *testing.T) {
	file := string(written(t, sample(), module))
	for _, change := range [][2]string{{`"codec":1`, `"codec":257`}, {`"inbox":[`, `"inbox":[{"base64":"%"},`}, {`"module_gzip":"`, `"module_gzip":"%`}} {
		_, err := read(history.WithChecksum([]byte(strings.Replace(file, change[0], change[1], 1))))
		if !errors.Is(err, history.ErrDamaged) || strings.Contains(err.Error(), "checksum") {
			t.Errorf("%s: got %v", change[1], err)
		}
	}
}

// readAndWriteBack returns what the file reads as.
func readAndWriteBack(t *testing.T, file []byte) string {
	runs, err := read(file)
	faults := []error{history.ErrNotExport, history.ErrCutShort, history.ErrDamaged, history.ErrNewerFormat}
	if named := slices.ContainsFunc(faults, func(fault error) bool { return errors.Is(err, fault) }); !named && (err != nil || runs == nil) {
		t.Fatalf("got %d runs and the error %v", len(runs), err)
	}
	for _, x := range runs {
		wasm, err := x.Wasm()
		if err != nil && !errors.Is(err, history.ErrDamaged) {
			t.Fatal(err)
		}
		back, err := read(written(t, x, wasm))
		if got, want := describe(t, back...), describe(t, x); err != nil || got != want {
			t.Fatalf("it came back as\n%s %v\nwant\n%s", got, err, want)
		}
	}
	return fmt.Sprint(describe(t, runs...), err)
}

func describe(t *testing.T, runs ...*history.Export) string {
	var text []byte
	for _, x := range runs {
		wasm, _ := x.Wasm()
		text = fmt.Appendf(text, "%q %q %q %q %q %q\n", x.WorkflowID, x.RunID, x.WorkflowType, x.Module, wasm, x.Inbox)
		for _, e := range x.Events {
			text = fmt.Appendf(text, "%q %d %q\n", e.RunID, e.Seq, encoded(t, &e))
		}
	}
	return string(text)
}

func encoded(t *testing.T, e *history.Event) []byte {
	stored, err := e.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return stored
}
