// Package harness builds reprise and its guests, and starts servers, for tests and developers' tools.
//
// What it builds stays in bin/test of the checkout, so that packages and later runs share it.
package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	_ "github.com/reprise-engine/reprise/cmd/dev/uncached" // Every importer builds in a subprocess.
	"github.com/reprise-engine/reprise/wasm/build"
)

// Checkout returns the root of the repository. It panics if the working directory is outside it.
var Checkout = sync.OnceValue(func() string {
	out, err := Output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/reprise-engine/reprise"))
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(out))
})

// Binary returns the path of reprise, as built from the checkout.
var Binary = Program("cmd/reprise")

// Program returns a function that builds the main package in a folder of the checkout, once, and returns its path.
func Program(dir string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		path := filepath.Join(Checkout(), "bin", "test", filepath.Base(dir))
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
		// Other packages may be running the program, so it is replaced by a rename.
		// The draft starts as the old program, which go build leaves alone if it is up to date.
		draft := path + "-" + rand.Text()
		defer func() { _ = os.Remove(draft) }()
		_ = os.Link(path, draft)
		if _, err := Output(exec.Command("go", "build", "-C", filepath.Join(Checkout(), dir), "-o", draft)); err != nil {
			return "", err
		}
		return path, os.Rename(draft, path)
	})
}

// Module returns a function that builds the guest in dir, once.
func Module(dir string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) { return build.Module(context.Background(), dir, build.Options{}) })
}

// CompileCache returns the folder in which tests keep the machine code of modules.
func CompileCache() string {
	return cmp.Or(os.Getenv("REPRISE_TEST_COMPILE_CACHE"), filepath.Join(Checkout(), "bin", "test", "compiled"))
}

// ShareCompileCache has servers on the data folder use CompileCache, and returns the folder.
func ShareCompileCache(data string) string {
	// After a failure they only compile their modules again.
	if os.MkdirAll(CompileCache(), 0o700) == nil {
		_ = os.Symlink(CompileCache(), filepath.Join(data, "cache"))
	}
	return data
}
