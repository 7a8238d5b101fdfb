package payload

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/wasm/history"
)

// Equal reports whether two payloads hold the same value. Spacing and the order
// of a map do not count, and of a repeated key the last does. 7 and 7.0 differ
// only if a side is Avro, as do 0.0 and -0.0. The zero payload is null. A
// payload that cannot be read equals only the same bytes.
func Equal(a, b history.Payload) bool {
	if a.Codec == b.Codec && bytes.Equal(a.Data, b.Data) {
		return true
	}
	loose := a.Codec != history.Avro && b.Codec != history.Avro
	x, err := read(a, loose)
	if err != nil {
		return false
	}
	y, err := read(b, loose)
	return err == nil && equal(x, y)
}

func equal(a, b value) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case []byte:
		b, ok := b.([]byte)
		return ok && bytes.Equal(a, b)
	case list:
		b, ok := b.(list)
		return ok && slices.EqualFunc(a, b, equal)
	case object:
		b, ok := b.(object)
		return ok && maps.EqualFunc(a.byKey(), b.byKey(), equal)
	default:
		return a == b
	}
}

func (o object) byKey() map[string]value {
	values := make(map[string]value, len(o))
	for _, m := range o {
		values[m.key] = m.value
	}
	return values
}

// decimal is a JSON number of any size, the same however it was spelled.
type decimal struct {
	negative bool
	digits   string // with no zero at either end
	exponent int64
}

func parseDecimal(text string) decimal {
	mantissa, power, _ := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "-0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return decimal{}
	}
	exponent, err := strconv.ParseInt(power, 10, 32)
	if err != nil && power != "" {
		return decimal{digits: text} // too extreme to compare but by spelling
	}
	return decimal{text[0] == '-', digits, exponent + int64(len(padded)-len(digits)-len(fraction))}
}
