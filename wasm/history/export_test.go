package history_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

var module = []byte("\x00asm and so on")

// sample holds what a careless format or reformatter would change.
func sample() *history.Export {
	return &history.Export{
		WorkflowID: "naïve 😀 <&>\u2028", RunID: "run", WorkflowType: "order", Module: fmt.Sprintf("%x", sha256.Sum256(module)),
		Inbox: []json.RawMessage{[]byte(`{"stream":"in","payload": 1.0}`)},
		Events: []history.Event{
			{RunID: "earlier", Seq: 1, Type: history.WorkflowStarted, Time: 1<<62 + 1, Start: &history.Start{Seed: []byte{0, 255}},
				Payload: history.JSONPayload([]byte("[ 9007199254740993,\r\n1.0, \"\\u00e9é\\ud800\" ]"))},
			{RunID: "run", Seq: 2, Type: history.SignalReceived, Payload: history.JSONPayload([]byte("[\"\xff\"]"))},
			{RunID: "run", Seq: 3, Type: history.ActivityCompleted, Payload: history.Payload{Codec: history.Avro, Data: []byte{0xc3, 1, 0}}},
			{RunID: "run", Seq: 4, Type: history.ActivityFailed, Error: &abi.Error{Message: "a\x00b\x7f", Details: []byte(`1e400`)}},
		},
	}
}

func written(t testing.TB, x *history.Export, wasm []byte) []byte {
	var file bytes.Buffer
	var packed []byte
	if wasm != nil {
		var buffer bytes.Buffer
		packer := gzip.NewWriter(&buffer)
		_, _ = packer.Write(wasm)
		_ = packer.Close()
		packed = buffer.Bytes()
	}
	w, err := history.NewExportWriter(&file, x, packed, map[string]any{
		"dedupe_key": "k", "workflow": map[string]any{"instance_id": x.WorkflowID, "run_id": x.RunID, "workflow_type": x.WorkflowType},
	})
	for i := 0; i < len(x.Events) && err == nil; i++ {
		err = w.Add(&x.Events[i], map[string]any{"payload": json.RawMessage(`[9007199254740993, 1.0, 1e400, -0.0, 0.1, 12e-9, 1e3]`)})
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(file []byte) (runs []*history.Export, _ error) {
	for x, err := range history.ReadExports(bytes.NewReader(file)) {
		if err != nil {
			return runs, err
		}
		runs = append(runs, x)
	}
	return runs, nil
}

func asUTF16(text string, order binary.AppendByteOrder) (file []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		file = order.AppendUint16(file, unit)
	}
	return file
}

// reformatted goes through floats, as jq and JavaScript do, and orders and escapes in its own way.
func reformatted(t *testing.T, file []byte) string {
	var value any
	if err := json.Unmarshal(file, &value); err != nil {
		t.Fatal(err)
	}
	text, err := json.MarshalIndent(value, "", "\t")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnExportReadsBackExactlyHoweverItWasSaved(t *testing.T) {
	want := sample()
	file := written(t, want, module)
	windows := strings.ReplaceAll(reformatted(t, file), "\n", "\r\n")
	for name, variant := range map[string][]byte{
		"as written": file, "reformatted": []byte(reformatted(t, file)), "CRLF and a mark": []byte("\uFEFF" + windows),
		"UTF-16LE": asUTF16("\uFEFF"+windows, binary.LittleEndian), "UTF-16BE": asUTF16("\uFEFF"+windows, binary.BigEndian),
		"numbers with a point": regexp.MustCompile(`("(codec|format|sequence)":\d+)`).ReplaceAll(file, []byte("$1.0")),
		"second of a list":     slices.Concat([]byte("\n["), file, []byte(","), written(t, want, nil), []byte("]")),
	} {
		runs, err := read(variant)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := runs[len(runs)-1]
		if wasm, err := got.Wasm(); err != nil || !bytes.Equal(wasm, module) {
			t.Errorf("%s: the module is %q: %v", name, wasm, err)
		}
		if !reflect.DeepEqual([]any{got.WorkflowID, got.Module, got.Events, got.Inbox}, []any{want.WorkflowID, want.Module, want.Events, want.Inbox}) {
			t.Errorf("%s: got\n%+v\nwant\n%+v", name, got, want)
		}
	}
}

func TestAnExportInUTF16WithNoMarkIsRefused(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		_, err := read(asUTF16(string(written(t, sample(), module)), order))
		if !errors.Is(err, history.ErrNotExport) || !strings.Contains(err.Error(), "UTF-16 with no byte-order mark") {
			t.Errorf("%v: got %v", order, err)
		}
	}
}

func TestAnExportThatIsCutAnywhereSaysSo(t *testing.T) {
	one := bytes.TrimSpace(written(t, sample(), module))
	for _, file := range [][]byte{one, slices.Concat([]byte("["), one, []byte(",\n"), one, []byte("]")), asUTF16("\uFEFF"+string(one), binary.LittleEndian)} {
		for length := range len(file) {
			_, err := read(file[:length])
			// Half of a UTF-16 unit is decoded as a character that JSON has no place for.
			halfUnit := file[0] == 0xFF && length%2 == 1
			if !errors.Is(err, history.ErrCutShort) && (!halfUnit || (!errors.Is(err, history.ErrDamaged) && !errors.Is(err, history.ErrNotExport))) {
				t.Fatalf("cut at byte %d of %d: got %v", length, len(file), err)
			}
		}
	}
}

func TestNoChangedByteOfAnExportGoesUnnoticed(t *testing.T) {
	file := written(t, sample(), module)
	whole, _ := read(file)
	for i := range file {
		changed := slices.Clone(file)
		changed[i] ^= 1
		runs, err := read(changed)
		if err == nil && reflect.DeepEqual(runs, whole) && i > bytes.Index(file, []byte(`"integrity"`)) {
			continue
		}
		if !slices.ContainsFunc([]error{history.ErrDamaged, history.ErrNotExport, history.ErrCutShort}, func(e error) bool { return errors.Is(err, e) }) {
			t.Fatalf("a change at byte %d, after %q: got %v", i, file[max(0, i-30):i], err)
		}
	}
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	file := string(written(t, sample(), module))
	for text, want := range map[string]error{
		strings.Replace(file, `"format":1`, `"format":2`, 1):                   history.ErrNewerFormat,
		strings.Replace(file, `"schema_version": 1`, `"schema_version": 2`, 1): history.ErrNewerFormat,
		strings.Replace(file, "order", "other", 1):                             history.ErrDamaged,
		file + file:           history.ErrDamaged,
		`{"name":"a"}`:        history.ErrNotExport,
		`[1]`:                 history.ErrNotExport,
		`[null]`:              history.ErrNotExport,
		`[]`:                  history.ErrNotExport,
		"\x00asm\x01\x00\x00": history.ErrNotExport,
		`{"schema":"durable-workflow.v2.history-export","history_events":[]}`: history.ErrNotExport,
	} {
		if _, err := read([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%.60q: got %v, want %v", text, err, want)
		}
	}
	runs, _ := read(written(t, sample(), []byte("another module")))
	if _, err := runs[0].Wasm(); !errors.Is(err, history.ErrDamaged) {
		t.Errorf("a module with another hash: got %v", err)
	}
}
