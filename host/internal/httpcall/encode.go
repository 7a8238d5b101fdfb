package httpcall

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is a field of a struct, as a JSON object has it. Package api explains the tags that it comes from.
type Member struct {
	reflect.StructField
	Key string
	// Optional leaves out the zero value, and Null writes it as null.
	Optional, Null bool

	omitEmpty, encoded bool
}

func (m *Member) leavesOut(v reflect.Value) bool {
	return (m.Optional && v.IsZero()) || (m.omitEmpty && v.Kind() == reflect.Slice && v.Len() == 0)
}

var knownMembers sync.Map

// Members lists those of a struct, with those of the structs that it embeds.
func Members(t reflect.Type) (members []Member) {
	if known, isKnown := knownMembers.Load(t); isKnown {
		return known.([]Member)
	}
	for _, field := range reflect.VisibleFields(t) {
		key, omit, _ := strings.Cut(field.Tag.Get("json"), ",")
		has := func(word string) bool { return slices.Contains(strings.Split(field.Tag.Get("api"), ","), word) }
		if has("null") || has("always") {
			omit = ""
		}
		if key != "" && key != "-" {
			members = append(members, Member{
				StructField: field, Key: key, Optional: omit != "" || has("optional"), Null: has("null"),
				omitEmpty: omit == "omitempty", encoded: has("encoded"),
			})
		}
	}
	knownMembers.Store(t, members)
	return members
}

// encoder writes the structs of package api. encoding/json cannot: they give the client
// plain strings and times, where a reply has null for none and always six decimals.
type encoder struct {
	bytes.Buffer
	standard *json.Encoder
	err      error
}

// Encode returns one JSON object that has the members of each struct that the parts point to.
func Encode(parts ...any) ([]byte, error) {
	var e encoder
	e.Grow(1024)
	e.WriteByte('{')
	for _, part := range parts {
		e.members(reflect.ValueOf(part).Elem())
	}
	e.end('}')
	return e.Bytes(), e.err
}

// end closes an object or a list, in place of its last comma.
func (e *encoder) end(bracket byte) {
	if e.Bytes()[e.Len()-1] == ',' {
		e.Truncate(e.Len() - 1)
	}
	e.WriteByte(bracket)
}

func (e *encoder) members(object reflect.Value) {
	members := Members(object.Type())
	for i := range members {
		m := &members[i]
		v, inNilStruct := object.FieldByIndexErr(m.Index)
		if inNilStruct != nil || m.leavesOut(v) {
			continue
		}
		e.WriteByte('"')
		e.WriteString(m.Key)
		e.WriteString(`":`)
		switch target := reflect.Indirect(v); {
		case !target.IsValid() || (m.Null && target.IsZero()):
			e.WriteString("null")
		case m.encoded:
			e.Write(v.Bytes())
		default:
			e.value(target)
		}
		e.WriteByte(',')
	}
}

func (e *encoder) value(v reflect.Value) {
	switch kind, t := v.Kind(), v.Type(); {
	case kind == reflect.String && !strings.ContainsFunc(v.String(), needsEscape):
		e.WriteByte('"')
		e.WriteString(v.String())
		e.WriteByte('"')
	case v.CanInt():
		e.Write(strconv.AppendInt(e.AvailableBuffer(), v.Int(), 10))
	case kind == reflect.Bool:
		e.WriteString(strconv.FormatBool(v.Bool()))
	case t == reflect.TypeFor[time.Time]():
		at, _ := reflect.TypeAssert[time.Time](v)
		e.Write(at.AppendFormat(e.AvailableBuffer(), `"`+timeFormat+`"`))
	case t == reflect.TypeFor[json.RawMessage]() && v.Len() > 0:
		compact, err := jsontext.AppendFormat(e.AvailableBuffer(), v.Bytes(), keepValue...)
		e.Write(compact)
		e.err = cmp.Or(e.err, err)
	// The types of the ABI and of replay have a JSON of their own.
	case kind == reflect.Struct && !strings.Contains(t.PkgPath(), "/wasm/"):
		e.WriteByte('{')
		e.members(v)
		e.end('}')
	case kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		e.WriteByte('[')
		for i := range v.Len() {
			e.value(v.Index(i))
			e.WriteByte(',')
		}
		e.end(']')
	default:
		e.plain(v.Interface())
	}
}

// keepValue has only spacing taken out, as encoding/json would at a third of the speed.
var keepValue = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)}

func needsEscape(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }

// plain writes a value as encoding/json does, but leaves <, > and & as they are.
func (e *encoder) plain(value any) {
	if e.standard == nil {
		e.standard = json.NewEncoder(&e.Buffer)
		e.standard.SetEscapeHTML(false)
	}
	if err := e.standard.Encode(value); err != nil {
		e.err = err
		return
	}
	e.Truncate(e.Len() - len("\n"))
}

// Marshal is for a value that has no tags of package api, and holds no raw JSON that has not been checked.
func Marshal(value any) json.RawMessage {
	var e encoder
	e.plain(value)
	return e.Bytes()
}

const timeFormat = "2006-01-02T15:04:05.000000Z"

// Time converts microseconds since the epoch. Zero gives the zero time.
func Time(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
