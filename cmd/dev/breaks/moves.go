package main

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// movedTypes returns, by their new packages, the types of old that now only gives an alias for, under the same name.
// A program cannot tell, but apidiff calls each use of such a type a break, and does not look inside it.
func movedTypes(old, now *types.Package) map[*types.Package][]string {
	moved := map[*types.Package][]string{}
	for _, name := range old.Scope().Names() {
		was, wasType := old.Scope().Lookup(name).(*types.TypeName)
		is, isType := now.Scope().Lookup(name).(*types.TypeName)
		if !wasType || !isType || was.IsAlias() {
			continue
		}
		named, ok := types.Unalias(is.Type()).(*types.Named)
		if ok && named.Obj().Name() == name && named.Obj().Pkg() != now {
			moved[named.Obj().Pkg()] = append(moved[named.Obj().Pkg()], name)
		}
	}
	return moved
}

var changed = regexp.MustCompile(`: changed from (.*) to (.*)`)

// onlyMoved reports whether a break says no more than that some of the names are now in the package at path.
func onlyMoved(message, path string, names []string) bool {
	sides := changed.FindStringSubmatch(message)
	isMoved := func(word string) bool { return slices.Contains(names, word) }
	return sides != nil && sides[1] == strings.ReplaceAll(sides[2], path+".", "") &&
		slices.ContainsFunc(subject.FindAllString(sides[1], -1), isMoved)
}
