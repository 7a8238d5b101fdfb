package codec

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// everyByteEverywhere puts each byte at each place of two words and a tail.
func everyByteEverywhere(yield func(string) bool) {
	for c := range 256 {
		for i := range 19 {
			if !yield(strings.Repeat("a", i) + string([]byte{byte(c)}) + strings.Repeat("z", 18-i)) {
				return
			}
		}
	}
}

func TestScalarsEncodeAsEncodingJSONDoes(t *testing.T) {
	values := []any{new(""), new(0), new(math.MinInt), new(int64(math.MinInt64)), new(true), new(false), new(struct{}),
		(*string)(nil), (*int)(nil), (*int64)(nil), (*bool)(nil), (*struct{})(nil)}
	for text := range everyByteEverywhere {
		values = append(values, &text)
	}
	for _, v := range values {
		want, _ := encode("[", v)
		if got := marshalScalar("[", v); got != nil && !bytes.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if marshalScalar("", new("plain text, <also> long")) == nil {
		t.Error("plain text took the slow path")
	}
}

func TestScalarsDecodeAsEncodingJSONDoes(t *testing.T) {
	inputs := strings.Split(`|"|""|"a","b"|0|-0|-|01|+1|1.0|1e2| 1 |-42|999999999999999999|9223372036854775808|true|false|True|null|{}|{}}|[1, 2]`, "|")
	for text := range everyByteEverywhere {
		inputs = append(inputs, `"`+text+`"`)
	}
	for _, zero := range []any{"", 0, int64(0), false, struct{}{}, json.RawMessage{}} {
		taken := 0
		for _, input := range inputs {
			got, want := reflect.New(reflect.TypeOf(zero)).Interface(), reflect.New(reflect.TypeOf(zero)).Interface()
			if !unmarshalScalar([]byte(input), got) && !unmarshalRaw([]byte(input), got) {
				continue
			}
			taken++
			if err := json.Unmarshal([]byte(input), want); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q as %T: got %v, want %v and %v", input, zero, got, want, err)
			}
		}
		if taken == 0 {
			t.Errorf("%T never took the fast path", zero)
		}
	}
}

func TestQuickScansMissNothing(t *testing.T) {
	for text := range everyByteEverywhere {
		if want := utf8.ValidString(text) && !strings.Contains(text, `\`); isUnescapedASCII([]byte(text)) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
	for pad := range 20 {
		for number, want := range map[string]bool{"1234567890123456": true, "1234567.890123456": true, "123456789012345": false} {
			if text := strings.Repeat(" ", pad) + number; hasLongNumber([]byte(text)) != want {
				t.Errorf("%q: want %t", text, want)
			}
		}
	}
}

func TestRawPayloadKeepsItsSpacingAndIsChecked(t *testing.T) {
	if got, err := MarshalArgs(new(json.RawMessage(" {\"a\" : [1,\n 2]}\n"))); err != nil || string(got) != "[{\"a\" : [1,\n 2]}]" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := MarshalArgs(new(json.RawMessage("1,2"))); err == nil {
		t.Errorf("two values became %s", got)
	}
}
