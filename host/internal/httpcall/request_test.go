package httpcall

import (
	"encoding/json"
	"reflect"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/reprise-engine/reprise/sdk/api"
)

func FuzzOnePassReadsAsEncodingJSONDoes(f *testing.F) {
	for _, seed := range []string{
		`{"Workflow_TYPE":"a","workflowtype":"b","input":[ {"a":1, "a":"<"} ]}`, `{"input":[1],"input":[2],"memo":null}`,
		"{\"workflow_id\":\"\xff\",\"input\":[\"\xff\\ud800\"]}", `{"run_timeout_seconds":1e3,"workflow_id":null}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var got, want api.StartRequest
		err, wantErr := jsonv2.Unmarshal(body, &got, inOnePass), json.Unmarshal(body, &want)
		if (err == nil) != (wantErr == nil) || (err == nil && !reflect.DeepEqual(got, want)) {
			t.Errorf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
		}
	})
}
