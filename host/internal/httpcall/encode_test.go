package httpcall

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

type Inner struct {
	Hidden string `json:"hidden"`
	Shown  int    `json:"shown"`
}

type Absent struct {
	Member string `json:"member"`
}

type sample struct {
	Inner
	*Absent
	Hidden  bool            `json:"hidden"`
	Text    string          `json:"text" api:"null"`
	Either  *string         `json:"either" api:"optional,null"`
	List    []string        `json:"list"`
	Kept    []string        `json:"kept,omitempty" api:"always"`
	Dropped []string        `json:"dropped,omitempty"`
	At      time.Time       `json:"at" api:"null"`
	Raw     json.RawMessage `json:"raw"`
}

func TestEncodeFollowsTheTags(t *testing.T) {
	for want, value := range map[string]sample{
		`{"shown":0,"hidden":false,"text":null,"list":[],"kept":[],"at":null,"raw":null}`: {Dropped: []string{}},
		`{"shown":1,"member":"","hidden":true,"text":"<\"é\n\ufffd","either":null,"list":["a","b"],"kept":[],` +
			`"at":"1970-01-01T00:00:01.500000Z","raw":{"a":"<"}}`: {
			Inner: Inner{Shown: 1}, Absent: &Absent{}, Hidden: true, Text: "<\"é\n\xff", Either: new(""),
			List: []string{"a", "b"}, At: Time(1_500_000), Raw: []byte(`{ "a": "<" }`),
		},
	} {
		if got, err := Encode(&value); err != nil || string(got) != want {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
	}
	if _, err := Encode(&sample{Raw: []byte("{")}); err == nil {
		t.Error("raw JSON that is damaged was written")
	}
}

func TestTooDeepIsWhatEncodingJSONRefuses(t *testing.T) {
	for _, depth := range []int{10_000, 10_001} {
		data := []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth))
		if tooDeepToDecode(data) == json.Valid(data) {
			t.Errorf("at depth %d, too deep is %t", depth, tooDeepToDecode(data))
		}
	}
}
