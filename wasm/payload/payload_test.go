package payload

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/history"
)

func text(s string) history.Payload { return history.JSONPayload([]byte(s)) }

func blob(data []byte) history.Payload { return history.Payload{Codec: history.Avro, Data: data} }

func datum(s string) history.Payload { return blob([]byte(header + s)) }

func asAvro(t *testing.T, s string) history.Payload {
	t.Helper()
	data, err := Avro(text(s))
	if err != nil {
		t.Fatalf("Avro(%.80s): %v", s, err)
	}
	return blob(data)
}

func wantJSON(t *testing.T, p history.Payload, want string) {
	t.Helper()
	if got, err := JSON(p); err != nil || string(got) != want {
		t.Errorf("JSON = %.200s, %v; want %.200s", got, err, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
		t.Errorf("got the error %.400v, want a short one with %q", err, want)
	}
}

// Recorded runs depend on these forms: never change one.
func TestJSONFormIsFrozen(t *testing.T) {
	for in, want := range map[string]string{
		` { "b" : [ null , true, false ] , "a" : { }, "b": [ ] } `: `{"b":[null,true,false],"a":{},"b":[]}`,
		`[9223372036854775807,-9223372036854775808,-0]`:            `[9223372036854775807,-9223372036854775808,0]`,
		`[7.0,7E0,-0.0,0.10,1e20,1e21,15e20]`:                      `[7.0,7.0,-0.0,0.1,100000000000000000000.0,1e+21,1.5e+21]`,
		`[1e-6,1e-7,1e-10,5e-324,1.7976931348623157e308]`:          `[0.000001,1e-7,1e-10,5e-324,1.7976931348623157e+308]`,
		`"\"\\\/\b\f\n\r\t\u0000\u001F\u007f"`:                     `"\"\\/\b\f\n\r\t\u0000\u001f` + "\x7f\"",
		`"<&>\u00e9\u2028\ud83d\ude00\ufffd"`:                      "\"<&>é\u2028😀\ufffd\"",
		`{"base64":"AP8=","$type":"bytes"}`:                        `{"$type":"bytes","base64":"AP8="}`,
		`{"base64":"AP9=","$type":"bytes"}`:                        `{"base64":"AP9=","$type":"bytes"}`,
		`{"$type":"bytes","base64":"AP8=\n"}`:                      `{"$type":"bytes","base64":"AP8=\n"}`,
		`{"$type":"bytes","base64":"","more":1}`:                   `{"$type":"bytes","base64":"","more":1}`,
	} {
		wantJSON(t, asAvro(t, in), want)
	}
}

func TestMapThatLooksLikeBytesIsEscaped(t *testing.T) {
	for key, want := range map[string]string{"\x08type": "type", "\x0a$type": "$$type", "\x0c$$type": "$$$type"} {
		p := datum("\x0e\x04" + key + "\x0a\x0abytes\x0cbase64\x0a\x08AP8=\x00")
		form := `{"` + want + `":"bytes","base64":"AP8="}`
		wantJSON(t, p, form)
		if back := asAvro(t, form); !bytes.Equal(back.Data, p.Data) {
			t.Errorf("%s came back as %q", form, back.Data)
		}
	}
}

func TestPayloadInTheWantedCodecIsUntouched(t *testing.T) {
	wantJSON(t, text(" [1, 2"), " [1, 2")
	wantJSON(t, history.Payload{}, "")
	if got, err := Avro(blob([]byte("x"))); err != nil || string(got) != "x" {
		t.Errorf("Avro = %q, %v", got, err)
	}
	if got, err := Avro(history.Payload{}); err != nil || string(got) != header+"\x00" {
		t.Errorf("Avro of the zero payload = %q, %v", got, err)
	}
}

func TestJSONThatAvroCannotHoldIsRefused(t *testing.T) {
	for in, want := range map[string]string{
		`{"a":[1,9223372036854775808]}`: `9223372036854775808 is outside int64, at $["a"][1]`,
		`[1e999]`:                       `too large for a double, at $[0]`,
		"[\"a\xff\"]":                   `not valid UTF-8, at $[0]`,
		"{\"k\xff\":1}":                 `not valid UTF-8, at $["k\xff"]`,
		`["\ud83d\u0041"]`:              `lone surrogate \ud83d, at $[0]`,
		`"\ude00"`:                      `lone surrogate \ude00`,
		`[1,]`:                          `at byte 4`,
		``:                              `bad JSON`,
		strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1): "depth",
	} {
		_, err := Avro(text(in))
		wantError(t, err, want)
	}
}

func TestBadAvroIsRefused(t *testing.T) {
	const huge, least = "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f", "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
	for in, want := range map[string]string{
		"[]":                                     "marker",
		marker + "12345678\x00":                  "fingerprint is 3132333435363738",
		header + "\x00\x00":                      "bytes after",
		header + "\x10":                          "no branch 8",
		header + "\x02\x02":                      "invalid bool",
		header + "\x04\xff" + least + "\x00":     "bad Avro",
		header + "\x08" + huge:                   "cut short",
		header + "\x0a\x01":                      "negative",
		header + "\x0c" + huge + "\x00":          "cut short, at $[1]",
		header + "\x0e" + huge:                   "cut short",
		header + "\x0c" + least + "\x00\x00":     "a block claims",
		header + "\x0c\x01\x01\x00\x00":          "a block claims",
		header + "\x0e\x02\x02k\x0a\x02\xff\x00": `not valid UTF-8, at $["k"]`,
		header + "\x0c\x02\x06\x00\x00\x00\x00\x00\x00\xf0\x7f\x00": "+Inf is not finite, at $[0]",
		header + strings.Repeat("\x0c\x02", 1<<20):                  "nested more than 10000 deep",
	} {
		_, err := JSON(blob([]byte(in)))
		wantError(t, err, want)
	}
}

