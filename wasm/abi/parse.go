package abi

import (
	"bytes"
	"encoding/json"
)

// ParseHead reads the head of a call to fn. An empty head is the zero value.
func ParseHead[T any](fn Func, head []byte) (T, error) {
	var parsed T
	if len(head) > 0 && json.Unmarshal(head, &parsed) != nil {
		// The decoder's own words could change between releases, and a guest
		// must be handed the same bytes at every replay.
		return parsed, Invalid(fn, "the head is not the JSON object that the ABI describes")
	}
	return parsed, nil
}

// ParseValue checks the body of a call to fn and copies it out of the guest's
// memory. An empty body is null.
func ParseValue(fn Func, body []byte) ([]byte, error) {
	if len(body) == 0 {
		return []byte("null"), nil
	}
	if !json.Valid(body) {
		return nil, Invalid(fn, "the body is not JSON")
	}
	return bytes.Clone(body), nil
}

// Invalid returns the error for a call to fn that makes no sense.
func Invalid(fn Func, why string) error {
	return &Error{Type: ErrorInvalid, Message: string(fn) + ": " + why, NonRetryable: true}
}
