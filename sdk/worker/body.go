//go:build !wasip1

package worker

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/reprise-engine/reprise/sdk/api"
)

// encodeBody returns the JSON of a request, or nil for none. Values keep their bytes, as they do in the sandbox.
func encodeBody(body any) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	x, isExchange := body.(*api.ExchangeRequest)
	if !isExchange || len(x.Outcomes) == 0 {
		err := encoder.Encode(body)
		return data.Bytes(), err
	}
	// Results have just been encoded. They are put in as they are, since the encoder would scan them again.
	open := func(object any) error {
		err := encoder.Encode(object)
		if err == nil {
			data.Truncate(data.Len() - len("}\n"))
		}
		return err
	}
	rest := *x
	rest.Outcomes = nil
	err, before := open(&rest), `,"outcomes":[`
	for _, o := range x.Outcomes {
		result := o.Result
		o.Result = nil
		data.WriteString(before)
		if err, before = errors.Join(err, open(&o)), ","; len(result) > 0 {
			data.WriteString(`,"result":`)
			data.Write(result)
		}
		data.WriteByte('}')
	}
	data.WriteString("]}")
	return data.Bytes(), err
}
