package codec

import (
	"encoding/json"
	"strconv"
	"strings"
)

const (
	// A float64 keeps any number of up to safeDigits digits, and needs at most
	// floatDigits to be written out.
	safeDigits  = 15
	floatDigits = 17
	// Every integer up to maxExact has a float64 of its own.
	maxExact = 1 << 53
)

// hasLongNumber may be misled by digits in a string, which costs only time.
func hasLongNumber(data []byte) bool {
	// Such a number spans two neighbouring multiples of the stride.
	const stride = (safeDigits + 1) / 2
	for i := stride; i < len(data); i += stride {
		if inNumber(data[i]) && inNumber(data[i-stride]) {
			return countsLongNumber(data)
		}
	}
	return false
}

func inNumber(c byte) bool { return c >= '0' && c <= '9' || c == '.' }

func countsLongNumber(data []byte) bool {
	digits := 0
	for _, c := range data {
		if c >= '0' && c <= '9' {
			if digits++; digits > safeDigits {
				return true
			}
		} else if c != '.' {
			digits = 0
		}
	}
	return false
}

// narrow gives n the most ordinary type that keeps its digits.
func narrow(n json.Number) any {
	text := string(n)
	if !strings.ContainsAny(text, ".eE") {
		i, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			if u, err := strconv.ParseUint(text, 10, 64); err == nil {
				return u
			}
			return n
		}
		if i > maxExact || i < -maxExact {
			return i
		}
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	significant := strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
	if f, err := n.Float64(); err == nil && len(significant) <= floatDigits {
		return f
	}
	return n
}
