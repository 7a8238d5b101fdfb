package payload

import (
	"bytes"

	json "github.com/go-json-experiment/json/v1"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// FromGuest checks the body of a call to fn and copies it out of the guest's memory. An empty body is null.
func FromGuest(fn abi.Func, body []byte) ([]byte, error) {
	if len(body) == 0 {
		return []byte("null"), nil
	}
	if !json.Valid(body) {
		return nil, abi.Invalid(fn, "the body is not JSON")
	}
	return bytes.Clone(body), nil
}
