package codec

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

type embedded struct{ Promoted string }

type record struct {
	embedded
	Text    string
	Pointer *string
	List    []string
	Array   [1]string
	Map     map[string]string
	Any     any
	Raw     json.RawMessage
	Bytes   []byte
	Hex     hexText
	When    time.Time
}

// hexText would encode a stand-in if it were handed one.
type hexText string

func (h hexText) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, []byte(h)), nil }

func (h *hexText) UnmarshalText(text []byte) error {
	b, err := hex.DecodeString(string(text))
	*h = hexText(b)
	return err
}

func recordOf(s string) record {
	return record{
		embedded: embedded{s}, Text: s, Pointer: &s, List: []string{s}, Array: [1]string{s},
		Map: map[string]string{s: s}, Any: map[string]any{s: []any{s}}, Raw: json.RawMessage(`1`),
		Bytes: []byte(s), Hex: hexText(s), When: time.Unix(1, 0).UTC(),
	}
}

func FuzzStringsComeBackExact(f *testing.F) {
	for _, s := range []string{"", "a\x00b", "\xff\xfe", "\xe2\x82", "\xed\xa0\x80", "\ufffd", `\ufffd`, "\U000F0000\x80\U000F00FF", "\"\\\xc3<"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		in := recordOf(s)
		data, err := MarshalArgs(&in)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(in, recordOf(s)) {
			t.Errorf("encoding changed its argument to %#v", in)
		}
		var out record
		if err := UnmarshalArgs(data, &out); err != nil || !reflect.DeepEqual(out, recordOf(s)) {
			t.Errorf("%q came back through %q as %#v, %v", s, data, out, err)
		}
	})
}

func TestBytesAndHTMLAreWrittenRaw(t *testing.T) {
	got, err := Marshal([]any{"<a&b>\x00\xff", json.RawMessage("\"\xfe\"")})
	if want := "[\"<a&b>\\u0000\xff\",\"\xfe\"]"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

type optional struct{ value string }

func (o *optional) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &o.value) }

func TestNoStandInIsLeftOrMistaken(t *testing.T) {
	var got struct {
		Escaped  string
		Raw      json.RawMessage
		Optional optional
	}
	err := Unmarshal([]byte("{\"Escaped\":\"\\udb80\\udc00\x80\",\"Raw\":[\"\xff\"],\"Optional\":\"\xfe\"}"), &got)
	if err != nil || got.Escaped != "\U000F0000\x80" || string(got.Raw) != "[\"\xff\"]" || got.Optional.value != "\xfe" {
		t.Errorf("got %+q, %v", got, err)
	}
}

func TestNumbersInInterfacesKeepTheirDigits(t *testing.T) {
	const data = `[1,0.30000000000000004,9007199254740992,9007199254740993,-9223372036854775808,18446744073709551615,123456789012345678901234567890,0.12345678901234567890123]`
	want := []any{
		1.0, 0.30000000000000004, float64(1 << 53), int64(1<<53 + 1), int64(math.MinInt64), uint64(math.MaxUint64),
		json.Number("123456789012345678901234567890"), json.Number("0.12345678901234567890123"),
	}
	var got any
	if err := Unmarshal([]byte(data), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, %v", got, err)
	}
	if again, err := Marshal(got); err != nil || string(again) != data {
		t.Errorf("encoded again as %s, %v", again, err)
	}
	if err := Unmarshal([]byte(data+"]"), &got); err == nil {
		t.Error("text after the value was accepted")
	}
}

func TestFirstArgumentIsTaken(t *testing.T) {
	for list, want := range map[string]any{
		``: nil, `[]`: nil, ` [ ] `: nil, `[null]`: nil, `[1, 2]`: 1.0, `["a\",]", 2]`: `a",]`,
		`[[1,{"a":"]"}],3]`: []any{1.0, map[string]any{"a": "]"}},
	} {
		var got any
		if err := UnmarshalArgs([]byte(list), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v", list, got, err)
		}
	}
	for _, bad := range []string{`{}`, `1`, `[1`} {
		if err := UnmarshalArgs([]byte(bad), new(any)); err == nil {
			t.Errorf("%s was taken for a list", bad)
		}
	}
}

func TestErrorNamesTheField(t *testing.T) {
	type line struct {
		Count int       `json:"count"`
		Due   time.Time `json:"due"`
	}
	var v struct {
		First line   `json:"first"`
		Lines []line `json:"lines"`
	}
	for data, want := range map[string]string{
		`{"first":{"count":"two"}}`:               `field "first.count": got a JSON string, want int`,
		`{"lines":[{},{"count":1,"due":"soon"}]}`: `field "lines.due"`,
	} {
		if err := Unmarshal([]byte(data), &v); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", data, err, want)
		}
	}
}

type counted struct{ Next *counted }

var marshalerCalls int

func (counted) MarshalJSON() ([]byte, error) { marshalerCalls++; return []byte("1"), nil }
func (*counted) UnmarshalJSON([]byte) error  { marshalerCalls++; return nil }

func TestWarmCallsNoMarshaler(t *testing.T) {
	type tree struct {
		Value    counted
		Children []tree
		Other    chan int
	}
	Warm(reflect.TypeFor[tree](), reflect.TypeFor[counted](), reflect.TypeFor[*counted](), reflect.TypeFor[any]())
	if marshalerCalls != 0 {
		t.Errorf("%d calls", marshalerCalls)
	}
}
