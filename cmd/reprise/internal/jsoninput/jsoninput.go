// Package jsoninput reads JSON as people type it and as editors save it.
package jsoninput

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/wasm/textfile"
)

// Parse returns the one JSON value in data, without white space. Numbers and
// strings keep their bytes. data may be UTF-16 with a byte-order mark.
// A syntax error gives its line and column.
func Parse(data []byte) (json.RawMessage, error) {
	text, err := textfile.Decode(data)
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
