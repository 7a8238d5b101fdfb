package codec

import (
	"encoding/json"
	"reflect"
)

// Warm fills encoding/json's caches for the types and all that they contain,
// so that their first real use is no slower than later ones.
func Warm(types ...reflect.Type) {
	seen := map[reflect.Type]bool{}
	for _, t := range types {
		warm(t, seen)
	}
}

func warm(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	// Nothing below should reach a method of the user's, but encoding/json may
	// know of more interfaces than this package does.
	defer func() { _ = recover() }()

	// A nil pointer is encoded without a call of any marshaler.
	_, _ = json.Marshal(reflect.Zero(reflect.PointerTo(t)).Interface())
	if unmarshalsItself(t) {
		return
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		warm(t.Elem(), seen)
	case reflect.Struct:
		_ = json.Unmarshal([]byte("{}"), reflect.New(t).Interface())
		for i := range t.NumField() {
			if f := t.Field(i); f.IsExported() || f.Anonymous {
				warm(f.Type, seen)
			}
		}
	}
}
