// Package jsoninput reads JSON as people type it and as editors save it.
package jsoninput

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// Parse returns the one JSON value in data, without white space. Numbers and
// strings keep their bytes. data may be UTF-16, and may start with a byte-order
// mark. A syntax error gives its line and column.
func Parse(data []byte) (json.RawMessage, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("line 1, column 1: it is empty")
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, locate(text)
	}
	return compact.Bytes(), nil
}

func locate(text []byte) error {
	// A NUL is wrong everywhere, so with one added the fault is always a byte
	// that was read, even if the text only ends too soon.
	err := json.Unmarshal(append(bytes.Clone(text), 0), new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return err
	}
	before := text[:min(max(int(syntax.Offset)-1, 0), len(text))]
	if len(before) == len(text) {
		before, err = bytes.TrimRight(text, " \t\r\n"), errors.New("it ends too soon")
	}
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("line %d, column %d: %w", line, column, err)
}

func toUTF8(data []byte) ([]byte, error) {
	// JSON starts with an ASCII character, so a zero byte in it means UTF-16 without a mark.
	switch {
	case len(data) < 2:
		return data, nil
	case data[0] == 0xFF && data[1] == 0xFE:
		return fromUTF16(data[2:], binary.LittleEndian)
	case data[0] == 0xFE && data[1] == 0xFF:
		return fromUTF16(data[2:], binary.BigEndian)
	case data[1] == 0:
		return fromUTF16(data, binary.LittleEndian)
	case data[0] == 0:
		return fromUTF16(data, binary.BigEndian)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, errors.New("it looks like UTF-16, but has an odd number of bytes")
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units))), nil
}
