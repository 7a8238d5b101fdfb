package payload

import (
	"encoding/base64"
	"slices"
	"strings"
)

// tag is what makes an object stand for bytes, or for an escaped map.
type tag struct {
	index   int // of the member "$type"
	dollars int // in that member's key
	data    []byte
}

// findTag matches an object of just the members "$type":"bytes", with one $ or
// more, and "base64". Only the spelling of base64 that appendJSON writes counts,
// so that each JSON value stands for a different Avro one.
func findTag(o object) (tag, bool) {
	if len(o) != 2 {
		return tag{}, false
	}
	for i, m := range o {
		other := o[1-i]
		name := strings.TrimLeft(m.key, "$")
		text, isText := other.value.(string)
		if name != "type" || name == m.key || m.value != "bytes" || other.key != "base64" || !isText {
			continue
		}
		data, err := base64.StdEncoding.Strict().DecodeString(text)
		if err == nil && !strings.ContainsAny(text, "\r\n") {
			return tag{index: i, dollars: len(m.key) - len(name), data: data}, true
		}
	}
	return tag{}, false
}

// escape returns a map as JSON shows it.
func escape(o object) object {
	if t, ok := findTag(o); ok {
		o = slices.Clone(o)
		o[t.index].key = "$" + o[t.index].key
	}
	return o
}

// unescape returns what an object in JSON stands for. It may change o.
func unescape(o object) value {
	t, ok := findTag(o)
	if !ok {
		return o
	}
	if t.dollars == 1 {
		return t.data
	}
	o[t.index].key = o[t.index].key[1:]
	return o
}
