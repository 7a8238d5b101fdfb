package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/wasm/history"
)

// FuzzConversion reads its input as JSON, as the body of an Avro payload, and as an envelope.
func FuzzConversion(f *testing.F) {
	for _, seed := range []string{
		` {"b":[null,true,false],"a":{},"b":[]} `, `[9223372036854775807,-9223372036854775808,9223372036854775808,-0]`,
		`[7.0,-0.0,1e21,5e-324,1e-7,1e999]`, `"\"\\\/\b\u001F\ud83d\ude00é"`, `"\ud83d\u0041"`, "\"\xff\"",
		`{"base64":"AP8=","$type":"bytes"}`, `{"$$type":"bytes","base64":""}`, `{"codec":"avro","blob":"wwHioz3/VYAiNwwA"}`,
		"\x0c\x03\x06\x00\x04\x0e\x02\x0e\x01\x06\x02k\x00\x00\x00",
	} {
		f.Add([]byte(seed))
	}
	for seed := range uint64(30) {
		f.Add(encodeAvro(randomValue(rand.New(rand.NewPCG(seed, 0)), 3), 0)[len(header):])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkFromJSON(t, data)
		checkFromAvro(t, datum(string(data)))
		if opened, err := Open(data); err == nil {
			checkFromAvro(t, opened)
		}
	})
}

var surrogateEscape = regexp.MustCompile(`(?i)\\ud[89a-f]`)

func checkFromJSON(t *testing.T, data []byte) {
	valid, spaced := json.Valid(data), text(" "+string(data))
	if Equal(history.JSONPayload(data), spaced) != valid {
		t.Fatalf("is JSON: %t, yet Equal says the opposite of it and its copy with a space", valid)
	}
	encoded, err := Avro(history.JSONPayload(data))
	if !valid {
		if err == nil {
			t.Fatalf("what is not JSON became %q", encoded)
		}
		return
	}
	want, fits := standardReading(t, data)
	if fits = fits && utf8.Valid(data); err != nil && (!fits || surrogateEscape.Match(data)) {
		return
	}
	if err != nil || !fits {
		t.Fatalf("fits in Avro: %t, yet the error is %v", fits, err)
	}
	form, err := JSON(blob(encoded))
	if err != nil {
		t.Fatalf("its Avro %q cannot be read: %v", encoded, err)
	}
	if got, _ := standardReading(t, form); !reflect.DeepEqual(got, want) || !Equal(blob(encoded), spaced) {
		t.Fatalf("it came back as %s", form)
	}
	checkFromAvro(t, blob(encoded))
}

func checkFromAvro(t *testing.T, p history.Payload) {
	form, err := JSON(p)
	if err != nil {
		return
	}
	sealed, err := Seal(history.JSONPayload(form))
	if err != nil {
		t.Fatalf("its JSON %s cannot be sealed: %v", form, err)
	}
	field, _ := json.Marshal(sealed)
	back, err := Open(field)
	// Blocks and numbers have several encodings, so the bytes to expect are the writer's own.
	decoded, _ := decodeAvro(p.Data)
	if err != nil || !bytes.Equal(back.Data, encodeAvro(decoded, 0)) || !Equal(p, back) || !Equal(p, history.JSONPayload(form)) {
		t.Fatalf("%q came back through %s as %q, %v", p.Data, form, back.Data, err)
	}
}

type doubleBits uint64

// standardReading lists the tokens that encoding/json finds, and reports whether Avro can hold all the numbers.
func standardReading(t *testing.T, data []byte) (tokens []any, fits bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for fits = true; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return tokens, fits
		} else if err != nil {
			t.Fatalf("%s: %v", data, err)
		}
		if number, is := token.(json.Number); is && strings.ContainsAny(string(number), ".eE") {
			var f float64
			f, err = number.Float64()
			token = doubleBits(math.Float64bits(f))
		} else if is {
			token, err = number.Int64()
		}
		tokens, fits = append(tokens, token), fits && err == nil
		// Bytes are written with their type first.
		if n := len(tokens) - 6; n >= 0 && reflect.DeepEqual(tokens[n:], []any{json.Delim('{'), "base64", tokens[n+2], "$type", "bytes", json.Delim('}')}) {
			tokens = append(tokens[:n+1], "$type", "bytes", "base64", tokens[n+2], token)
		}
	}
}
