package worker

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
)

func TestExchangeReadsBackWithItsResultsExact(t *testing.T) {
	sent := api.ExchangeRequest{RequestID: "r", Room: 2, Outcomes: []api.Outcome{
		{TaskID: "a}", AttemptID: "1", Result: json.RawMessage(`{"a" : "<}"}`), Emitted: true},
		{TaskID: "b", AttemptID: "2", Error: &abi.Error{Message: "no", Details: json.RawMessage(`{}`)}},
		{TaskID: "c", AttemptID: "3", Result: json.RawMessage(`null`)},
	}}
	data, err := encodeBody(&sent)
	var got api.ExchangeRequest
	if err != nil || json.Unmarshal(data, &got) != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %s, %v", data, err)
	}
}
