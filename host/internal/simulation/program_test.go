package simulation

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// edit replaces the one place where old is in a file, for one build.
type edit struct{ file, old, new string }

// runtimeEdits take from Go every choice that it makes by chance or by the real
// clock. With one processor and no collector, a seed then fixes the whole run.
var runtimeEdits = []edit{
	{"runtime/select.go", "cheaprandn(uint32(norder + 1))", "seededSelect(uint32(norder + 1))"},
	{"runtime/time.go", "t.rand = cheaprand()", "t.rand = seededTimerOrder(t.when)"},
	{"runtime/proc.go", "if randomizeScheduler && next && randn(2) == 0 {", "if seeded.on && !seededRunsNext(gp) {"},
	{"runtime/proc.go", "func retake(now int64) uint32 {", "func retake(now int64) uint32 { if seeded.on { return 0 }"},
	{"runtime/rand.go", "func rand() uint64 {", "func rand() uint64 { if isSeeded() { return seeded.seed }"},
	{"runtime/rand.go", "func bootstrapRand() uint64 {", "func bootstrapRand() uint64 { return seededNext(&seeded.hashKeys) }; func _() uint64 {"},
	{"context/context.go", "children map[canceler]struct{}", "children map[canceler]int"},
	{"context/context.go", "make(map[canceler]struct{})", "make(map[canceler]int)"},
	{"context/context.go", "p.children[child] = struct{}{}", "p.children[child] = nextChild()"},
	{"context/context.go", "for child := range c.children {", "for _, child := range oldestFirst(c.children) {"},
	{"math/rand/v2/rand.go", "runtime_rand runtime.rand", "runtime_rand runtime.seededRandom"},
}

// program is these tests, built on the seeded runtime and with the switches of the planted bugs.
var program = sync.OnceValues(buildProgram)

func buildProgram() (string, error) {
	root, err := goRoot()
	if err != nil {
		return "", err
	}
	files := map[string][]byte{}
	for path, template := range map[string]string{
		filepath.Join(root, "src/runtime/seeded.go"): "runtime.go.tmpl", filepath.Join(root, "src/context/seeded.go"): "context.go.tmpl", "seed_test.go": "seed_test.go.tmpl",
	} {
		if files[path], err = os.ReadFile(filepath.Join("testdata", template)); err != nil {
			return "", err
		}
	}
	for _, e := range runtimeEdits {
		e.file = filepath.Join(root, "src", e.file)
		if files[e.file] == nil {
			if files[e.file], err = os.ReadFile(e.file); err != nil {
				return "", err
			}
		}
		text := string(files[e.file])
		if n := strings.Count(text, e.old); n != 1 {
			return "", fmt.Errorf("%s has %q %d times, and not once", e.file, e.old, n)
		}
		files[e.file] = []byte(strings.Replace(text, e.old, e.new, 1))
	}
	overlay, err := writeOverlay(files)
	if err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "simulation.test")
	build := exec.Command(filepath.Join(root, "bin", "go"), "test", "-c", "-vet=off", "-race=false", "-tags", "planted", "-overlay", overlay, "-o", path)
	build.Env = append(os.Environ(), "GOROOT="+root, "GOGC=400")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the simulation: %w\n%s", err, out)
	}
	return path, nil
}

var goRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE").Output()
	root, modules, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if err != nil || !strings.HasPrefix(root, modules) {
		return root, err
	}
	// The go command overlays nothing in a toolchain that it has downloaded, but it goes by the path alone.
	link := filepath.Join(scratch, "goroot")
	return link, os.Symlink(root, link)
})

func writeOverlay(files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for path, text := range files {
		replace[path] = filepath.Join(scratch, fmt.Sprint("overlay", len(replace), ".go"))
		if err := os.WriteFile(replace[path], text, 0o600); err != nil {
			return "", err
		}
	}
	index, _ := json.Marshal(struct{ Replace map[string]string }{replace}) // It holds only text.
	overlay := filepath.Join(scratch, "overlay.json")
	return overlay, os.WriteFile(overlay, index, 0o600)
}
