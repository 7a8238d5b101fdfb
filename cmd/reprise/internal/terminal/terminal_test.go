package terminal

import (
	"io"
	"strings"
	"testing"
)

func TestControlCharactersAreEscaped(t *testing.T) {
	const text = "é\x1b[0m\r\n\tb\r\x00\u009b\x9b\u202e\ufffd"
	if got, want := Line(text), `é\x1b[0m\r\n\tb\r\x00\u009b\x9b\u202e`+"\ufffd"; got != want {
		t.Errorf("Line gave %q, want %q", got, want)
	}
	if got, want := Lines(text), `é\x1b[0m`+"\n\t"+`b\r\x00\u009b\x9b\u202e`+"\ufffd"; got != want {
		t.Errorf("Lines gave %q, want %q", got, want)
	}
}

func TestJSONLosesBadBytesOnlyOnATerminal(t *testing.T) {
	for terminal, bad := range map[bool]string{false: "\x9b", true: `\ufffd`} {
		var out strings.Builder
		_, err := io.WriteString(jsonWriter{&out, terminal}, "\"é\x7f\u009b\x9b\"\n")
		if want := `"é\u007f\u009b` + bad + "\"\n"; err != nil || out.String() != want {
			t.Errorf("terminal %t: got %q, %v, want %q", terminal, out.String(), err, want)
		}
	}
}
