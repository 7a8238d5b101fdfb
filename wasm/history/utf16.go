package history

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// asUTF8 undoes what saving JSON on Windows may have done to it.
func asUTF8(r io.Reader) io.Reader {
	text := bufio.NewReader(r)
	head, _ := text.Peek(3) // An error comes again at the first read.
	skip := func(mark string) bool {
		found := bytes.HasPrefix(head, []byte(mark))
		if found {
			_, _ = text.Discard(len(mark))
		}
		return found
	}
	// JSON begins with ASCII, so a zero byte there means UTF-16 without a mark.
	switch {
	case len(head) < 2 || skip("\uFEFF"):
	case skip("\xff\xfe") || (head[0] != 0 && head[1] == 0):
		return &utf16Reader{from: text, order: binary.LittleEndian}
	case skip("\xfe\xff") || (head[0] == 0 && head[1] != 0):
		return &utf16Reader{from: text, order: binary.BigEndian}
	}
	return text
}

type utf16Reader struct {
	from    io.Reader
	order   binary.ByteOrder
	pair    [2]byte
	decoded []byte
	err     error
}

func (u *utf16Reader) unit() rune {
	_, u.err = io.ReadFull(u.from, u.pair[:])
	return rune(u.order.Uint16(u.pair[:]))
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	for len(u.decoded) < len(p) && u.err == nil {
		r := u.unit()
		if u.err == nil && utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, u.unit())
		}
		if u.err == nil {
			u.decoded = utf8.AppendRune(u.decoded, r)
		}
	}
	n := copy(p, u.decoded)
	if u.decoded = u.decoded[n:]; n > 0 {
		return n, nil
	}
	return 0, u.err
}
