// Package guestlog gathers what a guest prints into lines, within a bound.
package guestlog

import (
	"fmt"
	"strings"
)

const maxBytes = 1 << 20

// Buffer holds a guest's output until it is taken. The zero value is empty.
type Buffer struct {
	text    []byte
	dropped int
}

// Write keeps what fits, and counts the rest.
func (b *Buffer) Write(text []byte) {
	kept := min(len(text), maxBytes-len(b.text))
	b.text = append(b.text, text[:kept]...)
	b.dropped += len(text) - kept
}

// Take empties the buffer and returns its lines, without blank ones.
func (b *Buffer) Take() []string {
	var lines []string
	for line := range strings.Lines(string(b.text)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	if b.dropped > 0 {
		lines = append(lines, fmt.Sprintf("(%d more bytes of output were dropped)", b.dropped))
	}
	*b = Buffer{}
	return lines
}
