package payload

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// appendJSON writes the frozen form that the package's comment describes.
func appendJSON(out []byte, v value) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(out, v)
	case int64:
		return strconv.AppendInt(out, v, 10)
	case float64:
		return append(out, formatDouble(v)...)
	case []byte:
		out = append(out, `{"$type":"bytes","base64":"`...)
		return append(base64.StdEncoding.AppendEncode(out, v), `"}`...)
	case string:
		return appendString(out, v)
	case list:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item)
		}
		return append(out, ']')
	case object:
		out = append(out, '{')
		for i, m := range escape(v) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(appendString(out, m.key), ':'), m.value)
		}
		return append(out, '}')
	default:
		return append(out, "null"...)
	}
}

func formatDouble(f float64) string {
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// The characters that have an escape of one letter, and those letters.
const (
	escapable     = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for i := range len(s) {
		if c := s[i]; c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if at := strings.IndexByte(escapable, c); at >= 0 {
			out = append(out, '\\', escapeLetters[at])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, '"')
}
