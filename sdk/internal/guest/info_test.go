package guest

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
)

func FuzzInfoIsDecodedAsJSONIs(f *testing.F) {
	f.Add("order-1", "first", int64(1), "a")
	f.Add(`","run_id":"`, `a\`, int64(12), "a")
	f.Add("é<", "", int64(2), "")
	f.Fuzz(func(t *testing.T, id, key string, attempt int64, setting string) {
		for _, sent := range []abi.AttemptInfo{
			{WorkflowID: id, RunID: "r1", Key: key, Attempt: attempt, Env: map[string]string{"A": setting}},
			{WorkflowID: key, RunID: "r2", Key: id, Attempt: attempt + 1, Env: map[string]string{"A": setting}},
			{WorkflowID: id, RunID: "r3", Key: key, Attempt: attempt, Heartbeat: []byte("7")},
			{WorkflowID: id, RunID: "r4", Key: key, Attempt: attempt},
		} {
			data, _ := json.Marshal(sent)
			var want abi.AttemptInfo
			_ = json.Unmarshal(data, &want)
			if got, err := decodeInfo(data); err != nil || !reflect.DeepEqual(*got, want) {
				t.Errorf("%s gave %+v, %v", data, got, err)
			}
		}
	})
}
