package search

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Definitions gives attributes their types. One needs none to be set or searched.
type Definitions map[string]string

const maxDefinitions = 1000

var (
	definitionsKey = store.RecordKey{Kind: rows.KindAttributes, Key: "defined"}
	// keysOfType says which kinds of indexed value fit each type.
	keysOfType = map[string][]string{
		"keyword": {textKey, timeKey}, "text": {textKey, timeKey}, "string": {textKey, timeKey}, "keyword_list": {textKey, timeKey},
		"int": {numberKey}, "double": {numberKey}, "float": {numberKey}, "bool": {boolKey}, "datetime": {timeKey},
	}
)

// Defined reads a namespace's definitions.
func Defined(ctx context.Context, s rows.Store, namespace string) (Definitions, error) {
	d, _, err := rows.Load[Definitions](ctx, s, namespace, definitionsKey)
	if d == nil {
		d = Definitions{}
	}
	return d, err
}

// Define adds one.
func Define(ctx context.Context, s rows.Store, namespace, name, typeName string) error {
	if keysOfType[typeName] == nil {
		return problem.Field("type", "is %.60q: it must be one of %v", typeName, slices.Sorted(maps.Keys(keysOfType)))
	}
	_, err := rows.Edit(ctx, s, namespace, definitionsKey, func(d *Definitions, _ bool) error {
		switch {
		case SystemAttributes[name] != "":
			return problem.New(problem.AttributeReserved, "every run has the attribute %q", name)
		case (*d)[name] != "":
			return problem.New(problem.AttributeExists, "the attribute %q is defined already, as %s", name, (*d)[name])
		case len(*d) >= maxDefinitions:
			return problem.Field("name", "is one too many: the limit is %d definitions", maxDefinitions)
		case *d == nil:
			*d = Definitions{}
		}
		(*d)[name] = typeName
		return nil
	})
	return err
}

// Undefine removes one. Runs keep their values.
func Undefine(ctx context.Context, s rows.Store, namespace, name string) error {
	_, err := rows.Edit(ctx, s, namespace, definitionsKey, func(d *Definitions, _ bool) error {
		switch {
		case SystemAttributes[name] != "":
			return problem.New(problem.SystemAttribute, "every run has the attribute %q", name)
		case (*d)[name] == "":
			return problem.New(problem.AttributeNotFound, "the attribute %.200q is not defined", name)
		}
		delete(*d, name)
		return nil
	})
	return err
}

// Check refuses values that do not have the types which are defined for them.
func (d Definitions) Check(attributes json.RawMessage) error {
	for name, values := range valuesOf(attributes) {
		for _, value := range values {
			if key := keyOf(value); d[name] != "" && key != "" && !slices.Contains(keysOfType[d[name]], key[:1]) {
				return problem.Field("search_attributes", "give %q the value %.60v, and it is defined as %s", name, value, d[name])
			}
		}
	}
	return nil
}
