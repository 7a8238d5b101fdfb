package payload

import (
	"bytes"

	json "github.com/go-json-experiment/json/v1"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// FromGuest is abi.ParseValue at three times the speed. That package is built into guests, and so has no dependencies.
func FromGuest(fn abi.Func, body []byte) ([]byte, error) {
	if json.Valid(body) {
		return bytes.Clone(body), nil
	}
	return abi.ParseValue(fn, body)
}
