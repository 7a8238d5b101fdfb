// Package textfile reads text as editors save it: UTF-8, or UTF-16 with a byte-order mark.
//
// The package is exported for the command line. Its API is not promised to stay as it is.
package textfile

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrZeroByte refuses a file that has no byte-order mark and cannot be UTF-8 text.
var ErrZeroByte = errors.New("it has a zero byte, as UTF-16 with no byte-order mark does: save it as UTF-8")

// NewReader returns r as UTF-8 with no mark. Bytes that are not valid UTF-8 pass unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unmarked{}))
}

// Decode is NewReader for a file that has been read.
func Decode(file []byte) ([]byte, error) {
	return io.ReadAll(NewReader(bytes.NewReader(file)))
}

type unmarked struct{ transform.NopResetter }

func (unmarked) Transform(dst, src []byte, atEOF bool) (int, int, error) {
	if bytes.IndexByte(src, 0) >= 0 {
		return 0, 0, ErrZeroByte
	}
	return transform.Nop.Transform(dst, src, atEOF)
}
