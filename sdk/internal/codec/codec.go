// Package codec turns payloads into JSON and back, exactly.
//
// It follows encoding/json, with four differences. HTML is not escaped. Bytes
// of a string that are not UTF-8 pass through as they are. A number decoded
// into an interface is a float64 only if that keeps its digits, and otherwise
// an int64, a uint64 or a json.Number. A payload that is a json.RawMessage keeps the spacing within it.
package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"unicode/utf8"
)

// Marshal returns v as JSON. A type that marshals itself decides for itself
// what becomes of bytes that are not UTF-8.
func Marshal(v any) ([]byte, error) { return marshalAfter("", v) }

// marshalAfter returns prefix and then v, with room for one more byte.
func marshalAfter(prefix string, v any) ([]byte, error) {
	if data := marshalScalar(prefix, v); data != nil {
		return data, nil
	}
	data, err := encode(prefix, v)
	if err != nil || !mayHaveLostBytes(data) {
		return data, err
	}
	return marshalExactly(prefix, v, data)
}

// marshalExactly encodes v again if data, its first encoding, has lost bytes.
func marshalExactly(prefix string, v any, data []byte) ([]byte, error) {
	s, err := chooseStandIns(data)
	if err != nil {
		return nil, err
	}
	if !(walker{copying: true, text: s.hide}).walk(reflect.ValueOf(&v).Elem(), 0) {
		return data, nil
	}
	if data, err = encode(prefix, v); err != nil {
		return nil, err
	}
	return []byte(s.reveal(string(data))), nil
}

func encode(prefix string, v any) ([]byte, error) {
	out := &prefixWriter{prefix: prefix}
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return out.data[:len(out.data)-1], nil // without the encoder's newline
}

// prefixWriter allocates once for an encoder that writes once.
type prefixWriter struct {
	prefix string
	data   []byte
}

func (w *prefixWriter) Write(p []byte) (int, error) {
	if w.data == nil {
		w.data = append(make([]byte, 0, len(w.prefix)+len(p)), w.prefix...)
	}
	w.data = append(w.data, p...)
	return len(p), nil
}

// Unmarshal decodes data into the value that v points to. An error names the
// field that does not fit.
func Unmarshal(data []byte, v any) error {
	if unmarshalScalar(data, v) || unmarshalRaw(data, v) {
		return nil
	}
	var w walker
	if !utf8.Valid(data) {
		s, err := chooseStandIns(data)
		if err != nil {
			return err
		}
		data, w.text = []byte(s.hide(string(data))), s.reveal
	}
	w.numbers = hasLongNumber(data)
	if err := decode(data, v, w.numbers); err != nil {
		return explain(err, data, v)
	}
	if w.numbers || w.text != nil {
		w.walk(reflect.ValueOf(v), 0)
	}
	return nil
}

func decode(data []byte, v any, useNumber bool) error {
	if !useNumber {
		return json.Unmarshal(data, v)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(v); err != nil {
		return err
	}
	if _, err := dec.Token(); err != io.EOF {
		return errors.New("there is more after the JSON value")
	}
	return nil
}
