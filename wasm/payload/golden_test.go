package payload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"
)

const goldenFile = "../../../shared/upstream/avro/avro-value-v1-golden.json"

// goldenJSON is what each golden value must read as.
var goldenJSON = map[string]string{
	"null":          `null`,
	"boolean_false": `false`,
	"boolean_true":  `true`,
	"long_min":      `-9223372036854775808`,
	"long_max":      `9223372036854775807`,
	"long_7":        `7`,
	"double_7":      `7.0`,
	"negative_zero": `-0.0`,
	"bytes_00ff":    `{"$type":"bytes","base64":"AP8="}`,
	"string_utf8":   `"héllo"`,
	"array":         `[null,true,7,7.0,{"$type":"bytes","base64":"AP8="},"text"]`,
	"map":           `{"a":1,"b":[false]}`,
	"map_empty":     `{}`,
	"map_key_0":     `{"0":"zero"}`,
	"map_keys_0_1":  `{"0":"zero","1":"one"}`,
	"nested":        `{"items":[{"enabled":true},{"$type":"bytes","base64":"Ynl0ZXM="},-2.5]}`,
}

func TestUpstreamGoldenValues(t *testing.T) {
	data, err := os.ReadFile(goldenFile)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("Durable Workflow's golden values are not in the repository, and %s is absent", goldenFile)
	}
	type frame struct {
		Name string
		Wire []byte `json:"wire_base64"`
	}
	var golden struct {
		Cases     []frame
		Malformed []frame `json:"malformed_frames"`
		Orders    []struct {
			Wires [2][]byte `json:"wire_base64"`
		} `json:"alternate_map_orders"`
	}
	if err := errors.Join(err, json.Unmarshal(data, &golden)); err != nil {
		t.Fatal(err)
	}
	if len(golden.Cases) != len(goldenJSON) || len(golden.Malformed) == 0 || len(golden.Orders) == 0 {
		t.Fatalf("%s has other cases than this test knows", goldenFile)
	}
	for _, c := range golden.Cases {
		wantJSON(t, blob(c.Wire), goldenJSON[c.Name])
		if got := asAvro(t, goldenJSON[c.Name]); !bytes.Equal(got.Data, c.Wire) {
			t.Errorf("%s is encoded as %x, want %x", c.Name, got.Data, c.Wire)
		}
	}
	for _, c := range golden.Malformed {
		if got, err := JSON(blob(c.Wire)); err == nil {
			t.Errorf("%s was read as %s", c.Name, got)
		}
	}
	for _, c := range golden.Orders {
		if !Equal(blob(c.Wires[0]), blob(c.Wires[1])) {
			t.Errorf("%x and %x differ", c.Wires[0], c.Wires[1])
		}
	}
}
