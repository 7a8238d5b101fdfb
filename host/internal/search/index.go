// Package search turns a run's attributes into index rows, and a filter into a query of the store.
package search

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// An indexed value begins with its type, and then sorts by its bytes as the value does.
const (
	textKey   = "s"
	numberKey = "n"
	timeKey   = "t"
	boolKey   = "b"
)

// businessKeyName is blank, so no attribute can have it.
const businessKeyName = " "

// Index returns the rows by which a run is found. Its attributes have passed Limits.CheckAttributes.
func Index(labels *history.Labels) (rows []store.Attribute) {
	if labels.BusinessKey != "" {
		rows = append(rows, store.Attribute{Name: businessKeyName, Value: keyOfText(labels.BusinessKey)})
	}
	for name, values := range valuesOf(labels.SearchAttributes) {
		for _, value := range values {
			if text, isText := value.(string); isText {
				rows = append(rows, store.Attribute{Name: name, Value: keyOfText(text)})
			}
			if key := keyOf(value); key != "" && key[:1] != textKey {
				rows = append(rows, store.Attribute{Name: name, Value: key})
			}
		}
	}
	return rows
}

func valuesOf(attributes json.RawMessage) map[string][]any {
	if attributes == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(attributes))
	decoder.UseNumber()
	var byName map[string]any
	_ = decoder.Decode(&byName) // It has been checked.
	lists := make(map[string][]any, len(byName))
	for name, value := range byName {
		if lists[name], _ = value.([]any); lists[name] == nil {
			lists[name] = []any{value}
		}
	}
	return lists
}

// keyOf is empty for null. Text that is a time sorts as that time.
func keyOf(value any) string {
	switch value := value.(type) {
	case string:
		if at, err := time.Parse(time.RFC3339Nano, value); err == nil {
			return keyOfTime(at)
		}
		return keyOfText(value)
	case json.Number:
		return keyOfNumber(value)
	case bool:
		return boolKey + map[bool]string{false: "0", true: "1"}[value]
	}
	return ""
}

func keyOfText(text string) string { return textKey + text[:min(len(text), store.MaxKeyBytes-2)] }

func keyOfTime(at time.Time) string { return string(appendInt([]byte(timeKey), at.UnixMicro())) }

// keyOfNumber is the nearest float, and then what a 64-bit integer differs from that by.
func keyOfNumber(number json.Number) string {
	f, _ := number.Float64() // One that is too large sorts as infinity.
	var rest int64
	if n, err := number.Int64(); err == nil && f >= math.MaxInt64 {
		rest = n - math.MaxInt64 - 1
	} else if err == nil {
		rest = n - int64(f)
	}
	bits := math.Float64bits(f) | 1<<63
	if f < 0 {
		bits = ^bits
	}
	return string(appendInt(binary.BigEndian.AppendUint64([]byte(numberKey), bits), rest))
}

func appendInt(key []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(n)^1<<63)
}

// keysFrom is a range that holds each key of the attribute that begins with the prefix.
func keysFrom(name, prefix string) store.AttributeRange {
	if len(prefix) == 1 { // A number's or a time's next byte may be any.
		return store.AttributeRange{Name: name, Min: prefix, Max: string(prefix[0] + 1)}
	}
	return store.AttributeRange{Name: name, Min: prefix, Max: prefix + "\xff"}
}
