package scaffold

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/reprise-engine/reprise/cmd/dev/uncached" // The compiler reads what is tested.
	"github.com/reprise-engine/reprise/wasm/build"
)

const checkout = "../../../.."

func TestProjectBuildsOfflineInAnyFolder(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	dir := filepath.Join(t.TempDir(), "new", "-my Prøject (1) @v2")
	if err := Init(dir, "go"); err != nil {
		t.Fatal(err)
	}
	if _, err := build.Module(t.Context(), dir, build.Options{}); err != nil {
		t.Fatal(err)
	}
	vet := exec.Command("go", "vet", ".")
	vet.Dir = dir
	if out, err := vet.CombinedOutput(); err != nil {
		t.Fatalf("go vet: %v\n%s", err, out)
	}
}

func TestProjectHasEveryFileOfTheSDK(t *testing.T) {
	t.Parallel()
	p, err := newProject("go")
	must(t, err)
	names := []string{"LICENSE"}
	packages := strings.Fields(goIn(t, checkout, "list", "./sdk/..."))
	packages = slices.DeleteFunc(packages, func(pkg string) bool { return pkg == sdkModule+"/sdk" || strings.Contains(pkg, "/node_modules/") })
	for pkg := range strings.FieldsSeq(goIn(t, checkout, append([]string{"list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}"}, packages...)...)) {
		dir, ours := strings.CutPrefix(pkg, sdkModule+"/")
		if !ours {
			t.Fatalf("the SDK imports %s, which a project could not get offline", pkg)
		}
		entries, err := os.ReadDir(filepath.Join(checkout, dir))
		must(t, err)
		for _, e := range entries {
			if name := e.Name(); !e.IsDir() && !strings.HasSuffix(name, "_test.go") {
				names = append(names, dir+"/"+name)
			}
		}
	}
	for name := range p {
		if strings.HasPrefix(name, sdkDir) && (strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata")) {
			t.Errorf("a project has the SDK's own test %s", name)
		}
	}
	for _, name := range names {
		if !bytes.Equal(p[sdkDir+"/"+name], []byte(read(t, checkout, name))) {
			t.Errorf("a project's %s is missing or stale: see sdk/embed.go, wasm/embed.go and the templates", name)
		}
	}
	if !strings.Contains(read(t, checkout, "go.mod"), "\ngo "+sdkGoVersion+"\n") {
		t.Errorf("sdkGoVersion is %s, and go.mod says otherwise", sdkGoVersion)
	}
}

func TestCopyOfTheSDKBuildsByItself(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, Init(dir, "go"))
	goIn(t, filepath.Join(dir, sdkDir), "build", "./...", "./sdk/worker", "./sdk/client")
}

func TestInitRefusesAndTouchesNothing(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, "main.go")
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ dir, lang, want string }{
		{dir, "go", "is not empty"},
		{mine, "go", "is a file"},
		{filepath.Join(dir, "new"), "cobol", "the languages are: c, go, rust, typescript"},
	} {
		if err := Init(c.dir, c.lang); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Init(%q, %q) = %v, want %q", c.dir, c.lang, err, c.want)
		}
	}
	entries, _ := os.ReadDir(dir)
	if content, _ := os.ReadFile(mine); len(entries) != 1 || string(content) != "mine" {
		t.Errorf("the folder now has %d entries, and main.go holds %q", len(entries), content)
	}
}
