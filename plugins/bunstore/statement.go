package bunstore

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// A statement acts on any number of rows: its text is head, then item once for
// each row with sep between, then tail. Only item has parameters, written "?".
type statement struct {
	action                string // for errors
	head, item, sep, tail string
	// mayRace marks an insert whose key can exist only if another host has
	// just made it.
	mayRace bool

	texts map[int]string // by number of rows
}

// A statement is cut short at these sizes, but holds at least one row.
const (
	maxStatementRows  = 64
	maxStatementBytes = 256 << 10
)

// anyKey separates the keys of a statement that looks up or deletes several.
const anyKey = " OR "

var errTooLarge = errors.New("a row is too large")

// first returns a call for as many of the rows in args as one may hold.
func (s *statement) first(d Dialect, limits Limits, args []any) (Call, error) {
	width := strings.Count(s.item, "?")
	most := min(len(args)/width, maxStatementRows)
	if limits.OneKey && s.sep == anyKey {
		most = 1
	}
	rows, total := 0, 0
	for ; rows < most; rows++ {
		size := sizeOf(args[rows*width:][:width])
		if limits.RowBytes > 0 && size > limits.RowBytes {
			return Call{}, fmt.Errorf("%s: %w: it has %d bytes, and the limit is %d: %s", s.action, errTooLarge, size, limits.RowBytes, limits.RowAdvice)
		}
		if total += size; rows > 0 && (total > maxStatementBytes || limits.RowBytes > 0 && total > limits.RowBytes) {
			break
		}
	}
	if limits.FewTexts {
		rows = 1 << (bits.Len(uint(rows)) - 1)
	}
	args = args[:rows*width]
	return Call{SQL: s.text(d, rows), Args: args, Bytes: sizeOf(args)}, nil
}

func sizeOf(args []any) (size int) {
	for _, arg := range args {
		b, _ := arg.([]byte)
		size += 8 + len(b)
	}
	return size
}

func (s *statement) text(d Dialect, rows int) string {
	if text, ok := s.texts[rows]; ok {
		return text
	}
	var text strings.Builder
	for i, part := range strings.Split(s.head+strings.Repeat(s.item+s.sep, rows-1)+s.item+s.tail, "?") {
		if i > 0 {
			text.WriteString(d.Placeholder(i))
		}
		text.WriteString(part)
	}
	if s.texts == nil {
		s.texts = map[int]string{}
	}
	s.texts[rows] = text.String()
	return text.String()
}
