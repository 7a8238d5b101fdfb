package codec

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// encoding/json replaces bytes that are not UTF-8. They get past it disguised
// as private-use characters that the payload does not otherwise hold.
const (
	firstPrivate = 0xF0000
	blockSize    = 128 // only the bytes from 0x80 up can be invalid
	blocks       = (utf8.MaxRune + 1 - firstPrivate) / blockSize
)

// standIns is the first character of the block that stands in for bytes.
type standIns rune

// mayHaveLostBytes looks for the replacement character in either spelling.
func mayHaveLostBytes(encoded []byte) bool {
	return !isUnescapedASCII(encoded) && (bytes.Contains(encoded, []byte(`\ufffd`)) || bytes.Contains(encoded, []byte("\ufffd")))
}

func chooseStandIns(data []byte) (standIns, error) {
	var used [blocks]bool
	for i, r := range string(data) {
		if r >= firstPrivate {
			used[(r-firstPrivate)/blockSize] = true
		}
		if r != '\\' || i+6 > len(data) || data[i+1] != 'u' {
			continue
		}
		// An escaped high surrogate begins one of 1,024 characters.
		const firstHigh, lastHigh, blocksEach = 0xDB80, 0xDBFF, 1024 / blockSize
		if high, err := strconv.ParseUint(string(data[i+2:i+6]), 16, 16); err == nil && high >= firstHigh && high <= lastHigh {
			for b := range uint64(blocksEach) {
				used[(high-firstHigh)*blocksEach+b] = true
			}
		}
	}
	for b := range used {
		if !used[b] {
			return standIns(firstPrivate + b*blockSize), nil
		}
	}
	return 0, errors.New("the payload mixes bytes that are not UTF-8 with characters from every private-use block: send it as []byte")
}

func (s standIns) hide(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			r = rune(s) + rune(text[0]-utf8.RuneSelf)
		}
		b.WriteRune(r)
		text = text[size:]
	}
	return b.String()
}

func (s standIns) reveal(text string) string {
	var b strings.Builder
	done := 0
	for i, r := range text {
		if offset := r - rune(s); offset >= 0 && offset < blockSize {
			b.WriteString(text[done:i])
			b.WriteByte(utf8.RuneSelf + byte(offset))
			done = i + utf8.RuneLen(r)
		}
	}
	if done == 0 {
		return text
	}
	b.WriteString(text[done:])
	return b.String()
}
