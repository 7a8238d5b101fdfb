// Package payload converts between the JSON that guests use and the Avro that
// workers use, without loss. It is exported for the host and the SDK. Its API is
// not promised to stay as it is.
//
// A replay must hand a guest the bytes that it got the first time, so the JSON
// form is frozen:
//
//   - There is no spacing, and a map keeps its order.
//   - A long is a number with neither fraction nor exponent. A double has the
//     fewest digits that read back as it, and always a fraction or, below 1e-6
//     and from 1e21, an exponent: 7.0, -0.0, 1e-7, 1.5e+21.
//   - A string escapes only the quote, the backslash and characters below U+0020.
//   - Bytes are {"$type":"bytes","base64":"AP8="}, in padded standard base64.
//   - A map that would read as bytes gets one more $ in its key: "$$type". So
//     does one that would read as a map escaped in this way.
package payload

import (
	"fmt"

	"github.com/reprise-engine/reprise/wasm/history"
)

// JSON returns p as JSON text. A JSON payload and the zero payload are returned
// as they are, unchecked.
func JSON(p history.Payload) ([]byte, error) {
	if p.Codec == 0 || p.Codec == history.JSON {
		return p.Data, nil
	}
	v, err := read(p, false)
	if err != nil {
		return nil, err
	}
	return appendJSON(make([]byte, 0, len(p.Data)), v), nil
}

// Avro returns p in Avro's single-object encoding. An Avro payload is returned
// as it is, unchecked, and the zero payload is null. It fails for what Avro
// cannot hold: an integer outside int64, a number too large for a double, and
// text that is not Unicode.
func Avro(p history.Payload) ([]byte, error) {
	if p.Codec == history.Avro {
		return p.Data, nil
	}
	v, err := read(p, false)
	if err != nil {
		return nil, err
	}
	return encodeAvro(v, len(p.Data)), nil
}

// read parses p. If loose is set, JSON may hold what Avro cannot, and its
// numbers are decimals.
func read(p history.Payload, loose bool) (value, error) {
	switch p.Codec {
	case 0:
		return nil, nil
	case history.JSON:
		return parseJSON(p.Data, loose)
	case history.Avro:
		return decodeAvro(p.Data)
	default:
		return nil, fmt.Errorf("the payload has the unknown codec %d", p.Codec)
	}
}
