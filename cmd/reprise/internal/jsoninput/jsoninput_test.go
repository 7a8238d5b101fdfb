package jsoninput

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func wide(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func encodings(text string) map[string][]byte {
	windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	return map[string][]byte{
		"UTF-8": []byte(text), "marked UTF-8": []byte(windows),
		"UTF-16LE": wide(windows, binary.LittleEndian), "UTF-16BE": wide(windows, binary.BigEndian),
	}
}

func TestEveryEncodingReadsTheSame(t *testing.T) {
	for text, want := range map[string]string{
		"7": "7",
		"{\n \"é😀 <\": 18446744073709551615\n}\n": `{"é😀 <":18446744073709551615}`,
	} {
		for name, data := range encodings(text) {
			if got, err := Parse(data); err != nil || string(got) != want {
				t.Errorf("%s: got %s, %v, want %s", name, got, err, want)
			}
		}
	}
}

func TestUTF16WithNoMarkIsRefused(t *testing.T) {
	for _, text := range []string{"7", `{"a": 1}`} {
		for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			if got, err := Parse(wide(text, order)); err == nil || !strings.Contains(err.Error(), "UTF-16 with no byte-order mark") {
				t.Errorf("%s, %v: got %s, %v", text, order, got, err)
			}
		}
	}
}

func TestErrorsGiveLineAndColumn(t *testing.T) {
	for text, want := range map[string]string{
		"x":                "line 1, column 1: invalid",
		"{\n\"é\": x}":     "line 2, column 6: invalid",
		"[1,\n2,\n]":       "line 3, column 1: invalid",
		"1 2":              "line 1, column 3: invalid",
		"{\n\"a\": [1\n\n": "line 2, column 8: it ends too soon",
		" \n":              "it is empty",
	} {
		for name, data := range encodings(text) {
			if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q in %s: got %v, want %s", text, name, err, want)
			}
		}
	}
	if _, err := Parse([]byte("\xff\xfe1")); err == nil {
		t.Error("half a UTF-16 character was accepted")
	}
}
