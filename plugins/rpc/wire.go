package rpc

import (
	"fmt"
	"go/token"
	"reflect"
	"strings"
	"sync"
)

// convert turns a value of a contract into its message in plugin.proto, or back. Fields are
// paired by name, so a new one is added to the contract and to plugin.proto, and nowhere else.
// Strings travel as bytes, since keys need not be UTF-8. An empty list comes back as nil.
// A list or a number that travels alone is the only field of its message.
func convert[To, From any](from From) (to To) {
	assign(reflect.ValueOf(&to).Elem(), reflect.ValueOf(&from).Elem())
	return to
}

func assign(to, from reflect.Value) {
	switch kind := to.Kind(); {
	case from.Kind() == reflect.Pointer:
		if !from.IsNil() {
			assign(to, from.Elem())
		}
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		assign(to.Elem(), from)
	case kind == reflect.Struct && from.Kind() != reflect.Struct:
		assign(to.FieldByNameFunc(token.IsExported), from)
	case kind != reflect.Struct && from.Kind() == reflect.Struct:
		assign(to, from.FieldByNameFunc(token.IsExported))
	case kind == reflect.Struct:
		for _, pair := range pairFields(to.Type(), from.Type()) {
			assign(to.Field(pair.to), from.Field(pair.from))
		}
	case kind == reflect.String:
		to.SetString(string(from.Bytes()))
	case from.Kind() == reflect.String:
		to.SetBytes([]byte(from.String()))
	case kind == reflect.Bool:
		to.SetBool(from.Bool())
	case to.CanInt():
		to.SetInt(from.Int())
	case kind == reflect.Array:
		// An ID of the wrong length stays zero, which no change has.
		if from.Len() == to.Len() {
			reflect.Copy(to, from)
		}
	case to.Type().Elem().Kind() == reflect.Uint8:
		to.SetBytes(from.Bytes())
	case from.Len() > 0:
		to.Grow(from.Len())
		to.SetLen(from.Len())
		for i := range from.Len() {
			assign(to.Index(i), from.Index(i))
		}
	}
}

type fieldPair struct{ to, from int }

var fieldPairs sync.Map // [2]reflect.Type → []fieldPair

// pairFields panics if a field has no partner, so that none is silently left behind.
func pairFields(to, from reflect.Type) []fieldPair {
	key := [2]reflect.Type{to, from}
	if known, found := fieldPairs.Load(key); found {
		return known.([]fieldPair)
	}
	var pairs []fieldPair
	for field := range from.Fields() {
		if !field.IsExported() {
			continue
		}
		partner, found := to.FieldByNameFunc(func(name string) bool { return token.IsExported(name) && strings.EqualFold(name, field.Name) })
		if !found || len(partner.Index) > 1 {
			panic(fmt.Sprintf("%v has no field for %v.%s", to, from, field.Name))
		}
		pairs = append(pairs, fieldPair{partner.Index[0], field.Index[0]})
	}
	fieldPairs.Store(key, pairs)
	return pairs
}
