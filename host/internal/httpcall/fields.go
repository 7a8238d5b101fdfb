package httpcall

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
)

// takingInput has the operations whose body is an input with its options.
var takingInput = []string{"start", "signal", "query", "update", "message_stream_append"}

// checkFields refuses a body that has no input and a field that into lacks: that is most likely
// the input itself, or a misspelt option. Workers' bodies may have any, as the protocol demands.
func (c *Call) checkFields(body []byte, into any) error {
	if c.FromWorker() {
		return nil
	}
	return checkObject("body", body, reflect.ValueOf(into), slices.Contains(takingInput, c.Route.Operation))
}

// checkObject compares the JSON of one object, and of those within it, with the value that it was decoded to.
func checkObject(where string, data []byte, decoded reflect.Value, takesInput bool) error {
	fields := fieldsOf(reflect.Indirect(decoded))
	var nested []string
	for key, field := range fields {
		if holdsObjects(field) {
			nested = append(nested, key)
		}
	}
	hasInput := takesInput && fields["input"].Len() > 0 && string(fields["input"].Bytes()) != "null"
	if hasInput && len(nested) == 0 {
		return nil // Most requests are thus parsed only once.
	}
	if !takesInput {
		delete(fields, "input")
	}
	var members api.Table[json.RawMessage]
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		field, known := fields[key]
		switch {
		case slices.Contains(nested, key):
			if err := checkNested(key, members[key], field); err != nil {
				return err
			}
		case known || hasInput || key == "request_id":
		case takesInput:
			return problem.Field(where, `has the unknown field %.100q, and no input: `+
				`what the workflow is to get goes in a list, as in {"input": [{%.100[1]q: …}]}`, key)
		default:
			known := strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
			return problem.Field(where, "has the unknown field %.100q: it takes %s", key, known)
		}
	}
	return nil
}

func checkNested(where string, data []byte, decoded reflect.Value) error {
	if decoded.Kind() != reflect.Slice {
		return checkObject(where, data, decoded, decoded.Type() == reflect.TypeFor[*api.StartRequest]())
	}
	var items []json.RawMessage
	err := json.Unmarshal(data, &items)
	for i := 0; i < min(len(items), decoded.Len()) && err == nil; i++ {
		err = checkObject(where, items[i], decoded.Index(i), false)
	}
	return err
}

// fieldsOf returns a struct's fields by their names in JSON.
func fieldsOf(object reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, m := range Members(object.Type()) {
		fields[m.Key] = object.FieldByIndex(m.Index)
	}
	return fields
}

func holdsObjects(field reflect.Value) bool {
	kind := field.Kind()
	return (kind == reflect.Pointer || kind == reflect.Slice) && !field.IsNil() &&
		field.Type().Elem().Kind() == reflect.Struct
}
