// Package api holds the requests and replies of the HTTP API. The server, the Go client and the Go worker
// share them, and the OpenAPI description is generated from them and their comments.
//
// The tag api says how the server writes a member, where that differs from encoding/json:
//
//	null      the zero value is null, as is a pointer to it; without this a nil list is []
//	optional  the zero value is left out
//	always    the member is written in spite of omitempty
//	encoded   the raw JSON is the server's own, and needs no check
//
// Its other words, and the tag enum, are for the description: a request must have a member that is
// "required", and raw JSON is an "object" or an "array". Times are written in UTC, with six decimals.
//
// The package is exported for the server. Only the types that package client names are promised.
package api

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Envelope is a value in Avro, as Durable Workflow's SDKs read it.
type Envelope struct {
	Codec string `json:"codec"`
	Blob  []byte `json:"blob"`
}

// Name is an ID or a name in a body. Decoding into a string would repair bytes
// that are not UTF-8, and so make different names equal.
type Name string

func (n *Name) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(n)); err != nil {
		return err
	}
	written := bytes.Count(data, []byte("\uFFFD")) + bytes.Count(bytes.ToLower(data), []byte(`\ufffd`))
	if !utf8.Valid(data) || strings.Count(string(*n), "\uFFFD") > written {
		*n += "\xff" // The server then refuses it under its field's name.
	}
	return nil
}

// IsEmpty reports whether an object was left out. PHP writes an empty one as a list.
func IsEmpty(object []byte) bool {
	text := bytes.TrimSpace(object)
	return len(text) == 0 || string(text) == "null" || string(text) == "[]"
}

// Table is a JSON object. PHP writes an empty one as a list.
type Table[V any] map[string]V

func (t *Table[V]) UnmarshalJSON(data []byte) error {
	if IsEmpty(data) {
		return nil
	}
	return json.Unmarshal(data, (*map[string]V)(t))
}

// Loose is a struct that may be left out, in any of the ways that IsEmpty knows.
type Loose[T any] struct {
	Value T
	Given bool
}

func (l *Loose[T]) UnmarshalJSON(data []byte) error {
	l.Given = !IsEmpty(data)
	if !l.Given {
		return nil
	}
	return json.Unmarshal(data, &l.Value)
}

func (l Loose[T]) MarshalJSON() ([]byte, error) { return json.Marshal(l.Value) }
