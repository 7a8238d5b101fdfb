// Package guestlog gathers what a guest prints into lines, within a bound.
package guestlog

import (
	"bytes"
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

// Len marks a place in the output, for CutCrash.
func (b *Buffer) Len() int { return len(b.text) }

// CutCrash keeps only the first lines that came after a mark. The rest is a
// runtime's dump, whose useful part is in the fault.
func (b *Buffer) CutCrash(mark int) {
	const keptBytes = 2 << 10
	if end := mark + keptBytes; end < len(b.text) {
		end = mark + bytes.LastIndexByte(b.text[mark:end], '\n') + 1
		b.dropped += len(b.text) - end
		b.text = b.text[:end]
	}
}
