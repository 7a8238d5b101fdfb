package main

import (
	"strings"
	"testing"
)

func TestATypeMayMoveBehindAnAliasButNotChange(t *testing.T) {
	const uses = "\nfunc F(T) *U { return nil }"
	const moved = "type T struct{ A int; U *U }; func (T) M() {}; type U struct{ B int }"
	const aliases = `package p; import "example.com/m/q"; type T = q.T; type U = q.U`
	module := func(p, q string) release {
		return checkout(t, map[string]string{
			"go.mod": "module example.com/m\ngo 1.26", "p/p.go": p, "q/q.go": "package q; " + q,
			"sdk/workflow/p.go": "package p; func F() {}", "sdk/activity/p.go": "package p",
		})
	}
	before := module("package p; "+moved+uses, "")
	for _, c := range []struct{ old, new, want string }{
		{"A int", "A, New int", ""},
		{"B int", "B string", "p: U.B: changed from int to string"},
		{"M()", "N()", "p: T.M: removed"},
		{"F(T)", "F(U)", "p: F: changed from func(T) *U to func(U) *U"},
	} {
		edit := strings.NewReplacer(c.old, c.new).Replace
		breaks, err := goBreaks(before, module(aliases+edit(uses), edit(moved)))
		if err != nil || strings.Join(breaks, "\n") != c.want {
			t.Errorf("with %s: got %q, %v", c.new, breaks, err)
		}
	}
}
