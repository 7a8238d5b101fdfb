package codec

import (
	"encoding"
	"encoding/json"
	"reflect"
)

// maxDepth is far beyond any payload's nesting. It ends a cycle among fields
// that encoding/json did not follow.
const maxDepth = 1000

// A walker rewrites the strings and numbers in a value.
type walker struct {
	// copying is for encoding: whatever is behind a pointer, slice or map belongs
	// to the caller, and is copied before it is changed.
	copying bool
	text    func(string) string // nil leaves strings alone
	numbers bool                // narrow each json.Number that is in an interface
}

// walk reports whether it changed v.
func (w walker) walk(v reflect.Value, depth int) bool {
	if depth++; depth > maxDepth || w.copying && marshalsItself(v.Type()) {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		if w.text != nil {
			if text := w.text(v.String()); text != v.String() {
				v.SetString(text)
				return true
			}
		}
	case reflect.Pointer:
		return !v.IsNil() && w.pointer(v, depth)
	case reflect.Interface:
		return !v.IsNil() && w.dynamic(v, depth)
	case reflect.Struct:
		return w.fields(v, depth)
	case reflect.Array:
		return w.items(v, depth)
	case reflect.Slice:
		return w.slice(v, depth)
	case reflect.Map:
		return w.entries(v, depth)
	}
	return false
}

func (w walker) pointer(v reflect.Value, depth int) bool {
	if !w.copying {
		return w.walk(v.Elem(), depth)
	}
	target := settableCopy(v.Elem())
	return w.walk(target, depth) && set(v, target.Addr())
}

func (w walker) dynamic(v reflect.Value, depth int) bool {
	if w.numbers && v.NumMethod() == 0 && v.Elem().Type() == reflect.TypeFor[json.Number]() {
		return set(v, reflect.ValueOf(narrow(json.Number(v.Elem().String()))))
	}
	inner := settableCopy(v.Elem())
	return w.walk(inner, depth) && set(v, inner)
}

func (w walker) fields(v reflect.Value, depth int) (changed bool) {
	// A type that unmarshals itself may keep what it was given in private fields.
	private := !w.copying && unmarshalsItself(v.Type())
	for i := range v.NumField() {
		f := v.Type().Field(i)
		encoded := (f.IsExported() || f.Anonymous) && f.Tag.Get("json") != "-"
		if encoded || private && f.Type.Kind() != reflect.Pointer {
			field := reflect.NewAt(f.Type, v.Field(i).Addr().UnsafePointer()).Elem()
			changed = w.walk(field, depth) || changed
		}
	}
	return changed
}

func (w walker) slice(v reflect.Value, depth int) bool {
	switch {
	case v.Type().Elem().Kind() == reflect.Uint8:
		// Plain bytes came from base64. Those of a json.RawMessage are text.
		if w.copying || w.text == nil || !unmarshalsItself(v.Type()) {
			return false
		}
		text := w.text(string(v.Bytes()))
		if text == string(v.Bytes()) {
			return false
		}
		v.SetBytes([]byte(text))
		return true
	case w.copying:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(items, v)
		return w.items(items, depth) && set(v, items)
	}
	return w.items(v, depth)
}

func (w walker) items(v reflect.Value, depth int) (changed bool) {
	for i := range v.Len() {
		changed = w.walk(v.Index(i), depth) || changed
	}
	return changed
}

func (w walker) entries(v reflect.Value, depth int) (changed bool) {
	entries := reflect.MakeMapWithSize(v.Type(), v.Len())
	for it := v.MapRange(); it.Next(); {
		key, value := settableCopy(it.Key()), settableCopy(it.Value())
		changed = w.walk(key, depth) || changed
		changed = w.walk(value, depth) || changed
		entries.SetMapIndex(key, value)
	}
	return changed && set(v, entries)
}

func settableCopy(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

func set(v, to reflect.Value) (changed bool) {
	v.Set(to)
	return true
}

func marshalsItself(t reflect.Type) bool {
	return implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t)
}

func unmarshalsItself(t reflect.Type) bool {
	return implements[json.Unmarshaler](t) || implements[encoding.TextUnmarshaler](t)
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}
