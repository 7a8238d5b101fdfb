package scaffold

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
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
	p, err := newProject("go")
	if err != nil {
		t.Fatal(err)
	}
	list := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./sdk/workflow/...", "./sdk/activity/...", "./sdk/workflowtest")
	list.Dir = checkout
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"LICENSE"}
	for pkg := range strings.FieldsSeq(string(out)) {
		dir, ours := strings.CutPrefix(pkg, "github.com/reprise-engine/reprise/")
		if !ours {
			t.Fatalf("the SDK imports %s, which a project could not get offline", pkg)
		}
		entries, err := os.ReadDir(filepath.Join(checkout, dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			if name := e.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
				names = append(names, dir+"/"+name)
			}
		}
	}
	for name := range p {
		if strings.HasPrefix(name, sdkDir) && strings.HasSuffix(name, "_test.go") {
			t.Errorf("a project has the SDK's own test %s", name)
		}
	}
	for _, name := range names {
		want, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(p[sdkDir+"/"+name], want) {
			t.Errorf("a project's %s is missing or stale: see sdk/embed.go, wasm/embed.go and the templates", name)
		}
	}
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
