package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"runtime"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

// The commonest payloads skip encoding/json, which costs a guest several times
// what the rest of an event does. Whatever is in any doubt is left to it.

// scalarRoom fits any integer and the byte after it.
const scalarRoom = 22

// marshalScalar is marshalAfter, or returns nil.
func marshalScalar(prefix string, v any) []byte {
	begin := func(room int) []byte { return append(make([]byte, 0, len(prefix)+room), prefix...) }
	switch v := v.(type) {
	case *string:
		if v != nil && isPlain(unsafe.Slice(unsafe.StringData(*v), len(*v))) {
			return append(append(append(begin(len(*v)+len(`""]`)), '"'), *v...), '"')
		}
	case *int:
		if v != nil {
			return strconv.AppendInt(begin(scalarRoom), int64(*v), 10)
		}
	case *int64:
		if v != nil {
			return strconv.AppendInt(begin(scalarRoom), *v, 10)
		}
	case *bool:
		if v != nil {
			return strconv.AppendBool(begin(scalarRoom), *v)
		}
	case *struct{}:
		if v != nil {
			return append(begin(len("{}]")), "{}"...)
		}
	case *json.RawMessage:
		if v != nil && ((lastRaw != nil && bytes.Equal(*v, lastRaw)) || json.Valid(*v)) {
			return append(begin(len(*v)+len("]")), bytes.TrimSpace(*v)...)
		}
	}
	return nil
}

// unmarshalScalar is Unmarshal, or changes nothing and returns false.
func unmarshalScalar(data []byte, v any) bool {
	switch v := v.(type) {
	case *string:
		if last := len(data) - 1; v != nil && last > 0 && data[0] == '"' && data[last] == '"' && isPlain(data[1:last]) {
			*v = string(data[1:last])
			return true
		}
	case *int:
		if n, ok := parseInteger(data); v != nil && ok && int64(int(n)) == n {
			*v = int(n)
			return true
		}
	case *int64:
		if n, ok := parseInteger(data); v != nil && ok {
			*v = n
			return true
		}
	case *bool:
		if yes := string(data) == "true"; v != nil && (yes || string(data) == "false") {
			*v = yes
			return true
		}
	case *struct{}:
		return v != nil && string(data) == "{}"
	}
	return false
}

// In the sandbox there is one thread, and all JSON comes from the host, which has checked it.
const inSandbox = runtime.GOARCH == "wasm"

// lastRaw is the last value that a guest has been given as a json.RawMessage. Passing it on needs no check either.
var lastRaw []byte

// unmarshalRaw is unmarshalScalar for a value that stays JSON.
func unmarshalRaw(data []byte, v any) bool {
	raw, ok := v.(*json.RawMessage)
	if !ok || raw == nil || len(data) == 0 || (!inSandbox && !json.Valid(data)) {
		return false
	}
	data = bytes.TrimSpace(data)
	*raw = append((*raw)[:0], data...)
	if inSandbox {
		lastRaw = data
	}
	return true
}

// parseInteger takes up to 18 digits, which cannot overflow.
func parseInteger(data []byte) (n int64, ok bool) {
	sign := int64(1)
	if len(data) > 0 && data[0] == '-' {
		sign, data = -1, data[1:]
	}
	if len(data) == 0 || len(data) > 18 || data[0] == '0' && len(data) > 1 {
		return 0, false
	}
	for _, c := range data {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	return sign * n, true
}

// A loop's every round is costly in WebAssembly, so these look at eight bytes in each.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// isPlain reports whether text is ASCII that JSON writes as it is.
func isPlain(text []byte) bool {
	for ; len(text) >= 8; text = text[8:] {
		// Subtracting sets the high bit of a byte that is below a space, or zero.
		w := binary.LittleEndian.Uint64(text)
		if (w|(w-' '*lowBits)|((w^('"'*lowBits))-lowBits)|((w^('\\'*lowBits))-lowBits))&highBits != 0 {
			return false
		}
	}
	for _, c := range text {
		if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// isUnescapedASCII reports whether data is ASCII with no backslash.
func isUnescapedASCII(data []byte) bool {
	for ; len(data) >= 8; data = data[8:] {
		if w := binary.LittleEndian.Uint64(data); (w|((w^('\\'*lowBits))-lowBits))&highBits != 0 {
			return false
		}
	}
	for _, c := range data {
		if c >= utf8.RuneSelf || c == '\\' {
			return false
		}
	}
	return true
}
