package codec

import (
	"bytes"
	"errors"
)

// MarshalArgs returns a list of arguments whose only item is v.
func MarshalArgs(v any) ([]byte, error) {
	data, err := marshalAfter("[", v)
	if err != nil {
		return nil, err
	}
	return append(data, ']'), nil
}

// UnmarshalArgs decodes the first item of a list of arguments into the value
// that v points to. An empty list, or no data, leaves that value alone.
func UnmarshalArgs(data []byte, v any) error {
	if last := len(data) - 1; last > 0 && data[0] == '[' && data[last] == ']' && unmarshalScalar(data[1:last], v) {
		return nil
	}
	first, err := firstItem(data)
	if err != nil || len(first) == 0 {
		return err
	}
	return Unmarshal(first, v)
}

// firstItem only finds where the item ends, so that it is parsed once.
func firstItem(list []byte) ([]byte, error) {
	list = bytes.TrimSpace(list)
	if len(list) == 0 {
		return nil, nil
	}
	depth, quoted := 0, false
	for i := 1; list[0] == '[' && i < len(list); i++ {
		switch c := list[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case depth == 0 && (c == ',' || c == ']'):
			return bytes.TrimSpace(list[1:i]), nil
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil, errors.New("the arguments are not a JSON list")
}
