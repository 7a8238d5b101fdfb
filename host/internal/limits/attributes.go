package limits

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

// Each value of a search attribute is a row of an index, whose keys have a bound.
const maxAttributeValues, maxAttributeTextBytes = 200, 1000

// CheckAttributes refuses search attributes that cannot be indexed. They are a JSON object, or nothing.
func (l *Limits) CheckAttributes(field string, attributes json.RawMessage) error {
	var byName map[string]json.RawMessage
	if attributes != nil && json.Unmarshal(attributes, &byName) != nil {
		return problem.Field(field, "must be a JSON object")
	}
	count := 0
	for name, value := range byName {
		if err := l.CheckName("the name of a search attribute", name); err != nil {
			return err
		}
		values := []json.RawMessage{value}
		if value[0] == '[' {
			_ = json.Unmarshal(value, &values) // It is a list.
		}
		for _, v := range values {
			var text string
			if v[0] == '{' || v[0] == '[' {
				return problem.Field(field, "give %q an object or a list of lists: a value is text, a number, a boolean, or a list of those", name)
			} else if v[0] == '"' && json.Unmarshal(v, &text) == nil && len(text) > maxAttributeTextBytes {
				return problem.Field(field, "give %q a text of %d bytes; the limit is %d", name, len(text), maxAttributeTextBytes)
			}
		}
		if count += max(len(values), 1); count > maxAttributeValues {
			return problem.Field(field, "have over %d values, which is the limit", maxAttributeValues)
		}
	}
	return nil
}
