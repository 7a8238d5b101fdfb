package codec

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// explain adds the field's name to an error from decoding data into v.
func explain(err error, data []byte, v any) error {
	t := reflect.TypeOf(v)
	if t == nil || t.Kind() != reflect.Pointer || !json.Valid(data) {
		return err
	}
	field := ""
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Type != nil {
		field = mismatch.Field
		err = fmt.Errorf("got a JSON %s, want %s", mismatch.Value, mismatch.Type)
	} else {
		field = findField(data, t.Elem(), err)
	}
	if field == "" {
		return err
	}
	return fmt.Errorf("field %q: %w", field, err)
}

// findField is for the errors of types that unmarshal themselves, such as
// time.Time, which name no field. It decodes one member at a time to see which
// gives the same error.
func findField(data []byte, t reflect.Type, cause error) string {
	var path []string
	var before, after string
	for descend := true; descend && len(path) < maxFieldDepth; {
		descend = false
		var items []json.RawMessage
		var members map[string]json.RawMessage
		try := func(open string, value []byte, end string) bool {
			err := json.Unmarshal([]byte(before+open+string(value)+end+after), reflect.New(t).Interface())
			if err != nil && err.Error() == cause.Error() {
				before, data, after, descend = before+open, value, end+after, true
			}
			return descend
		}
		if json.Unmarshal(data, &items) == nil {
			for _, item := range items {
				if try("[", item, "]") {
					break
				}
			}
		} else if json.Unmarshal(data, &members) == nil {
			for _, name := range slices.Sorted(maps.Keys(members)) {
				if quoted, _ := json.Marshal(name); try("{"+string(quoted)+":", members[name], "}") {
					path = append(path, name)
					break
				}
			}
		}
	}
	return strings.Join(path, ".")
}

// maxFieldDepth bounds the search, which parses the data again at each level.
const maxFieldDepth = 8