func TestDeepestValueRoundTrips(t *testing.T) {
	deepest := strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth)
	wantJSON(t, asAvro(t, deepest), deepest)
}

func TestBlocksMayBeSeveralAndSized(t *testing.T) {
	wantJSON(t, datum("\x0c\x03\x06\x00\x04\x0e\x02\x0e\x01\x06\x02k\x00\x00\x00"), `[null,7,{"k":null}]`)
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b           string
		asJSON, asAvro bool
	}{
		{`{"a":1,"b":[2]}`, ` {"b":[ 2 ],"\u0061":1}`, true, true},
		{`{"a":1,"a":2}`, `{"a":2}`, true, true},
		{`7`, `7.0`, true, false},
		{`700`, `0.70E3`, true, false},
		{`0.0`, `-0.0`, true, false},
		{`7`, `-7`, false, false},
		{`7`, `70`, false, false},
		{`9007199254740993`, `9007199254740992`, false, false},
		{`[1,2]`, `[2,1]`, false, false},
		{`[]`, `{}`, false, false},
		{`{"a":null}`, `{"b":null}`, false, false},
		{`{"$type":"bytes","base64":"YQ=="}`, `"a"`, false, false},
		{`{"$type":"bytes","base64":"YQ=="}`, `{"base64":"YQ==","$type":"bytes"}`, true, true},
	} {
		a, b := asAvro(t, c.a), asAvro(t, c.b)
		got := [...]bool{Equal(text(c.a), text(c.b)), Equal(a, text(c.b)), Equal(text(c.a), b), Equal(a, b)}
		if want := [...]bool{c.asJSON, c.asAvro, c.asAvro, c.asAvro}; got != want {
			t.Errorf("%s and %s: got %v, want %v", c.a, c.b, got, want)
		}
	}
}

func TestEqualComparesJSONThatAvroCannotHold(t *testing.T) {
	const odd = "[18446744073709551615,1e999,\"\xff\",\"\\ud800\"]"
	if !Equal(text(odd), text(odd+" ")) {
		t.Error("spacing counted")
	}
	for _, change := range [][2]string{{"615", "614"}, {"999", "998"}, {"\xff", "\xfe"}, {"d800", "d801"}, {"]", ""}} {
		if Equal(text(odd), text(strings.Replace(odd, change[0], change[1], 1))) {
			t.Errorf("the change %q did not count", change)
		}
	}
}

func TestEnvelopes(t *testing.T) {
	sealed, err := Seal(text("[]"))
	field, _ := json.Marshal(sealed)
	if want := `{"codec":"avro","blob":"wwHioz3/VYAiNwwA"}`; err != nil || string(field) != want {
		t.Fatalf("sealed as %s, %v", field, err)
	}
	for _, field := range []string{string(field), ` "wwHioz3\/VYAiNwwA"`} {
		p, err := Open([]byte(field))
		if err != nil {
			t.Fatal(err)
		}
		wantJSON(t, p, "[]")
	}
	for field, want := range map[string]string{
		`{"codec":"json","blob":"e30="}`: `codec "json" is not supported`,
		`{"blob":"e30="}`:                "no codec",
		`{"codec":"avro"}`:               "no blob",
		`{"codec":"avro","blob":"%"}`:    "not base64",
		`{"codec":"avro","blob":[1]}`:    "a payload must be",
		`null`:                           "a payload must be",
		``:                               "a payload must be",
	} {
		_, err := Open([]byte(field))
		wantError(t, err, want)
	}
}

func TestRandomValuesRoundTrip(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		data := encodeAvro(randomValue(r, 4), 0)
		form, err := JSON(blob(data))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if back, err := Avro(history.JSONPayload(form)); err != nil || !bytes.Equal(back, data) || !Equal(blob(data), history.JSONPayload(form)) {
			t.Fatalf("seed %d: %s came back as %q, %v; want %q", seed, form, back, err, data)
		}
		if _, err := JSON(blob(data[:r.IntN(len(data))])); err == nil {
			t.Fatalf("seed %d: a part of %q was read", seed, data)
		}
		data[r.IntN(len(data))] = byte(r.Uint32())
		if form, err := JSON(blob(data)); err == nil && !json.Valid(form) {
			t.Fatalf("seed %d: the damaged %q gave %s", seed, data, form)
		}
	}
}

func randomValue(r *rand.Rand, depth int) value {
	pick := func(words ...string) string { return words[r.IntN(len(words))] }
	word := func() string { return pick("", "bytes", "AP8=", "\"\\\n\x01", "é😀", string(r.Int32N(0x11000))) }
	switch r.IntN(6 + 3*min(depth, 1)) {
	case 0:
		return []value{nil, true, false}[r.IntN(3)]
	case 1:
		return int64(r.Uint64()) >> r.IntN(64)
	case 2:
		return math.Float64frombits(r.Uint64() &^ (1 << (52 + r.IntN(11)))) // a zero in the exponent keeps it finite
	case 3:
		return float64(r.Int64()>>r.IntN(64)) / 8
	case 4:
		return []byte(word())
	case 5:
		return word()
	case 6:
		items := make(list, r.IntN(5))
		for i := range items {
			items[i] = randomValue(r, depth-1)
		}
		return items
	case 7:
		members := make(object, r.IntN(5))
		for i := range members {
			members[i] = member{word(), randomValue(r, depth-1)}
		}
		return members
	default:
		return object{{pick("type", "$type", "$$type"), "bytes"}, {"base64", []value{word(), randomValue(r, depth-1)}[r.IntN(2)]}}
	}
}
