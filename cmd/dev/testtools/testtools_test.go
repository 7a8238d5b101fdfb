//go:build unix

package testtools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAToolThatLacksAPartIsReported(t *testing.T) {
	// Each program is a stand-in that works, but for the call that needs the missing part.
	for name, tc := range map[string]struct {
		try              probe
		program, failsIf string
	}{
		"Rust without the target":     {rust, "rustc", `[ "$1" = --target=wasm32-unknown-unknown ]`},
		"Rust without a linker":       {rust, "rustc", `[ "$1" = - ]`},
		"cargo without a network":     {rust, "cargo", `[ "$1" = fetch ]`},
		"npm without a network":       {typeScript, "npm", `[ "$1" = ci ] && [ -f package-lock.json ]`},
		"clang without a linker":      {c, "clang", `[ "$1" = -mexec-model=reactor ]`},
		"clang without C++":           {cPlusPlus, "clang", `[ "$3" = c++ ]`},
		"Python without the packages": {python, "python", `read -r line; [ "${line#*durable_workflow}" != "$line" ]`},
		"Go without a network":        {otherGo, "go", `[ "$GOTOOLCHAIN" = go1.99.0 ]`},
	} {
		t.Run(name, func(t *testing.T) {
			bin := t.TempDir()
			install := func(program, script string) {
				if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			for _, program := range []string{"rustc", "cargo", "node", "npm", "clang", "python", "go"} {
				install(program, "")
			}
			t.Setenv("PATH", bin)
			t.Setenv("CC", "")
			t.Setenv("RUSTC", "")
			t.Setenv("REPRISE_TEST_PYTHON", "python")
			t.Setenv("REPRISE_TEST_GO_TOOLCHAIN", "go1.99.0")
			if err := tool(tc.try, "all of it")(); err != nil {
				t.Fatalf("when it is whole: %v", err)
			}
			install(tc.program, "if "+tc.failsIf+"; then exit 1; fi")
			if err := tool(tc.try, "all of it")(); err == nil || !strings.Contains(err.Error(), "it needs all of it") {
				t.Errorf("got %v", err)
			}
		})
	}
}
