// Package terminal makes users' text safe to show. IDs, errors and log lines may
// hold characters that would move the cursor, forge a line or reorder the text.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Is reports whether f is a terminal, or a device like one.
func Is(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// Line returns s as one line, with Go's escapes for control characters and for
// bytes that are not UTF-8.
func Line(s string) string { return escape(s, "") }

// Lines is Line for text that keeps its line ends and tabs, such as a stack trace.
func Lines(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

func escape(s, keep string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if (r == utf8.RuneError && size == 1) || (isControl(r) && !strings.ContainsRune(keep, r)) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// JSON returns a writer of compact JSON to f. It escapes the control characters
// that JSON allows in a string, which changes no value. Bytes that are not UTF-8
// are replaced if f is a terminal, and otherwise pass. No write may split a character.
func JSON(f *os.File) io.Writer { return jsonWriter{w: f, terminal: Is(f)} }

type jsonWriter struct {
	w        io.Writer
	terminal bool
}

func (j jsonWriter) Write(p []byte) (int, error) {
	safe := make([]byte, 0, len(p))
	for rest := p; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if (r == utf8.RuneError && size == 1 && j.terminal) || (r > '~' && isControl(r)) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = append(safe, rest[:size]...)
		}
		rest = rest[size:]
	}
	if _, err := j.w.Write(safe); err != nil {
		return 0, err
	}
	return len(p), nil
}
