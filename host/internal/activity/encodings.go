package activity

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
)

// maxEncodings bounds the decoders, and so the memory, that one response can ask for.
const maxEncodings = 5

var decoders = map[string]func(*bufio.Reader) (io.Reader, error){
	"gzip":     gunzip,
	"x-gzip":   gunzip,
	"deflate":  inflate,
	"br":       func(r *bufio.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }, //nolint:unparam // The table gives the signature.
	"identity": func(r *bufio.Reader) (io.Reader, error) { return r, nil },
}

// decoderBytes is the most that the decoders of a body hold, which is mainly their windows.
func decoderBytes(body io.Reader) int64 {
	if d, isDecoded := body.(*decodingReader); isDecoded {
		return d.bytes
	}
	return 0
}

func gunzip(r *bufio.Reader) (io.Reader, error) { return gzip.NewReader(r) }

// inflate reads deflate with zlib's wrapper, which the standard asks for, or without it, as some servers send it.
func inflate(r *bufio.Reader) (io.Reader, error) {
	if first, err := r.Peek(1); err == nil && first[0]&0x0f == 8 {
		return zlib.NewReader(r)
	}
	return flate.NewReader(r), nil
}

// decodedBody undoes a response's Content-Encoding as fetch does, which leaves the body as it is if any coding is unknown.
func decodedBody(response *http.Response) (io.Reader, error) {
	header := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ","))
	codings := strings.FieldsFunc(header, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
	if len(codings) > maxEncodings {
		return nil, fmt.Errorf("the response has %d content encodings, and the limit is %d", len(codings), maxEncodings)
	}
	body := io.Reader(response.Body)
	for _, coding := range slices.Backward(codings) {
		if decoders[coding] == nil {
			return response.Body, nil
		}
		bytes := int64(64 << 10)
		if coding == "br" {
			bytes = 16 << 20
		}
		body = &decodingReader{coding: coding, source: bufio.NewReader(body), bytes: bytes + decoderBytes(body)}
	}
	return body, nil
}

// decodingReader opens its decoder at the first read, since that waits for bytes, and the response's head must not.
type decodingReader struct {
	coding  string
	source  *bufio.Reader
	decoded io.Reader
	// bytes counts this decoder and those behind it.
	bytes int64
}

func (d *decodingReader) Read(p []byte) (int, error) {
	if d.decoded == nil {
		// The reply to a HEAD names a coding too, and has no body.
		if _, err := d.source.Peek(1); err != nil {
			return 0, err
		}
		decoded, err := decoders[d.coding](d.source)
		if err != nil {
			return 0, d.explain(err)
		}
		d.decoded = decoded
	}
	n, err := d.decoded.Read(p)
	return n, d.explain(err)
}

func (d *decodingReader) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("decode the response's %s: %w", d.coding, err)
}
