package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// canonicalization is Durable Workflow's name for the form that a bundle's
// checksum covers: keys in order, no spaces, and nothing but ASCII.
const canonicalization = "json-recursive-ksort-v1"

// canonical returns JSON text in that form.
func canonical(text []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	return appendCanonical(make([]byte, 0, len(text)), value), nil
}

func appendCanonical(out []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		out = append(out, '{')
		for i, key := range slices.Sorted(maps.Keys(value)) {
			out = append(appendString(appendComma(out, i), key), ':')
			out = appendCanonical(out, value[key])
		}
		return append(out, '}')
	case []any:
		out = append(out, '[')
		for i, item := range value {
			out = appendCanonical(appendComma(out, i), item)
		}
		return append(out, ']')
	case string:
		return appendString(out, value)
	case json.Number:
		return appendNumber(out, value)
	case bool:
		return strconv.AppendBool(out, value)
	default:
		return append(out, "null"...)
	}
}

func appendComma(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendString(out []byte, text string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, r := range text {
		if r >= ' ' && r < 0x80 && r != '"' && r != '\\' {
			out = append(out, byte(r))
		} else if i := strings.IndexRune(escaped, r); i >= 0 {
			out = append(out, '\\', letters[i])
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	return append(out, '"')
}

// appendNumber gives one spelling to all that a reformatter may make of a
// number. One that it could round becomes a string.
func appendNumber(out []byte, number json.Number) []byte {
	const firstInexact, smallestFixed = 1 << 53, 1e-4
	f, err := number.Float64()
	switch size := math.Abs(f); {
	case err != nil || size >= firstInexact:
		return appendString(out, number.String())
	case f == math.Trunc(f):
		return strconv.AppendInt(out, int64(f), 10)
	case size >= smallestFixed:
		return strconv.AppendFloat(out, f, 'f', -1, 64)
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e-")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return fmt.Appendf(out, "%se-%s", digits, strings.TrimLeft(exponent, "0"))
}
