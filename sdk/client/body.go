package client

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
)

// Args, given as an input, is the whole list of arguments. Any other input is
// the only argument, even if it is a slice, and nil is no arguments. An argument
// that is a json.RawMessage is sent byte for byte.
type Args []any

// body builds a JSON object by hand, because encoding/json would rewrite the
// raw payloads in it. It keeps the first error.
type body struct {
	data []byte
	err  error
}

func newBody() *body { return &body{data: append(make([]byte, 0, 512), '{')} }

// field adds a member, unless its value is nil or the empty string.
func (b *body) field(name string, value any) {
	if text, isText := value.(string); value == nil || (isText && text == "") {
		return
	}
	if len(b.data) > 1 {
		b.data = append(b.data, ',')
	}
	b.data = append(append(append(b.data, '"'), name...), '"', ':')
	args, isList := value.(Args)
	if !isList {
		b.value(name, value)
		return
	}
	b.data = append(b.data, '[')
	for i, arg := range args {
		if i > 0 {
			b.data = append(b.data, ',')
		}
		b.value(name, arg)
	}
	b.data = append(b.data, ']')
}

func (b *body) input(input any) {
	args, isList := input.(Args)
	if raw, isRaw := input.(json.RawMessage); !isList && input != nil && (!isRaw || raw != nil) {
		args = Args{input}
	}
	b.field("input", args)
}

func (b *body) value(name string, value any) {
	data, err := encode(value)
	if err != nil && b.err == nil {
		b.err = fmt.Errorf("encode the %s: %w", name, err)
	}
	b.data = append(b.data, data...)
}

func (b *body) finish() ([]byte, error) { return append(b.data, '}'), b.err }

func encode(value any) ([]byte, error) {
	raw, isRaw := value.(json.RawMessage)
	if !isRaw || raw == nil {
		return codec.Marshal(value)
	}
	if !json.Valid(raw) {
		return nil, errors.New("the json.RawMessage is not one JSON value")
	}
	return raw, nil
}
