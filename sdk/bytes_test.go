package sdk_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/workflow"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

func TestBytesCrossAsAvroBytes(t *testing.T) {
	text, err := codec.Marshal(workflow.Bytes{0, 0xff})
	if err != nil {
		t.Fatal(err)
	}
	if blob, err := payload.Avro(history.JSONPayload(text)); err != nil || !bytes.HasSuffix(blob, []byte{8, 4, 0, 0xff}) {
		t.Errorf("%s became %x, %v", text, blob, err)
	}
	var got workflow.Bytes
	if err := codec.Unmarshal(text, &got); err != nil || string(got) != "\x00\xff" {
		t.Errorf("%s was read as %x, %v", text, got, err)
	}
}

func TestBytesRefuseOtherValues(t *testing.T) {
	for _, value := range []string{`"AP8="`, `{"$type":"bytes"}`, `{"$$type":"bytes","base64":""}`, `{"$type":"bytes","base64":"%"}`} {
		var got struct{ Label workflow.Bytes }
		if err := codec.Unmarshal([]byte(`{"Label":`+value+`}`), &got); err == nil || !strings.Contains(err.Error(), `field "Label`) {
			t.Errorf("%s: got the error %v", value, err)
		}
	}
}
