package workflow

import (
	"encoding/base64"
	"encoding/json"
	"errors"
)

// Bytes is binary data that a worker sees as its language's own type, such as
// Python's bytes. A plain []byte would reach it as a string of base64.
//
// In JSON it is {"$type":"bytes","base64":"AP8="}. Nil is sent as empty, and
// null leaves the value alone.
type Bytes []byte

// MarshalJSON writes the tagged form.
func (b Bytes) MarshalJSON() ([]byte, error) {
	data := base64.StdEncoding.AppendEncode([]byte(`{"$type":"bytes","base64":"`), b)
	return append(data, `"}`...), nil
}

// UnmarshalJSON reads the tagged form. It refuses a string, which may be text
// that only looks like base64.
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var tagged map[string]*string
	err := json.Unmarshal(data, &tagged)
	kind, text := tagged["$type"], tagged["base64"]
	if err != nil || len(tagged) != 2 || kind == nil || *kind != "bytes" || text == nil {
		return errors.New(`want bytes, which in JSON are {"$type":"bytes","base64":"..."}`)
	}
	decoded, err := base64.StdEncoding.DecodeString(*text)
	if err == nil {
		*b = decoded
	}
	return err
}
