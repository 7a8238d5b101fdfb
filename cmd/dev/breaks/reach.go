package main

import (
	"go/types"
	"strings"
)

// reach gathers the module's names that a program can get at. apidiff looks at one package at a time,
// and would miss a change to an internal type that a public alias, field or result hands out.
type reach struct {
	module string
	// names is by package path.
	names map[string]map[string]bool
}

func (r *reach) addObject(object types.Object) {
	if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path()+"/", r.module+"/") {
		return
	}
	path := object.Pkg().Path()
	if r.names[path] == nil {
		r.names[path] = map[string]bool{}
	}
	if r.names[path][object.Name()] {
		return
	}
	r.names[path][object.Name()] = true
	t := types.Unalias(object.Type())
	r.addType(t)
	if named, ok := t.(*types.Named); ok && named.Obj() == object {
		r.addType(named.Underlying())
		for method := range named.Methods() {
			r.addMember(method)
		}
	}
}

func (r *reach) addMember(member types.Object) {
	if member.Exported() {
		r.addType(member.Type())
	}
}

func (r *reach) addType(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		r.addObject(t.Obj())
		for argument := range t.TypeArgs().Types() {
			r.addType(argument)
		}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() {
				r.addType(field.Type())
			}
		}
	case *types.Interface:
		for method := range t.Methods() {
			r.addMember(method)
		}
	case *types.Signature:
		r.addType(t.Params())
		r.addType(t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			r.addType(v.Type())
		}
	case *types.Map:
		r.addType(t.Key())
		r.addType(t.Elem())
	case interface{ Elem() types.Type }:
		r.addType(t.Elem())
	}
}
